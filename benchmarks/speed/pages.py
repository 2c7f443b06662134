"""A results tab opens: from the click until all its figures and tables are drawn, in Chromium."""

from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from playwright.sync_api import Locator, Page, sync_playwright

from benchmarks.speed.rows import Row
from cpgdash.web.pages.results import TABS
from tests.web.servers import Server, program
from tests.workspace.helpers import finished_run, work_off

ROUNDS = 3
# Seconds from a click until `wanted` is on the page, no callback is under way and everything is painted.
CLICK = """(element, wanted) => new Promise((done, fail) => {
    const all = (selector) => [...document.querySelectorAll(selector)];
    const drawn = () => document.querySelector(wanted)
        && !all('[data-dash-is-loading="true"], .dash-graph--pending').length
        && all(".figure").every((figure) => figure.querySelector(".js-plotly-plot")?._fullData?.length)
        && all(".grid").every((grid) => grid.querySelector(".ag-cell"));
    const start = performance.now();
    const check = () => requestAnimationFrame(drawn() ? () => done((performance.now() - start) / 1000) : check);
    element.click();
    setTimeout(check, 50);
    setTimeout(() => fail(new Error(`${wanted} was not drawn`)), 20000);
})"""


def _click(page: Page, target: Locator, wanted: str) -> float:
    page.wait_for_timeout(300)
    return target.evaluate(CLICK, wanted, timeout=600_000)


def _tabs(page: Page, what: str) -> list[Row]:
    """The page was loaded at its first tab, so that one comes last."""
    names = [*list(TABS)[1:], next(iter(TABS))]
    times: dict[str, list[float]] = {name: [] for name in names}
    for name in names * ROUNDS:
        times[name].append(_click(page, page.locator(f'.link-tabs a[href$="={name}"]'), f"#results-tab-{name}"))
    slowest, first = max(names, key=lambda name: median(times[name])), max(names, key=lambda name: times[name][0])
    return [
        Row(f"A results tab opens, {what} (median of {ROUNDS}; slowest: {slowest})", median(times[slowest]), 1),
        Row(f"The same, first opening (slowest: {first})", times[first][0], 1),
    ]


def _heatmap(page: Page) -> list[Row]:
    _click(page, page.get_by_role("link", name="Heatmap and PCA"), "#results-tab-clusters")
    first, _, again = (
        _click(page, page.get_by_text(basis, exact=True), "#results-caveat")
        for basis in ("The candidates", "The panel", "The candidates")
    )
    return [Row("Its heatmap and PCA on 2,000 candidates", first, None), Row("The same again", again, None)]


def _study(server: Server, cpgs: int, samples: int, settings: dict[str, Any]) -> tuple[str, str]:
    dataset = server.access().add_demo("simulated", recipe={"cpgs": cpgs, "samples": samples})
    work_off(server.home)
    run = finished_run(server.access().dataset(dataset.id), settings)
    return f"{cpgs:,} x {samples:,}, panel of {len(run.result().panel)}", run.path


def measure(quick: bool) -> list[Row]:
    usual = {"validation.folds": 5, "validation.repeats": 1 if quick else 5, "selection.max_cpgs": 10}
    sizes = [(2_000, 60, usual), (4_000 if quick else 20_000, 2_000, {"selection.max_cpgs": 150})]
    sizes[1:1] = [] if quick else [(866_000, 200, usual)]
    chromium, rows = program("chromium", "google-chrome", setting="CPGDASH_BROWSER"), []
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        server = Server(Path(folder) / "home")
        studies = [_study(server, *size) for size in sizes]
        with server, playwright.chromium.launch(executable_path=chromium) as browser:
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            for what, path in studies:
                page.goto(server.url + path)
                page.wait_for_selector("#results-figure-roc .scatterlayer .trace")
                rows += _tabs(page, what)
            return rows + _heatmap(page)
