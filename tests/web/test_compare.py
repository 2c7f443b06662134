import re

from playwright.sync_api import expect

from cpgdash.analysis.results.comparison import Difference, same_folds
from cpgdash.figures.comparison import differences
from cpgdash.outcomes import unnamed
from tests.web.browsing import assert_accessible, screenshots, settle, visit
from tests.web.forms import finished, open_form
from tests.workspace.helpers import finished_run, imported

SMALL = "?validation.repeats=1&validation.folds=3&study.batch=&models.compare="


def test_one_action_runs_every_method_and_leads_to_their_comparison(page, server):
    dataset = imported(server.home, *server.files, name="For comparing")
    with server.home.leases.exclusive("slot-runs-0"), server.home.leases.exclusive("slot-runs-1"):
        open_form(page, dataset, SMALL)
        page.get_by_role("button", name="Run all methods").click()
        page.wait_for_url(re.compile("/compare"))
        expect(page.locator("#compare-list").get_by_text("Waiting")).to_have_count(4)
        expect(page.get_by_text("Waiting for the runs")).to_be_visible()
    results = [finished(run).result() for run in server.access().runs(dataset=dataset.id)]
    expect(page.locator("#compare-scores .bars .point")).to_have_count(4)
    expect(page.locator("#compare-paired .ytick")).to_have_count(6)
    expect(page.locator("#compare-settings tbody tr")).to_have_text([re.compile("Method.*Compact.*Genetic.*Forest")])
    assert all(same_folds(results[0], other) for other in results)
    settle(page)
    screenshots(page, "compare")
    assert_accessible(page)


def test_a_narrow_paired_plot_shows_every_interval_whole(browser):
    gains = [{"estimate": 0.02, "low": -0.08, "high": 0.12}, {"estimate": 0.0, "low": -0.05, "high": 0.05}]
    plot = differences([Difference(0, 1, gain) for gain in gains], "AB", unnamed(2).metric).update_layout(width=260)
    with browser.new_page() as page:
        page.set_content(plot.to_html())
        left, right = page.locator(".js-plotly-plot").evaluate("plot => plot._fullLayout.xaxis.range")
    assert left < -8 and right > 12


def test_runs_are_picked_and_other_folds_are_not_paired(page, server):
    dataset = imported(server.home, *server.files, name="Picked")
    one, other = (finished_run(dataset, {"validation.seed": seed}, name=f"<img src=x> {seed}") for seed in (1, 2))
    visit(page, f"/compare?runs={one.id},gone")
    expect(page.get_by_text("A run in this link is left out")).to_be_visible()
    expect(page.get_by_text("Pick two or more finished runs")).to_be_visible()
    page.get_by_placeholder("Add a run").click()
    page.get_by_role("option", name="<img src=x> 2 (Picked)").click()
    expect(page.locator("#compare-paired")).to_contain_text("Not paired: A, B.")
    expect(page.locator("#compare-settings tbody tr")).to_have_text(["SeedValidation12"])
    expect(page.locator("#compare-scores")).to_contain_text("B · <img src=x> 2")
    assert page.url.endswith(f"runs={one.id},{other.id}")
    page.get_by_role("link", name="Change and run again").last.click()
    expect(page.get_by_text("With the settings of '<img src=x> 2'")).to_be_visible()
