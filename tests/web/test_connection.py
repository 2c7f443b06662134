"""Pages on a network that drops requests and answers, and across a restart of the server."""

import re
from collections import Counter

from playwright.sync_api import expect

from cpgdash.web.idempotency import OUTCOME_UNKNOWN, STILL_AT_WORK, Answer, Presses
from tests.web.browsing import drop, tab, visit
from tests.web.forms import enter, launched, open_form
from tests.web.servers import Server, free_port
from tests.workspace.helpers import imported, queued_run

CALLBACKS = "**/_dash-update-component*"


def is_press(route):
    return "x-press" in route.request.headers


def lose_the_answer(route):
    route.fetch()
    route.abort()


def only_network_errors(page):
    page.problems[:] = [problem for problem in page.problems if "Failed to load resource" not in problem]


def test_the_main_job_is_done_once_though_every_request_fails_at_first(page, server):
    mishaps = [
        lambda route: route.abort(),
        lambda route: route.fulfill(status=502, body="Bad Gateway"),
        lambda route: route.fulfill(content_type="text/html", body="Sign in to the Wi-Fi"),
    ]
    tries = Counter()

    def flaky(route):
        sent = (route.request.url, route.request.post_data)
        tries[sent] += 1
        if tries[sent] > 1:
            route.continue_()
        else:
            (lose_the_answer if is_press(route) else mishaps[len(tries) % len(mishaps)])(route)

    page.route(re.compile(r"/_dash-(layout|update-component)|/async-graph"), flaky)
    visit(page, "/")
    drop(page, "home-matrix", server.files[0])
    drop(page, "home-sheet", server.files[1])
    page.get_by_label("Name", exact=True).fill("Over a bad line")
    page.get_by_role("button", name="Add dataset").click()
    page.get_by_role("link", name="New run").first.click()
    enter(page, "validation.repeats", 1)
    page.wait_for_selector("#new-run-volcano canvas")
    launched(page, server)
    expect(page.locator("#headline")).to_contain_text("balanced accuracy")
    [dataset] = [each for each in server.access().datasets() if each.name.startswith("Over a bad line")]
    assert len(dataset.run_ids()) == 1
    page.unroute_all(behavior="ignoreErrors")
    only_network_errors(page)


def test_polls_and_presses_outlast_a_restart(browser, server, tmp_path):
    own = Server(tmp_path / "home", port=free_port())
    dataset = imported(own.home, *server.files)
    waiting = queued_run(dataset, name="Waiting")
    slots = own.home.leases.exclusive("slot-runs-0"), own.home.leases.exclusive("slot-runs-1")
    with slots[0], slots[1], own, tab(browser, own) as progress:
        listed, unheard, unanswered = (progress.context.new_page() for _ in range(3))
        visit(progress, waiting.path)
        visit(listed, "/runs")
        open_form(unheard, dataset)
        open_form(unanswered, dataset)

        # One launch is carried out, and the server stops before its answer gets through.
        held = []
        unanswered.route(CALLBACKS, lambda route: held.append(route), times=1)
        unanswered.get_by_role("button", name="Launch run").click()
        while not held:
            unanswered.wait_for_timeout(10)
        held[0].fetch()
        own.stop()
        held[0].abort()
        # Another is pressed while the server is down, and so is a button that can be pressed twice.
        unheard.get_by_label("Name of the run").fill("Pressed in the outage")
        unheard.get_by_role("button", name="Launch run").click()
        progress.get_by_role("button", name="Cancel").click(click_count=2)
        expect(listed.get_by_text("The server is not answering")).to_be_visible()
        own.start()

        expect(unheard.locator("h1")).to_have_text("Pressed in the outage")
        expect(unanswered.get_by_text("may or may not have been carried out")).to_be_visible()
        expect(unanswered.get_by_role("button", name="Launch run")).to_be_enabled()
        expect(progress.get_by_text("Its finished folds are kept")).to_be_visible()
        expect(listed.get_by_role("link", name="Pressed in the outage")).to_be_visible()
        expect(listed.get_by_text("The server is not answering")).to_be_hidden()
        assert len(dataset.run_ids()) == 3
        only_network_errors(progress)


def test_a_press_is_begun_once(tmp_path):
    presses = Presses(tmp_path / "presses")
    assert presses.begin("one") is None
    assert presses.begin("one") == Answer(STILL_AT_WORK)
    presses.finish("one", Answer(200, b"done"))
    assert presses.begin("one") == Answer(200, b"done")
    assert Presses(tmp_path / "presses").begin("one") == Answer(OUTCOME_UNKNOWN)
    assert [file.stat().st_size for file in (tmp_path / "presses").iterdir()] == [0]


def test_a_press_is_carried_out_where_nothing_can_be_written(tmp_path):
    (tmp_path / "file").touch()
    presses = Presses(tmp_path / "file" / "presses")
    assert presses.begin("one") is None
    assert presses.begin("one") == Answer(STILL_AT_WORK)
