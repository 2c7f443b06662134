"""Back-propagation one sample at a time, compiled: each update needs the previous one, so NumPy cannot batch them.

The oracle in the tests is a numerical gradient from SciPy's `approx_fprime`. Every matrix has a column per hidden unit,
unless it is said to have one per output, and is padded with zeros to a multiple of `WIDTH`.

The hidden layer is held as its weights or, for a large panel, as each sample's weighted sums. A step of the weights is
a multiple of one sample, so it moves another sample's sums by that multiple of the two samples' dot product.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cpgdash._compiled.kernels import inlined, kernel, subroutine
from cpgdash._compiled.simd import WIDTH, broadcast, horizontal_sum, load, min_max, store

SATURATED = 16.0  # beyond this a float32 sigmoid is 0 or 1, and updates would become slow subnormal numbers
BLOCK = 64  # samples whose sums one matrix product brings up to date


class OutputLayer(NamedTuple):
    """The output layer, with the values that pass through it for the sample in hand."""

    weights: NDArray[np.float32]  # a row per output
    steps: NDArray[np.float32]
    biases: NDArray[np.float32]  # a column per output: the biases, then their steps
    targets: NDArray[np.float32]  # (samples, outputs); 0.5 in the padding, as a padding unit's output is
    real: NDArray[np.float32]  # 1 for a hidden unit, 0 for padding
    hidden: NDArray[np.float32]  # the hidden units' values, and then their deltas times the rate
    outputs: NDArray[np.float32]  # a column per output: their weighted sums, and then their deltas times the rate
    rate: float
    momentum: float


class HiddenWeights(NamedTuple):
    inputs: NDArray[np.float32]  # a row per sample, ending in a 1 for the bias
    weights: NDArray[np.float32]  # a row per input
    steps: NDArray[np.float32]


class HiddenSums(NamedTuple):
    """With momentum m, a delta moves the weights by 1/(1 - m) of itself in all. That is called its move here."""

    products: NDArray[np.float32]  # (samples, samples): the inputs' dot products
    sums: NDArray[np.float32]  # a row per sample, with the moves that its block has seen
    totals: NDArray[np.float32]  # a row per sample: the sum of its moves
    moves: NDArray[np.float32]  # a ring of the latest moves
    times: NDArray[np.intp]  # of each of those, counted in samples since the start
    seen: NDArray[np.intp]  # per block, the number of moves in its sums
    counts: NDArray[np.intp]  # the samples visited, and the moves made
    to_come: NDArray[np.float32]  # the share of a move that momentum has yet to make, by the samples visited since
    least_move: float  # a shorter one is lost in rounding


@subroutine()
def _sigmoid(x: Any) -> Any:
    """Approximate the sigmoid within 1e-6, by the [3/3] Padé approximant of exp(x / 8), squared three times."""
    x = min_max(min_max(x, broadcast(-SATURATED))[1], broadcast(SATURATED))[0]
    square = x * x
    even = broadcast(1) + square * broadcast(1 / (10 * 8**2))
    odd = broadcast(1 / (2 * 8)) + square * broadcast(1 / (120 * 8**3))
    up, down = even + x * odd, even - x * odd
    for _ in range(3):
        up, down = up * up, down * down
    return up / (up + down)


@inlined
def _learn(layer: OutputLayer, sample: int) -> Any:
    """Update the output layer, and turn the hidden units' values into their deltas. Returns the squared errors."""
    weights, steps, hidden, outputs = layer.weights, layer.steps, layer.hidden, layer.outputs
    one, momentum, squares = broadcast(1), broadcast(layer.momentum), broadcast(0)
    for output in range(len(weights)):
        total = load(hidden, 0, 0) * load(weights, output, 0)
        for unit in range(WIDTH, hidden.shape[1], WIDTH):
            total = total + load(hidden, 0, unit) * load(weights, output, unit)
        outputs[0, output] = horizontal_sum(total)
    for output in range(0, outputs.shape[1], WIDTH):
        value = _sigmoid(load(outputs, 0, output) + load(layer.biases, 0, output))
        error = load(layer.targets, sample, output) - value
        squares = squares + error * error
        delta = broadcast(layer.rate) * error * (value * (one - value))
        step = momentum * load(layer.biases, 1, output) + delta
        store(outputs, 0, output, delta)
        store(layer.biases, 1, output, step)
        store(layer.biases, 0, output, load(layer.biases, 0, output) + step)
    for unit in range(0, hidden.shape[1], WIDTH):
        value, error = load(hidden, 0, unit) * load(layer.real, 0, unit), broadcast(0)
        for output in range(len(weights)):
            delta, weight = broadcast(outputs[0, output]), load(weights, output, unit)
            error = error + delta * weight
            step = momentum * load(steps, output, unit) + delta * value
            store(steps, output, unit, step)
            store(weights, output, unit, weight + step)
        store(hidden, 0, unit, error * (value * (one - value)))
    return squares


@inlined
def _weighted_sums(first: HiddenWeights, sample: int, unit: int) -> Any:
    """For `WIDTH` units from `unit` on. Two partial sums let the processor overlap additions."""
    inputs, weights, count = first.inputs, first.weights, len(first.weights) - 1
    even, odd = load(weights, count, unit), broadcast(0)
    for pair in range(count // 2):
        even = even + broadcast(inputs[sample, 2 * pair]) * load(weights, 2 * pair, unit)
        odd = odd + broadcast(inputs[sample, 2 * pair + 1]) * load(weights, 2 * pair + 1, unit)
    if count % 2:
        odd = odd + broadcast(inputs[sample, count - 1]) * load(weights, count - 1, unit)
    return even + odd


@kernel(allocates=False, error_model="numpy")
def train_weights(first: HiddenWeights, second: OutputLayer, stop_error: float, errors: NDArray) -> int:
    """Train in place for an epoch per entry of `errors`, or until one's summed squared error is under `stop_error`.

    Returns the number of epochs run.
    """
    (inputs, weights, steps), momentum = first, broadcast(second.momentum)
    for epoch in range(len(errors)):
        squares = broadcast(0)
        for sample in range(len(inputs)):
            for unit in range(0, weights.shape[1], WIDTH):
                store(second.hidden, 0, unit, _sigmoid(_weighted_sums(first, sample, unit)))
            squares = squares + _learn(second, sample)
            for unit in range(0, weights.shape[1], WIDTH):
                delta = load(second.hidden, 0, unit)
                for source in range(len(weights)):
                    step = momentum * load(steps, source, unit) + delta * broadcast(inputs[sample, source])
                    store(steps, source, unit, step)
                    store(weights, source, unit, load(weights, source, unit) + step)
        errors[epoch] = horizontal_sum(squares)
        if errors[epoch] < stop_error:
            return epoch + 1
    return len(errors)


@inlined
def _add(target: NDArray, row: int, factor: float, source: NDArray, source_row: int) -> None:
    for unit in range(0, target.shape[1], WIDTH):
        store(target, row, unit, load(target, row, unit) + broadcast(factor) * load(source, source_row, unit))


@subroutine()
def _catch_up(first: HiddenSums, block: int) -> None:
    """Add to a block's sums the moves that it has not seen."""
    start, count = block * BLOCK, min(BLOCK, len(first.sums) - block * BLOCK)
    while first.seen[block] < first.counts[1]:
        slot = first.seen[block] % len(first.moves)
        products = np.empty((min(first.counts[1] - first.seen[block], len(first.moves) - slot), count), np.float32)
        for move in range(len(products)):
            source = first.products[first.times[slot + move] % len(first.sums), start:]
            for row in range(count):
                products[move, row] = source[row]
        change = np.dot(products.T, first.moves[slot : slot + len(products)])
        for row in range(count):
            _add(first.sums, start + row, 1.0, change, row)
        first.seen[block] += len(products)


@inlined
def _activate(first: HiddenSums, sample: int, hidden: NDArray) -> None:
    """From the sample's sums, plus the moves that its block has not seen, less what momentum has yet to make."""
    for unit in range(0, hidden.shape[1], WIDTH):
        store(hidden, 0, unit, load(first.sums, sample, unit))
    for move in range(first.counts[1] - 1, -1, -1):
        slot, unseen = move % len(first.moves), move >= first.seen[sample // BLOCK]
        since = min(first.counts[0] - first.times[slot], len(first.to_come) - 1)
        share = (1.0 if unseen else 0.0) - first.to_come[since]
        if share == 0:
            break
        _add(hidden, 0, share * first.products[sample, first.times[slot] % len(first.sums)], first.moves, slot)
    for unit in range(0, hidden.shape[1], WIDTH):
        store(hidden, 0, unit, _sigmoid(load(hidden, 0, unit)))


@inlined
def _record_move(first: HiddenSums, second: OutputLayer, sample: int) -> None:
    squares, factor = broadcast(0), broadcast(1 / (1 - second.momentum))
    slot = first.counts[1] % len(first.moves)
    for unit in range(0, second.hidden.shape[1], WIDTH):
        move = factor * load(second.hidden, 0, unit)
        store(first.moves, slot, unit, move)
        squares = squares + move * move
    if horizontal_sum(squares) >= first.least_move * first.least_move:
        _add(first.totals, sample, 1.0, first.moves, slot)
        first.times[slot] = first.counts[0]
        first.counts[1] += 1
    first.counts[0] += 1


@kernel(error_model="numpy")
def train_sums(first: HiddenSums, second: OutputLayer, stop_error: float, errors: NDArray) -> int:
    """As `train_weights`."""
    for epoch in range(len(errors)):
        squares = broadcast(0)
        for sample in range(len(first.sums)):
            if sample % BLOCK == 0:
                _catch_up(first, sample // BLOCK)
            _activate(first, sample, second.hidden)
            squares = squares + _learn(second, sample)
            _record_move(first, second, sample)
        errors[epoch] = horizontal_sum(squares)
        if errors[epoch] < stop_error:
            return epoch + 1
    return len(errors)
