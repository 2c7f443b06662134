"""The search for a node's best split, which is nearly all of a forest's work. The tests' oracle is scikit-learn.

Each lane takes one CpG. A sorting network orders all lanes at once, without a branch that depends on the data, and
one pass down the sorted rows scores every cut. Gini impurity is the residual sum of squares of the class indicators,
so classes and numbers share one formula: with W draws in the node, L of them on the left, and C the sum over the left
of W * (outcome - mean), a cut lowers the impurity by C^2 / (L * (W - L) * W).
"""

import numpy as np
from numpy.typing import NDArray

from cpgdash.models.forest.chance import shuffle
from cpgdash.models.forest.lanes import LANES, bit_field, everywhere, load, put_in_order, store
from cpgdash.models.forest.layout import DRAW_BITS, LEAF, MOST_DRAWS, MOST_SAMPLES, Ranked, Scratch, step

_ANY_CUT = 1e-12  # lifts a cut that gains nothing above the places where there is no cut


@step
def highest_level(data: Ranked) -> int:
    """The largest outcome that fits in a sort key."""
    return (1 << data.rank_shift - DRAW_BITS) - 1


@step
def _fill_keys(data: Ranked, scratch: Scratch, members: NDArray, first: int, count: int) -> None:
    keys, tags, scale = scratch.keys, scratch.tags, np.uint32(1 << data.rank_shift)
    for lane in range(count):
        ranks = data.ranks[scratch.pool[first + lane]]
        for row in range(len(members)):
            keys[row, lane] = ranks[members[row]] * scale + tags[row]


@step
def _sort(keys: NDArray, rows: int) -> None:
    """Batcher's merge exchange, on every lane."""
    top = 1
    while 2 * top < rows:
        top *= 2
    bit = top
    while bit:
        span, offset, distance = top, 0, bit
        while distance:
            row = 0
            while row + offset + distance < rows:
                put_in_order(keys, row + offset, row + offset + distance)
                row = (row + bit + 1) & ~bit
            span, offset, distance = span >> 1, bit, span - bit
        bit >>= 1


@step
def _add_imbalance(data: Ranked, scratch: Scratch, rows: int, weight: float, code: int) -> None:
    """Add C^2 at each cut to `gains`, for one class or for the numeric outcome."""
    imbalance, total = everywhere(0), everywhere(scratch.totals[code])
    for row in range(rows - 1):
        outcome = bit_field(scratch.keys, row, DRAW_BITS, highest_level(data))
        if data.n_classes:
            outcome = outcome == everywhere(code)
        imbalance = imbalance + bit_field(scratch.keys, row, 0, MOST_DRAWS) * (outcome * everywhere(weight) - total)
        store(scratch.gains, row, load(scratch.gains, row) + imbalance * imbalance)


@step
def _score_cuts(data: Ranked, scratch: Scratch, rows: int, weight: float) -> None:
    """Fill `gains` and `peaks`. There is no cut between tied values: those places get 0."""
    keys, gains = scratch.keys, scratch.gains
    left = peak = everywhere(0)
    for row in range(rows - 1):
        store(gains, row, left)
    for code in range(len(scratch.totals)):
        if scratch.totals[code]:
            _add_imbalance(data, scratch, rows, weight, code)
    rank = bit_field(keys, 0, data.rank_shift, MOST_SAMPLES - 1)
    for row in range(rows - 1):
        following = bit_field(keys, row + 1, data.rank_shift, MOST_SAMPLES - 1)
        left = left + bit_field(keys, row, 0, MOST_DRAWS)
        gain = (load(gains, row) / (left * (everywhere(weight) - left)) + everywhere(_ANY_CUT)) * (rank != following)
        store(gains, row, gain)
        peak, rank = max(peak, gain), following
    store(scratch.peaks, 0, peak)


@step
def best_split(data: Ranked, scratch: Scratch, members: NDArray, weight: float, mtry: int) -> tuple[int, int]:
    """The best of `mtry` random CpGs, and the highest rank that goes left. More are drawn while all are constant."""
    cpg, last_left, best, tried = LEAF, 0, np.float32(0), 0
    while tried < mtry or (cpg == LEAF and tried < len(scratch.pool)):
        count = min(LANES, max(1, mtry - tried))
        shuffle(scratch.pool, tried, count, scratch.random)
        _fill_keys(data, scratch, members, tried, count)
        _sort(scratch.keys, len(members))
        _score_cuts(data, scratch, len(members), weight)
        winner = -1
        for lane in range(count):
            if scratch.peaks[0, lane] > best:
                winner, best = lane, scratch.peaks[0, lane]
        if winner >= 0:
            row = 0
            while scratch.gains[row, winner] < best:
                row += 1
            cpg, last_left = scratch.pool[tried + winner], scratch.keys[row, winner] >> data.rank_shift
        tried += count
    return cpg, last_left
