"""Hierarchical clustering, laid out for drawing."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

DISTANCES = {"euclidean": "Euclidean", "correlation": "Correlation", "manhattan": "Manhattan"}
LINKAGES = {"ward": "Ward", "average": "Average", "complete": "Complete", "single": "Single"}


@dataclass(frozen=True)
class Tree:
    order: NDArray  # the rows, from left to right
    positions: NDArray  # per merge, its bracket's left and right side; the leaves stand at 0, 1, 2 and so on
    heights: NDArray  # per merge, its bracket's left foot, top and right foot


def distances(values: NDArray, distance: str) -> NDArray:
    """Between rows, in SciPy's condensed form. A matrix product is many times faster than `pdist` where it serves."""
    from scipy.spatial.distance import pdist, squareform

    if distance == "manhattan":
        return pdist(values, "cityblock")
    rows = values.astype(np.float64)
    if distance == "correlation":
        rows -= rows.mean(axis=1, keepdims=True)
        rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
        return (1 - squareform(rows @ rows.T, checks=False)).clip(0)
    squared = rows @ rows.T
    lengths = squared.diagonal().copy()
    squared *= -2  # in place: for thousands of rows, copies would cost more than the product
    squared += lengths
    squared += lengths[:, None]
    return np.sqrt(squareform(squared, checks=False).clip(0))


def cluster(values: NDArray, *, distance: str = "euclidean", linkage: str = "ward") -> Tree:
    """Cluster rows without gaps. SciPy's own `dendrogram` recurses, and fails on a long chain of merges."""
    from scipy.cluster import hierarchy

    if len(values) < 2:
        return Tree(np.arange(len(values)), np.empty((0, 2)), np.empty((0, 3)))
    merges = hierarchy.linkage(distances(values, distance), linkage)
    order, children = hierarchy.leaves_list(merges), merges[:, :2].astype(np.intp)
    positions = np.argsort(order).tolist()
    for left, right in children.tolist():
        positions.append((positions[left] + positions[right]) / 2)
    tops = merges[:, 2]
    feet = np.r_[np.zeros(len(values)), tops][children]
    return Tree(order, np.array(positions)[children], np.c_[feet[:, 0], tops, feet[:, 1]])
