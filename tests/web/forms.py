"""Working the New run form as a user does."""

import re

from playwright.sync_api import expect

from tests.web.browsing import settle, visit
from tests.workspace.helpers import settled


def open_form(page, dataset, query=""):
    visit(page, f"{dataset.path}/new-run{query}")
    expect(page.locator("#new-run-verdict")).not_to_contain_text("Checking")


def field(page, name):
    return page.locator(f'[data-field="{name}"]')


def control(page, name):
    """The field's input, with any fold around it opened."""
    folds = page.locator("details:not([open])", has=field(page, name))
    if folds.count():
        folds.locator("> summary").click()
    return field(page, name).locator("input:not([type=hidden]), textarea").first


def enter(page, name, value):
    control(page, name).fill(str(value))


def choose(page, name, *labels):
    control(page, name).focus()
    page.keyboard.press("ArrowDown")
    for label in labels:
        page.get_by_role("option", name=label, exact=True).click()
    page.keyboard.press("Escape")


def use_preset(page, label):
    button = page.get_by_role("button", name=label)
    button.click()
    expect(button).to_have_attribute("aria-pressed", "true")
    settle(page)


def expect_classes(page, counts):
    expect(page.locator(".class-bars li")).to_have_text([f"{name}{count}" for name, count in counts.items()])


def run_shown(page, server, *, after=None):
    """The run whose page opens next. `after` is the run whose page is being left."""
    page.wait_for_url(re.compile(rf"/runs/(?!{after.id if after else '$'})\w+$"))
    return server.access().run(page.url.rpartition("/")[2])


def finished(run):
    """Wait for the work itself, and not for its result on a page, whose patience is fixed."""
    run = settled(run)
    assert run.state == "finished", run.status.error
    return run


def launch(page, server):
    page.get_by_role("button", name="Launch run").click()
    return run_shown(page, server)


def launched(page, server):
    """Press the button, and give the run once it has finished."""
    return finished(launch(page, server))
