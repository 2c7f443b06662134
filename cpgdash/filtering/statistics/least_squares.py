"""The linear model behind the moderated t, ANOVA and correlation, from each CpG's sums.

NumPy would pass over the sums twenty times, which takes longer than making them. SciPy and limma are the oracles in the
tests.
"""

import numpy as np
from numpy.typing import NDArray

from cpgdash._compiled.kernels import kernel
from cpgdash._compiled.simd import WIDTH, above, aligned_empty, doubles, load, narrowed, padded, store
from cpgdash.filtering.statistics.block import ROUNDING, Moments
from cpgdash.filtering.statistics.measured import Measures


def fit_classes(moments: Moments, contrasts: NDArray) -> Measures:
    """A mean for each class. `contrasts` weigh the classes' sums, as (sets, slots, classes)."""
    counts = moments.sets.counts[..., 0]
    return fit_terms(moments.sums, moments.total_squares, counts, contrasts, classes=counts.shape[1])


def fit_terms(sums: NDArray, squares: NDArray, norms: NDArray, contrasts: NDArray, *, classes: int) -> Measures:
    """The `contrasts` of `sums` as `statistic`, with the residual `variance`, the `mean`, and whether a CpG `varies`.

    `sums` are products with orthogonal terms, as (sets, terms, rows), and `norms` are the terms' sums of squares, 0 for
    one that a set lacks. The first terms mark the `classes`.
    """
    (sets, _, rows), slots = sums.shape, contrasts.shape[1]
    sizes = norms[:, :classes].sum(axis=1)
    df = sizes - np.count_nonzero(norms, axis=1)
    statistic, variance, mean, spread = (aligned_empty(sets * each, rows) for each in (slots, 1, 1, 1))
    given = map(np.ascontiguousarray, (1 / np.maximum(norms, 1), contrasts, 1 / sizes, 1 / df))
    _fit(_in_vectors(sums), _in_vectors(squares), *given, classes, statistic, variance, mean, spread)
    found = {"statistic": statistic.reshape(sets, slots, -1), "variance": variance, "mean": mean, "varies": spread > 0}
    return {name: np.ascontiguousarray(part[..., :rows]) for name, part in found.items()}


def _in_vectors(sums: NDArray) -> NDArray:
    """As a matrix with a whole number of vectors in each row, which all blocks but the last have anyway."""
    flat = sums.reshape(-1, sums.shape[-1])
    short = padded(flat.shape[1]) - flat.shape[1]
    return np.pad(flat, ((0, 0), (0, short))) if short else np.ascontiguousarray(flat)


@kernel(allocates=False)
def _fit(
    sums: NDArray,
    squares: NDArray,
    inverse_norms: NDArray,
    contrasts: NDArray,
    inverse_sizes: NDArray,
    inverse_df: NDArray,
    classes: int,
    statistic: NDArray,
    variance: NDArray,
    mean: NDArray,
    spread: NDArray,
) -> None:
    sets, slots, terms = contrasts.shape
    for index in range(sets):
        for start in range(0, sums.shape[1], WIDTH):
            for slot in range(slots):
                contrast = doubles(0.0)
                for term in range(terms):
                    own = load(sums, index * terms + term, start)
                    contrast = contrast + doubles(contrasts[index, slot, term]) * own
                store(statistic, index * slots + slot, start, narrowed(contrast))
            total = explained = doubles(0.0)
            for term in range(terms):
                own = load(sums, index * terms + term, start)
                explained = explained + doubles(inverse_norms[index, term]) * own * own
                total = total + own if term < classes else total
            raw, average = load(squares, index, start), total * doubles(inverse_sizes[index])
            rounding = raw * doubles(ROUNDING)
            store(variance, index, start, narrowed(above(raw - explained, rounding) * doubles(inverse_df[index])))
            store(spread, index, start, narrowed(above(raw - total * average, rounding)))
            store(mean, index, start, narrowed(average))
