"""Rivals, covariates and cut-offs in the dashboard."""

from playwright.sync_api import expect

from cpgdash import panels
from tests.analysis.test_added_value import confounded
from tests.studies import write_files
from tests.web.browsing import assert_accessible, screenshots, visit
from tests.web.forms import finished, run_shown
from tests.workspace.helpers import finished_run, imported


def relaunched(page, server, before, button):
    page.get_by_role("button", name=button).click()
    return finished(run_shown(page, server, after=before))


def test_from_a_rival_to_a_cut_off_and_a_call_with_covariates(page, server, tmp_path):
    dataset = confounded(0.4)
    plain = finished_run(
        imported(server.home, *write_files(dataset, tmp_path), name="Confounded"),
        {"study.target": "label", "study.subject": None, "filter.top": 100, "models.compare": []},
    )
    visit(page, plain.path)
    expect(page.locator("#results-answer")).to_contain_text("'age' alone reaches")
    screenshots(page, "rival")
    adjusted = relaunched(page, server, plain, "See what the CpGs add to it")
    visit(page, f"{adjusted.path}?tab=cut-off")
    expect(page.locator("#headline")).to_contain_text("age alone reaches")

    page.locator("#results-prevalence").fill("1")
    expect(page.locator("#results-thousand")).to_contain_text("at a prevalence of 1%, 10 are 'case'")
    assert_accessible(page)
    screenshots(page, "cut-off")
    page.locator("#results-prevalence").fill("100")
    expect(page.locator("#results-people")).to_contain_text("above 0 and under 100")
    expect(page.locator("#results-thousand")).to_be_empty()
    run = relaunched(page, server, adjusted, "Set this cut-off")
    assert (run.settings.decision.specificity, run.settings.study.covariates) == (0.95, ["age"])

    result = run.result()
    visit(page, f"/score?run={run.id}")
    page.locator("#score-text").fill(result.betas.iloc[:2].T.mul(100).to_csv(sep="\t"))
    page.get_by_label("age", exact=True).fill("70")
    page.get_by_role("button", name="Score these").click()
    expect(page.locator("#score-calls")).to_contain_text("'age' has 1 value for 2 samples")
    two = dataset.samples.loc[result.betas.index[:2]]
    page.get_by_label("age", exact=True).fill("; ".join(two["age"]))
    expect(page.locator("#score-stale")).to_be_visible()
    page.get_by_role("button", name="Score these").click()
    chance = panels.score(result.frozen, dataset)["probability_case"][two.index[0]]
    expect(page.locator("#score-table .ag-center-cols-container .ag-row").first).to_contain_text(f"{chance:.1%}")
    screenshots(page, "score-covariates")
