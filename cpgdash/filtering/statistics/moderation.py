"""Empirical Bayes variances (Smyth 2004): each CpG's variance is drawn towards what is typical of all of them."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import digamma, zeta

from cpgdash._compiled.elementary import log
from cpgdash._compiled.kernels import kernel

_FLOOR = 1e-5  # of the median variance
_STRETCH = 512  # variances that are added up in float32
_ZERO, _ONE = np.float32(0), np.float32(1)


@dataclass(frozen=True)
class Moderation:
    """A CpG's posterior variance is `own_share` of its own, plus `added`."""

    df: float  # of the posterior variances
    own_share: float = 1.0
    added: float = 0.0
    floor: float = _FLOOR  # a smaller variance counted as this in the prior

    @classmethod
    def of(cls, variances: NDArray, df: float) -> "Moderation":
        """The oracle in the tests is limma's `eBayes`."""
        floor = _FLOOR * (_median(variances) or 1)
        return cls.tallied(
            tally(variances[None], np.array([floor], np.float32), np.ones((1, len(variances)), bool))[0], df, floor
        )

    @classmethod
    def tallied(cls, sums: NDArray, df: float, floor: float) -> "Moderation":
        """From a `tally`. The mean and variance of the log variances are matched to those of a scaled F."""
        count, total, logs, squared_logs = sums.tolist()
        if count < 2:
            return cls(df, floor=floor)
        excess = (squared_logs - logs**2 / count) / (count - 1) - zeta(2, df / 2)
        if excess <= 0:
            return cls(df * count, 0, total / count, floor)
        prior_df = 2 * _inverse_trigamma(excess)
        prior, own_share = math.exp(logs / count - _log_bias(df) + _log_bias(prior_df)), df / (df + prior_df)
        return cls(min(df + prior_df, df * count), own_share, (1 - own_share) * prior, floor)

    def posterior(self, variances: NDArray) -> NDArray:
        return self.own_share * variances + self.added


def tally(variances: NDArray, floors: NDArray, tested: NDArray[np.bool_]) -> NDArray:
    """For each set, the number of `tested` variances, and the sums of them, their logs and their squared logs.

    The variances are (sets, rows), and the tallies of several blocks of rows add up.
    """
    sums, variances = np.zeros((len(variances), 4)), np.ascontiguousarray(variances, np.float32)
    _add_up(variances, floors, tested, sums)
    return sums


@kernel(allocates=False, fastmath={"reassoc", "contract"}, error_model="numpy")
def _add_up(variances: NDArray, floors: NDArray, tested: NDArray, sums: NDArray) -> None:
    for index in range(len(variances)):
        for start in range(0, variances.shape[1], _STRETCH):
            own, counted, floor = variances[index, start : start + _STRETCH], tested[index, start:], floors[index]
            count = total = log_total = log_squares = _ZERO
            for row in range(len(own)):
                variance, weight = max(own[row], floor), _ONE if counted[row] else _ZERO
                variance = variance if counted[row] else _ONE
                logged = log(variance)
                count += weight
                total += variance * weight
                log_total += logged
                log_squares += logged * logged
            for place, part in enumerate((count, total, log_total, log_squares)):
                sums[index, place] += part


def _median(values: NDArray) -> float:
    """`np.median` partitions at several places at once, which is many times slower than at one."""
    middle = len(values) // 2
    parted = np.partition(values, middle)
    return float(parted[middle] + parted[: (len(values) + 1) // 2].max()) / 2


def _log_bias(df: float) -> float:
    """The mean log of a chi-squared variable over its degrees of freedom."""
    return digamma(df / 2) - math.log(df / 2)


def _inverse_trigamma(target: float) -> float:
    """Newton's method on 1/trigamma, which is nearly a straight line."""
    x = 0.5 + 1 / target
    for _ in range(50):
        trigamma = zeta(2, x)
        step = trigamma * (1 - trigamma / target) / (2 * zeta(3, x))
        x -= step
        if abs(step) < 1e-9 * x:
            break
    return float(x)
