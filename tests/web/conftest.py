import pytest
from playwright.sync_api import sync_playwright

from tests.web.browsing import chromium, new_context, watched_tab
from tests.web.servers import Server
from tests.workspace.helpers import ENDLESS, finished_run, imported, study_files

FLAGS = [
    # Running the pages' scripts is most of a browser test's work. A server's tabs share one process, which keeps what
    # it has compiled, collects garbage less often, and skips the costliest optimiser, as tabs last only seconds.
    "--process-per-site",
    "--js-flags=--no-flush-bytecode --min-semi-space-size=64 --no-turbofan",
    # Only WebGL needs the emulated graphics card.
    "--disable-gpu-compositing",
    "--disable-gpu-rasterization",
    "--disable-smooth-scrolling",
]


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright, chromium(playwright, *FLAGS) as launched:
        yield launched


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One server without accounts for all browser tests. Leave its `dataset` and finished `run` as they are."""
    folder = tmp_path_factory.mktemp("server")
    server = Server(folder / "home")
    server.files = study_files(folder / "files")
    server.dataset = imported(server.home, *server.files)
    server.run = finished_run(server.dataset, {"study.subject": "pair", "validation.repeats": 2}, name="First run")
    with server:
        yield server


@pytest.fixture
def endless(server):
    """Settings for a run that outlasts its test. If the test fails, the run must not slow down all that follow."""
    yield ENDLESS
    for run in server.access().runs():
        if run.pending:
            run.cancel()


@pytest.fixture(scope="session")
def idle_tab(browser, server):
    """A tab without scripts that stays open, so that its context's cache and process outlast each test."""
    with new_context(browser, server.url) as context:
        page = context.new_page()
        page.goto("/assets/logo.svg")
        yield page


@pytest.fixture
def page(idle_tab, server):
    """A new tab with nothing stored but cached files.

    Its context is shared. For a first visit, or to give a context scripts, listeners or a clock, use `browsing.tab`.
    """
    context = idle_tab.context
    context.unroute_all(behavior="ignoreErrors")
    context.set_offline(False)
    context.set_extra_http_headers({})
    context.clear_cookies()
    context.clear_permissions()
    idle_tab.evaluate("localStorage.clear()")
    with watched_tab(context, server, server.url) as page:
        yield page
