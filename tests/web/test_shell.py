"""The frame, the run page, the list of runs and the bin, in a browser."""

import re

import pytest
from playwright.sync_api import expect

from tests.jobs.kills import paused
from tests.web.browsing import assert_accessible, downloaded, screenshots, visit
from tests.workspace.helpers import finished_run, latest, queued_run, settled


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_a_run_is_followed_through_a_reload_cancelled_and_resumed(page, server, endless):
    run = queued_run(server.dataset, endless, name="Long search")
    visit(page, run.path)
    expect(page.get_by_text("Best panel")).to_be_visible()
    page.reload()
    expect(page.get_by_text("Best panel")).to_be_visible()
    with paused(server):
        screenshots(page, "running")
        assert_accessible(page)
        name, picture = downloaded(page, button(page, "Download search so far as SVG"))
        assert name == "search so far.svg" and b"Best panel" in picture
        assert downloaded(page, button(page, "Download search so far as PNG"))[1].startswith(b"\x89PNG")

        other = page.context.new_page()
        visit(other, run.path)
    button(other, "Cancel").click()
    other.wait_for_selector("text=Cancelled")
    other.close()
    expect(page.get_by_text("Its finished folds are kept")).to_be_visible()
    with page.expect_response(lambda response: "cacheKey" in response.url):  # the background callback
        button(page, "Resume").click()
    expect(page.get_by_text("Running", exact=True)).to_be_visible()
    button(page, "Delete").click()
    expect(page).to_have_url(f"{server.url}/runs")
    assert settled(run).state == "cancelled"


def test_a_waiting_run_shows_its_place_and_then_its_result(page, server):
    with server.home.leases.exclusive("slot-runs-0"), server.home.leases.exclusive("slot-runs-1"):
        _, second = (queued_run(server.dataset) for _ in range(2))
        visit(page, "/runs")
        expect(page.get_by_text("Number 1 in the queue")).to_be_visible()
        screenshots(page, "runs")
        assert_accessible(page)
        page.get_by_role("link", name=second.name).click()
        expect(page.get_by_role("heading", name=second.name)).to_be_visible()
        expect(page.get_by_text("Number 2 in the queue")).to_be_visible()
    settled(second)
    expect(page.locator("#headline")).to_contain_text("balanced accuracy")


def test_a_failure_shows_its_cause(page, server):
    run = settled(queued_run(server.dataset, {"filter.min_spread": 0.5}))
    assert run.state == "failed"
    visit(page, run.path)
    expect(page.get_by_role("alert").filter(has_text="Setting 'Minimum spread' to")).to_be_visible()
    screenshots(page, "failed")
    assert_accessible(page)


def test_renaming_deleting_restoring_and_emptying_the_bin(page, server):
    run, name = finished_run(server.dataset), "<img src=x> =1+1 ../x renamed"
    visit(page, run.path)
    button(page, "Rename").click()
    page.get_by_role("dialog").get_by_label("Name").fill(" ")
    button(page, "Save").click()
    expect(page.get_by_text("The name is empty")).to_be_visible()
    page.get_by_role("dialog").get_by_label("Name").fill(name)
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text(name)

    visit(page, "/storage")
    row = page.get_by_role("row").filter(has_text=name)
    row.get_by_role("button", name="Delete").click()
    expect(row.get_by_role("button", name="Restore")).to_be_visible()
    screenshots(page, "storage")
    assert_accessible(page)
    row.get_by_role("button", name="Restore").click()
    row.get_by_role("button", name="Delete").click()
    expect(row.get_by_role("button", name="Restore")).to_be_visible()
    assert latest(run).binned
    button(page, "Empty the bin").click()
    button(page, "Remove for good").click()
    expect(page.get_by_text("The bin is empty.")).to_be_visible()
    assert not run.folder.exists()


@pytest.mark.parametrize("path", ["/nowhere", "/runs/000000000000"])
def test_a_wrong_address_says_so(page, path):
    visit(page, path)
    expect(page.locator("h1")).to_have_text("Not found")


def test_the_choice_of_dark_lasts_and_runs_can_be_found(page):
    visit(page, "/runs")
    expect(page).to_have_title(re.compile("^Runs"))
    button(page, "Switch between light and dark").click()
    visit(page, "/runs")
    expect(page.locator("html")).to_have_attribute("data-mantine-color-scheme", "dark")
    page.get_by_label("Find a run").fill("first RUN")
    expect(page.locator("#runs-list tbody tr")).to_have_count(1)
