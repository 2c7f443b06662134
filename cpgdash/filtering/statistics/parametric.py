"""The tests that need only sums and sums of squares. Statistics come as (sets, slots, rows)."""

import numpy as np
from numpy.typing import NDArray

from cpgdash.filtering.statistics.block import Moments, deviations
from cpgdash.filtering.statistics.least_squares import fit_classes, fit_terms
from cpgdash.filtering.statistics.measured import Measures


def moderated_t(moments: Moments) -> Measures:
    """The t statistic's two halves. They are joined once the prior is known, which takes every CpG."""
    sets = moments.sets
    scale = 1 / np.sqrt(1 / (sets.cases @ sets.counts) + 1 / (sets.others @ sets.counts))
    return fit_classes(moments, sets.differences * scale)


def welch_t(moments: Moments) -> Measures:
    errors, shares = [], []
    for side in (moments.sets.cases, moments.sets.others):
        count = side @ moments.sets.counts
        errors.append(deviations(side @ moments.squares, (side @ moments.sums) ** 2 / count) / (count * (count - 1)))
        shares.append(errors[-1] ** 2 / (count - 1))
    error = errors[0] + errors[1]
    difference = moments.difference
    difference *= np.abs(difference) > 1e-12  # two equal constants differ by rounding, and have no error to divide by
    return _t(difference / np.sqrt(error), error**2 / (shares[0] + shares[1]))


def paired_t(differences: NDArray, weights: NDArray) -> Measures:
    """One comparison, as (sets, rows), from the pairs' `weights` in each set."""
    missing, known = np.isnan(differences), differences.astype(np.float64, order="C")
    count = weights.sum(axis=1, keepdims=True) + np.zeros(len(known))
    if missing.any():
        known.ravel()[np.flatnonzero(missing)] = 0
        count -= weights.astype(np.float32) @ missing.T.astype(np.float32)
    mean = weights @ known.T / count
    error = deviations(weights @ np.square(known, out=known).T, mean**2 * count) / (count * (count - 1))
    return _t(mean / np.sqrt(error), count - 1)


def anova(moments: Moments) -> Measures:
    sets = moments.sets
    counts = sets.counts.swapaxes(1, 2)
    from_mean = (np.eye(counts.shape[2]) / np.maximum(counts, 1) - 1 / sets.sizes[:, None]) * np.sqrt(sets.counts)
    measures = fit_classes(moments, from_mean)
    between = np.square(measures["statistic"]).sum(axis=1) / (np.count_nonzero(sets.counts, axis=1) - 1)
    return {"statistic": (between / measures["variance"])[:, None], "varies": measures["varies"]}


def correlation(moments: Moments) -> Measures:
    """Pearson's r, as the two halves of its t statistic."""
    assert moments.products is not None
    sizes = moments.sets.sizes
    sums = np.stack([moments.sums[:, 0], moments.products], axis=1)
    slope = np.array([[0, 1]]) / np.sqrt(sizes[:, None])
    return fit_terms(sums, moments.total_squares, sizes.repeat(2, axis=1), slope, classes=1)


def _t(statistic: NDArray, df: NDArray) -> Measures:
    """A CpG that cannot be tested gets t = 0, and so p = 1."""
    return {"statistic": np.where(np.isnan(statistic), 0, statistic), "df": np.fmax(df, 1)}
