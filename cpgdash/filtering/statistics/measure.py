"""One pass over the matrix that measures every CpG in many training sets."""

from collections.abc import Callable, Sequence
from itertools import count
from typing import TypeVar

import numpy as np
from numpy.random import SeedSequence
from numpy.typing import NDArray

from cpgdash._compiled.simd import WIDTH
from cpgdash.filtering.design import Comparison, Design
from cpgdash.filtering.scaled_matrix import ScaledMatrix
from cpgdash.filtering.settings import PAIRED_TESTS
from cpgdash.filtering.statistics.block_statistics import ALLOWING_FOR_ERROR, BlockStatistics, Wanted
from cpgdash.filtering.statistics.measured import Measures, Statistics
from cpgdash.filtering.statistics.training_sets import TrainingSets
from cpgdash.parallel import keep_freed_memory, thread_map

BLOCK_VALUES = 1 << 18
Kept = TypeVar("Kept")


class Measurer:
    """Measures each training set under the labels of its own design."""

    def __init__(
        self,
        source: ScaledMatrix,
        designs: Sequence[Design],
        trainings: Sequence[NDArray],
        wanted: Wanted,
        seeds: Sequence[SeedSequence],
    ) -> None:
        testable = [_testable(*labelled, wanted.test) for labelled in zip(designs, trainings, strict=True)]
        self._sets, self._test = TrainingSets(designs, trainings, testable), wanted.test
        self._reader = BlockStatistics(source, self._sets, wanted, seeds)
        self.probes, self.slots = len(source.betas), self._sets.cases.shape[1]

    def blocks(
        self, take: Callable[[slice, Measures], Kept], threads: int, report: Callable[[float], None], *, every: int = 1
    ) -> list[Kept]:
        """What `take` makes of the measures of each block of rows. Only `every` so many CpGs are measured."""
        sets = self._sets
        step = int(np.clip(BLOCK_VALUES // max(len(sets.design.columns), len(sets.weights)), 256, 2000))
        if self._reader.bootstrap:  # each block reads every set's resamples
            step *= 4
        elif self._test in ALLOWING_FOR_ERROR:  # with few sets, these are so quick that a block's Python calls count
            step *= int(np.clip(128 // len(sets.weights), 1, 4))
        step = (step // WIDTH * WIDTH | WIDTH) * every  # odd in vectors: rows a power of two apart evict each other
        blocks, done = [slice(start, start + step, every) for start in range(0, self.probes, step)], count(1)

        def taken(rows: slice) -> Kept:
            kept = take(rows, self._reader.read(rows))
            report(next(done) / len(blocks))
            return kept

        keep_freed_memory()
        return thread_map(taken, blocks, min(threads, len(blocks)))

    def whole(self, threads: int, report: Callable[[float], None], *, every: int = 1) -> list[Statistics]:
        """Each set's statistics of all CpGs, or of `every` so many."""
        sets, probes = len(self._sets.weights), -(-self.probes // every)
        whole = {"missing": np.zeros((sets, probes), np.float32), "telling_gaps": np.zeros((sets, probes), bool)}

        def fill(rows: slice, measures: Measures) -> None:
            for name, part in measures.items():
                if name not in whole:  # of two threads that get here at once, `setdefault` keeps one's array
                    whole.setdefault(
                        name, np.empty((*part.shape[:-1], probes), bool if name == "varies" else np.float32)
                    )
                with np.errstate(over="ignore"):
                    whole[name][..., rows.start // every : rows.stop // every] = part

        self.blocks(fill, threads, report, every=every)
        return [self.statistics(index, {name: part[index] for name, part in whole.items()}) for index in range(sets)]

    def statistics(self, index: int, measures: Measures) -> Statistics:
        """One set's own `measures`, with what is known of the set."""
        design, training = self._sets.designs[index], self._sets.trainings[index]
        return Statistics(
            test=self._test,
            comparisons=_names(design, training, self._sets.comparisons[index], self._test),
            samples=len(training) - (0 if design.covariates is None else design.covariates.shape[1]),
            classes=int(np.count_nonzero(self._sets.counts[index])),
            **measures,
        )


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
