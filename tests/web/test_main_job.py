"""The main job in one go, with nothing but the browser: upload, tune, launch, follow, read."""

from contextlib import contextmanager
from dataclasses import asdict
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from cpgdash import analysis
from cpgdash.jobs.job import Job
from tests.jobs.kills import paused
from tests.web.browsing import settle, visit
from tests.web.datasets import add
from tests.web.forms import enter, expect_classes, finished, launch, launched, open_form
from tests.web.plots import column, open_tab, plot, traces
from tests.workspace.helpers import settled

TUNED = {
    "filter.top": 40,
    "genetic.population": 60,
    "genetic.generations": 30,
    "neural_net.epochs": 30,
    "validation.repeats": 2,
}


class Halted(BaseException):
    pass


@contextmanager
def no_free_slot(home):
    with home.leases.exclusive("slot-runs-0"), home.leases.exclusive("slot-runs-1"):
        yield


@contextmanager
def held_in_its_search(run):
    """Work on a queued run until it reports a curve, and keep it running at that point. The server does the rest."""
    job = Job(run, run.queue.ticket_of(run.id))

    def watch(now):
        if now.curve and any(now.curve.values()):
            job.report(**asdict(now))
            raise Halted

    with run.workspace.leases.exclusive(run.lease):
        with pytest.raises(Halted):
            job.perform(lambda _: analysis.execute(run.plan(), threads=1, watch=watch))
        yield


def live_fitness(page):
    curve = page.locator(".js-plotly-plot", has_text="Best panel")
    expect(curve).to_be_visible()
    return curve.evaluate("plot => Array.from(plot._fullData[0].y)")


def test_from_an_upload_through_a_genetic_run_to_every_plot(page, server):
    matrix, sheet = server.files
    add(page, server, matrix, sheet=sheet, name="The main job")
    page.get_by_role("link", name="New run").first.click()
    expect_classes(page, {"control": 24, "disease_a": 12, "disease_b": 12})
    page.get_by_role("radio", name="Genetic algorithm").check()
    for name, value in TUNED.items():
        enter(page, name, value)
    expect(page.locator("#new-run-funnel")).to_contain_text("(-260)")
    with no_free_slot(server.home):
        run = launch(page, server)
        with held_in_its_search(run):
            assert live_fitness(page)
            page.reload()
            assert live_fitness(page)

    result = finished(run).result()
    expect(page.locator("#headline")).to_contain_text("balanced accuracy")
    settle(page)
    assert {name: result.settings.flat()[name] for name in TUNED} == TUNED
    models, kept = result.summary["models"], result.summary["training_diagnostics"]
    scores = [model["balanced_accuracy"]["estimate"] for model in models.values()]
    assert traces(page, "scores", "x")[0] == [scores]
    assert models[result.summary["primary"]]["balanced_accuracy"]["estimate"] > 0.6
    assert [len(bars) for (bars,) in traces(page, "sensitivity", "y")[:3]] == [len(models)] * 3
    open_tab(page, "Accuracy in detail")
    assert round(sum(map(float, traces(page, "confusion", "text")[1][0]))) in range(47, 50)
    assert len(traces(page, "roc", "y")) == 3

    open_tab(page, "Panel")
    assert column(page, "panel", 0) == result.panel
    expect(plot(page, "values")).to_contain_text(f"Beta at {result.panel[0]}")
    open_tab(page, "Heatmap and PCA")
    assert len(traces(page, "heatmap", "z")[0][0]) == len(result.panel)
    expect(plot(page, "pca").locator(".scatterlayer .point")).to_have_count(48)
    open_tab(page, "Training")
    assert traces(page, "convergence", "y")[0] == [kept["selector"]["curve"]["best"]]
    assert traces(page, "net_loss", "y") == [[kept["models"]["neural_net"]["loss"]]]


def test_a_second_launch_leaves_the_first_running_until_another_tab_cancels_it(page, server, endless):
    open_form(page, server.dataset, f"?{urlencode(endless)}")
    first = launch(page, server)
    assert live_fitness(page)
    with paused(server):
        open_form(page, server.dataset, "?validation.repeats=1")
    second = launched(page, server)
    expect(page.locator("#headline")).to_contain_text("balanced accuracy")
    assert [server.access().run(run.id).state for run in (first, second)] == ["running", "finished"]

    with page.context.new_page() as other:
        with paused(server):
            visit(page, first.path)
            visit(other, first.path)
        other.get_by_role("button", name="Cancel", exact=True).click()
        expect(page.get_by_text("Its finished folds are kept")).to_be_visible()
    assert settled(first).state == "cancelled"
