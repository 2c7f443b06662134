"""Every export of a small and a large result, through each way that offers it."""

from collections.abc import Callable, Iterator
from functools import partial

from playwright.sync_api import Page

from benchmarks.speed.finished import SMALL, large, serving
from benchmarks.speed.processes import COMMAND, timed
from benchmarks.speed.rows import Row, seconds
from cpgdash import intake
from cpgdash.analysis.results import tables
from cpgdash.annotation import builtin
from cpgdash.panels import OrderSheet
from cpgdash.report.bundle import bundle
from cpgdash.report.contents import ReportContents, standalone
from cpgdash.report.document import report_page
from cpgdash.report.drawing import draw_svgs
from cpgdash.report.presentation import deck, presentation_page
from cpgdash.workspace import StoredRun
from tests.web.browsing import downloaded, visit

Times = Iterator[tuple[str, float]]


def _in_python(run: StoredRun) -> Times:
    def contents() -> ReportContents:
        """Anew each time, so that nothing is read or drawn yet."""
        return standalone(run.result(), builtin())

    def order_sheet() -> OrderSheet:
        return tables.result_order_sheet(run.result(), builtin())

    drawings = draw_svgs(contents())
    works: dict[str, Callable[[], object]] = {
        "Report": lambda: report_page(contents()),
        "Presentation": lambda: presentation_page(deck(contents()), name="Panel"),
        "Figures as SVG, starting the browser included": lambda: draw_svgs(contents()),
        "Bundle, given the SVGs": lambda: bundle(contents(), drawings),
        "Order sheet as Excel": lambda: order_sheet().xlsx(),
        "Order sheet as CSV": lambda: order_sheet().csv(),
        "Order sheet as BED": lambda: order_sheet().bed(),
        "Predictions as CSV": lambda: intake.to_csv(run.result().predictions),
    }
    return ((name, seconds(work, repeats=2)) for name, work in works.items())


def _on_the_command_line(run: StoredRun) -> Times:
    command = [*COMMAND, "report", run.result().folder]
    yield "Report and bundle with its SVGs", timed(*command, "--out", run.folder / "handed over")[0]


def _in_the_browser(page: Page, run: StoredRun) -> Times:
    def shown(path: str, drawn: str) -> None:
        page.goto(f"{run.path}/{path}")
        page.wait_for_selector(drawn)

    yield "Report, until every figure is drawn", seconds(lambda: shown("report", "body[data-drawn]"))
    yield "Presentation, until its heatmap is drawn", seconds(lambda: shown("presentation#5", ".plot[data-drawn]"))
    buttons = {
        "share": {
            "Report as a file": "Download it",
            "Bundle": "Download the bundle",
            "Panel file": "Download the panel",
        },
        "wet-lab": {f"Order sheet as {kind}": kind for kind in ("Excel", "CSV", "BED")},
        "panel": {"Panel table as CSV": "CSV"},
        "details": {"Predictions as CSV": "Predictions per sample"},
    }
    for tab, labels in buttons.items():
        visit(page, f"{run.path}?tab={tab}")
        for name, label in labels.items():
            yield name, seconds(partial(downloaded, page, page.get_by_text(label, exact=True).first))


def measure(quick: bool) -> Iterator[Row]:
    with serving() as (server, page):
        for shape in (SMALL, large(quick)):
            run = shape.run(server)
            ways = {
                "Python": _in_python(run),
                "command line": _on_the_command_line(run),
                "browser": _in_the_browser(page, run),
            }
            for way, times in ways.items():
                yield from (Row(f"{name}, {shape}, {way}", taken, None) for name, taken in times)
