"""Samples sent down grown trees: their leaves, their out-of-bag votes, and permutation importance."""

import numpy as np
from numpy.typing import NDArray

from cpgdash.models.forest.chance import advance, scrambled, shuffle
from cpgdash.models.forest.layout import LEAF, Ranked, Tally, kernel, step


@step
def _child(node: np.void, values: NDArray, sample: int) -> np.uintp:
    return np.uintp(node["left"] + (values[np.uintp(node["cpg"]), np.uintp(sample)] > node["threshold"]))


@step
def _leaf(tree: NDArray, values: NDArray, sample: int) -> np.uintp:
    at = np.uintp(0)
    while tree[at]["cpg"] != LEAF:
        at = _child(tree[at], values, sample)
    return at


@kernel
def find_leaves(trees: NDArray, values: NDArray, leaves: NDArray) -> None:
    """Fill `leaves` (trees, samples) from `values` (CpGs, samples)."""
    for tree in range(len(trees)):
        for sample in range(values.shape[1]):
            leaves[tree, sample] = _leaf(trees[tree], values, sample)


@step
def vote(data: Ranked, tree: NDArray, out_of_bag: NDArray, votes: NDArray) -> None:
    for sample in out_of_bag:
        prediction = tree[_leaf(tree, data.values, sample)]["prediction"]
        if data.n_classes:
            votes[sample, int(prediction)] += 1
        else:
            votes[sample, 0] += prediction
            votes[sample, 1] += 1


@step
def _loss(data: Ranked, leaf: np.void, sample: int) -> float:
    miss = leaf["prediction"] - data.outcome[sample]
    return 1.0 if data.n_classes and miss else miss * miss


@step
def _leaf_with_donor(tree: NDArray, values: NDArray, sample: int, donor: int, first: np.uintp) -> np.uintp:
    """The sample's leaf if it had the donor's value for the CpG of node `first`, which lies on its path."""
    at, cpg = first, tree[first]["cpg"]
    while tree[at]["cpg"] != LEAF:
        at = _child(tree[at], values, donor if tree[at]["cpg"] == cpg else sample)
    return at


@step
def _asked_before(tree: NDArray, values: NDArray, sample: int, node: np.uintp) -> bool:
    at = np.uintp(0)
    while tree[at]["cpg"] != tree[node]["cpg"]:
        at = _child(tree[at], values, sample)
    return bool(at != node)


@step
def permute(data: Ranked, tree: NDArray, out_of_bag: NDArray, random: NDArray, tally: Tally) -> None:
    """Add to each CpG the rise in this tree's out-of-bag loss when its values are permuted.

    Only the CpGs on a sample's path can change its leaf, so only those are tried. A CpG's permutation is a rotation,
    by its own random amount, of the shuffled samples: each sample is equally likely to get any sample's value.
    """
    count = len(out_of_bag)
    shuffle(out_of_bag, 0, count, random)
    state = advance(random, len(data.values))
    for place in range(count):
        sample, at = out_of_bag[place], np.uintp(0)
        loss = _loss(data, tree[_leaf(tree, data.values, sample)], sample)
        while tree[at]["cpg"] != LEAF:
            cpg = tree[at]["cpg"]
            if not _asked_before(tree, data.values, sample, at):
                donor = out_of_bag[place - scrambled(state, cpg, count)]
                leaf = _leaf_with_donor(tree, data.values, sample, donor, at)
                tally.permutation[cpg] += (_loss(data, tree[leaf], sample) - loss) / count
            at = _child(tree[at], data.values, sample)
