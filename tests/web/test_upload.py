"""The upload box, on the first page that has one."""

import random

from playwright.sync_api import expect

from tests.web.browsing import drop, visit

CHUNK = 8 << 20


def first_box(page):
    visit(page, "/")
    return page.locator(".upload").first.get_attribute("data-store")


def test_an_upload_carries_on_after_a_dropped_connection_and_after_a_reload(page, server, tmp_path):
    content, offsets = random.Random(0).randbytes(2 * CHUNK + 5), []
    (tmp_path / "resumed.csv").write_bytes(content)
    fates = iter(["continue_", "abort", "continue_", "abort"])

    def unreliable(route):
        offsets.append(int(route.request.url.rpartition("=")[2]))
        getattr(route, next(fates, "abort"))()

    page.route("**/uploads/*?offset=*", unreliable)
    drop(page, first_box(page), tmp_path / "resumed.csv", wait=False)
    while len(offsets) < 4:
        page.wait_for_timeout(50)
    expect(page.get_by_text("Connection lost")).to_be_visible()
    assert offsets[:4] == [0, CHUNK, CHUNK, 2 * CHUNK]

    box = first_box(page)
    expect(page.get_by_text("Partly uploaded: resumed.csv").first).to_be_visible()
    offsets.clear()
    fates = iter(["continue_"])
    drop(page, box, tmp_path / "resumed.csv")
    assert offsets == [2 * CHUNK]
    [arrived] = server.folder.glob("uploads/*/*/file/resumed.csv")
    assert arrived.read_bytes() == content

    with page.expect_response(lambda response: response.request.method == "DELETE"):
        page.get_by_label("Remove resumed.csv").click()
    assert not arrived.exists()
    page.problems[:] = [problem for problem in page.problems if "net::ERR_FAILED" not in problem]


def test_a_dropped_file_that_is_refused_says_why(page):
    box = page.locator(f'[data-store="{first_box(page)}"]')
    dragged = page.evaluate_handle(
        "() => { const d = new DataTransfer(); d.items.add(new File([], '<b>.csv')); return d; }"
    )
    box.dispatch_event("drop", {"dataTransfer": dragged})
    expect(box.get_by_role("alert")).to_contain_text("'<b>.csv' is empty")
    page.problems[:] = [problem for problem in page.problems if "status of 400" not in problem]
