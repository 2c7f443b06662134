"""The results pages: from a click until all their figures and tables are drawn, in Chromium."""

from collections.abc import Iterator
from statistics import median

from playwright.sync_api import Locator, Page

from benchmarks.speed.finished import SMALL, Shape, large, serving
from benchmarks.speed.rows import Row
from cpgdash.web.pages.results import SECTIONS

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
    setTimeout(() => fail(new Error(`${wanted} was not drawn`)), 60000);
})"""
MARK_STALE = """plots => plots.forEach((plot) => {
    plot.setAttribute("data-stale", "");
    plot.once("plotly_afterplot", () => plot.removeAttribute("data-stale"));
})"""


def _click(page: Page, target: Locator, wanted: str) -> float:
    page.wait_for_timeout(300)
    return target.evaluate(CLICK, wanted, timeout=600_000)


def _tabs(page: Page, shape: Shape, rounds: int) -> Iterator[Row]:
    """The page was loaded at its first tab, so that one comes last, with its folds. A fold is opened from its tab."""
    names = [name for name in SECTIONS if name != "cut-off"]  # which only two classes have
    start = names.index("panel")
    names = [*names[start:], *names[:start]]
    times: dict[str, list[float]] = {name: [] for name in names}
    for name in names * rounds:
        link = page.locator(f'.results-tabs a[href$="={name}"]')
        times[name].append(_click(page, link, f"#results-tab-{name}"))
    slowest, first = max(names, key=lambda name: median(times[name])), max(names, key=lambda name: times[name][0])
    yield Row(f"The slowest results tab ({slowest}; median of {rounds}), {shape}, browser", median(times[slowest]), 1)
    yield Row(f"The slowest first opening ({first}), {shape}, browser", times[first][0], 1)
    yield Row(f"The heatmap tab's first opening, {shape}, browser", times["clusters"][0], 1)


def _checks(page: Page, shape: Shape) -> Iterator[Row]:
    _click(page, page.get_by_role("link", name="Can I trust it?"), "#results-tab-trust")
    checks = page.locator("[role=tab][aria-selected=false] [data-check]").evaluate_all(
        "checks => checks.map((check) => check.dataset.check)"
    )
    times = [_click(page, page.locator(f"[data-check={name}]"), f"[id*='\"{name}\"'] .card") for name in checks]
    yield Row(f"The slowest check's evidence, {shape}, browser", max(times), 1)


def _other_cpgs(page: Page, shape: Shape) -> Iterator[Row]:
    for name in ("panel", "clusters"):
        _click(page, page.locator(f'.results-tabs a[href$="={name}"]'), f"#results-tab-{name}")
    for basis in ("The candidates", "The most variable"):
        page.locator("#results-tab-clusters .js-plotly-plot").evaluate_all(MARK_STALE)
        taken = _click(page, page.get_by_text(basis, exact=True), "body:not(:has([data-stale]))")
        yield Row(f"Heatmap and PCA on {basis.lower()}, the first time, {shape}, browser", taken, None)


def measure(quick: bool) -> Iterator[Row]:
    whole_array = Shape(866_000, 200, settings={"validation.folds": 5, "validation.repeats": 5})
    shapes = [SMALL, large(quick)] if quick else [large(quick, panel=150, classes=3), large(quick), SMALL, whole_array]
    with serving() as (server, page):
        for shape in shapes:
            page.goto(shape.run(server).path)
            page.wait_for_selector("#results-figure-glance .barlayer .point")
            yield from _tabs(page, shape, 1 if quick else ROUNDS)
            yield from _checks(page, shape)
            yield from _other_cpgs(page, shape)
        page.goto("/compare")
        for count in range(1, len(shapes) + 1):
            page.locator("#compare-runs").click()
            taken = _click(page, page.get_by_role("option").first, f"#compare-list tbody tr:nth-child({count})")
            page.keyboard.press("Escape")
        yield Row(f"Comparing those {len(shapes)} runs, browser", taken, 1)
