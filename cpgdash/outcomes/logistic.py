"""Penalised softmax regression by Newton's method, with each step found by conjugate gradients.

Permutation tests and size curves fit thousands of small models from threads, where scikit-learn's set-up costs more
than the fit, and NumPy's many short calls wait for the GIL. scikit-learn's `LogisticRegression` is the oracle in the
tests. Arrays here have a row for each class, and samples or inputs in columns.
"""

from typing import NamedTuple

import numpy as np
from numpy import float32
from numpy.typing import NDArray

from cpgdash._compiled.elementary import exp, log
from cpgdash._compiled.kernels import kernel, subroutine

MOST_STEPS = 100
LEAST_GAIN = 1e-6  # per sample; the step that promises less is the last
NEARLY_THERE = 0.05  # a step that gains a smaller share of the loss does not fall short
SHORTEST_STEP = 1e-9
ROUGH, FINE = 0.15, 0.02  # the share of the gradient that a step may leave unsolved, at first and near the end
LOWEST_SCORE = float32(-28)  # below a sample's highest; it keeps float32 clear of the slow numbers next to zero
_looping = subroutine(allocates=False, fastmath={"reassoc", "contract"})


class _Fit(NamedTuple):
    """The loss is the weighted cross-entropy plus half the penalised squares of the coefficients."""

    inputs: NDArray[np.float32]  # (inputs, samples); the last row is all ones, for the intercepts
    targets: NDArray[np.float32]  # a sample's weight in its own class, else 0
    weights: NDArray[np.float32]  # per sample
    penalty: NDArray  # per input
    # (classes, samples)
    scores: NDArray[np.float32]
    shares: NDArray[np.float32]
    change: NDArray[np.float32]  # of the scores, along a direction
    # Scratch space, per sample.
    highest: NDArray[np.float32]
    totals: NDArray[np.float32]
    # (classes, inputs)
    coefficients: NDArray
    step: NDArray
    gradient: NDArray
    unsolved: NDArray
    direction: NDArray
    curved: NDArray


@_looping
def _dot(first: NDArray, second: NDArray) -> float:
    total = 0.0
    for code in range(len(first)):
        for place in range(first.shape[1]):
            total += first[code, place] * second[code, place]
    return total


@_looping
def _mix(into: NDArray, kept: float, factor: float, added: NDArray) -> None:
    for code in range(len(into)):
        for place in range(into.shape[1]):
            into[code, place] = kept * into[code, place] + factor * added[code, place]


@_looping
def _find_change(fit: _Fit, direction: NDArray) -> None:
    inputs, last = fit.inputs, len(fit.inputs) - 1
    for code in range(len(direction)):
        fit.change[code] = direction[code, last]
    for first in range(0, last, 4):  # several inputs at a time, which spares loading and storing the sums
        at = first, min(first + 1, last), min(first + 2, last), min(first + 3, last)
        one, two, three, four = inputs[at[0]], inputs[at[1]], inputs[at[2]], inputs[at[3]]
        for code in range(len(direction)):
            change, own = fit.change[code], direction[code]
            a, b = float32(own[at[0]]), float32(own[at[1]] * (at[1] < last))
            c, d = float32(own[at[2]] * (at[2] < last)), float32(own[at[3]] * (at[3] < last))
            for sample in range(len(change)):
                change[sample] += a * one[sample] + b * two[sample] + c * three[sample] + d * four[sample]


@_looping
def _slope(fit: _Fit, coefficients: NDArray, into: NDArray) -> None:
    """The products of `change` with the inputs, plus the penalty's slope. Both add up to 0 over the classes."""
    for place in range(len(fit.inputs)):
        own, others = fit.inputs[place], 0.0
        for code in range(len(into) - 1):
            change, total = fit.change[code], float32(0)
            for sample in range(len(own)):
                total += change[sample] * own[sample]
            into[code, place] = total + fit.penalty[place] * coefficients[code, place]
            others += into[code, place]
        into[-1, place] = -others


@_looping
def _loss(fit: _Fit, length: float) -> float:
    """After so much of the step, whose `change` is known. It leaves the `shares` of that point."""
    highest, totals, loss = fit.highest, fit.totals, 0.0
    highest[:], totals[:] = -np.inf, 0
    for code in range(len(fit.scores)):
        scores, change, shares = fit.scores[code], fit.change[code], fit.shares[code]
        for sample in range(len(scores)):
            shares[sample] = scores[sample] - float32(length) * change[sample]
            highest[sample] = max(highest[sample], shares[sample])
    for code in range(len(fit.scores)):
        shares, targets = fit.shares[code], fit.targets[code]
        for sample in range(len(shares)):
            score = shares[sample] - highest[sample]
            shares[sample] = share = exp(max(score, LOWEST_SCORE))
            totals[sample] += share
            loss -= targets[sample] * score
    for sample in range(len(totals)):
        loss += fit.weights[sample] * log(totals[sample])
    for code in range(len(fit.scores)):
        shares = fit.shares[code]
        for sample in range(len(shares)):
            shares[sample] /= totals[sample]
        for place in range(len(fit.penalty)):
            coefficient = fit.coefficients[code, place] - length * fit.step[code, place]
            loss += 0.5 * fit.penalty[place] * coefficient * coefficient
    return loss


@_looping
def _curve(fit: _Fit) -> None:
    """Set `curved` to the Hessian times the `direction`."""
    _find_change(fit, fit.direction)
    expected = fit.totals
    expected[:] = 0
    for code in range(len(fit.shares)):
        shares, change = fit.shares[code], fit.change[code]
        for sample in range(len(shares)):
            expected[sample] += shares[sample] * change[sample]
    for code in range(len(fit.shares) - 1):
        shares, change = fit.shares[code], fit.change[code]
        for sample in range(len(shares)):
            change[sample] = (change[sample] - expected[sample]) * shares[sample] * fit.weights[sample]
    _slope(fit, fit.direction, fit.curved)


@_looping
def _find_step(fit: _Fit, tolerance: float) -> float:
    """Returns twice the gain that the step promises."""
    for code in range(len(fit.shares) - 1):
        shares, change, targets = fit.shares[code], fit.change[code], fit.targets[code]
        for sample in range(len(shares)):
            change[sample] = shares[sample] * fit.weights[sample] - targets[sample]
    _slope(fit, fit.coefficients, fit.gradient)
    _mix(fit.step, 0.0, 0.0, fit.gradient)
    _mix(fit.unsolved, 0.0, 1.0, fit.gradient)
    left = whole = _dot(fit.gradient, fit.gradient)
    kept = 0.0
    for _ in range(2 * fit.step.size):
        _mix(fit.direction, kept, 1.0, fit.unsolved)
        _curve(fit)
        curvature = _dot(fit.direction, fit.curved)
        if not curvature > 0:
            break
        _mix(fit.step, 1.0, left / curvature, fit.direction)
        _mix(fit.unsolved, 1.0, -left / curvature, fit.curved)
        before, left = left, _dot(fit.unsolved, fit.unsolved)
        if left <= tolerance * tolerance * whole:
            break
        kept = left / before
    return _dot(fit.gradient, fit.step)


@_looping
def _step_length(fit: _Fit, start: float) -> float:
    """Halve a step that overshoots. Double one while that helps: between distant classes Newton's fall short."""
    length = 1.0
    best = _loss(fit, length)
    while best > start and length > SHORTEST_STEP:
        length /= 2
        best = _loss(fit, length)
    may_fall_short = length == 1 and best < (1 - NEARLY_THERE) * start
    while may_fall_short:
        further = _loss(fit, 2 * length)
        may_fall_short = further < best
        if may_fall_short:
            best, length = further, 2 * length
    return length


@kernel(allocates=False)
def _minimise(fit: _Fit) -> None:
    least, gain = LEAST_GAIN * len(fit.weights), np.inf
    for _ in range(MOST_STEPS):
        loss = _loss(fit, 0.0)
        gain = _find_step(fit, ROUGH if gain > NEARLY_THERE * loss else FINE)
        if not gain > least:
            _mix(fit.coefficients, 1.0, -1.0, fit.step)
            return
        _find_change(fit, fit.step)
        length = _step_length(fit, loss)
        _mix(fit.coefficients, 1.0, -length, fit.step)
        for code in range(len(fit.scores)):
            scores, change = fit.scores[code], fit.change[code]
            for sample in range(len(scores)):
                scores[sample] -= float32(length) * change[sample]


def fit_softmax(standardised: NDArray, codes: NDArray) -> NDArray:
    """Coefficients (classes, CpGs + 1), intercepts last, with every class weighing the same. No class is empty."""
    counts, (samples, cpgs) = np.bincount(codes), standardised.shape
    classes = len(counts)
    if classes == 1:
        return np.zeros((1, cpgs + 1))
    weights = (samples / (classes * counts)).astype(float32)[codes]
    inputs = np.ones((cpgs + 1, samples), float32)
    inputs[:-1] = standardised.T
    # Two classes share one log odds between two rows, which would halve the penalty of the usual binary model.
    penalty = np.append(np.full(cpgs, 2.0 if classes == 2 else 1.0), 0)
    targets = (codes == np.arange(classes)[:, None]) * weights
    by_sample = *np.zeros((3, classes, samples), float32), *np.zeros((2, samples), float32)
    fit = _Fit(inputs, targets, weights, penalty, *by_sample, *np.zeros((6, classes, cpgs + 1)))
    _minimise(fit)
    return fit.coefficients
