import re

import pytest
from playwright.sync_api import expect

from cpgdash.analysis.external.records import read_validations
from cpgdash.workspace import User
from tests.studies import made, write_files
from tests.web.browsing import assert_accessible, screenshots, visit
from tests.web.client import PASSWORD, Client
from tests.web.forms import finished, run_shown
from tests.web.plots import open_check, pick, plot, traces
from tests.web.servers import Server
from tests.workspace.helpers import finished_run, imported, latest

LIGHT = {"study.target": "label", "models.compare": [], "selection.max_cpgs": 2}


def cohort(home, folder, name, seed, columns=(), **options):
    dataset = made(["a", "b"] * 20, cpgs=30, effect=3, seed=seed, plate=[0, 0, 1, 1] * 10, **dict(columns))
    dataset.samples.index = name[0] + dataset.samples.index
    return imported(home, *write_files(dataset, folder), name=name, **options)


@pytest.fixture(scope="module")
def run(server, tmp_path_factory):
    dataset = cohort(server.home, tmp_path_factory.mktemp("own"), "Own cohort", 0)
    dataset.note_shown("the dataset's plots")
    dataset.seal(dataset.open().samples.index[:10])
    return finished_run(dataset, LIGHT)


def verdict(page, name):
    return page.locator(f'[data-check="{name}"]')


def test_each_check_has_a_verdict_and_a_picture_and_one_click_permutes(page, run):
    visit(page, f"{run.path}?tab=trust")
    expect(page.get_by_role("tab")).to_have_count(7)
    for check in run.result().summary["checks"][1:]:
        expect(verdict(page, check["name"])).to_contain_text(check["verdict"])
        open_check(page, check["title"])
        expect(plot(page, check["name"]).locator(".barlayer .point").first).to_be_visible()
    open_check(page, "Better than chance")
    assert_accessible(page)
    page.get_by_role("button", name="Run 200 permutations").click()
    expect(verdict(page, "chance")).to_contain_text("None of 200 runs on shuffled labels")
    assert sum(traces(page, "chance", "y")[0][0]) == 200


def test_the_panel_is_scored_elsewhere_without_that_datasets_sealed_samples(page, server, run, tmp_path):
    other = cohort(server.home, tmp_path, "<i>External", 1)
    other.seal(other.open().samples.index[:6])
    visit(page, f"{run.path}?tab=trust&check=elsewhere")
    pick(page, "other", "<i>External")
    expect(page.locator("#results-other-column")).to_have_value("label")
    page.get_by_role("button", name="Score it").click()
    expect(verdict(page, "elsewhere")).to_contain_text("In '<i>External', on 34 samples")
    page.reload()
    assert sum(map(int, traces(page, "elsewhere_calls", "text")[1][0])) == 34
    expect(plot(page, "elsewhere_scores")).to_contain_text("<i>External")

    pick(page, "other", "This dataset's samples")  # all that is left of it is sealed
    expect(page.locator("#results-other-column")).to_have_value("label")
    page.get_by_role("button", name="Score it").click()
    expect(page.get_by_text("is sealed or was used by this run")).to_be_visible()


def test_labels_are_matched_and_a_mistaken_test_is_withdrawn_on_the_record(page, server, run, tmp_path):
    own = finished_run(server.access().dataset(run.dataset.id), LIGHT | {"validation.seed": 2})
    cohort(server.home, tmp_path, "Spelt otherwise", 2, {"kind": ["a", "b"] * 8 + ["A_", '<b>"β"'] * 12})

    def choose_column():
        pick(page, "other", "Spelt otherwise")
        pick(page, "other-column", "kind")
        expect(page.get_by_role("textbox", name="A_ (12 samples)")).to_have_value("a")

    visit(page, f"{own.path}?tab=trust&check=elsewhere")
    choose_column()
    page.get_by_role("button", name="Score it").click()
    expect(verdict(page, "elsewhere")).to_contain_text(re.compile("In doubt.*28 of 40 samples.*too many samples"))
    choose_column()
    page.get_by_role("textbox", name='<b>"β" (12 samples)').click()
    page.get_by_role("option", name="b", exact=True).click()
    screenshots(page, "elsewhere")
    assert_accessible(page)
    page.get_by_role("button", name="Score it").click()
    expect(verdict(page, "elsewhere")).to_contain_text(re.compile("on 40 samples.*Withdrawn: 1 test"))

    page.get_by_role("button", name="Withdraw it").click()
    expect(page.get_by_text("Say why the test was a mistake")).to_be_visible()
    page.get_by_label("Why it was a mistake").fill("<i>Wrong</i> cohort")
    page.get_by_role("button", name="Withdraw it").click()
    expect(verdict(page, "elsewhere")).to_contain_text(re.compile("Not tested yet.*Withdrawn: 2 tests"))
    record = re.compile(r"Withdrawn on \d.*<i>Wrong</i> cohort.*Its result was: On 40 samples")
    expect(page.locator("#results-withdrawn")).to_contain_text(record)
    screenshots(page, "withdrawn")
    page.goto(f"{own.path}/report")
    expect(page.locator("body")).to_contain_text(record)


def test_the_hold_out_opens_only_when_confirmed_and_other_runs_are_told(page, server, run):
    second = finished_run(server.access().dataset(run.dataset.id), LIGHT | {"validation.seed": 1})
    visit(page, f"{run.path}?tab=trust&check=tuned")
    assert len(traces(page, "tuned", "x")[0][0]) == server.access().dataset(run.dataset.id).runs_tried("label") >= 2
    page.get_by_role("button", name="Open it for this run").click()
    page.get_by_role("button", name="Not yet").click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert not latest(run.dataset).openings

    page.get_by_role("button", name="Open it for this run").click()
    page.get_by_role("button", name="Open and record").click()
    expect(verdict(page, "tuned")).to_contain_text("in the sealed hold-out, on 10 samples")
    for place in (verdict(page, "tuned"), page.locator("#results-sealed")):
        expect(place).to_contain_text("shown in the dataset's plots before they were sealed")
    assert [opening.run for opening in latest(run.dataset).openings] == [run.id]
    assert_accessible(page)
    visit(page, f"{second.path}?tab=trust&check=tuned")
    expect(page.locator("#results-sealed").get_by_role("link", name=run.name)).to_be_visible()


def test_a_click_adopts_a_size_and_a_second_opens_the_same_run(page, server, run):
    for _ in range(2):
        visit(page, f"{run.path}?tab=size")
        enough = run.result().summary["size_curve"]["enough"]
        expect(plot(page, "size_curve")).to_contain_text(f"Enough: {enough} CpG")
        assert page.locator("#results-size").input_value().startswith(f"{enough} CpG")
        plot(page, "size_curve").locator(".scatterlayer .point").nth(6).click(force=True, delay=100)
        expect(page.locator("#results-size")).to_have_value(re.compile("^7 CpGs"))
        page.get_by_role("button", name="Use this size").click()
        finished(run_shown(page, server, after=run))
        expect(page.locator("h1")).to_have_text("label, up to 7 CpGs")
        expect(page.locator("#headline")).to_contain_text(re.compile("These [2-7] CpGs"))
    assert [other.settings.selection.max_cpgs for other in server.access().runs(dataset=run.dataset.id)].count(7) == 1


def test_a_colleague_sees_no_trial_on_a_private_dataset_and_cannot_open_the_hold_out(tmp_path):
    server, owner = Server(tmp_path / "home"), User("owner")
    for name in ("head", "owner", "colleague"):
        server.home.accounts.add(name, PASSWORD)
    own, private = (
        cohort(server.home, tmp_path, name, seed, user=owner) for seed, name in enumerate(["Own", "Private"])
    )
    own.seal(own.open().samples.index[:10])
    run = finished_run(own, LIGHT, user=owner)
    own.share(True)
    run.share(True)
    values = {"results-run": run.id, "results-other": private.id, "results-other-column": "label"}

    def without_lists(pattern):
        return pattern if isinstance(pattern, str) else []

    def press(client, button):
        [callback] = [entry for entry in client.callbacks if entry["inputs"][0]["id"] == button]
        body = client.body(callback, lambda found, _: values.get(found, 1), ids=without_lists)
        return client.call(body).text

    with server, Client(server.url) as mine, Client(server.url) as theirs:
        mine.sign_in("owner")
        theirs.sign_in("colleague")
        press(mine, "results-score-other")
        address = f"{run.path}?tab=trust&check=elsewhere"
        assert "In 'Private'" in mine.page(address)
        assert "Private" not in theirs.page(address)
        assert "Only its owner" in press(theirs, "results-open")
        assert not latest(own).openings
        [validation] = read_validations(run.folder, run.result())
        values |= {"results-mistaken": validation.id, "results-mistake": "Wrong cohort"}
        assert "Only its owner" in press(theirs, "results-withdraw")
        press(mine, "results-withdraw")
        assert "Withdrawn by owner on" in mine.page(address)
