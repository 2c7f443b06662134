import pytest
from playwright.sync_api import sync_playwright

from tests.web.browsing import chromium, tab
from tests.web.servers import Server
from tests.workspace.helpers import finished_run, imported, study_files


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright, chromium(playwright) as launched:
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
def page(browser, server):
    with tab(browser, server) as page:
        yield page
