"""A browser tab that notices what a user should never meet."""

import os
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.web.servers import program
from tests.workspace.helpers import PATIENCE

expect.set_options(timeout=1000 * PATIENCE)
SIZES = {"laptop": (1366, 768), "desktop": (1920, 1080)}
COLOUR_RULES = ["color-contrast", "link-in-text-block"]


def chromium(playwright, *flags):
    names = ("chromium", "chromium-browser", "google-chrome", "chrome", "msedge")
    path = program(*names, setting="CPGDASH_BROWSER")
    return playwright.chromium.launch(executable_path=path, args=["--enable-unsafe-swiftshader", *flags])


def new_context(browser, url):
    context = browser.new_context(
        base_url=url, viewport={"width": 1366, "height": 768}, reduced_motion="reduce", ignore_https_errors=True
    )
    context.set_default_timeout(1000 * PATIENCE)
    return context


@contextmanager
def tab(browser, server, *, url=None):
    """A `watched_tab` in a context of its own, as on a first visit."""
    url = url or server.url
    with new_context(browser, url) as context, watched_tab(context, server, url) as page:
        yield page


@contextmanager
def watched_tab(context, server, url):
    """Fails on a console error, a request to another host, or a fault in the server's log.

    A test that provokes console errors on purpose clears `page.problems` afterwards.
    """
    logged, problems = len(server.log.read_text()), []

    def check_host(request):
        if (
            urlsplit(request.url).scheme not in ("data", "blob", "file")
            and urlsplit(request.url).netloc != urlsplit(url).netloc
        ):
            problems.append(f"request to {request.url}")

    listeners = {
        "request": check_host,
        "console": lambda message: message.type == "error" and problems.append(message.text),
        "weberror": lambda fault: problems.append(str(fault.error)),
    }
    earlier = set(context.pages)
    for event, listener in listeners.items():
        context.on(event, listener)
    try:
        page = context.new_page()
        page.problems = problems
        yield page
    finally:
        for event, listener in listeners.items():
            context.remove_listener(event, listener)
        for opened in set(context.pages) - earlier:
            opened.close()
    assert not problems, problems
    assert "ERROR" not in server.log.read_text()[logged:], server.log.read_text()[logged:]


def settle(page):
    """Wait until the page is drawn and no callback is under way."""
    page.wait_for_selector("h1")
    page.wait_for_function("""() => {
        const busy = document.querySelector('[data-dash-is-loading="true"], .dash-graph--pending');
        window.quietSince = busy ? null : window.quietSince ?? performance.now();
        return !busy && performance.now() - window.quietSince > 150 && !(window.quietSince = null);
    }""")


def visit(page, path):
    page.goto(path)
    settle(page)


def drop(page, box_id, *files, wait=True):
    """Choose files in an upload box, and wait until they have arrived."""
    box = page.locator(f'[data-store="{box_id}"]')
    with page.expect_file_chooser() as choosing:
        box.locator(".upload-target").click()
    choosing.value.set_files(files)
    for file in files if wait else []:
        expect(box.locator('li[data-state="done"]', has_text=Path(file).name)).to_be_visible()


def downloaded(page, button):
    """The name and content of the file that a click on `button` saves."""
    with page.expect_download() as saving:
        button.click()
    return saving.value.suggested_filename, saving.value.path().read_bytes()


def assert_accessible(page):
    """No serious or critical finding by axe-core, in light or in dark. The two differ only in colours."""
    # A page is dimmed while it loads, and it may load again during the scan.
    expect(page.locator(".frame-main[data-dash-is-loading=true]")).to_have_count(0)
    page.locator(".frame-main").evaluate_all("frames => frames.forEach((frame) => (frame.style.opacity = 1))")
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    for scheme, rules in {"dark": {"runOnly": COLOUR_RULES}, "light": {}}.items():
        _switch(page, scheme)
        found = page.evaluate(
            "async (rules) => (await axe.run({...rules, resultTypes: ['violations']})).violations", rules
        )
        serious = [
            (rule["id"], node["html"][:200], node["failureSummary"])
            for rule in found
            if rule["impact"] in ("serious", "critical")
            for node in rule["nodes"]
        ]
        assert not serious, (scheme, serious)


def _switch(page, scheme):
    page.evaluate("scheme => document.documentElement.dataset.mantineColorScheme = scheme", scheme)


def screenshots(page, name):
    """With CPGDASH_SCREENSHOTS naming a folder, save the page at both sizes, and in dark."""
    folder = os.environ.get("CPGDASH_SCREENSHOTS")
    for size, scheme in [("desktop", "light"), ("laptop", "dark"), ("laptop", "light")] if folder else []:
        page.set_viewport_size(dict(zip(("width", "height"), SIZES[size], strict=True)))
        _switch(page, scheme)
        page.wait_for_timeout(500)
        page.screenshot(path=Path(folder) / f"{name}-{size}-{scheme}.png", full_page=True)
