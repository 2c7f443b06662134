"""The report, the bundle, the presentation and scoring, for a small and a large study."""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from benchmarks.speed.rows import Row, seconds
from cpgdash import intake, panels, run
from cpgdash.annotation import builtin
from cpgdash.report.bundle import bundle
from cpgdash.report.document import report_page
from cpgdash.report.dossier import standalone
from cpgdash.report.drawing import draw_svgs
from cpgdash.report.presentation import deck, presentation_page
from cpgdash.simulation import Recipe, write_study


def _rows(folder: Path, cpgs: int, samples: int) -> list[Row]:
    dataset = intake.read(*write_study(Recipe(cpgs=cpgs, samples=samples, paired=False, chips=False), folder))
    result = run(dataset, target="group")
    dossier = standalone(result, builtin())
    drawings = draw_svgs(dossier)
    # `replace` gives a dossier whose figures have not been drawn yet.
    works: dict[str, Callable[[], object]] = {
        "Report": lambda: report_page(replace(dossier)),
        "Presentation": lambda: presentation_page(deck(replace(dossier)), name="Panel"),
        "Figures as SVG, starting the browser included": lambda: draw_svgs(replace(dossier)),
        "Bundle, given the SVGs": lambda: bundle(replace(dossier), drawings),
        "Scoring with the formula": lambda: panels.score(result.frozen, dataset),
        "Scoring with the forest, refitting included": lambda: panels.score(
            result.frozen, dataset, predict=result.refit("random_forest").predict
        ),
    }
    return [Row(f"{name}, {cpgs:,} x {samples:,}", seconds(work, repeats=2), None) for name, work in works.items()]


def measure(quick: bool) -> list[Row]:
    sizes = [(2000, 60), (5000, 2000)] if quick else [(2000, 60), (100_000, 2000)]
    with tempfile.TemporaryDirectory() as name:
        return [row for cpgs, samples in sizes for row in _rows(Path(name, str(samples)), cpgs, samples)]
