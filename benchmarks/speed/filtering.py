"""The filter on a whole array: the pass that serves a default run's 26 sets."""

import numpy as np

from benchmarks.speed.rows import Row, seconds
from cpgdash.filtering import FilterSettings, Source, find_candidates
from cpgdash.simulation import Study, simulate

THREADS = 2


def measure(quick: bool) -> list[Row]:
    cpgs = 50_000 if quick else 866_000
    study = simulate(cpgs=cpgs, samples=200, chips=False, markers=cpgs // 100)
    size = f"{cpgs:,} x 200"
    rows = [Row(f"Default filter for 26 training sets, {size}", _default_pass(study), None)]
    study = simulate(cpgs=cpgs, samples=200, chips=False, missing=0.05)
    return [*rows, Row("The same with 5% of the values missing", _default_pass(study), None)]


def _default_pass(study: Study) -> float:
    design, rng = study.design(), np.random.default_rng(0)
    folds = [rng.permutation(design.subjects.max() + 1)[design.subjects] % 5 for _ in range(5)]
    trainings = [design.columns, *(np.flatnonzero(repeat != fold) for repeat in folds for fold in range(5))]
    source = Source(study.dataset.betas, "m")
    return seconds(lambda: find_candidates(source, design, trainings, FilterSettings(), threads=THREADS), repeats=2)
