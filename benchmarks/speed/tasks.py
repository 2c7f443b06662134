"""The features other than a run. Each function yields its ways: a name, and the work to time once it is set up."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from shutil import rmtree

import numpy as np
from playwright.sync_api import Page

import cpgdash
from benchmarks.speed import sequencing
from benchmarks.speed.bench import Bench
from benchmarks.speed.processes import COMMAND, timed
from cpgdash import annotation, derived, panels
from cpgdash.analysis.results.result import PANEL
from cpgdash.cohort.quality import assess
from cpgdash.panels.conversion import amplified
from cpgdash.panels.external_validation import compare_calls
from tests.intake import idat_files
from tests.web.browsing import drop, visit
from tests.web.plots import open_tab, pick

PYTHON, COMMAND_LINE, BROWSER = "Python", "command line", "browser"
Ways = Iterator[tuple[str, Callable[[], object]]]


def _command(*arguments: object) -> tuple[str, Callable[[], object]]:
    return COMMAND_LINE, partial(timed, *COMMAND, *arguments)


def _upload(page: Page, box: str, folder: Path) -> None:
    drop(page, box, *sorted(folder.rglob("*.*")), wait=False)
    page.wait_for_selector(f'[data-store="{box}"]:has(li):not(:has(li:not([data-state="done"])))')


def _is_large(bench: Bench) -> bool:
    return bench.recipe["cpgs"] > 100_000


def quality(bench: Bench) -> Ways:
    """The command line imports the CSV. The browser opens the dataset's page, with its plots, for the first time."""
    stored, (matrix, sheet) = bench.stored(), bench.files()
    dataset = stored.open()
    yield PYTHON, lambda: assess(dataset, np.arange(len(dataset.samples)), annotation.builtin())
    yield _command("inspect", matrix, "--samples", sheet)
    page = bench.page
    rmtree(stored.folder / "cache", ignore_errors=True)
    yield BROWSER, lambda: (page.goto(stored.path), page.wait_for_selector("#dataset-quality .scatterlayer"))


def derived_columns(bench: Bench) -> Ways:
    """A published score of 500 CpGs. Python and the browser also work out the built-in columns."""
    stored, (matrix, sheet), score = bench.stored(), bench.files(), bench.folder / "risk.csv"
    dataset = stored.open()
    score.write_text("CpG,weight\n" + "".join(f"{probe},0.1\n" for probe in dataset.probes[::31][:500]))
    yield PYTHON, lambda: derived.extended(derived.with_scores(dataset, [score])[0], annotation.builtin())
    study = "--target", "group", "--covariates", "risk (score)", "--set=validation.scheme=hold_out"
    rmtree(out := bench.folder / "out", ignore_errors=True)
    yield _command("run", matrix, "--samples", sheet, "--score", score, *study, "--out", out)
    visit(page := bench.page, stored.path)
    page.get_by_text("Add a published score").click()
    drop(page, "dataset-score-file", score)
    add = page.get_by_role("button", name="Add the score")
    yield BROWSER, lambda: (add.click(), page.wait_for_selector("#dataset-pca :text('risk (score)')"))


def bridging(bench: Bench) -> Ways:
    """Of 24 samples. The command line reads their arrays from the study's CSV."""
    result, dataset, readings = bench.run.result(), bench.stored().open(), bench.folder / "pyro.csv"
    amplified(result.betas[:24], 1.6).to_csv(readings, index_label="sample")
    yield PYTHON, lambda: panels.bridge(result.frozen, dataset, panels.read_for(result.frozen, readings))
    (out := bench.folder / "bridged.json").unlink(missing_ok=True)
    yield _command("bridge", result.folder / PANEL, "--array", bench.files()[0], "--assay", readings, "--out", out)
    visit(page := bench.page, bench.run.path)
    open_tab(page, "Wet lab")
    done = page.get_by_role("button", name="Download the bridged panel")
    yield BROWSER, lambda: (drop(page, "results-readings", readings, wait=False), done.wait_for())


def validation(bench: Bench) -> Ways:
    """On a cohort a fifth the size, or of 20. Python and the command line start from its CSV."""
    result, fewer = bench.run.result(), max(bench.recipe["samples"] // 5, 20)
    (matrix, sheet), other = bench.files(samples=fewer), bench.stored(samples=fewer)
    yield PYTHON, lambda: compare_calls(result.frozen, panels.read_for(result.frozen, matrix, sheet), "group")
    yield _command("validate", result.folder / PANEL, matrix, "--samples", sheet, "--target", "group")
    other.rename("Another cohort")
    visit(page := bench.page, f"{bench.run.path}?tab=trust&check=elsewhere")
    pick(page, "other", "Another cohort")
    score, done = page.get_by_role("button", name="Score it"), page.get_by_text("In 'Another cohort'").first
    yield BROWSER, lambda: (score.click(), done.wait_for())


def idat_folder(bench: Bench) -> Ways:
    """96 pairs of EPIC size, or 8 of 27K size. The browser uploads them."""

    def write(folder: Path) -> None:
        large = _is_large(bench)
        array = idat_files.chip(865_918, type_one=0.164, addresses=1_051_943) if large else idat_files.chip(27_578)
        idat_files.write_study(folder / "pairs", array, 96 if large else 8)
        annotation.add_manifest(lab, array.write_manifest(folder / "manifest.csv"))

    def in_the_browser() -> None:
        _upload(page, "home-matrix", pairs)
        page.click("#home-add")
        page.wait_for_selector("#dataset-figures")

    lab = bench.server.home.annotation_folder
    pairs = bench.made("idat", write) / "pairs"
    yield PYTHON, lambda: cpgdash.read(pairs, annotation=lab)
    yield _command("inspect", pairs, "--annotation", lab)
    visit(page := bench.page, "/")
    yield BROWSER, in_the_browser


def sequencing_folder(bench: Bench) -> Ways:
    """Calls from 8 Bismark files of 28 million rows, or of a tenth of that. The browser uploads them."""

    def write(folder: Path) -> None:
        sequencing.write_coverage(first := folder / "S0.bismark.cov.gz", 28_000_000 if _is_large(bench) else 2_800_000)
        for number in range(1, 8):
            (folder / f"S{number}.bismark.cov.gz").hardlink_to(first)

    def in_the_browser() -> None:
        _upload(page, "score-matrix", files)
        page.click("#score-import")
        page.wait_for_selector("#score-table .ag-cell")

    files = bench.made("bismark", write)
    sequencing.write_panel(path := bench.folder / "panel.json")
    yield PYTHON, lambda: panels.score(panel := cpgdash.load_panel(path), panels.read_for(panel, files))
    yield _command("predict", path, files)
    visit(page := bench.page, "/score")
    drop(page, "score-panel-file", path)
    page.get_by_role("tab", name="Upload files").click()
    yield BROWSER, in_the_browser


TASKS: dict[str, Callable[[Bench], Ways]] = {
    "Sample quality": quality,
    "Derived columns": derived_columns,
    "Bridging": bridging,
    "Validation on another cohort": validation,
    "An IDAT folder": idat_folder,
    "A sequencing folder": sequencing_folder,
}
