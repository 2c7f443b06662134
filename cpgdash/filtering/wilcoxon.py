"""Wilcoxon's two tests. The statistic is the normal deviate with the test's p-value, signed like the difference.

As in SciPy, p is exact for small samples without ties, and otherwise normal, corrected for ties and continuity.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from cpgdash.filtering.block import Block
from cpgdash.filtering.bundles import Pairs
from cpgdash.filtering.ordering import count_wins, sort_rows
from cpgdash.filtering.parametric import Measures

EXACT_SIDE = 8
EXACT_PAIRS = 50


def rank_sum(block: Block) -> Measures:
    sets = block.sets
    cases, others = sets.side_weights(sets.cases), sets.side_weights(sets.others)
    wins, ties, _, _ = _counts(block.values, np.arange(len(sets.columns)), cases, others)
    if block.gaps is not None:
        _rank_the_gaps(block, cases, others, wins, ties)
    n_cases, n_others = sets.cases @ sets.counts, sets.others @ sets.counts
    size, meetings = n_cases + n_others, n_cases * n_others
    deviates = _deviates(wins - meetings / 2, meetings / 12 * (size + 1 - ties / (size * (size - 1))))
    for index, slot in np.argwhere((meetings > 0)[..., 0] & (np.minimum(n_cases, n_others) <= EXACT_SIDE)[..., 0]):
        untied = ties[index, slot] == 0
        exact = _exact_rank_sum(*sorted((int(n_cases[index, slot, 0]), int(n_others[index, slot, 0]))))
        deviates[index, slot, untied] = exact[wins[index, slot, untied].astype(np.intp)]
    return {"statistic": deviates}


def signed_rank(differences: NDArray, pairs: Pairs) -> Measures:
    """Pairs without a difference are left out. The rises are ranked against the falls, by size."""
    n_pairs = differences.shape[1]
    sizes = np.where(differences == 0, np.nan, np.abs(differences))
    nobody = np.zeros_like(pairs.weights)
    rises, falls = np.dstack([nobody, pairs.weights]), np.dstack([pairs.weights, nobody])
    wins, ties, n_rises, n_falls = _counts(sizes, np.arange(n_pairs) + n_pairs * (differences > 0), rises, falls)
    count = n_rises + n_falls
    ranks = wins + n_rises * (n_rises + 1) / 2
    deviates = _deviates(ranks - count * (count + 1) / 4, (count * (count + 1) * (2 * count + 1) - ties / 2) / 24)
    exact = (ties == 0) & (count <= EXACT_PAIRS)
    deviates[exact] = _exact_signed_rank()[count[exact].astype(np.intp), ranks[exact].astype(np.intp)]
    return {"statistic": deviates}


def _counts(values: NDArray, tags: NDArray, cases: NDArray, others: NDArray) -> NDArray:
    """`count_wins` for weights of shape (sets, slots, tags), as (4, sets, slots, rows)."""
    lanes = [np.ascontiguousarray(side.reshape(-1, side.shape[2]).T) for side in (cases, others)]
    counts = count_wins(*sort_rows(values, tags), *lanes)
    return np.ascontiguousarray(counts.transpose(1, 2, 0)).reshape(4, *cases.shape[:2], -1)


def _rank_the_gaps(block: Block, cases: NDArray, others: NDArray, wins: NDArray, ties: NDArray) -> None:
    """Add the missing values to `wins` and `ties`: in each set they are one tie, at its median."""
    assert block.gaps is not None
    case_gaps, other_gaps = block.sets.cases @ block.gaps.counts, block.sets.others @ block.gaps.counts
    for index, medians in enumerate(block.gaps.medians.astype(np.float32)):
        sides = np.stack([cases[index], others[index]]).astype(np.float32)
        under = sides @ (block.values < medians[:, None]).T.astype(np.float32)
        level = (sides @ (block.values == medians[:, None]).T.astype(np.float32)).astype(np.float64)
        cases_over = cases[index].sum(axis=1, keepdims=True) - case_gaps[index] - under[0] - level[0]
        wins[index] += case_gaps[index] * (under[1] + (level[1] + other_gaps[index]) / 2)
        wins[index] += other_gaps[index] * (cases_over + level[0] / 2)
        before = level.sum(axis=0)
        after = before + case_gaps[index] + other_gaps[index]
        ties[index] += after * (after**2 - 1) - before * (before**2 - 1)


def _deviates(excess: NDArray, variance: NDArray) -> NDArray:
    return np.where(excess == 0, 0, (excess - np.sign(excess) / 2) / np.sqrt(variance))


def _exact_deviates(ways: NDArray) -> NDArray:
    """The deviate of each value of a symmetric statistic, from the number of ways to get it."""
    tail = np.minimum(np.cumsum(ways) / ways.sum(), 0.5)
    lower = ndtri(tail.astype(np.float64))
    return lower - lower[::-1]


@lru_cache(maxsize=512)
def _exact_rank_sum(few: int, many: int) -> NDArray:
    """The ways to get each U are the coefficients of a Gaussian binomial, here in whole numbers."""
    ways = np.zeros(few * many + 1, object)
    ways[0] = 1
    for step in range(1, few + 1):
        ways[many + step :] = ways[many + step :] - ways[: -(many + step)]
        for start in range(step):
            ways[start::step] = np.cumsum(ways[start::step])
    return _exact_deviates(ways)


@lru_cache(maxsize=1)
def _exact_signed_rank() -> NDArray:
    """Deviates by number of pairs and sum of positive ranks."""
    table = np.zeros((EXACT_PAIRS + 1, EXACT_PAIRS * (EXACT_PAIRS + 1) // 2 + 1))
    ways = np.ones(1)
    for count in range(1, EXACT_PAIRS + 1):
        ways = np.pad(ways, (0, count)) + np.pad(ways, (count, 0))
        table[count, : len(ways)] = _exact_deviates(ways)
    return table
