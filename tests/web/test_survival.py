"""A time to an event in the dashboard."""

import numpy as np
from playwright.sync_api import expect

from tests.studies import changed, dataset_of, followed, write_files
from tests.web.browsing import assert_accessible, downloaded, screenshots, visit
from tests.web.datasets import pick
from tests.web.forms import choose, control, enter, expect_classes, field, launched, open_form
from tests.workspace.helpers import imported


def test_a_time_is_set_up_as_survival_and_goes_through_to_scoring(page, server, tmp_path_factory):
    study, fresh = followed(), followed(seed=1)
    dead = study.samples["dead"].to_numpy() == "1"
    elsewhere = dataset_of(
        fresh.betas,
        os_time=fresh.samples["months"].to_numpy(),
        os_status=np.where(fresh.samples["dead"] == "1", "Dead", "Alive"),
    )
    own, _ = (
        imported(server.home, *write_files(dataset, tmp_path_factory.mktemp("cohort")), name=name)
        for name, dataset in (("Followed", changed(study, dead=1 + dead)), ("Followed elsewhere", elsewhere))
    )
    open_form(page, own)
    expect(control(page, "study.event")).to_have_attribute("placeholder", "dead")
    expect(field(page, "study.event_values")).to_contain_text("which of these means that the event happened")
    choose(page, "study.event_values", "2")
    expect_classes(page, {"Had the event": dead.sum(), "No event (censored)": (~dead).sum()})
    enter(page, "study.horizon", 12)
    enter(page, "validation.repeats", 1)
    screenshots(page, "survival-form")
    run = launched(page, server)

    visit(page, f"{run.path}?tab=scores")
    expect(page.locator("#headline")).to_contain_text("expect a concordance of 0.")
    for shown in ("High risk (median", "High against low risk", "Predicted without the event at 12"):
        expect(page.locator(".js-plotly-plot", has_text=shown)).to_be_visible()
    assert_accessible(page)
    screenshots(page, "survival-accuracy")

    visit(page, f"{run.path}?tab=trust&check=elsewhere")
    pick(page, "Dataset", "Followed elsewhere")
    expect(page.locator("#results-other-event")).to_have_value("os_status")
    page.get_by_role("button", name="Score it").click()
    expect(page.get_by_role("tab", name="Holds elsewhere")).to_contain_text("on 90 samples the panel's concordance")
    screenshots(page, "survival-elsewhere")

    visit(page, f"/score?run={run.id}")
    page.locator("#score-text").fill(run.result().betas.iloc[:3].T.mul(100).round().to_csv(sep="\t"))
    page.get_by_role("button", name="Score these").click()
    expect(page.locator("#score-table .ag-row").first).to_be_visible()
    screenshots(page, "survival-score")
    _, table = downloaded(page, page.locator("#score-calls [data-save=csv]"))
    assert '"Risk","Risk group","Chance of no event by 12","Missing CpGs"' in table.decode()
