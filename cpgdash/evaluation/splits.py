"""Divide samples into training and held-out parts, never with one subject on both sides."""

import numpy as np
from numpy.typing import NDArray

_NUMERIC_STRATA = 10


def _strata(outcome: NDArray, numeric: bool) -> NDArray[np.intp]:
    if not numeric:
        return np.unique(outcome, return_inverse=True)[1]
    ranks = np.argsort(np.argsort(outcome, kind="stable"))
    return ranks * max(1, min(_NUMERIC_STRATA, len(outcome) // 10)) // len(outcome)


def _tally(outcome: NDArray, subjects: NDArray, numeric: bool) -> tuple[NDArray, NDArray]:
    """Each sample's subject number, and each subject's samples per stratum."""
    owner, strata = np.unique(subjects, return_inverse=True)[1], _strata(outcome, numeric)
    counts = np.zeros((owner.max() + 1, strata.max() + 1))
    np.add.at(counts, (owner, strata), 1)
    return owner, counts


def _deal(outcome: NDArray, subjects: NDArray, shares: NDArray, rng: np.random.Generator, numeric: bool) -> NDArray:
    """Hand each subject, the weightiest first, to the part that is furthest behind its share of their classes."""
    owner, counts = _tally(outcome, subjects, numeric)
    weights = counts / counts.sum(axis=0)
    order = rng.permutation(len(counts))
    order = order[np.argsort(-weights.sum(axis=1)[order], kind="stable")]
    held = np.zeros((len(shares), counts.shape[1]))
    part_of = np.empty(len(counts), np.intp)
    for subject in order:
        fullness = (held + counts[subject] / 2) @ weights[subject] / shares
        part = np.lexsort((held.sum(axis=1) / shares, fullness.round(9)))[0]
        held[part] += counts[subject]
        part_of[subject] = part
    return part_of[owner]


def stratified_folds(
    outcome: NDArray, subjects: NDArray, folds: int, rng: np.random.Generator, *, numeric: bool = False
) -> NDArray[np.intp]:
    """A fold number per sample, with each class (or band of a numeric outcome) spread evenly over the folds."""
    return _deal(outcome, subjects, np.ones(folds), rng, numeric)


def hold_out(
    outcome: NDArray, subjects: NDArray, share: float, rng: np.random.Generator, *, numeric: bool = False
) -> NDArray[np.bool_]:
    """True for the samples held out: about `share` of each class."""
    return _deal(outcome, subjects, np.array([1 - share, share]), rng, numeric) == 1


def bootstrap(outcome: NDArray, subjects: NDArray, rng: np.random.Generator, *, numeric: bool = False) -> NDArray:
    """The samples of subjects drawn with replacement, each from among the subjects with the same classes."""
    owner, counts = _tally(outcome, subjects, numeric)
    kinds = np.unique(counts > 0, axis=0, return_inverse=True)[1]
    peers = [np.flatnonzero(kinds == kind) for kind in range(kinds.max() + 1)]
    draws = np.bincount(np.concatenate([rng.choice(group, len(group)) for group in peers]), minlength=len(counts))
    return np.repeat(np.arange(len(owner)), draws[owner])
