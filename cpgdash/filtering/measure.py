"""One pass over the matrix that measures every CpG in many training sets."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.random import SeedSequence
from numpy.typing import NDArray

from cpgdash.filtering import parametric
from cpgdash.filtering.block import Block
from cpgdash.filtering.bootstrap import Bootstrap
from cpgdash.filtering.bundles import Pairs
from cpgdash.filtering.design import Comparison, Design
from cpgdash.filtering.parametric import Measures
from cpgdash.filtering.scaled_cv import Replicates
from cpgdash.filtering.sets import TrainingSets
from cpgdash.filtering.settings import BOOTSTRAP_TESTS, PAIRED_TESTS, RANK_TESTS, FilterSettings
from cpgdash.filtering.source import Source
from cpgdash.filtering.statistics import Statistics
from cpgdash.parallel import thread_map

BLOCK_VALUES = 1 << 18
FROM_MOMENTS = {
    "moderated_t": parametric.moderated_t,
    "welch_t": parametric.welch_t,
    "bootstrap_t": parametric.welch_t,
    "anova": parametric.anova,
    "correlation": parametric.correlation,
}


@dataclass(frozen=True)
class Wanted:
    """What to measure. Whatever needs betas beside the M-values is measured only on request."""

    test: str
    resamples: int
    spread: bool
    difference: bool
    scaled_cv: bool

    @classmethod
    def by(cls, settings: FilterSettings) -> "Wanted":
        difference = settings.min_difference > 0 or settings.test in RANK_TESTS  # it orders their many ties
        return cls(settings.test, settings.resamples, settings.min_spread > 0, difference, settings.scaled_cv)

    def bytes_per_set(self, source: Source, design: Design) -> int:
        """About how much memory one training set takes."""
        resampled = self.test in BOOTSTRAP_TESTS
        per_comparison = 1 + self.difference + resampled + (resampled or self.test in ("welch_t", "paired_t"))
        comparisons = len(design.classes) if len(design.classes) > 2 else 1
        arrays = 2 + self.spread + self.scaled_cv + comparisons * per_comparison
        return 4 * arrays * len(source.betas) + resampled * comparisons * self.resamples * len(design.columns)


def measure(
    source: Source,
    design: Design,
    trainings: Sequence[NDArray],
    wanted: Wanted,
    *,
    seeds: Sequence[SeedSequence],
    threads: int,
    report: Callable[[float], None],
) -> list[Statistics]:
    sets = TrainingSets(design, trainings, [_testable(design, training, wanted.test) for training in trainings])
    meter = _Meter(source, sets, wanted, seeds)
    n_probes = len(source.betas)
    step = int(np.clip(BLOCK_VALUES // len(design.columns), 256, 2048))
    blocks = [slice(start, start + step) for start in range(0, n_probes, step)]
    whole: Measures = {"missing": np.zeros((len(trainings), n_probes), np.float32)}
    done = count(1)

    def fill(rows: slice) -> None:
        for name, part in meter.read(rows).items():
            if name not in whole:  # of two threads that get here at once, `setdefault` keeps one's array
                whole.setdefault(name, np.empty((*part.shape[:-1], n_probes), bool if name == "varies" else np.float32))
            with np.errstate(over="ignore"):
                whole[name][..., rows] = part
        report(next(done) / len(blocks))

    _keep_freed_memory()
    thread_map(fill, blocks, min(threads, len(blocks)))
    return [
        Statistics(
            test=wanted.test,
            comparisons=_names(design, training, sets.comparisons[index], wanted.test),
            samples=len(training),
            classes=int(np.count_nonzero(sets.counts[index])),
            **{name: array[index] for name, array in whole.items()},
        )
        for index, training in enumerate(trainings)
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
    if design.numeric:
        return ["the outcome"] if len(training) > 2 and np.ptp(design.outcome[training]) > 0 else []
    return ["all classes"] if test == "anova" and comparisons else [each.name for each in comparisons]


class _Meter:
    """What is wanted, for one block of rows at a time."""

    def __init__(self, source: Source, sets: TrainingSets, wanted: Wanted, seeds: Sequence[SeedSequence]) -> None:
        self.source = source
        self.sets = sets
        self.wanted = wanted
        self.test = wanted.test if sets.design.numeric or any(sets.comparisons) else "none"
        self.pairs = Pairs(sets) if self.test in PAIRED_TESTS else None
        self.replicates = Replicates(sets) if wanted.scaled_cv else None
        self.bootstrap = None
        if self.test in BOOTSTRAP_TESTS:
            sides = [self.pairs.weights] if self.pairs else [*map(sets.side_weights, (sets.cases, sets.others))]
            self.bootstrap = Bootstrap(sides, seeds, wanted.resamples)

    @np.errstate(
        divide="ignore", invalid="ignore", over="ignore"
    )  # constant CpGs, and the slots that a set leaves empty
    def read(self, rows: slice) -> Measures:
        block = Block(self.source, rows, self.sets)
        measures = {"varies": block.moments.total > 0}
        if block.gaps is not None:
            measures["missing"] = block.gaps.totals / self.sets.sizes
        if self.wanted.spread:
            measures["spread"] = block.beta_moments.sd
        if self.wanted.difference:
            measures["difference"] = self._difference(block)
        if self.replicates:
            measures["scaled_cv"] = self.replicates.scaled_cv(block)
        return measures if self.test == "none" else measures | self._tested(block)

    def _tested(self, block: Block) -> Measures:
        differences = None
        if self.test in RANK_TESTS:
            from cpgdash.filtering.wilcoxon import rank_sum, signed_rank

            return signed_rank(self.pairs.differences(block), self.pairs) if self.pairs else rank_sum(block)
        if self.pairs:
            differences = self.pairs.differences(block)
            measures = parametric.paired_t(differences, self.pairs)
        else:
            measures = FROM_MOMENTS[self.test](block.moments)
        if self.bootstrap:
            measures["bootstrap_p"] = self.bootstrap.p_values(block, differences, measures["statistic"])
        return measures

    def _difference(self, block: Block) -> NDArray:
        moments = block.beta_moments
        if moments.products is not None:
            # The fitted change over two standard deviations of the outcome: for two equal classes, their difference.
            return (2 * moments.products / self.sets.sizes)[:, None]
        if self.test == "anova":
            means = np.where(self.sets.counts > 0, moments.class_means, moments.mean[:, None])
            return np.ptp(means, axis=1, keepdims=True)
        return moments.difference
