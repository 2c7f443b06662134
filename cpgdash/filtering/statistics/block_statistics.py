"""What to measure, and measuring it in one block of rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import SeedSequence
from numpy.typing import NDArray

from cpgdash.filtering.design import Design
from cpgdash.filtering.scaled_matrix import ScaledMatrix
from cpgdash.filtering.settings import BOOTSTRAP_TESTS, PAIRED_TESTS, RANK_TESTS, FilterSettings
from cpgdash.filtering.statistics import parametric
from cpgdash.filtering.statistics.block import Block
from cpgdash.filtering.statistics.bootstrap import Bootstrap
from cpgdash.filtering.statistics.measured import Measures
from cpgdash.filtering.statistics.sample_groups import Pairs
from cpgdash.filtering.statistics.scaled_cv import Replicates
from cpgdash.filtering.statistics.training_sets import TrainingSets

FROM_MOMENTS = {
    "moderated_t": parametric.moderated_t,
    "welch_t": parametric.welch_t,
    "bootstrap_t": parametric.welch_t,
    "anova": parametric.anova,
    "correlation": parametric.correlation,
}
ALLOWING_FOR_ERROR = ("moderated_t", "correlation")  # the default tests


@dataclass(frozen=True)
class Wanted:
    """What to measure. Whatever needs betas beside the M-values is measured only on request."""

    test: str
    resamples: int
    spread: bool
    difference: bool
    scaled_cv: bool
    exact_up_to: float = 1  # a larger bootstrap-corrected p may come from fewer resamples

    @classmethod
    def by(cls, settings: FilterSettings, probes: int) -> "Wanted":
        difference = settings.min_difference > 0 or settings.test in RANK_TESTS  # it orders their many ties
        share = settings.top / probes if settings.keep == "top" else settings.percent / 100
        # Without any signal, the best share of the CpGs has p-values up to about that share.
        likely_cut = settings.max_p if settings.keep == "p" else 1.5 * share + 2 / settings.resamples
        return cls(
            settings.test, settings.resamples, settings.min_spread > 0, difference, settings.scaled_cv, likely_cut
        )

    def bytes_per_set(self, probes: int, design: Design) -> int:
        """About how much memory one training set takes."""
        resampled = self.test in BOOTSTRAP_TESTS
        own_df = resampled or self.test in ("welch_t", "paired_t")
        per_comparison = 1 + self.difference + resampled + own_df
        comparisons = len(design.classes) if len(design.classes) > 2 else 1
        arrays = 2 + (self.test in ALLOWING_FOR_ERROR) + self.spread + self.scaled_cv + comparisons * per_comparison
        return 4 * arrays * probes + 4 * resampled * comparisons * self.resamples * len(design.columns)


class BlockStatistics:
    def __init__(self, source: ScaledMatrix, sets: TrainingSets, wanted: Wanted, seeds: Sequence[SeedSequence]) -> None:
        self.source = source
        self.sets = sets
        self.wanted = wanted
        self.test = wanted.test if wanted.test == "correlation" or any(sets.comparisons) else "none"
        slots = range(sets.cases.shape[1])
        self.pairs = [Pairs(sets, slot) for slot in slots] if self.test in PAIRED_TESTS else []
        self.replicates = Replicates(sets) if wanted.scaled_cv else None
        self.bootstrap = None
        if self.test in BOOTSTRAP_TESTS:
            if self.pairs:
                sides = [[pairs.weights] for pairs in self.pairs]
            else:
                sides = [[side[:, slot, sets.in_order] for side in sets.sides] for slot in slots]
            columns = None if self.pairs else sets.in_order
            self.bootstrap = Bootstrap(sides, seeds, wanted.resamples, wanted.exact_up_to, columns)

    # Constant CpGs, and the slots that a set leaves empty, divide by zero.
    @np.errstate(divide="ignore", invalid="ignore", over="ignore")
    def read(self, rows: slice) -> Measures:
        block = Block(self.source, rows, self.sets)
        measures = {} if self.test == "none" else self._tested(block)
        if "varies" not in measures:
            measures["varies"] = block.moments.total > 0
        if gaps := block.gaps:
            measures["missing"] = gaps.for_all_rows((gaps.totals / self.sets.sizes).astype(np.float32))
            measures["telling_gaps"] = gaps.for_all_rows(gaps.telling(self.sets))
        if self.wanted.spread:
            measures["spread"] = block.beta_moments.sd
        if self.wanted.difference:
            measures["difference"] = self._difference(block)
        if self.replicates:
            measures["scaled_cv"] = self.replicates.scaled_cv(block)
        return measures

    def _tested(self, block: Block) -> Measures:
        if self.pairs:
            slots = [self._paired(block, slot) for slot in range(len(self.pairs))]
            return {name: np.stack([measures[name] for measures in slots], axis=1) for name in slots[0]}
        if self.test in RANK_TESTS:
            from cpgdash.filtering.statistics.wilcoxon import rank_sum

            return rank_sum(block)
        measures = FROM_MOMENTS[self.test](block.moments)
        mean = measures.pop("mean", None)
        if mean is not None and self.source.assay and self.source.scale == "beta":
            measures["assay_variance"] = self.source.assay.variance(mean)
        if self.bootstrap:
            p = [
                self.bootstrap.p_values(slot, t, block.filled)
                for slot, t in enumerate(measures["statistic"].swapaxes(0, 1))
            ]
            measures["bootstrap_p"] = np.stack(p, axis=1)
        return measures

    def _paired(self, block: Block, slot: int) -> Measures:
        differences, weights = self.pairs[slot].differences(block.values), self.pairs[slot].weights
        if self.test in RANK_TESTS:
            from cpgdash.filtering.statistics.wilcoxon import signed_rank

            return signed_rank(differences, weights)
        measures = parametric.paired_t(differences, weights)
        if self.bootstrap:
            measures["bootstrap_p"] = self.bootstrap.p_values(slot, measures["statistic"], lambda _: differences)
        return measures

    def _difference(self, block: Block) -> NDArray:
        moments = block.beta_moments
        if self.test == "anova":
            means = np.where(self.sets.counts > 0, moments.class_means, moments.mean[:, None])
            return np.ptp(means, axis=1, keepdims=True)
        return moments.difference
