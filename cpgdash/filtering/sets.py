"""Many training sets as weights on the samples, so that one product serves them all."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from cpgdash.filtering.design import Comparison, Design


class TrainingSets:
    """A sample weighs the number of times it is in a set: a held-out one weighs 0.

    Samples are ordered by class, so a class is a slice of them. A numeric outcome counts as one class.
    Arrays have a slot for each comparison; a set with fewer comparisons than another leaves its last slots empty.
    """

    def __init__(self, design: Design, trainings: Sequence[NDArray], comparisons: list[list[Comparison]]) -> None:
        draws = np.stack([np.bincount(training, minlength=len(design.columns)) for training in trainings])
        used = np.flatnonzero(draws.any(axis=0))
        codes = np.zeros(len(used), np.intp) if design.numeric else design.outcome[used]
        order = np.argsort(codes, kind="stable")
        samples = used[order]
        n_classes = max(len(design.classes), 1)

        self.design = design
        self.trainings = trainings
        self.comparisons = comparisons
        self.columns = design.columns[samples]
        self.codes = codes[order]
        self.classes = [slice(*ends) for ends in pairwise(np.searchsorted(self.codes, np.arange(n_classes + 1)))]
        self.weights = np.ascontiguousarray(draws[:, samples], np.float64)  # (sets, samples)
        self.counts = self.by_class(np.ones((1, len(samples))))  # (sets, classes, 1)
        self.sizes = self.counts.sum(axis=1)  # (sets, 1)
        self.cases, self.others = _sides(comparisons, n_classes)  # (sets, slots, classes)
        self.scores = _standard_scores(design.outcome[samples], self.weights) if design.numeric else None

    def by_class(self, values: NDArray) -> NDArray:
        """The weighted sums of `values` (rows, samples), as (sets, classes, rows)."""
        sums = np.empty((len(self.weights), len(self.classes), len(values)))
        for code, members in enumerate(self.classes):
            np.matmul(self.weights[:, members], values[:, members].T, out=sums[:, code])
        return sums

    def side_weights(self, side: NDArray) -> NDArray:
        """Each sample's weight on `self.cases` or `self.others`, as (sets, slots, samples)."""
        return side[:, :, self.codes] * self.weights[:, None]


def _sides(comparisons: list[list[Comparison]], n_classes: int) -> tuple[NDArray, NDArray]:
    cases, others = np.zeros((2, len(comparisons), max(1, *map(len, comparisons)), n_classes))
    for index, of_set in enumerate(comparisons):
        for slot, comparison in enumerate(of_set):
            cases[index, slot, comparison.case] = 1
            others[index, slot, list(comparison.others)] = 1
    return cases, others


def _standard_scores(outcome: NDArray, weights: NDArray) -> NDArray:
    """The outcome standardised within each set, times the weights."""
    scores = np.zeros_like(weights)
    for row, weight in zip(scores, weights, strict=True):
        inside = weight > 0
        centred = outcome[inside] - np.average(outcome[inside], weights=weight[inside])
        row[inside] = weight[inside] * centred / (np.sqrt(np.average(centred**2, weights=weight[inside])) or 1)
    return scores
