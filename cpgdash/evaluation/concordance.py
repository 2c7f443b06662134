"""Harrell's concordance between risks and censored times."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from cpgdash.evaluation.formats import SHARE
from cpgdash.evaluation.held_out import HeldOut
from cpgdash.evaluation.intervals import Interval
from cpgdash.evaluation.metric import Metric, point_632_plus
from cpgdash.evaluation.survival import outlasted

_BLOCK = 2**22  # pairs at a time


def comparable_sets(held: HeldOut) -> NDArray:
    """Per prediction, a code for those that it is compared with: its fold's, since each fold has its own model.

    Where every fold holds one subject, nothing is left but to compare across folds.
    """
    one_each = len(np.unique(_tests(held))) == len(np.unique(held.folds))
    return np.zeros_like(held.folds) if one_each else held.folds


def _tests(held: HeldOut) -> NDArray:
    """Per prediction, a code for its subject in its fold."""
    subjects = np.unique(held.groups, return_inverse=True)[1][held.rows]
    return np.unique(held.folds * len(held.groups) + subjects, return_inverse=True)[1]


def repeats(held: HeldOut) -> float:
    """How often the average tested sample was predicted."""
    return len(held.rows) / len(held.samples)


def variance_by_subject(held: HeldOut, influence: NDArray) -> float:
    """The infinitesimal jackknife's variance of an estimate, from each prediction's `influence` on it.

    Repeats test the same people again, so it is the variance of one repeat, averaged over the repeats.
    """
    subjects, totals = held.subject_count(), np.bincount(_tests(held), influence)
    return float(totals @ totals) * repeats(held) * subjects / max(1, subjects - 1)


def subjects_with_event(held: HeldOut) -> int:
    return held.subject_count(held.truth["event"])


class Pairs(NamedTuple):
    """Per prediction, the comparable pairs that it is part of, and those in the right order. A tie counts half."""

    comparable: NDArray
    concordant: NDArray

    @classmethod
    def of(cls, held: HeldOut, risks: NDArray) -> "Pairs":
        times, sets = held.outcome[held.rows], comparable_sets(held)
        comparable, balance = np.zeros((2, len(risks)))
        for code in np.unique(sets):
            rows = np.flatnonzero(sets == code)
            events = rows[times["event"][rows]]
            for some in np.array_split(events, 1 + len(events) * len(rows) // _BLOCK):
                known, own = outlasted(times[some], times[rows]), risks[some, None]
                order = (known & (own > risks[rows])).astype(np.int8) - (known & (own < risks[rows]))
                for total, pairs in ((comparable, known), (balance, order)):
                    total[some] += pairs.sum(axis=1)
                    total[rows] += pairs.sum(axis=0)
        return cls(comparable, (comparable + balance) / 2)

    @property
    def concordance(self) -> float:
        return float(self.concordant.sum() / self.comparable.sum()) if self.comparable.any() else 0.5

    @property
    def influence(self) -> NDArray:
        return (self.concordant - self.concordance * self.comparable) / max(1, self.comparable.sum() / 2)


def _least_variance(held: HeldOut) -> float:
    """Added to a variance, so that a few events in perfect order do not give an interval without width."""
    return 1 / (2 * max(1, subjects_with_event(held))) ** 2


class Concordance(Metric):
    """`predicted` is a risk: higher means sooner."""

    name, formal_name = "concordance", "Harrell's concordance, over the pairs within each fold,"
    format, sign = SHARE, 1
    meaning = "Concordance is the share of pairs of patients in which the one at higher risk has the event first."
    interval_method = "Wilson's, at the variance of the infinitesimal jackknife,"
    gain_title = "Concordance gained"

    def loss(self, held: HeldOut, predicted: NDArray) -> float:
        return 1 - Pairs.of(held, predicted).concordance

    def interval(self, held: HeldOut, predicted: NDArray, *, refitted: NDArray | None = None) -> Interval:
        """Wilson's, on the number of trials that gives a share the concordance's variance."""
        pairs = Pairs.of(held, predicted)
        if not pairs.comparable.any():
            return Interval(estimate=0.5, low=0.0, high=1.0)
        share, least = pairs.concordance, _least_variance(held)
        spread = share * (1 - share) + least * subjects_with_event(held)
        trials = spread / (variance_by_subject(held, pairs.influence) + least)
        if refitted is not None:
            fitted = self.loss(HeldOut.once(held.truth, held.subjects), refitted[held.samples])
            share = 1 - point_632_plus(1 - share, fitted, 0.5)
        return held.share_interval(share, trials)

    def standard_error(self, held: HeldOut, predicted: NDArray) -> float:
        return float(np.sqrt(variance_by_subject(held, Pairs.of(held, predicted).influence)))

    def chance(self, held: HeldOut) -> float:
        return 0.5

    def in_practice(self, score: float) -> str:
        return f"Given two patients, it tells who has the event first {100 * score:.0f} times in 100."

    def difference_reach(self, held: HeldOut, one: NDArray, other: NDArray) -> float:
        """Paired: each subject's influence on one concordance is set against that on the other."""
        gaps = Pairs.of(held, one).influence - Pairs.of(held, other).influence
        variance = variance_by_subject(held, gaps) + _least_variance(held)
        return float(stdtrit(max(1, subjects_with_event(held) - 1), 0.975) * np.sqrt(variance))

    def misses(self, held: HeldOut, predicted: NDArray, usual: float) -> NDArray[np.bool_]:
        """Those in the wrong order in most of their pairs."""
        pairs = Pairs.of(held, predicted)
        return held.per_sample(pairs.concordant) < held.per_sample(pairs.comparable) / 2
