"""A forest, grown in batches of trees on any number of threads."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cpgdash._compiled.simd import WIDTH
from cpgdash.models.forest.layout import (
    MAX_SAMPLES,
    NODE,
    ForestSums,
    RankedSamples,
    TreeLimits,
    by_cpg,
    empty_sums,
    laid_out_for,
    scratch_for,
)
from cpgdash.models.forest.traversal import find_leaves
from cpgdash.models.forest.tree_types import TreeType, tree_type
from cpgdash.models.forest.trees import grow_batch
from cpgdash.parallel import thread_map
from cpgdash.training import Context

_BATCH_WORK = 20_000_000  # samples x depth x CpGs tried: some hundredths of a second
_LARGEST_BATCH = 250
_BATCHES_PER_REPORT = 8  # on each thread


@dataclass(frozen=True)
class Forest:
    tree_type: TreeType
    trees: NDArray  # (trees, nodes) of NODE; no rows unless they were kept
    draws: NDArray[np.uint8]  # (trees, samples): how often each sample is in each tree's bag
    votes: NDArray  # as in ForestSums
    permutation_importance: NDArray  # per CpG, averaged over all trees; empty unless asked for
    impurity_importance: NDArray

    def leaves(self, values: NDArray) -> NDArray[np.int32]:
        """Return the index of each sample's leaf, as (trees, samples)."""
        leaves = np.empty((len(self.trees), len(values)), np.int32)
        find_leaves(self.trees, by_cpg(values), leaves)
        return leaves

    def tree_predictions(self, values: NDArray) -> NDArray:
        return np.take_along_axis(self.trees["prediction"], self.leaves(values), axis=1)

    def predict(self, values: NDArray) -> NDArray:
        """Each class's share of the votes, or one column with the trees' mean."""
        return self.tree_type.aggregate(self.tree_predictions(values))

    def out_of_bag_losses(self, outcome: NDArray) -> NDArray:
        """Return each training sample's loss under the trees that did not see it, or NaN if every tree did."""
        return self.tree_type.losses(self.votes, outcome)


def grow(
    data: RankedSamples,
    context: Context,
    *,
    trees: int,
    mtry: int,
    cpgs: NDArray | None = None,
    min_leaf: int = 1,
    max_depth: int = MAX_SAMPLES,
    importance: bool = False,
    keep: bool = False,
) -> Forest:
    """Grow a forest on `cpgs`, by default all. Without `keep` it has out-of-bag results, but cannot predict.

    The batches' sizes and seeds do not depend on the number of threads, so neither does the result.
    """
    candidates = np.arange(len(data.values)) if cpgs is None else cpgs
    n_samples, mtry = len(data.outcome), min(int(mtry), len(candidates))
    data, limits = laid_out_for(data, len(candidates), mtry), TreeLimits(mtry, min(min_leaf, n_samples), max_depth)
    size = min(_LARGEST_BATCH, max(1, _BATCH_WORK // (n_samples * n_samples.bit_length() * max(mtry, WIDTH))))
    starts = range(0, trees, size)
    seeds = context.rng.integers(2**64, size=len(starts), dtype=np.uint64)
    kept = np.zeros((trees if keep else 0, 2 * n_samples), NODE)
    draws = np.empty((trees, n_samples), np.uint8)

    def batch(start: int) -> ForestSums:
        sums = empty_sums(data, importance=importance)
        nodes = kept[start : start + size] if keep else np.empty((1, 2 * n_samples), NODE)
        scratch = scratch_for(data, candidates, seeds[start // size])
        grow_batch(data, scratch, limits, draws[start : start + size], nodes, sums)
        return sums

    total = empty_sums(data, importance=importance)
    at_once = _BATCHES_PER_REPORT * context.threads
    for first in range(0, len(starts), at_once):
        context.report(first / len(starts))
        for sums in thread_map(batch, starts[first : first + at_once], context.threads):
            for running, part in zip(total, sums, strict=True):
                running += part
    return Forest(
        tree_type(data.n_classes), kept, draws, total.votes, total.permutation / trees, total.impurity / trees
    )
