"""Penalised softmax regression by Newton's method.

Permutation tests and size curves fit thousands of small models from threads, where scikit-learn's set-up costs more
than the fit. Its `LogisticRegression` is the oracle in the tests. Arrays here have samples in columns.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

MOST_STEPS = 100
MOST_DIRECT_UNKNOWNS = 200  # above this the Hessian costs more to build than to apply
LEAST_GAIN = 1e-6  # per sample; the step that promises less is the last


def softmax(scores: NDArray, axis: int) -> NDArray:
    shares = np.exp(scores - scores.max(axis=axis, keepdims=True))
    shares /= shares.sum(axis=axis, keepdims=True)
    return shares


@dataclass(frozen=True)
class _Loss:
    """Weighted cross-entropy plus half the penalised squares of the coefficients (classes, inputs)."""

    inputs: NDArray  # the last row is all ones, for the intercepts
    targets: NDArray  # (classes, samples): a sample's weight in its own class, else 0
    weights: NDArray
    penalty: NDArray  # per input

    def at(self, coefficients: NDArray) -> tuple[float, NDArray]:
        """The loss and the class probabilities."""
        scores = coefficients @ self.inputs
        scores -= scores.max(axis=0)
        shares = np.exp(scores)
        totals = shares.sum(axis=0)
        entropy = self.weights @ np.log(totals) - np.vdot(self.targets, scores)
        return entropy + 0.5 * np.vdot(coefficients * self.penalty, coefficients), shares / totals

    def gradient(self, coefficients: NDArray, shares: NDArray) -> NDArray:
        return (shares * self.weights - self.targets) @ self.inputs.T + coefficients * self.penalty

    def direct_step(self, gradient: NDArray, shares: NDArray) -> NDArray:
        classes, width = gradient.shape
        weighted = self.inputs * np.sqrt(self.weights)
        by_class = (shares[:, None] * weighted).reshape(gradient.size, -1)
        hessian = -(by_class @ by_class.T)
        blocks, own = hessian.reshape(classes, width, classes, width), np.arange(classes)
        blocks[own, :, own] += (by_class @ weighted.T).reshape(classes, width, width) + np.diag(self.penalty)
        blocks[:, -1, :, -1] += 1  # a shift of all intercepts changes nothing, so hold their sum
        return np.linalg.solve(hessian, gradient.ravel()).reshape(gradient.shape)

    def iterative_step(self, gradient: NDArray, shares: NDArray) -> NDArray:
        from scipy.sparse.linalg import LinearOperator, cg

        def curvature(flat: NDArray) -> NDArray:
            direction = flat.reshape(gradient.shape)
            change = direction @ self.inputs
            change -= (change * shares).sum(axis=0)
            product = (change * shares * self.weights) @ self.inputs.T + direction * self.penalty
            product[:, -1] += direction[:, -1].sum()
            return product.ravel()

        hessian = LinearOperator((gradient.size, gradient.size), curvature, dtype=float)
        return cg(hessian, gradient.ravel(), rtol=0.05)[0].reshape(gradient.shape)


def fit_softmax(standardised: NDArray, codes: NDArray) -> NDArray:
    """Coefficients (classes, CpGs + 1), intercepts last, with every class weighing the same. No class is empty."""
    counts = np.bincount(codes)
    weights = (len(codes) / (len(counts) * counts))[codes]
    inputs = np.ones((standardised.shape[1] + 1, len(codes)))
    inputs[:-1] = standardised.T
    # Two classes share one log odds between two rows, which would halve the penalty of the usual binary model.
    penalty = np.append(np.full(len(inputs) - 1, 2.0 if len(counts) == 2 else 1.0), 0)
    loss = _Loss(inputs, (codes == np.arange(len(counts))[:, None]) * weights, weights, penalty)

    coefficients = np.zeros((len(counts), len(inputs)))
    newton_step = loss.direct_step if coefficients.size <= MOST_DIRECT_UNKNOWNS else loss.iterative_step
    value, shares = loss.at(coefficients)
    for _ in range(MOST_STEPS):
        gradient = loss.gradient(coefficients, shares)
        step = newton_step(gradient, shares)
        if not np.vdot(gradient, step) > LEAST_GAIN * len(codes):
            return coefficients - step
        while (tried := loss.at(coefficients - step))[0] > value:
            step /= 2
        coefficients -= step
        value, shares = tried
    return coefficients
