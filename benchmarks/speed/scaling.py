"""How each kind of run grows with ten times the CpGs, and with ten times the samples, through Python."""

import tracemalloc
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Any

import cpgdash
from benchmarks.speed.cases import CASES, Case
from benchmarks.speed.rows import Row, seconds
from cpgdash.analysis import warm_up
from cpgdash.intake import Dataset
from cpgdash.simulation import simulate

FACTOR = 10


@lru_cache(maxsize=3)
def _dataset(**recipe: Any) -> Dataset:
    return simulate(**recipe).dataset


def _cost(case: Case, size: dict[str, int]) -> tuple[float, int]:
    """Seconds, and the most bytes allocated besides the matrix. Tracing slows a run, so it has one of its own."""
    run = partial(cpgdash.run, _dataset(**size, **case.recipe), settings=case.settings)
    taken = seconds(run)
    tracemalloc.start()
    run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return taken, peak


def measure(quick: bool) -> Iterator[Row]:
    base = {"cpgs": 3000 if quick else 90_000, "samples": 100}
    warm_up()
    for case in CASES[:1] if quick else CASES:
        if FACTOR * base["samples"] not in case.samples:
            continue
        taken, peak = _cost(case, base)
        for axis, words in (("cpgs", "CpGs"), ("samples", "samples")):
            longer, higher = _cost(case, base | {axis: FACTOR * base[axis]})
            yield Row(f"{case.name}, {FACTOR} times the {words}: time", longer / taken, None, unit="times")
            yield Row(f"{case.name}, {FACTOR} times the {words}: memory", higher / peak, None, unit="times")
