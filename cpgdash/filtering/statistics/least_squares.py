"""The linear model behind the moderated t, ANOVA and correlation, from each CpG's sums.

NumPy would pass over the sums twenty times, which takes longer than making them. SciPy and limma are the oracles in the
tests.
"""

import numpy as np
from numpy.typing import NDArray

from cpgdash._compiled.kernels import inlined, kernel
from cpgdash.filtering.statistics.block import Moments, deviations
from cpgdash.filtering.statistics.measured import Measures

_STRETCH = 256  # rows that stay in the fastest cache


def fit_classes(moments: Moments, contrasts: NDArray) -> Measures:
    """A mean for each class. `contrasts` weigh the classes' sums, as (sets, slots, classes)."""
    counts = moments.sets.counts[..., 0]
    return fit_terms(moments.sums, moments.total_squares, counts, contrasts, classes=counts.shape[1])


def fit_terms(sums: NDArray, squares: NDArray, norms: NDArray, contrasts: NDArray, *, classes: int) -> Measures:
    """The `contrasts` of `sums` as `statistic`, with the residual `variance`, the `mean`, and whether a CpG `varies`.

    `sums` are products with orthogonal terms, as (sets, terms, rows), and `norms` are the terms' sums of squares, 0 for
    one that a set lacks. The first terms mark the `classes`.
    """
    sets, _, rows = sums.shape
    sizes = norms[:, :classes].sum(axis=1)
    statistic = np.empty((sets, contrasts.shape[1], rows), np.float32)
    variance, mean = np.empty((2, sets, rows), np.float32)
    varies, df = np.empty((sets, rows), bool), sizes - np.count_nonzero(norms, axis=1)
    given = map(np.ascontiguousarray, (sums, squares, 1 / np.maximum(norms, 1), contrasts, sizes, 1 / df))
    _fit(*given, np.ones(classes), np.empty(_STRETCH), statistic, variance, mean, varies)
    return {"statistic": statistic, "variance": variance, "mean": mean, "varies": varies}


@inlined
def _weighted(sums: NDArray, start: int, weights: NDArray, squared: bool, total: NDArray) -> None:
    """The weighted sum over terms of `sums` or their squares, for the rows from `start` on."""
    for term in range(len(weights)):
        own, weight = sums[term, start:], weights[term]
        for row in range(len(total)):
            total[row] = (total[row] if term else 0.0) + weight * (own[row] * own[row] if squared else own[row])


@kernel(allocates=False, error_model="numpy")
def _fit(
    sums: NDArray,
    squares: NDArray,
    inverse_norms: NDArray,
    contrasts: NDArray,
    sizes: NDArray,
    inverse_df: NDArray,
    ones: NDArray,
    scratch: NDArray,
    statistic: NDArray,
    variance: NDArray,
    mean: NDArray,
    varies: NDArray,
) -> None:
    for index in range(len(sums)):
        for start in range(0, sums.shape[2], len(scratch)):
            total, own, raw = scratch[: sums.shape[2] - start], sums[index], squares[index, start:]
            for slot in range(contrasts.shape[1]):
                _weighted(own, start, contrasts[index, slot], False, total)
                into = statistic[index, slot, start:]
                for row in range(len(total)):
                    into[row] = total[row]
            _weighted(own, start, inverse_norms[index], True, total)
            into, factor = variance[index, start:], inverse_df[index]
            for row in range(len(total)):
                into[row] = deviations(raw[row], total[row]) * factor
            _weighted(own, start, ones, False, total)
            into, flags, factor = mean[index, start:], varies[index, start:], 1 / sizes[index]
            for row in range(len(total)):
                into[row] = total[row] * factor
                flags[row] = deviations(raw[row], total[row] * total[row] * factor) > 0
