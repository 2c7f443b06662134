"""The interface of a headline score, and the scores that are a mean loss per sample."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from cpgdash.evaluation.formats import ScoreFormat
from cpgdash.evaluation.held_out import HeldOut
from cpgdash.evaluation.intervals import Interval


@dataclass(frozen=True)
class Metric(ABC):
    """A score of a whole set of held-out predictions. Two metrics are equal if their scores can share an axis.

    `predicted` always has one call per row of `held`.
    """

    name: ClassVar[str]  # within a sentence
    formal_name: ClassVar[str]  # to begin a sentence of the methods paragraph
    format: ClassVar[ScoreFormat]
    sign: ClassVar[int]  # 1 if higher is better, else -1
    chance_name: ClassVar[str] = "Chance"
    meaning: ClassVar[str]  # a sentence for a reader who does not know it
    interval_method: ClassVar[str]
    gain_title: ClassVar[str]  # for an axis of differences between runs

    @abstractmethod
    def loss(self, held: HeldOut, predicted: NDArray) -> float:
        """Lower is better: the score itself, or 1 minus a score of which higher is better."""

    @abstractmethod
    def interval(self, held: HeldOut, predicted: NDArray, *, refitted: NDArray | None = None) -> Interval:
        """The score with its 95% interval.

        `refitted` are the final model's calls on its own samples. They make it the .632+ estimate.
        """

    @abstractmethod
    def standard_error(self, held: HeldOut, predicted: NDArray) -> float: ...

    @abstractmethod
    def chance(self, held: HeldOut) -> float:
        """The score of a model that ignores the CpGs."""

    @abstractmethod
    def difference_reach(self, held: HeldOut, one: NDArray, other: NDArray) -> float:
        """Half the width of the 95% interval for the difference between the scores of two sets of calls."""

    @abstractmethod
    def misses(self, held: HeldOut, predicted: NDArray, usual: float) -> NDArray[np.bool_]:
        """Which of `held.samples` are miscalled, in a run whose score is `usual`."""

    def from_loss(self, loss: float) -> float:
        return 1 - loss if self.sign > 0 else loss

    def width(self, score: Interval, chance: float) -> float:
        """The interval's width, on a scale on which 0.2 is too wide to rely on."""
        return score["high"] - score["low"]

    def is_clear_drop(self, before: float, after: float) -> bool:
        """Whether `after` is worse than `before` by enough to matter."""
        return self.sign * (before - after) > 0.05

    @property
    def full_name(self) -> str:
        """`name`, with whatever gives the score its unit."""
        return self.name

    @property
    def title(self) -> str:
        return self.full_name[0].upper() + self.full_name[1:]

    def stated(self, score: float) -> str:
        """The score as the object of "expect"."""
        return f"a {self.name} of {self.format.figure(score)}"

    def is_clearly_better(self, score: Interval, than: float) -> bool:
        """Whether all of the interval is better than `than`."""
        return min(self.sign * (score["low"] - than), self.sign * (score["high"] - than)) > 0

    def in_practice(self, score: float) -> str:
        """A sentence on what the score means for one prediction, or nothing if its name says so already."""
        return ""

    def baseline(self, chance: float) -> str:
        return f"chance is {self.format.figure(chance)}"

    def found(self, score: Interval) -> str:
        """A clause on the panel's score in a test."""
        return f"the panel's {self.name} is {self.format.text(score)}"


class MeanLoss(Metric):
    """A weighted mean of each sample's loss."""

    @abstractmethod
    def call_loss(self, truth: NDArray, predicted: NDArray) -> NDArray: ...

    def weights(self, held: HeldOut) -> NDArray:
        """A weight for each of `held.samples`. They sum to 1."""
        return np.full(len(held.truth), 1 / len(held.truth))

    def least_variance(self, held: HeldOut) -> float:
        """What is added to the variance of a paired difference."""
        return 0.0

    def losses(self, held: HeldOut, predicted: NDArray) -> NDArray:
        """The mean loss of each of `held.samples`."""
        return held.per_sample(self.call_loss(held.outcome[held.rows], predicted))

    def loss(self, held: HeldOut, predicted: NDArray) -> float:
        return self.mean_loss(held, predicted, self.weights(held))

    def mean_loss(self, held: HeldOut, predicted: NDArray, weights: NDArray, refitted: NDArray | None = None) -> float:
        left_out = float(weights @ self.losses(held, predicted))
        if refitted is None:
            return left_out
        own = refitted[held.samples]
        unrelated = sum(
            weight * self.call_loss(truth, own).mean() for weight, truth in zip(weights, held.truth, strict=True)
        )
        return point_632_plus(left_out, float(weights @ self.call_loss(held.truth, own)), float(unrelated))

    def difference_reach(self, held: HeldOut, one: NDArray, other: NDArray) -> float:
        """The subjects are the independent units.

        Repeats test the same people again, so the variance is that of one repeat, averaged over the repeats.
        """
        truth, subjects = held.outcome[held.rows], held.subject_count()
        gaps = self.call_loss(truth, one) - self.call_loss(truth, other)
        weights = np.zeros(len(held.outcome))
        weights[held.samples] = self.weights(held)
        centred = gaps - weights[held.samples] @ held.per_sample(gaps)
        # A subject's samples are held out together, so their nth predictions belong to one test of that subject.
        order = np.argsort(held.rows, kind="stable")
        turn = np.empty(len(order), np.intp)
        turn[order] = np.arange(len(order)) - np.searchsorted(held.rows[order], held.rows[order])
        tests = np.unique([held.groups[held.rows], turn], axis=1, return_inverse=True)[1].ravel()
        totals = np.bincount(tests, weights[held.rows] * centred * np.sqrt(held.row_weights))
        variance = np.sum(totals**2) * subjects / max(1, subjects - 1) + self.least_variance(held)
        return float(stdtrit(max(1, subjects - 1), 0.975) * np.sqrt(variance))


def point_632_plus(left_out: float, resubstitution: float, unrelated: float) -> float:
    """The .632+ bootstrap estimate of Efron and Tibshirani (1997).

    It blends the left-out error with the training error, and trusts the latter less the more the model overfits.
    `unrelated` is the error to expect if predictions had nothing to do with the truth.

    >>> round(point_632_plus(0.5, 0.0, 0.5), 6)
    0.5
    """
    overfitting = 0.0
    if left_out > resubstitution and unrelated > resubstitution:
        overfitting = min(1.0, (left_out - resubstitution) / (unrelated - resubstitution))
    correction = (min(left_out, unrelated) - resubstitution) * 0.368 * 0.632 * overfitting / (1 - 0.368 * overfitting)
    return 0.368 * resubstitution + 0.632 * left_out + correction
