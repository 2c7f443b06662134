"""Empirical Bayes variances (Smyth 2004): each CpG's variance is drawn towards what is typical of all of them."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import digamma, zeta

_FLOOR = 1e-5  # of the median variance
_CHUNK = 1 << 15  # variances whose logs stay in the processor's cache


@dataclass(frozen=True)
class Moderation:
    """A CpG's posterior variance is `own_share` of its own, plus `added`."""

    df: float  # of the posterior variances
    own_share: float = 1.0
    added: float = 0.0

    @classmethod
    def of(cls, variances: NDArray, df: float) -> "Moderation":
        """The oracle in the tests is limma's `eBayes`."""
        if len(variances) < 2:
            return cls(df)
        prior, prior_df = _prior(variances, df)
        own_share = df / (df + prior_df)
        return cls(min(df + prior_df, df * len(variances)), own_share, float((1 - own_share) * prior))

    def posterior(self, variances: NDArray) -> NDArray:
        return self.own_share * variances + self.added


def _prior(variances: NDArray, df: float) -> tuple[float, float]:
    """Match the mean and variance of the log variances to those of a scaled F distribution."""
    floored = variances
    if 2 * np.count_nonzero(variances >= variances.min() / _FLOOR) >= len(variances):  # the median is slow to find
        floored = np.maximum(variances, _FLOOR * (_median(variances) or 1))
    centre, spread = _log_moments(floored)
    excess = spread - zeta(2, df / 2)
    if excess <= 0:
        return float(floored.mean(dtype=np.float64)), math.inf
    prior_df = 2 * _inverse_trigamma(excess)
    return math.exp(centre - _log_bias(df) + _log_bias(prior_df)), prior_df


def _log_moments(values: NDArray) -> tuple[float, float]:
    """The mean and the variance of the logs."""
    total = squares = 0.0
    for start in range(0, len(values), _CHUNK):
        logs = np.log(values[start : start + _CHUNK]).astype(np.float64)
        total, squares = total + float(logs.sum()), squares + float(logs @ logs)
    return total / len(values), (squares - total**2 / len(values)) / (len(values) - 1)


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
