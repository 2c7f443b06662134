"""The filter on a whole array: moving a threshold in the form, and the pass that serves a default run's 26 sets."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.speed.rows import Row, seconds
from cpgdash.annotation import builtin
from cpgdash.filtering import FilterSettings, Preview, Source, find_candidates, measure_preview
from cpgdash.simulation import Study, simulate

THREADS = 2
MOVES = [
    {"top": 5000},
    {"keep": "percent", "percent": 2, "min_difference": 0.1},
    {"keep": "p", "max_p": 0.05, "drop_sex": True, "drop_snp": True},
    {"keep": "q", "max_q": 0.1, "min_spread": 0.02},
]


def measure(quick: bool) -> list[Row]:
    cpgs = 50_000 if quick else 866_000
    study = simulate(cpgs=cpgs, samples=200, chips=False, markers=cpgs // 100)
    size = f"{cpgs:,} x 200"
    rows = [
        Row(f"A threshold is moved, {size}: the slowest of {len(MOVES)} kinds", _slowest_move(study), 0.3),
        Row(f"Default filter for 26 training sets, {size}", _default_pass(study), None),
    ]
    study = simulate(cpgs=cpgs, samples=200, chips=False, missing=0.05)
    return [*rows, Row("The same with 5% of the values missing", _default_pass(study), None)]


def _slowest_move(study: Study) -> float:
    """From the stored preview to the funnel and the volcano's points."""
    design, source = study.design(), Source(study.dataset.betas, "m")
    preview = measure_preview(
        source,
        design,
        design.columns,
        FilterSettings(),
        probes=study.dataset.probes,
        annotation=builtin(),
        threads=THREADS,
    )
    with TemporaryDirectory() as folder:
        path = Path(folder) / "preview.npz"
        preview.save(path)
        return max(seconds(partial(_move, path, FilterSettings(**move)), repeats=3) for move in MOVES)


def _move(path: Path, settings: FilterSettings) -> None:
    Preview.load(path).view(settings)


def _default_pass(study: Study) -> float:
    design, rng = study.design(), np.random.default_rng(0)
    folds = [rng.permutation(design.subjects.max() + 1)[design.subjects] % 5 for _ in range(5)]
    trainings = [design.columns, *(np.flatnonzero(repeat != fold) for repeat in folds for fold in range(5))]
    source = Source(study.dataset.betas, "m")
    return seconds(lambda: find_candidates(source, design, trainings, FilterSettings(), threads=THREADS), repeats=2)
