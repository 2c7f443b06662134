"""The neural net of Valavanis et al. (2015): a sigmoid hidden layer, a sigmoid output per class, squared error."""

import math
from collections.abc import Callable
from itertools import count, takewhile

import numpy as np
from numpy.typing import NDArray

from cpgdash.fields import Section, setting
from cpgdash.models.base import Fitted, Model
from cpgdash.training import Context, Training

UPDATES_PER_REPORT = 200_000_000  # weight updates between two reports of progress: a fraction of a second
ROUNDING = 2**-24  # of a float32

Trainer = Callable[[Callable[..., int], tuple], None]  # runs a kernel on a hidden layer until training ends


class NeuralNetSettings(Section):
    hidden_units: int | None = setting(
        None, "Hidden units", "The size of the hidden layer. Blank: half of CpGs plus classes, plus 1.", ge=1, le=2000
    )
    epochs: int = setting(1000, "Epochs", "How many times the net sees every training sample.", ge=1, le=100_000)
    learning_rate: float = setting(
        0.3, "Learning rate", "How far each sample moves the net. Lower it if the loss curve is jagged.", gt=0, le=10
    )
    momentum: float = setting(0.2, "Momentum", "The share of each step that is carried into the next.", ge=0, lt=1)
    stop_error: float = setting(
        1e-5, "Stop at error", "Training ends once an epoch's mean squared error is under this.", advanced=True, ge=0
    )
    initial_weight: float = setting(
        0.05, "Starting weights", "Weights start at random, at most this far from zero.", advanced=True, gt=0, le=10
    )


def train_layers(
    inputs: NDArray, targets: NDArray, layers: list[NDArray], settings: NeuralNetSettings, context: Context
) -> tuple[list[NDArray], NDArray]:
    """Train on the samples in order. Returns the two layers (inputs + bias, units) and each epoch's mean error."""
    from cpgdash._compiled.simd import aligned_copy, aligned_zeros
    from cpgdash.models.backpropagation import OutputLayer

    hidden, classes = layers[0].shape[1], targets.shape[1]
    second = OutputLayer(
        weights=aligned_copy(layers[1][:-1].T),
        steps=aligned_zeros(classes, hidden),
        biases=aligned_copy(np.stack([layers[1][-1], np.zeros(classes)])),
        targets=aligned_copy(targets, 0.5),
        real=aligned_copy(np.ones((1, hidden))),
        hidden=aligned_zeros(1, hidden),
        outputs=aligned_zeros(1, classes),
        rate=settings.learning_rate,
        momentum=settings.momentum,
    )
    errors, stop_error = np.empty(settings.epochs), settings.stop_error * targets.size
    epochs_per_report = max(1, UPDATES_PER_REPORT // (len(inputs) * (min(inputs.shape) + classes) * second.real.size))
    done = 0

    def train(kernel: Callable[..., int], first: tuple) -> None:
        nonlocal done
        while done < settings.epochs and not (done and errors[done - 1] < stop_error):
            context.report(done / settings.epochs)
            done += kernel(first, second, stop_error, errors[done : done + epochs_per_report])

    with_bias = np.ones((len(inputs), inputs.shape[1] + 1), np.float32)
    with_bias[:, :-1] = inputs
    through = _through_sums if _sums_are_quicker(inputs, settings.momentum) else _through_weights
    first = through(with_bias, aligned_copy(layers[0]), settings.momentum, train)[:, :hidden]
    return [first, np.vstack([second.weights[:, :hidden].T, second.biases[0, :classes]])], errors[:done] / targets.size


def _sums_are_quicker(inputs: NDArray, momentum: float) -> bool:
    """An update costs a row for each CpG on the weights; on the sums, for each sample and each step of momentum."""
    samples, cpgs = inputs.shape
    return cpgs > 60 + samples / 5 and momentum <= 0.9


def _through_weights(inputs: NDArray, weights: NDArray, momentum: float, train: Trainer) -> NDArray:
    from cpgdash._compiled.simd import aligned_zeros
    from cpgdash.models.backpropagation import HiddenWeights, train_weights

    train(train_weights, HiddenWeights(inputs, weights, aligned_zeros(*weights.shape)))
    return weights


def _through_sums(inputs: NDArray, weights: NDArray, momentum: float, train: Trainer) -> NDArray:
    """Train the same net on the samples' weighted sums, and work out the weights at the end."""
    from cpgdash._compiled.simd import aligned_copy, aligned_zeros
    from cpgdash.models.backpropagation import BLOCK, HiddenSums, train_sums

    samples, units = len(inputs), weights.shape[1]
    to_come = np.array([*takewhile(lambda share: share > ROUNDING, (momentum**since for since in count())), 0])
    ring = samples + len(to_come) + 1
    first = HiddenSums(
        products=(products := inputs @ inputs.T),
        sums=aligned_copy(inputs @ weights),
        totals=aligned_zeros(samples, units),
        moves=aligned_zeros(ring, units),
        times=np.full(ring, -len(to_come), np.intp),
        seen=np.zeros(-(-samples // BLOCK), np.intp),
        counts=np.zeros(2, np.intp),
        to_come=to_come.astype(np.float32),
        least_move=ROUNDING * float(np.linalg.norm(weights)) / math.sqrt(products.max()),
    )
    train(train_sums, first)
    for slot in np.flatnonzero((since := first.counts[0] - first.times) < len(to_come) - 1):
        first.totals[first.times[slot] % samples] -= to_come[since[slot]] * first.moves[slot]
    return weights + inputs.T @ first.totals


def outputs(inputs: NDArray, layers: list[NDArray]) -> NDArray:
    """The output units' values, each above 0, for samples in rows."""
    for layer in layers:
        inputs = 1 / (1 + np.exp(-np.clip(inputs @ layer[:-1] + layer[-1], -700, 700)))
    return inputs


def _fit(training: Training, settings: NeuralNetSettings, context: Context) -> Fitted:
    low, high = training.values.min(axis=0).astype(float), training.values.max(axis=0).astype(float)
    middle, half_range = (low + high) / 2, np.where(high > low, (high - low) / 2, np.inf)
    classes = np.unique(training.outcome)
    hidden = settings.hidden_units or math.ceil((len(middle) + len(classes)) / 2) + 1
    shapes = (len(middle) + 1, hidden), (hidden + 1, len(classes))
    start = [context.rng.uniform(-settings.initial_weight, settings.initial_weight, shape) for shape in shapes]
    order = context.rng.permutation(len(training.values))
    layers, loss = train_layers(
        (training.values[order] - middle) / half_range,
        training.outcome[order, None] == classes,
        start,
        settings,
        context,
    )

    def predict(values: NDArray) -> NDArray:
        shares = np.zeros((len(values), training.n_classes))
        shares[:, classes] = outputs((values - middle) / half_range, layers)
        return shares / shares.sum(axis=1, keepdims=True)

    return Fitted(predict, {"loss": loss.tolist(), "hidden_units": hidden} if context.explain else {})


MODELS = [Model("neural_net", "Neural net", _fit, NeuralNetSettings)]
