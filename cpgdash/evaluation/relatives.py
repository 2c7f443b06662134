"""Samples that come from the same DNA, found from their values alone."""

import numpy as np
from numpy.typing import NDArray

from cpgdash.evaluation.association import standardised

_LEAST_CORRELATION, _CLEAR_BY, _MOST_COMPONENTS = 0.2, 0.15, 30


def duplicates(values: NDArray) -> list[tuple[int, int]]:
    """Pairs of rows that are equal throughout: the first such row, and each later one."""
    first: dict[bytes, int] = {}
    pairs = [(first.setdefault(row.tobytes(), number), number) for number, row in enumerate(values)]
    return [(original, copy) for original, copy in pairs if original != copy]


def possible_replicates(values: NDArray) -> list[tuple[int, int, float]]:
    """Pairs of rows that are each other's clear nearest neighbour, with their correlation.

    All methylation profiles correlate strongly, so what the samples share (the leading principal components) is
    removed first. Triplicates are missed, because neither of a sample's two partners stands clear of the other.
    """
    from scipy.linalg import eigh

    samples = len(values)
    scaled = standardised(values)
    gram = scaled @ scaled.T
    strengths, axes = eigh(gram, subset_by_index=(samples - min(_MOST_COMPONENTS, samples // 5), samples - 1))
    gram -= (axes * strengths) @ axes.T
    lengths = np.sqrt(np.maximum(np.diag(gram), 1e-12))
    correlation = gram / lengths / lengths[:, None]
    np.fill_diagonal(correlation, -1)
    nearest = correlation.argmax(axis=1)
    runner_up, best = np.partition(correlation, (-2, -1), axis=1)[:, -2:].T
    clear = (best > _LEAST_CORRELATION) & (best - runner_up > _CLEAR_BY)
    mutual = (nearest[nearest] == np.arange(samples)) & (np.arange(samples) < nearest) & clear & clear[nearest]
    return [(int(row), int(nearest[row]), float(best[row])) for row in np.flatnonzero(mutual)]


def joined(groups: NDArray, pairs: list[tuple[int, int]]) -> NDArray[np.intp]:
    """Group codes after the two samples of each pair were put in one group."""
    groups = groups.copy()
    for one, other in pairs:
        groups[groups == groups[other]] = groups[one]
    return np.unique(groups, return_inverse=True)[1]
