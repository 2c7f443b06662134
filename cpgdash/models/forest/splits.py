"""The search for a node's best split, compiled because it is nearly all of a forest's work.

Sixteen CpGs are searched at once, one in each column of a SIMD vector. A sorting network sorts the columns, and passes
down the sorted rows score every cut. The oracles in the tests are scikit-learn's decision trees.

Gini impurity is the residual sum of squares of the class indicators, so classes and numbers share one formula. With W
draws in the node, L of them on the left, and C the sum over the left of W * (outcome - mean), a cut lowers the impurity
by C^2 / (L * (W - L) * W).
"""

import numpy as np
from numpy.typing import NDArray

from cpgdash._compiled.kernels import inlined
from cpgdash._compiled.simd import (
    WIDTH,
    bit_field,
    broadcast,
    gather,
    horizontal_sum,
    load,
    min_max,
    set_bits,
    store,
    where_equal,
)
from cpgdash._compiled.sorting_networks import BLOCK, load_block, merge_blocks, sort_block, store_block
from cpgdash.models.forest.layout import DRAW_BITS, LEAF, MAX_DRAWS, MAX_SAMPLES, RankedSamples, Scratch, TreeLimits
from cpgdash.models.forest.random_numbers import shuffle

_ANY_CUT = 1e-12  # added to every valid cut, so that one with no gain still beats an invalid one
_NEARLY = 1 - 1e-6  # gains this close differ by rounding
_SMALL_NODE = 16  # members; in a larger node, hardly any CpG makes the best cut there is
_CACHED_MEMBERS = 100  # the rows of `by_sample` that stay in the cache during a node's search
_LAST_KEY = 2**32 - 1
_LARGEST_REGRESSION_LEAF = 5  # in draws


@inlined
def _highest_level(data: RankedSamples) -> int:
    """The largest outcome that fits in a sort key."""
    return (1 << data.rank_shift - DRAW_BITS) - 1


@inlined
def _tag_classes(data: RankedSamples, scratch: Scratch, members: NDArray, draws: NDArray) -> tuple[float, float, float]:
    """Fill `tags`, `totals` and `present`. Returns the draws, the commonest class, and Gini impurity times draws."""
    totals = scratch.totals
    for code in range(len(totals)):
        totals[code] = 0
    for row in range(len(members)):
        code, drawn = int(data.outcome[members[row]]), draws[members[row]]
        scratch.tags[row] = code << DRAW_BITS | drawn
        totals[code] += drawn
    weight, squares, commonest = 0.0, 0.0, int(data.outcome[members[0]])  # so that ties do not favour low codes
    n_present = 0
    for code in range(data.n_classes):
        scratch.present[n_present] = code
        n_present += totals[code] > 0
        weight += totals[code]
        squares += totals[code] * totals[code]
        commonest = code if totals[code] > totals[commonest] else commonest
    scratch.present[n_present] = scratch.present[n_present + 1] = data.n_classes
    return weight, float(commonest), weight - squares / weight


@inlined
def _tag_numbers(data: RankedSamples, scratch: Scratch, members: NDArray, draws: NDArray) -> tuple[float, float, float]:
    """Fill the node's tags and total. Returns its draws, its mean and its residual sum of squares.

    For the search alone, outcomes are rounded to the levels that a sort key holds, spread over this node's range.
    """
    weight, total, low, high = 0.0, 0.0, np.inf, -np.inf
    for sample in members:
        outcome = float(data.outcome[sample])
        weight, total = weight + draws[sample], total + draws[sample] * outcome
        low, high = min(low, outcome), max(high, outcome)
    if low == high:
        return weight, low, 0.0
    mean, scale, levels, squares = total / weight, _highest_level(data) / (high - low), 0, 0.0
    for row in range(len(members)):
        outcome, drawn = data.outcome[members[row]], draws[members[row]]
        level = int((outcome - low) * scale + 0.5)
        scratch.tags[row] = level << DRAW_BITS | drawn
        levels += drawn * level
        squares += drawn * (outcome - mean) * (outcome - mean)
    scratch.totals[0] = levels
    return weight, mean, squares


@inlined
def prepare_node(
    data: RankedSamples, scratch: Scratch, members: NDArray, draws: NDArray
) -> tuple[float, float, float, bool]:
    """Set up `scratch` for `best_split`. Returns the node's draws, prediction and impurity, and if it may be split."""
    if data.n_classes:
        weight, prediction, impurity = _tag_classes(data, scratch, members, draws)
        return weight, prediction, impurity, impurity > 0
    weight, prediction, impurity = _tag_numbers(data, scratch, members, draws)
    return weight, prediction, impurity, impurity > 0 and weight > _LARGEST_REGRESSION_LEAF


@inlined
def _fill_keys(data: RankedSamples, scratch: Scratch, members: NDArray) -> None:
    """Write a row of sort keys for each member, and pad the last block with keys that sort last."""
    cpgs, cells, cpg_step, sample_step = load(scratch.drawn, 0, 0), data.ranks, data.ranks.shape[1], 1
    if len(data.by_sample) and len(members) <= _CACHED_MEMBERS:
        cells, cpg_step, sample_step = data.by_sample, 1, data.by_sample.shape[1]
    for row in range(len(members)):
        ranks = gather(cells, members[row] * sample_step, cpgs, cpg_step, data.rank_shift)
        store(scratch.keys, row, 0, set_bits(ranks, scratch.tags[row], 0))
    for row in range(len(members), len(members) + BLOCK - 1):
        store(scratch.keys, row, 0, set_bits(cpgs, _LAST_KEY, _LAST_KEY))


@inlined
def _sort(keys: NDArray, rows: int) -> None:
    """Sort each column by Batcher's merge exchange, applied to sorted blocks of rows."""
    for row in range(0, rows, BLOCK):
        store_block(keys, row, sort_block(load_block(keys, row)))
    top = BLOCK
    while 2 * top < rows:
        top *= 2
    bit = top
    while bit >= BLOCK:
        span, offset, distance = top, 0, bit
        while distance > 0:
            row = 0
            while row + offset + distance < rows:
                low, high = merge_blocks(load_block(keys, row + offset), load_block(keys, row + offset + distance))
                store_block(keys, row + offset, low)
                store_block(keys, row + offset + distance, high)
                row = (row + bit + BLOCK) & ~bit
            span, offset, distance = span >> 1, bit, span - bit
        bit >>= 1


@inlined
def _number_imbalance(data: RankedSamples, scratch: Scratch, rows: int, weight: float, best: float) -> bool:
    """Put C^2 at each cut in `gains`. Returns False if no cut can beat `best`, which takes no division to tell."""
    imbalance = left = excess = broadcast(0)
    total, to_beat = broadcast(scratch.totals[0]), broadcast(best * _NEARLY)
    for row in range(rows - 1):
        keys = load(scratch.keys, row, 0)
        level, draws = bit_field(keys, DRAW_BITS, _highest_level(data)), bit_field(keys, 0, MAX_DRAWS)
        imbalance, left = imbalance + draws * (level * broadcast(weight) - total), left + draws
        store(scratch.gains, row, 0, imbalance * imbalance)
        excess = min_max(excess, imbalance * imbalance - to_beat * left * (broadcast(weight) - left))[1]
    return best == 0 or horizontal_sum(excess) > 0


@inlined
def _highest_gain(scratch: Scratch, rows: int, weight: float) -> float:
    """The most that any CpG could gain on a numeric outcome: the gain of the best cut of the outcome itself."""
    highest = 0.0
    for cut in scratch.tags[:rows]:
        imbalance, left = 0.0, 0.0
        for tag in scratch.tags[:rows]:
            draws = (tag & MAX_DRAWS) * (tag >> DRAW_BITS < cut >> DRAW_BITS)
            imbalance, left = imbalance + draws * ((tag >> DRAW_BITS) * weight - scratch.totals[0]), left + draws
        highest = max(highest, imbalance * imbalance / max(left * (weight - left), 1))
    return highest


@inlined
def _class_imbalance(data: RankedSamples, scratch: Scratch, rows: int, weight: float) -> None:
    """Put the classes' sum of C^2 at each cut in `gains`. Two classes a pass let the processor overlap additions."""
    for row in range(rows - 1):
        store(scratch.gains, row, 0, broadcast(0))
    pair = 0
    while scratch.present[pair] < data.n_classes:
        one, other = scratch.present[pair], scratch.present[pair + 1]
        first, first_total = broadcast(0), scratch.totals[one]
        second, second_total = broadcast(0), scratch.totals[other]
        for row in range(rows - 1):
            keys = load(scratch.keys, row, 0)
            code, draws = bit_field(keys, DRAW_BITS, _highest_level(data)), bit_field(keys, 0, MAX_DRAWS)
            first = first + draws * where_equal(
                code, broadcast(one), broadcast(weight - first_total), broadcast(-first_total)
            )
            second = second + draws * where_equal(
                code, broadcast(other), broadcast(weight - second_total), broadcast(-second_total)
            )
            store(scratch.gains, row, 0, load(scratch.gains, row, 0) + first * first + second * second)
        pair += 2


@inlined
def _score_cuts(data: RankedSamples, scratch: Scratch, rows: int, weight: float, min_leaf: int) -> None:
    """Divide `gains` by L * (W - L), and fill `peaks`. A cut between ties, or within `min_leaf` of an end, gets 0."""
    left = peak = broadcast(0)
    rank = bit_field(load(scratch.keys, 0, 0), data.rank_shift, MAX_SAMPLES - 1)
    for row in range(rows - min_leaf):
        following = bit_field(load(scratch.keys, row + 1, 0), data.rank_shift, MAX_SAMPLES - 1)
        left = left + bit_field(load(scratch.keys, row, 0), 0, MAX_DRAWS)
        gain = load(scratch.gains, row, 0) / (left * (broadcast(weight) - left)) + broadcast(_ANY_CUT)
        gain = where_equal(rank, following, broadcast(0), gain) if row + 1 >= min_leaf else broadcast(0)
        store(scratch.gains, row, 0, gain)
        peak, rank = min_max(peak, gain)[1], following
    store(scratch.peaks, 0, 0, peak)


@inlined
def best_split(
    data: RankedSamples, scratch: Scratch, members: NDArray, weight: float, limits: TreeLimits
) -> tuple[int, int]:
    """Return the best of `mtry` random CpGs, and the highest rank that goes left.

    If none of them can be cut, more are drawn. If no CpG can be cut, the CpG returned is `LEAF`.
    In a small node some CpG soon gains all that can be gained, and the rest need not be drawn.
    """
    cpg, last_left, best, tried, enough = LEAF, 0, np.float32(0), 0, np.inf
    if not data.n_classes and len(members) <= _SMALL_NODE and limits.mtry > WIDTH:
        enough = _highest_gain(scratch, len(members), weight) * _NEARLY
    while (tried < limits.mtry and best <= enough) or (cpg == LEAF and tried < len(scratch.candidates)):
        count = min(WIDTH, max(1, limits.mtry - tried))
        shuffle(scratch.candidates, np.intp(tried), count, scratch.random)  # a literal 0 would compile it twice
        for column in range(count):
            scratch.drawn[0, column] = scratch.candidates[tried + column]
        tried += count
        _fill_keys(data, scratch, members)
        _sort(scratch.keys, len(members))
        if data.n_classes:
            _class_imbalance(data, scratch, len(members), weight)
        elif not _number_imbalance(data, scratch, len(members), weight, best):
            continue
        _score_cuts(data, scratch, len(members), weight, limits.min_leaf)
        winner = -1
        for column in range(count):
            if scratch.peaks[0, column] > best:
                winner, best = column, scratch.peaks[0, column]
        if winner >= 0:
            row = 0
            while scratch.gains[row, winner] < best:
                row += 1
            cpg, last_left = scratch.drawn[0, winner], scratch.keys[row, winner] >> data.rank_shift
    return cpg, last_left
