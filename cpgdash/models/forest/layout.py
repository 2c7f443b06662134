"""The arrays that the forest's kernels work on. All are allocated here, so the kernels need no reference counting."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cpgdash._compiled.simd import aligned_zeros, padded
from cpgdash._compiled.sorting_networks import BLOCK
from cpgdash.errors import InputError
from cpgdash.models.forest.tree_types import tree_type
from cpgdash.training import Training

LEAF = -1
NODE = np.dtype(
    [
        ("cpg", np.int32),  # or LEAF
        ("left", np.int32),  # the child for values up to the threshold; the other child follows it
        ("start", np.int32),  # the node's samples in `Scratch.members`, while the tree grows
        ("end", np.int32),
        ("threshold", np.float64),
        ("prediction", np.float64),  # the commonest class, or the mean
    ]
)

# A sort key is 32 bits: a sample's rank on one CpG, then its outcome, then how often it was drawn.
DRAW_BITS = 4
MAX_DRAWS = (1 << DRAW_BITS) - 1  # a bootstrap exceeds this for one subject in 10^13
MAX_SAMPLES = 1 << 16
_CELLS_RANKED_AT_ONCE = 1 << 18
_CACHED_RANKS = 1 << 18


class RankedSamples(NamedTuple):
    """Training samples with one CpG a row, ranked once for every forest that is grown on them."""

    values: NDArray[np.float32]
    ranks: NDArray[np.uint16]  # tied values share a rank
    by_sample: NDArray[np.uint16]  # the ranks again, with one sample a row; no rows unless `laid_out_for` adds them
    outcome: NDArray[np.float64]
    subjects: NDArray[np.intp]  # numbered from 0 without gaps
    n_subjects: int
    n_classes: int
    rank_shift: int  # where the rank starts in a sort key


class TreeLimits(NamedTuple):
    """The limits on a tree's growth. A forest's trees limit only `mtry`."""

    mtry: int
    min_leaf: int  # counts distinct samples, however often each was drawn
    max_depth: int


class Scratch(NamedTuple):
    """One thread's working memory."""

    random: NDArray[np.uint64]  # the generator's state
    permuting: NDArray[np.uint64]  # a second generator's state, so that asking for importance does not change the trees
    candidates: NDArray[np.uint32]  # the CpGs to draw from; those that the node has drawn come first
    subject_draws: NDArray[np.uint8]
    members: NDArray[np.uint32]  # the samples in the bag, grouped by node; then those out of it
    tags: NDArray[np.uint32]  # the part of each member's sort key that is the same for every CpG
    totals: NDArray[np.int64]  # the node's draws of each class, or the sum of its outcomes' levels
    present: NDArray[np.uint32]  # the node's classes, then `n_classes` twice as an end marker with a total of 0
    drawn: NDArray[np.uint32]  # the CpG in each column of `keys`
    keys: NDArray[np.uint32]  # sort keys, as (members, drawn CpGs)
    gains: NDArray[np.float32]  # of a cut after each row of `keys`
    peaks: NDArray[np.float32]  # each column's highest gain
    path: NDArray[np.uint32]  # the nodes that an out-of-bag sample passes


class ForestSums(NamedTuple):
    """Sums over trees."""

    votes: NDArray[np.float64]  # per sample, out of bag: votes for each class; or the predictions' sum and count
    permutation: NDArray[np.float64]  # per CpG; empty unless importance was asked for
    impurity: NDArray[np.float64]


def ranked(training: Training) -> RankedSamples:
    """Rank the samples on each CpG, and lay them out for the kernels."""
    n_samples = len(training.values)
    if n_samples > MAX_SAMPLES:
        raise InputError(f"A tree or a forest takes at most {MAX_SAMPLES:,} samples, not {n_samples:,}. Use a subset.")
    values = by_cpg(training.values)
    ranks = np.empty(values.shape, np.uint16)
    block = _CELLS_RANKED_AT_ONCE // n_samples
    for start in range(0, len(values), block):
        _rank_rows(values[start : start + block], ranks[start : start + block])
    names, subjects = np.unique(training.groups, return_inverse=True)
    rank_shift = 32 - max(8, (n_samples - 1).bit_length())
    outcome = np.array(training.outcome, np.float64)
    no_rows = np.empty((0, 0), np.uint16)
    return RankedSamples(values, ranks, no_rows, outcome, subjects, len(names), int(training.n_classes), rank_shift)


def laid_out_for(data: RankedSamples, candidates: int, mtry: int) -> RankedSamples:
    """Add `by_sample` if the candidates' ranks overflow the cache, and a node draws a good share of all CpGs."""
    n_cpgs, n_samples = data.ranks.shape
    if candidates * n_samples <= _CACHED_RANKS or 8 * mtry < n_cpgs:
        return data
    width = padded(n_cpgs, 64) + 32  # an odd number of cache lines, so that the rows do not compete for a few of them
    return data._replace(by_sample=np.pad(data.ranks.T, [(0, 0), (0, width - n_cpgs)]).copy(order="C"))


def by_cpg(values: NDArray) -> NDArray[np.float32]:
    """Return the transpose as a writable copy. A read-only array would make numba compile the kernels again."""
    return np.array(values.T, np.float32, order="C")


def _rank_rows(values: NDArray, ranks: NDArray) -> None:
    order = np.argsort(values, axis=1)
    ordered = np.take_along_axis(values, order, axis=1)
    rises = np.diff(ordered, axis=1, prepend=ordered[:, :1]) > 0
    np.put_along_axis(ranks, order, np.cumsum(rises, axis=1, dtype=np.uint16), axis=1)


def scratch_for(data: RankedSamples, cpgs: NDArray, seed: np.uint64) -> Scratch:
    n_samples = len(data.outcome)
    return Scratch(
        random=np.array([seed], np.uint64),
        permuting=np.array([~seed], np.uint64),
        candidates=cpgs.astype(np.uint32),
        subject_draws=np.empty(data.n_subjects, np.uint8),
        members=np.empty(n_samples, np.uint32),
        tags=np.empty(n_samples, np.uint32),
        totals=np.zeros(data.n_classes + 1, np.int64),
        present=np.empty(data.n_classes + 2, np.uint32),
        drawn=aligned_zeros(1, dtype=np.uint32),
        keys=aligned_zeros(n_samples + BLOCK, dtype=np.uint32),
        gains=aligned_zeros(n_samples),
        peaks=aligned_zeros(1),
        path=np.empty(n_samples, np.uint32),
    )


def empty_sums(data: RankedSamples, *, importance: bool) -> ForestSums:
    n_cpgs = len(data.values) if importance else 0
    return ForestSums(
        np.zeros((len(data.outcome), tree_type(data.n_classes).vote_columns)), np.zeros(n_cpgs), np.zeros(n_cpgs)
    )
