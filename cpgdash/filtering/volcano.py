"""A comparison's volcano plot, thinned to what a browser draws at once."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cpgdash.filtering.choose import Choice
from cpgdash.filtering.statistics import Statistics

EXTREMES = 1000  # by p, and as many by difference
SCATTERED = 2000  # of the kept CpGs, and as many of all


@dataclass(frozen=True)
class Volcano:
    comparison: str
    rows: NDArray  # of the matrix
    difference: NDArray  # in mean beta
    log_p: NDArray  # -log10 p
    kept: NDArray[np.bool_]  # by this comparison
    tested: int  # the CpGs that the points stand for


def volcano(statistics: Statistics, choice: Choice, slot: int) -> Volcano:
    """Every outlying CpG, and an even sample of the crowd."""
    assert statistics.difference is not None
    evidence = choice.evidence[slot]
    difference = statistics.difference[slot][choice.tested]
    is_kept = np.zeros(len(statistics.varies), bool)
    is_kept[choice.kept[slot]] = True
    kept = is_kept[choice.tested]
    shown = np.arange(len(kept))
    if len(shown) > 2 * (EXTREMES + SCATTERED):
        widest = np.argpartition(np.abs(difference), -EXTREMES)[-EXTREMES:]
        crowd = [_thinned(shown), _thinned(np.flatnonzero(kept))]
        shown = np.unique(np.concatenate([evidence.strongest(EXTREMES), widest, *crowd]))
    log_p = -np.log10(np.maximum(evidence.p(shown).astype(np.float64), 1e-300))
    return Volcano(statistics.comparisons[slot], choice.tested[shown], difference[shown], log_p, kept[shown], len(kept))


def _thinned(positions: NDArray) -> NDArray:
    count = min(len(positions), SCATTERED)
    return positions[np.arange(count) * len(positions) // max(count, 1)]
