"""One pass over the matrix that measures every CpG in many training sets."""

from collections.abc import Callable, Sequence
from itertools import count

import numpy as np
from numpy.random import SeedSequence
from numpy.typing import NDArray

from cpgdash.filtering.design import Comparison, Design
from cpgdash.filtering.scaled_matrix import ScaledMatrix
from cpgdash.filtering.settings import PAIRED_TESTS
from cpgdash.filtering.statistics.block_statistics import BlockStatistics, Wanted
from cpgdash.filtering.statistics.contenders import Bar, Sieve
from cpgdash.filtering.statistics.measured import Measures, Statistics
from cpgdash.filtering.statistics.training_sets import TrainingSets
from cpgdash.parallel import thread_map

BLOCK_VALUES = 1 << 18


def measure(
    source: ScaledMatrix,
    designs: Sequence[Design],
    trainings: Sequence[NDArray],
    wanted: Wanted,
    *,
    seeds: Sequence[SeedSequence],
    threads: int,
    report: Callable[[float], None],
    every: int = 1,
    bars: Sequence[Bar] = (),
) -> list[Statistics]:
    """Each training set under the labels of its own design.

    Only `every` so many CpGs are measured. With `bars`, a set keeps the test statistics of its contenders alone.
    """
    labelled = list(zip(designs, trainings, strict=True))
    sets = TrainingSets(designs, trainings, [_testable(design, training, wanted.test) for design, training in labelled])
    reader = BlockStatistics(source, sets, wanted, seeds)
    n_probes = -(-len(source.betas) // every)
    step = int(np.clip(BLOCK_VALUES // len(sets.design.columns), 256, 2048))
    step *= 4 if reader.bootstrap else 1  # its later stages have few rows left, and a product needs many
    shape, starts = (len(trainings), n_probes), range(0, n_probes, step)
    whole: Measures = {"missing": np.zeros(shape, np.float32), "telling_gaps": np.zeros(shape, bool)}
    sieve, done = Sieve(bars) if bars else None, count(1)

    def fill(start: int) -> None:
        measures = reader.read(slice(start * every, (start + step) * every, every))
        for name, part in (sieve.sift(start, measures) if sieve else measures).items():
            if name not in whole:  # of two threads that get here at once, `setdefault` keeps one's array
                whole.setdefault(name, np.empty((*part.shape[:-1], n_probes), bool if name == "varies" else np.float32))
            with np.errstate(over="ignore"):
                whole[name][..., start : start + step] = part
        report(next(done) / len(starts))

    _keep_freed_memory()
    thread_map(fill, starts, min(threads, len(starts)))
    return [
        Statistics(
            test=wanted.test,
            comparisons=_names(design, training, sets.comparisons[index], wanted.test),
            samples=len(training) - (0 if design.covariates is None else design.covariates.shape[1]),
            classes=int(np.count_nonzero(sets.counts[index])),
            **{name: array[index] for name, array in whole.items()},
            **(sieve.kept(index) if sieve else {}),
        )
        for index, (design, training) in enumerate(labelled)
    ]


def _keep_freed_memory() -> None:
    """Spare the blocks a page fault on every temporary array, which would double the time of the pass.

    glibc gives freed memory back to the system beyond twice the largest allocation under 32 MiB that it has seen freed.
    """
    np.empty(30 << 20, np.uint8)


def _testable(design: Design, training: NDArray, test: str) -> list[Comparison]:
    """The comparisons for which `training` has enough samples."""
    comparisons = design.comparisons(training)
    if not comparisons:
        return []
    sizes = np.bincount(design.outcome[training])
    if test in PAIRED_TESTS:
        return [each for each in comparisons if len(design.pairs(training, each)) > 1]
    if test in ("welch_t", "bootstrap_t"):
        return [each for each in comparisons if min(sizes[each.case], sizes[list(each.others)].sum()) > 1]
    return [] if test in ("moderated_t", "anova") and sizes.max() < 2 else comparisons


def _names(design: Design, training: NDArray, comparisons: list[Comparison], test: str) -> list[str]:
    if test == "correlation":
        return ["the outcome"] if len(training) > 2 and np.ptp(design.outcome[training]) > 0 else []
    return ["all classes"] if test == "anova" and comparisons else [each.name for each in comparisons]
