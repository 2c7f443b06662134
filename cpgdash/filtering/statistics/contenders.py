"""Keeping the test statistics of only those CpGs that may reach the top of a ranking.

A CpG's rank is not known until all variances are, since they moderate each other. So a bar is set from a sample of the
CpGs, well under the cut, and is checked once the ranking is known. The candidates are those of a full ranking, which is
the oracle in the tests, in a fraction of its time and memory.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from cpgdash._compiled.kernels import kernel
from cpgdash.filtering.statistics.measured import Measures
from cpgdash.filtering.statistics.moderation import Moderation

_ROUNDING = 1.001


@dataclass(frozen=True)
class Bar:
    """A contender has at least one comparison's merit, with its variance moderated in this way."""

    moderation: Moderation
    merits: NDArray

    def ceiling(self, actual: Moderation) -> NDArray:
        """The most merit that a CpG under the bar can have, once its variance is moderated in the `actual` way."""
        parts = (self.moderation.own_share, actual.own_share), (self.moderation.added, actual.added)
        overrated = max(1, *(assumed / real if real else np.inf if assumed else 1 for assumed, real in parts))
        return self.merits * np.sqrt(overrated) * _ROUNDING


class Sieve:
    """Collects each set's contenders, block by block and from any thread."""

    def __init__(self, bars: Sequence[Bar]) -> None:
        self._moderations = np.array([(bar.moderation.own_share, bar.moderation.added) for bar in bars], np.float32)
        self._bars = np.full((len(bars), max(len(bar.merits) for bar in bars)), np.inf, np.float32)
        for row, bar in zip(self._bars, bars, strict=True):
            row[: len(bar.merits)] = np.square(bar.merits)
        self._blocks: dict[int, tuple[NDArray, NDArray, NDArray]] = {}
        self._with_assay = False

    def sift(self, start: int, measures: Measures) -> Measures:
        """Take the contenders of the block from row `start` on, and return the measures that are kept for all."""
        rest, self._with_assay = dict(measures), "assay_variance" in measures
        statistic, variance = rest.pop("statistic"), rest["variance"]
        assay = rest.pop("assay_variance") if self._with_assay else np.zeros_like(variance)
        counts, rows, values = _sift(statistic, variance, assay, self._moderations, self._bars)
        self._blocks[start] = counts, rows + start, values
        return rest

    @cached_property
    def _by_set(self) -> list[tuple[NDArray, NDArray]]:
        blocks = [self._blocks[start] for start in sorted(self._blocks)]
        counts, rows, values = map(np.concatenate, zip(*blocks, strict=True))
        sets = np.arange(len(self._bars), dtype=np.uint16)
        order = np.argsort(np.tile(sets, len(self._blocks)).repeat(counts), kind="stable")
        ends = counts.reshape(-1, len(sets)).sum(axis=0).cumsum()
        return [(rows[own], values.take(own, axis=0).T) for own in np.split(order, ends[:-1])]

    def kept(self, index: int) -> Measures:
        """One set's fields of `Statistics`, once every block has been sifted."""
        rows, values = self._by_set[index]
        found = {"contenders": rows, "statistic": values[1:]}
        return found | ({"assay_variance": values[0]} if self._with_assay else {})


@kernel()
def _sift(
    statistic: NDArray, variance: NDArray, assay: NDArray, moderations: NDArray, bars: NDArray
) -> tuple[NDArray, NDArray, NDArray]:
    """Each set's number of contenders; their rows; and for each its assay variance and its statistics."""
    sets, slots, length = statistic.shape
    counts, rows, found = np.zeros(sets, np.intp), np.empty(sets * length, np.intp), 0
    values, passes = np.empty((sets * length, slots + 1), np.float32), np.empty(length, np.bool_)
    for index in range(sets):
        own, error, share, added = variance[index], assay[index], moderations[index, 0], moderations[index, 1]
        for slot in range(slots):
            effect, bar = statistic[index, slot], bars[index, slot]
            for row in range(length):
                above = effect[row] * effect[row] > bar * (share * own[row] + added + error[row])
                passes[row] = above | (passes[row] & (slot > 0))
        first = found
        for row in range(length):
            rows[np.uintp(found)] = row
            found += passes[row]
        counts[index] = found - first
        for place in range(first, found):
            values[place, 0] = error[rows[place]]
            for slot in range(slots):
                values[place, slot + 1] = statistic[index, slot, rows[place]]
    return counts, rows[:found].copy(), values[:found].copy()
