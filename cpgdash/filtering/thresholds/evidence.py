"""One comparison's test results. A p-value is costly, so only the CpGs that could make the cut get one."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cpgdash.filtering.settings import RANK_TESTS
from cpgdash.filtering.statistics.measured import Statistics
from cpgdash.filtering.statistics.moderation import Moderation

LADDER_ENDS = (1e-6, 1e12)
RUNGS = 64
MARGIN = 1 - 1e-5  # keeps a CpG that lies on a threshold in the shortlist, whatever the rounding


@dataclass(frozen=True)
class Evidence:
    """Positions count the CpGs that were tested, not the rows of the matrix."""

    strength: NDArray  # |t|, the size of a normal deviate (df is infinite), or F
    df: NDArray | float
    between_df: int = 0  # of F
    bootstrap_p: NDArray | None = None
    effect: NDArray | None = None  # orders CpGs of equal strength
    measurable: NDArray | None = None  # the strength that the assay's error would leave; it ranks, but gives no p

    @property
    def merit(self) -> NDArray:
        """What the CpGs are ranked by, where their p-values do not decide."""
        return self.strength if self.measurable is None else self.measurable

    def p(self, positions: NDArray) -> NDArray:
        return self._parametric_p(positions) if self.bootstrap_p is None else self.bootstrap_p[positions]

    def perhaps_under(self, p: float) -> NDArray[np.bool_]:
        """True for every CpG whose p-value is at most `p`, and for few others."""
        if self.bootstrap_p is not None:
            return self.bootstrap_p <= p
        return self.strength >= self._bracket(p, float(np.max(self.df)))[0]

    def under(self, p: float) -> NDArray:
        """The positions with a p-value of at most `p`."""
        shortlist = np.flatnonzero(self.perhaps_under(p))
        if self.bootstrap_p is not None or not len(shortlist):
            return shortlist
        passes = self.strength[shortlist] > self._bracket(p, float(np.min(self._df(shortlist))))[1]
        passes[~passes] = self.p(shortlist[~passes]) <= p
        return shortlist[passes]

    def strongest(self, count: int) -> NDArray:
        """The `count` best positions, in order."""
        if count >= len(self.strength):
            return self.ranked(np.arange(len(self.strength)))
        if self.measurable is not None:
            shortlist = self.measurable >= np.partition(self.measurable, -count)[-count]
        elif self.bootstrap_p is not None:
            shortlist = self.bootstrap_p <= np.partition(self.bootstrap_p, count - 1)[count - 1]
        else:
            shortlist = self.strength >= np.partition(self.strength, -count)[-count]
            if not self._strength_decides:
                shortlist |= self.perhaps_under(self.p(np.flatnonzero(shortlist)).max())
        return self.ranked(np.flatnonzero(shortlist))[:count]

    @property
    def _strength_decides(self) -> bool:
        return self.bootstrap_p is None and not isinstance(self.df, np.ndarray)

    def ranked(self, positions: NDArray) -> NDArray:
        keys = [-self.merit[positions]]
        if self.effect is not None:
            keys.insert(0, -np.abs(self.effect[positions]))
        if not self._strength_decides:
            keys.append(self._parametric_p(positions))
        if self.bootstrap_p is not None:
            keys.append(self.bootstrap_p[positions])
        return positions[np.lexsort(keys)]

    def _df(self, positions: NDArray) -> NDArray | float:
        return self.df[positions] if isinstance(self.df, np.ndarray) else self.df

    def _parametric_p(self, positions: NDArray) -> NDArray:
        return self._tail(self.strength[positions].astype(np.float64), self._df(positions))

    def _tail(self, strength: NDArray, df: NDArray | float) -> NDArray:
        from scipy.special import fdtrc, stdtr

        return fdtrc(self.between_df, df, strength) if self.between_df else 2 * stdtr(df, -strength)

    def _bracket(self, p: float, df: float) -> tuple[float, float]:
        """Strengths just under and just over the one whose p-value is `p`, found on ever finer ladders.

        The inverse distribution functions would lose their accuracy at the tiny p-values of a strong marker.
        """
        low, high = LADDER_ENDS
        for _ in range(3):
            ladder = np.geomspace(low, high, RUNGS)
            passing = np.count_nonzero(self._tail(ladder, df) <= p)
            if passing in (0, RUNGS):
                return (high * MARGIN, math.inf) if passing == 0 else (0, low / MARGIN)
            low, high = ladder[-passing - 1], ladder[-passing]
        return low * MARGIN, high / MARGIN


def moderation(statistics: Statistics, tested: NDArray[np.bool_]) -> Moderation:
    """What the `tested` CpGs say of each other's variance. Only the moderated t heeds that."""
    if statistics.test != "moderated_t" or statistics.variance is None:
        return Moderation(math.inf if statistics.test in RANK_TESTS else statistics.residual_df)
    return Moderation.of(statistics.variance[slice(None) if tested.all() else tested], statistics.residual_df)


def weigh(statistics: Statistics, tested: NDArray[np.bool_], moderated: Moderation) -> list[Evidence]:
    """The evidence of each comparison, among the `tested` CpGs."""
    assert statistics.statistic is not None
    among, ranks = slice(None) if tested.all() else tested, statistics.test in RANK_TESTS
    sd = kept = None
    if statistics.variance is not None:
        variances = np.maximum(moderated.posterior(statistics.variance[among]), 1e-30)
        sd = np.sqrt(variances)
        if statistics.assay_variance is not None:
            kept = np.sqrt(variances / (variances + statistics.assay_variance[among]))

    def of(slot: int, rows: NDArray | None) -> NDArray | None:
        return None if rows is None else rows[slot][among]

    found = []
    for slot in range(len(statistics.comparisons)):
        strength = np.abs(statistics.statistic[slot][among])
        if sd is not None:
            strength /= sd
        found.append(
            Evidence(
                strength,
                moderated.df if statistics.df is None else statistics.df[slot][among],
                between_df=statistics.classes - 1 if statistics.test == "anova" else 0,
                bootstrap_p=of(slot, statistics.bootstrap_p),
                effect=of(slot, statistics.difference) if ranks else None,
                measurable=None if kept is None else strength * kept,
            )
        )
    return found
