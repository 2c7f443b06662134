"""The primary models: logistic regression for classes, ridge regression for numbers. Both are plain arrays."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cpgdash.models.base import Fitted, Model
from cpgdash.models.logistic import fit_softmax, softmax
from cpgdash.training import Context, Training

ABSENT = -1e30  # the intercept of a class without training samples: its probability is 0, and JSON can hold it


@dataclass(frozen=True)
class Linear:
    """A model on the scale of the values it was fitted on: standardisation is folded into the numbers."""

    weights: NDArray[np.float64]  # (CpGs, outputs)
    intercepts: NDArray[np.float64]

    def predict(self, values: NDArray) -> NDArray[np.float64]:
        """Samples in rows -> a probability per class, or one column of numbers."""
        scores = values @ self.weights + self.intercepts
        return scores if len(self.intercepts) == 1 else softmax(scores, axis=1)


def fit_linear(training: Training) -> Linear:
    """L2-penalised (C = 1, alpha = 1) on standardised values; every class weighs the same."""
    values = training.values.astype(np.float64, order="F")
    means = values.mean(axis=0)
    values -= means
    spreads = np.sqrt(np.einsum("ij,ij->j", values, values) / len(values))
    spreads[spreads < 1e-12] = 1
    values /= spreads
    fitted = _ridge(values, training.outcome) if training.numeric else _logistic(values, training)
    weights = fitted.weights / spreads[:, None]
    return Linear(weights, fitted.intercepts - means @ weights)


def _logistic(standardised: NDArray, training: Training) -> Linear:
    present = np.bincount(training.outcome, minlength=training.n_classes) > 0
    coefficients = np.zeros((training.n_classes, standardised.shape[1] + 1))
    coefficients[:, -1] = ABSENT
    coefficients[present] = fit_softmax(standardised, (present.cumsum() - 1)[training.outcome])
    return Linear(coefficients[:, :-1].T, coefficients[:, -1])


def _ridge(standardised: NDArray, outcome: NDArray) -> Linear:
    samples, cpgs = standardised.shape
    mean = outcome.mean(dtype=np.float64, keepdims=True)
    if cpgs <= samples:
        weights = np.linalg.solve(standardised.T @ standardised + np.eye(cpgs), standardised.T @ (outcome - mean))
    else:
        weights = standardised.T @ np.linalg.solve(standardised @ standardised.T + np.eye(samples), outcome - mean)
    return Linear(weights[:, None], mean)


def _fit(training: Training, settings: None, context: Context) -> Fitted:
    return Fitted(fit_linear(training).predict)


MODELS = [
    Model("logistic", "Logistic regression", _fit),
    Model("ridge", "Ridge regression", _fit, classes=False, numbers=True),
]
