"""The top of a whole array's ranking, from the statistics of only those CpGs that may reach it.

A CpG's rank is not known until all variances are, since they moderate each other. So a pilot on some of the CpGs sets
a bar well under the cut, the pass over the matrix keeps what clears it, and the bar is checked once the ranking is
known. The candidates are those of a full ranking, the oracle in the tests, in a fraction of its time and memory.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from math import ceil, sqrt

import numpy as np
from numpy.typing import NDArray

from cpgdash._compiled.kernels import kernel
from cpgdash.filtering.settings import FilterSettings
from cpgdash.filtering.statistics.block_statistics import ALLOWING_FOR_ERROR
from cpgdash.filtering.statistics.measure import Measurer
from cpgdash.filtering.statistics.measured import Measures, Statistics
from cpgdash.filtering.statistics.moderation import Moderation, tally
from cpgdash.filtering.thresholds.choose import Candidates, Choice, Screened
from cpgdash.filtering.thresholds.funnel import Funnel
from cpgdash.filtering.thresholds.screening import Step, screen
from cpgdash.parallel import thread_map
from cpgdash.training import unwatched

PILOT_PROBES = 8000
_ROUNDING = 1.001
_FOR_SCREENING = ("missing", "telling_gaps", "varies", "spread")


def worth_a_pilot(settings: FilterSettings, probes: int) -> bool:
    few = probes >= max(10 * PILOT_PROBES, 50 * settings.top)
    return few and settings.keep == "top" and settings.test in ALLOWING_FOR_ERROR


@dataclass(frozen=True)
class Bar:
    """A contender has more than one of these merits in its comparison, with its variance moderated in this way."""

    moderation: Moderation
    merits: NDArray

    def ceiling(self, actual: Moderation) -> NDArray:
        """The most merit that a CpG under the bar can have, once its variance is moderated in the `actual` way."""
        parts = (self.moderation.own_share, actual.own_share), (self.moderation.added, actual.added)
        overrated = max(1, *(assumed / real if real else np.inf if assumed else 1 for assumed, real in parts))
        return self.merits * np.sqrt(overrated) * _ROUNDING


@dataclass(frozen=True)
class _Sifted:
    """What is kept of some rows. The contenders are in the order of their sets."""

    left: NDArray  # (sets, steps of the screen)
    variances: NDArray  # each set's `tally`
    sets: NDArray
    rows: NDArray
    measures: Measures  # with the contenders first


def _at_most(expected: float) -> int:
    """A count that chance all but never exceeds."""
    return ceil(expected + 4 * sqrt(expected) + 4)


class Sieve:
    def __init__(self, measurer: Measurer, settings: FilterSettings, masks: Mapping[str, NDArray]) -> None:
        self._measurer, self._settings, self._masks = measurer, settings, masks
        self._steps: list[Step] = []

    def _bar(self, pilot: Statistics, every: int) -> Bar:
        expected = self._settings.top / every  # of the pilot's CpGs, among the top of the array
        masks = {label: mask[::every] for label, mask in self._masks.items()}
        choice = Choice(pilot, self._settings.model_copy(update={"top": _at_most(expected)}), masks)
        if not choice.passed:
            return Bar(choice.moderation, np.empty(0))
        # Comparisons that share no CpGs each bring only their part of the top.
        depth = _at_most(expected * max(map(len, choice.passed)) / _at_most(expected))
        merits = [each.merit for each in choice.evidence]
        bars = [np.partition(merit, -depth)[-depth] if len(merit) >= depth else np.inf for merit in merits]
        return Bar(choice.moderation, np.array(bars))

    def _sift(self, rows: slice, measures: Measures, levels: NDArray, floors: NDArray) -> _Sifted:
        self._steps = steps = list(screen(measures, self._settings, {key: on[rows] for key, on in self._masks.items()}))
        left, alive, variance = np.empty((len(levels), len(steps)), np.intp), steps[-1].alive, measures["variance"]
        variances = tally(variance, floors, alive)
        left[:, -1] = variances[:, 0]
        for place, step in enumerate(steps[:-1]):
            left[:, place] = step.alive.view(np.uint8).sum(axis=-1, dtype=np.uint16)
        assay = measures["assay_variance"] if "assay_variance" in measures else np.zeros_like(variance)
        marks = np.zeros_like(alive)
        _mark_contenders(measures["statistic"], variance, assay, alive, levels, marks)
        sets, own = np.divmod(np.flatnonzero(marks), marks.shape[1])
        kept = {name: part[sets, ..., own] for name, part in measures.items() if name not in _FOR_SCREENING}
        return _Sifted(left, variances, sets.astype(np.uint16), own + rows.start, kept)

    def _candidates(self, index: int, bar: Bar, whole: _Sifted, own: NDArray) -> Candidates | None:
        funnel = Funnel(self._measurer.probes)
        if len(own) <= self._settings.top:
            return None
        for step, left in zip(self._steps, whole.left[index], strict=True):
            step.record(funnel, left)
        measures = {name: part.take(own, axis=0).T for name, part in whole.measures.items()}
        statistics = self._measurer.statistics(index, measures | {"varies": np.ones(len(own), bool)})
        moderation = bar.moderation
        if statistics.test == "moderated_t":
            moderation = Moderation.tallied(whole.variances[index], statistics.residual_df, moderation.floor)
        choice = Choice(statistics, self._settings, {}, screened=Screened(funnel, moderation))
        if not 0 < len(choice.passed) == len(bar.merits):
            return None
        weakest = [
            each.merit[top].min(initial=np.inf) for each, top in zip(choice.evidence, choice.passed, strict=True)
        ]
        if not (weakest > bar.ceiling(moderation)).all():
            return None
        return replace(choice.candidates, rows=whole.rows[own[choice.candidates.rows]])

    def candidates(self, threads: int, report: Callable[[float], None]) -> list[Candidates | None]:
        """Each set's candidates, or None where a CpG under the bar might be one."""
        every = self._measurer.probes // PILOT_PROBES
        bars = [self._bar(pilot, every) for pilot in self._measurer.whole(threads, unwatched, every=every)]
        if not any(len(bar.merits) for bar in bars):
            return [None] * len(bars)
        levels = np.full((len(bars), 2 + self._measurer.slots), np.inf, np.float32)
        for row, bar in zip(levels, bars, strict=True):
            row[: 2 + len(bar.merits)] = bar.moderation.own_share, bar.moderation.added, *np.square(bar.merits)
        floors = np.array([bar.moderation.floor for bar in bars], np.float32)
        blocks = self._measurer.blocks(lambda rows, found: self._sift(rows, found, levels, floors), threads, report)
        whole = _Sifted(
            np.sum([block.left for block in blocks], axis=0),
            np.sum([block.variances for block in blocks], axis=0),
            np.concatenate([block.sets for block in blocks]),
            np.concatenate([block.rows for block in blocks]),
            {name: np.concatenate([block.measures[name] for block in blocks]) for name in blocks[0].measures},
        )
        ends = np.bincount(whole.sets, minlength=len(bars)).cumsum()
        by_set = np.split(np.argsort(whole.sets, kind="stable"), ends[:-1])
        return thread_map(lambda at: self._candidates(at, bars[at], whole, by_set[at]), range(len(bars)), threads)


@kernel(allocates=False)
def _mark_contenders(
    statistic: NDArray, variance: NDArray, assay: NDArray, alive: NDArray, levels: NDArray, marks: NDArray
) -> None:
    """A set's `levels` are the two numbers of its moderation, and then its squared merits."""
    for index in range(len(statistic)):
        own, error, tested, marked = variance[index], assay[index], alive[index], marks[index]
        share, added = levels[index, 0], levels[index, 1]
        for slot in range(statistic.shape[1]):
            effect, bar = statistic[index, slot], levels[index, 2 + slot]
            for row in range(len(own)):
                marked[row] |= tested[row] & (effect[row] * effect[row] > bar * (share * own[row] + added + error[row]))
