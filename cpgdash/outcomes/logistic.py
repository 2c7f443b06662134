"""Penalised softmax regression by Newton's method.

Permutation tests and size curves fit thousands of small models from threads, where scikit-learn's set-up costs more
than the fit. Its `LogisticRegression` is the oracle in the tests. Arrays here have samples in columns.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

MOST_STEPS = 100
MOST_DIRECT_UNKNOWNS, MOST_DIRECT_CLASSES = 100, 25  # above either the Hessian costs more to build than to apply
LEAST_GAIN = 1e-6  # per sample; the step that promises less is the last
NEARLY_THERE = 0.05  # a step that gains a smaller share of the loss does not fall short
SHORTEST_STEP = 1e-9
LEAST_SHARE = 1e-12  # in the curvature, which keeps float32 clear of the slow numbers next to zero


def softmax(scores: NDArray, axis: int) -> NDArray:
    shares = np.exp(scores - scores.max(axis=axis, keepdims=True))
    shares /= shares.sum(axis=axis, keepdims=True)
    return shares


class _Contrasts(NamedTuple):
    """A shift of all classes' scores changes nothing, so the fit has a row of coefficients fewer than classes."""

    basis: NDArray  # (classes, classes - 1): orthonormal, and each column sums to 0
    first: NDArray  # with `second`, each pair of classes
    second: NDArray
    mixing: NDArray  # each pair's part in each block of the Hessian, as (contrasts squared, pairs)


@lru_cache(maxsize=32)
def _contrasts(classes: int) -> _Contrasts:
    basis = np.ascontiguousarray(np.linalg.qr(np.tril(np.ones((classes, classes))))[0][:, 1:])
    first, second = np.triu_indices(classes if classes <= MOST_DIRECT_CLASSES else 0, 1)
    apart = (basis[first] - basis[second]).T
    return _Contrasts(basis, first, second, (apart[:, None] * apart).reshape((classes - 1) ** 2, len(first)))


class _Point(NamedTuple):
    coefficients: NDArray  # (contrasts, inputs)
    scores: NDArray  # (classes, samples)
    shares: NDArray
    loss: float


@dataclass(frozen=True)
class _Loss:
    """Weighted cross-entropy plus half the penalised squares of the coefficients."""

    inputs: NDArray[np.float32]  # the last row is all ones, for the intercepts
    targets: NDArray  # (classes, samples): a sample's weight in its own class, else 0
    weights: NDArray
    penalty: NDArray  # per input
    contrasts: _Contrasts

    def scores(self, coefficients: NDArray) -> NDArray[np.float32]:
        return self.contrasts.basis.astype(np.float32).dot(coefficients.astype(np.float32).dot(self.inputs))

    def _summed(self, by_class: NDArray, coefficients: NDArray) -> NDArray:
        """The products of values by class and sample with the inputs, plus the penalty's slope."""
        by_contrast = self.contrasts.basis.T.astype(by_class.dtype).dot(by_class).astype(np.float32, copy=False)
        return by_contrast.dot(self.inputs.T) + coefficients * self.penalty

    def at(self, coefficients: NDArray, scores: NDArray) -> _Point:
        scores = scores - scores.max(axis=0)
        shares = np.exp(scores)
        totals = shares.sum(axis=0)
        entropy = self.weights.dot(np.log(totals)) - np.vdot(self.targets, scores)
        loss = entropy + 0.5 * np.vdot(coefficients * self.penalty, coefficients)
        return _Point(coefficients, scores, shares / totals, loss)

    def gradient(self, point: _Point) -> NDArray:
        return self._summed(point.shares * self.weights - self.targets, point.coefficients)

    @cached_property
    def _penalties(self) -> NDArray:
        return np.diag(np.tile(self.penalty, self.contrasts.basis.shape[1]))

    @cached_property
    def _input_products(self) -> NDArray:
        return (self.inputs[:, None] * self.inputs).reshape(-1, len(self.weights))

    def direct_step(self, gradient: NDArray, shares: NDArray) -> NDArray:
        contrasts, (rows, width) = self.contrasts, gradient.shape
        curvature = (shares * self.weights.astype(np.float32))[contrasts.first] * shares[contrasts.second]
        if len(curvature) > width:  # many classes and few inputs
            by_pair = curvature.dot(self._input_products.T)
        else:
            by_pair = (curvature[:, None] * self.inputs).reshape(-1, len(self.weights)).dot(self.inputs.T)
        blocks = contrasts.mixing.dot(by_pair.reshape(len(curvature), -1)).reshape(rows, rows, width, width)
        hessian = blocks.swapaxes(1, 2).reshape(gradient.size, -1) + self._penalties
        return np.linalg.solve(hessian, gradient.ravel()).reshape(gradient.shape)

    def iterative_step(self, gradient: NDArray, shares: NDArray) -> NDArray:
        from scipy.sparse.linalg import LinearOperator, cg

        weighted = shares * self.weights.astype(np.float32)

        def curvature(flat: NDArray) -> NDArray:
            direction = flat.reshape(gradient.shape)
            change = self.scores(direction)
            change -= (change * shares).sum(axis=0)
            return self._summed(change * weighted, direction).ravel()

        hessian = LinearOperator((gradient.size, gradient.size), curvature, dtype=float)
        return cg(hessian, gradient.ravel(), rtol=0.05)[0].reshape(gradient.shape)

    def descend(self, start: _Point, step: NDArray) -> _Point:
        """Halve a step that overshoots. Double one while that helps: between distant classes Newton's fall short."""
        change = self.scores(step).astype(float)

        def after(length: float) -> _Point:
            return self.at(start.coefficients - length * step, start.scores - length * change)

        best, length = after(1), 1.0
        while best.loss > start.loss and length > SHORTEST_STEP:
            length /= 2
            best = after(length)
        may_fall_short = length == 1 and best.loss < (1 - NEARLY_THERE) * start.loss
        while may_fall_short and (further := after(2 * length)).loss < best.loss:
            best, length = further, 2 * length
        return best


def fit_softmax(standardised: NDArray, codes: NDArray) -> NDArray:
    """Coefficients (classes, CpGs + 1), intercepts last, with every class weighing the same. No class is empty."""
    counts = np.bincount(codes)
    if len(counts) == 1:
        return np.zeros((1, standardised.shape[1] + 1))
    weights, contrasts = (len(codes) / (len(counts) * counts))[codes], _contrasts(len(counts))
    inputs = np.ones((standardised.shape[1] + 1, len(codes)), np.float32)
    inputs[:-1] = standardised.T
    # Two classes share one log odds between two rows, which would halve the penalty of the usual binary model.
    penalty = np.append(np.full(len(inputs) - 1, 2.0 if len(counts) == 2 else 1.0), 0)
    loss = _Loss(inputs, (codes == np.arange(len(counts))[:, None]) * weights, weights, penalty, contrasts)

    point = loss.at(np.zeros((len(counts) - 1, len(inputs))), np.zeros_like(loss.targets))
    direct = len(counts) <= MOST_DIRECT_CLASSES and len(counts) * len(inputs) <= MOST_DIRECT_UNKNOWNS
    newton_step = loss.direct_step if direct else loss.iterative_step
    for _ in range(MOST_STEPS):
        gradient = loss.gradient(point)
        step = newton_step(gradient, np.maximum(point.shares, LEAST_SHARE).astype(np.float32))
        if not np.vdot(gradient, step) > LEAST_GAIN * len(codes):
            return contrasts.basis @ (point.coefficients - step)
        point = loss.descend(point, step)
    return contrasts.basis @ point.coefficients
