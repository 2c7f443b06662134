"""Wilcoxon's two tests. The statistic is the normal deviate with the test's p-value, signed like the difference.

As in SciPy, p is exact for small samples without ties, and otherwise normal, corrected for ties and continuity.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from cpgdash.filtering.statistics.block import Block, Gaps
from cpgdash.filtering.statistics.measured import Measures
from cpgdash.filtering.statistics.ranks import count_around, count_wins

EXACT_SIDE = 8
EXACT_PAIRS = 50


def rank_sum(block: Block) -> Measures:
    """Return the rank-sum statistic of every comparison in every training set."""
    sets = block.sets
    cases, others = sets.sides.reshape(2, -1, len(sets.columns))
    counts = count_wins(block.values, np.arange(len(sets.columns)), cases, others)
    wins, ties, known_cases, known_others = counts.reshape(4, *sets.cases.shape[:2], -1)
    if block.gaps is not None:
        more_wins, more_ties = _imputed_counts(block, block.gaps, known_cases, known_others)
        wins, ties = wins + more_wins, ties + more_ties
    n_cases, n_others = sets.cases @ sets.counts, sets.others @ sets.counts
    size, n_pairs = n_cases + n_others, n_cases * n_others
    deviates = _deviates(wins - n_pairs / 2, n_pairs / 12 * (size + 1 - ties / (size * (size - 1))))
    for index, slot in np.argwhere((n_pairs > 0)[..., 0] & (np.minimum(n_cases, n_others) <= EXACT_SIDE)[..., 0]):
        untied = ties[index, slot] == 0
        exact = _exact_rank_sum(*sorted((int(n_cases[index, slot, 0]), int(n_others[index, slot, 0]))))
        deviates[index, slot, untied] = exact[wins[index, slot, untied].astype(np.intp)]
    return {"statistic": deviates}


def signed_rank(differences: NDArray, weights: NDArray) -> Measures:
    """Return the signed-rank statistic of one comparison, as (sets, rows).

    Positive differences are ranked against negative ones by absolute size. Zeros are left out.
    """
    n_pairs = differences.shape[1]
    sizes = np.where(differences == 0, np.nan, np.abs(differences))
    zeros = np.zeros_like(weights)
    rises, falls = np.hstack([zeros, weights]), np.hstack([weights, zeros])
    wins, ties, n_rises, n_falls = count_wins(sizes, np.arange(n_pairs) + n_pairs * (differences > 0), rises, falls)
    count = n_rises + n_falls
    ranks = wins + n_rises * (n_rises + 1) / 2
    deviates = _deviates(ranks - count * (count + 1) / 4, (count * (count + 1) * (2 * count + 1) - ties / 2) / 24)
    exact = (ties == 0) & (count <= EXACT_PAIRS)
    deviates[exact] = _exact_signed_rank()[count[exact].astype(np.intp), ranks[exact].astype(np.intp)]
    return {"statistic": deviates}


def _imputed_counts(block: Block, gaps: Gaps, known_cases: NDArray, known_others: NDArray) -> tuple[NDArray, NDArray]:
    """Return what missing values add to U and to the tie term. Each set imputes them with its median, so they tie."""
    sets = block.sets
    medians = gaps.for_all_rows(gaps.medians).repeat(sets.cases.shape[1], axis=0)
    counts = count_around(block.values, medians, *sets.sides.reshape(2, len(medians), -1))
    case_balance, other_balance, off_median = counts.reshape(3, *known_cases.shape)
    case_gaps, other_gaps = (side @ gaps.for_all_rows(gaps.counts) for side in (sets.cases, sets.others))
    wins = case_gaps * (known_others - other_balance + other_gaps) + other_gaps * (known_cases + case_balance)
    before = known_cases + known_others - off_median
    after = before + case_gaps + other_gaps
    return wins / 2, after * (after**2 - 1) - before * (before**2 - 1)


def _deviates(excess: NDArray, variance: NDArray) -> NDArray:
    return np.where(excess == 0, 0, (excess - np.sign(excess) / 2) / np.sqrt(variance))


def _exact_deviates(frequencies: NDArray) -> NDArray:
    """Return the normal deviate for each value of a symmetric statistic, given each value's frequency."""
    tail = np.minimum(np.cumsum(frequencies) / frequencies.sum(), 0.5)
    lower = ndtri(tail.astype(np.float64))
    return lower - lower[::-1]


@lru_cache(maxsize=512)
def _exact_rank_sum(few: int, many: int) -> NDArray:
    """Return the deviate for each U. The frequencies are a Gaussian binomial's coefficients, in exact integers."""
    frequencies = np.zeros(few * many + 1, object)
    frequencies[0] = 1
    for step in range(1, few + 1):
        frequencies[many + step :] = frequencies[many + step :] - frequencies[: -(many + step)]
        for start in range(step):
            frequencies[start::step] = np.cumsum(frequencies[start::step])
    return _exact_deviates(frequencies)


@lru_cache(maxsize=1)
def _exact_signed_rank() -> NDArray:
    """Deviates by number of pairs and sum of positive ranks."""
    table = np.zeros((EXACT_PAIRS + 1, EXACT_PAIRS * (EXACT_PAIRS + 1) // 2 + 1))
    frequencies = np.ones(1)
    for count in range(1, EXACT_PAIRS + 1):
        frequencies = np.pad(frequencies, (0, count)) + np.pad(frequencies, (count, 0))
        table[count, : len(frequencies)] = _exact_deviates(frequencies)
    return table
