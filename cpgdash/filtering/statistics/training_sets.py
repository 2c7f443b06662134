"""Many training sets as weights on the samples, so that one pass serves them all."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cpgdash.evaluation.association import orthonormal
from cpgdash.filtering.design import Comparison, Design
from cpgdash.filtering.statistics.cells import Cells


class Adjustment(NamedTuple):
    """What it takes to remove each set's covariates from its sums, without forming any residual."""

    projections: NDArray  # (sets, terms, samples): they give a CpG's coordinates on an orthonormal basis of the terms
    class_sums: NDArray  # (sets, classes, terms): of that basis
    trend: NDArray | None  # (sets, terms): its products with a numeric outcome's scores


class TrainingSets:
    """A sample weighs the number of times it is in a set: a held-out one weighs 0.

    Each set has a design of its own, and they differ at most in their labels and covariates.
    A numeric outcome counts as one class.
    Arrays have a slot for each comparison; a set with fewer comparisons than another leaves its last slots empty.
    """

    def __init__(
        self, designs: Sequence[Design], trainings: Sequence[NDArray], comparisons: list[list[Comparison]]
    ) -> None:
        design = designs[0]
        draws = np.stack([np.bincount(training, minlength=len(design.columns)) for training in trainings])
        outcomes = np.stack([each.outcome for each in designs])
        codes = design.target.class_codes(outcomes)
        used = np.flatnonzero(draws.any(axis=0))
        samples = used[np.argsort(codes[0, used], kind="stable")]
        n_classes = max(len(design.classes), 1)

        self.design = design
        self.designs = designs
        self.trainings = trainings
        self.comparisons = comparisons
        self.in_order = np.argsort(samples)  # the places of the samples, in the study's order
        self.columns = design.columns[samples]
        self.codes = codes[:, samples]  # (sets, samples)
        self.weights = np.ascontiguousarray(draws[:, samples], np.float64)  # (sets, samples)
        self._members = self.codes[:, None] == np.arange(n_classes)[:, None]  # (sets, classes, samples)
        self.cells = Cells(self.weights, self.codes, n_classes)
        self.counts = self._members @ self.weights[..., None]  # (sets, classes, 1)
        self.sizes = self.counts.sum(axis=1)  # (sets, 1)
        self.cases, self.others = _sides(comparisons, n_classes)  # (sets, slots, classes)
        self.scores = None if design.classes else _standard_scores(outcomes[:, samples], self.weights)
        self.adjustment = None if design.covariates is None else self._adjustment(samples)

    def _adjustment(self, samples: NDArray) -> Adjustment:
        terms = [np.asarray(each.covariates)[samples] for each in self.designs]
        bases = np.zeros((len(terms), max(own.shape[1] for own in terms), len(samples)))
        for basis, own, weights in zip(bases, terms, self.weights, strict=True):
            roots = np.sqrt(weights)[:, None]
            found = orthonormal((own - np.average(own, axis=0, weights=weights)) * roots)
            basis[: found.shape[1]] = found.T
        weighted, roots = bases * np.sqrt(self.weights)[:, None], np.sqrt(np.maximum(self.weights, 1))
        trend = None if self.scores is None else np.einsum("sn,stn->st", self.scores / roots, bases)
        return Adjustment(weighted, self._members @ weighted.swapaxes(1, 2), trend)

    @cached_property
    def differences(self) -> NDArray:
        """What takes the classes' sums to each comparison's difference in means, as (sets, slots, classes)."""
        return self.cases / (self.cases @ self.counts) - self.others / (self.others @ self.counts)

    @cached_property
    def sides(self) -> NDArray:
        """Each sample's weight among the cases and among the others, as (2, sets, slots, samples)."""
        sides = np.take_along_axis(np.stack([self.cases, self.others]), self.codes[None, :, None], axis=3)
        return sides * self.weights[:, None]


def _sides(comparisons: list[list[Comparison]], n_classes: int) -> tuple[NDArray, NDArray]:
    cases, others = np.zeros((2, len(comparisons), max(1, *map(len, comparisons)), n_classes))
    for index, of_set in enumerate(comparisons):
        for slot, comparison in enumerate(of_set):
            cases[index, slot, comparison.case] = 1
            others[index, slot, list(comparison.others)] = 1
    return cases, others


def _standard_scores(outcomes: NDArray, weights: NDArray) -> NDArray:
    """The outcome standardised within each set, times the weights."""
    scores = np.zeros_like(weights)
    for row, outcome, weight in zip(scores, outcomes, weights, strict=True):
        inside = weight > 0
        centred = outcome[inside] - np.average(outcome[inside], weights=weight[inside])
        row[inside] = weight[inside] * centred / (np.sqrt(np.average(centred**2, weights=weight[inside])) or 1)
    return scores
