import pytest
from playwright.sync_api import expect

from cpgdash.workspace import User
from tests.jobs.kills import paused
from tests.web.browsing import assert_accessible, screenshots, settle, tab, visit
from tests.web.client import PASSWORD, Client
from tests.web.servers import Server
from tests.workspace.helpers import ENDLESS, finished_run, imported, latest, queued_run, study_files, upload, wait_for

OWNER, COLLEAGUE = User("owner"), User("colleague")
CONTROLS = {"sheet": "Save the labels", "import": "Read again", "hold-out": "Seal these samples", "runs": "Rename"}


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    server = Server(folder / "home", slots=1, threads=1)
    for name in ("owner", "colleague"):
        server.home.accounts.add(name, PASSWORD)
    server.files = study_files(folder / "files")
    server.dataset = imported(server.home, *server.files, user=OWNER)
    server.unused = imported(server.home, *server.files, user=OWNER, name="Unused")
    for dataset in (server.dataset, server.unused):
        dataset.share(True)
    server.run = finished_run(server.dataset, user=COLLEAGUE, name="Finished one")
    with server:
        yield server


def test_a_colleague_sees_every_tab_of_a_shared_dataset_without_its_controls(lab):
    for name in ("owner", "colleague"):
        client = Client(lab.url)
        client.sign_in(name)
        for view, control in CONTROLS.items():
            shown = client.page(f"{lab.unused.path}?tab={view}")
            assert "New run" in shown and (control in shown) == (name == "owner")


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def sign_in(page, name):
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")
    expect(page.locator("header")).to_contain_text(name)
    settle(page)


def test_withdrawing_a_dataset_warns_its_owner_and_leaves_the_colleague_their_runs(browser, lab):
    endless = queued_run(lab.dataset, ENDLESS, user=COLLEAGUE, name="Long one")
    upload(lab.access(OWNER), lab.files[0])
    with tab(browser, lab) as page:
        wait_for(lambda: latest(endless).state == "running" and latest(endless).status.progress.total)
        with paused(lab):
            page.goto(f"{lab.dataset.path}?tab=runs")
            sign_in(page, "owner")
        question = page.get_by_role("dialog")
        press(page, "Make private")
        expect(question).to_contain_text("This locks 2 runs by colleague. It also stops 1 run")
        screenshots(page, "withdrawal")
        press(question, "Leave it")
        expect(question).to_be_hidden()
        assert latest(lab.dataset).shared
        press(page, "Make private")
        press(question, "Make private anyway")
        wait_for(lambda: not lab.home.leases.held("slot-runs-0"))
        assert latest(endless).state == "cancelled"

        page.get_by_role("link", name="Storage").click()
        press(page.get_by_role("row").filter(has_text=lab.files[0].name), "Discard")
        expect(page.get_by_text("Uploads that were never added")).to_be_hidden()
        assert lab.access(OWNER).uploads.never_added() == []
        for dataset in (lab.dataset, lab.unused):
            row = page.get_by_role("row").filter(has_text=dataset.name)
            press(row, "Delete")
            expect(row.get_by_role("button", name="Restore")).to_be_visible()
        screenshots(page, "bin")
        press(page.get_by_role("row").filter(has_text=lab.dataset.name), "Remove")
        expect(question).to_contain_text("It locks 2 runs by colleague for good")
        press(question, "Remove for good")
        expect(page.get_by_role("button", name="Restore")).to_have_count(1)
        assert not lab.dataset.folder.exists() and lab.unused.folder.exists()

        page.get_by_title("Change your password").click()
        expect(page.get_by_label("Current password")).to_be_visible()
        screenshots(page, "password")
        page.go_back()
        settle(page)
        second = page.context.new_page()
        visit(second, "/runs")
        press(second, "Sign out")
        expect(page.locator("h1")).to_have_text("Sign in")  # the old tab follows by itself
        sign_in(second, "colleague")
        second.get_by_role("link", name="Runs").click()
        for name in ("Finished one", "Long one"):
            expect(second.get_by_role("row").filter(has_text=name)).to_contain_text("removed for good")
        screenshots(second, "locked")
        assert_accessible(second)

        page.context.clear_cookies()  # no tab sees this change of person
        page.request.post("/sign-in", form={"name": "owner", "password": PASSWORD})
        second.get_by_role("link", name="Storage").click()
        expect(second.locator("header")).to_contain_text("owner")
