"""Labels shuffled in a way that respects subjects and batches, for the permutation test."""

from collections import defaultdict
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray


def _members(subjects: NDArray, batches: NDArray) -> list[NDArray]:
    """Each subject's samples, in the order of their batches."""
    order = np.lexsort((batches, subjects))
    cuts = [0, *(np.flatnonzero(np.diff(subjects[order])) + 1).tolist(), len(order)]
    return [order[start:stop] for start, stop in pairwise(cuts)]


def _mixed(outcome: NDArray, subjects: NDArray) -> NDArray[np.bool_]:
    """True for the samples of subjects who have more than one label."""
    _, first, owner = np.unique(subjects, return_index=True, return_inverse=True)
    return np.isin(owner, owner[outcome != outcome[first][owner]])


def testable(outcome: NDArray, subjects: NDArray) -> NDArray[np.bool_]:
    """The samples to run the test on.

    That is all of them, unless the unpaired samples beside some pairs nearly all have one label: no shuffle could move
    it, so shuffled runs would still learn from it. The test then keeps to the pairs.
    """
    mixed = _mixed(outcome, subjects)
    if mixed.all() or len(np.unique(subjects[mixed])) < 5:
        return np.ones(len(outcome), bool)
    commonest = np.unique(outcome[~mixed], return_counts=True)[1].max()
    return mixed if commonest >= 0.9 * (~mixed).sum() else np.ones(len(outcome), bool)


def shuffled(outcome: NDArray, subjects: NDArray, batches: NDArray | None, rng: np.random.Generator) -> NDArray:
    """Exchange labels among like subjects, then within each subject; a label never leaves its batch.

    Subjects with one label are alike if they lie in the same batches; subjects with several, if they also have as many
    samples in each.
    """
    batches = np.zeros(len(outcome), np.intp) if batches is None else batches
    mixed = _mixed(outcome, subjects)
    alike = defaultdict(list)
    for samples in _members(subjects, batches):
        several, layout = bool(mixed[samples[0]]), batches[samples].tolist()
        alike[several, tuple(layout if several else dict.fromkeys(layout))].append(samples)
    labels = outcome.copy()
    for (several, _), group in alike.items():
        for samples, donor in zip(group, rng.permutation(len(group)), strict=True):
            given = outcome[group[donor]]
            labels[samples] = given[np.lexsort((rng.random(len(given)), batches[samples]))] if several else given[0]
    return labels


def permutation_p(observed: float, null: NDArray) -> float:
    """The share of shuffled runs, counting the real one, that scored at least as high."""
    return float((1 + np.sum(null >= observed - 1e-12)) / (1 + len(null)))
