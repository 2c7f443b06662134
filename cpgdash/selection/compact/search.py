"""Forward search for the CpGs that leave the least expected confusion between classes.

It is compiled, since a permutation test takes thousands of steps from threads, where NumPy's short calls wait for the
GIL. The oracle in the tests solves every trial panel. Arrays have a column for each candidate.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy import float32
from numpy.typing import NDArray

from cpgdash._compiled.elementary import exp
from cpgdash._compiled.kernels import kernel
from cpgdash.selection.compact.contrasts import LEAST_VARIANCE, Contrasts
from cpgdash.selection.compact.stopping import Stopping

EXPONENT_LIMIT = float32(60)  # keeps float32 clear of overflow, and of the slow numbers next to zero
_looping = kernel(allocates=False, error_model="numpy", fastmath={"contract"})


def forward_search(
    contrasts: Contrasts, size: int, *, pinned: Sequence[int] = (), stopping: Stopping | None = None
) -> Iterator[int]:
    """The pinned CpGs, then each time the one that lowers the confusion most, up to `size` or the `stopping`.

    `gaps` and `variances` hold what the panel so far does not explain. One more row of each contrast's Cholesky factor
    brings them up to date, so every candidate is scored at once, and no candidates-squared matrix is ever formed.
    """
    gaps, variances, measured, alone = (
        np.array(each, float32, order="C")
        for each in (contrasts.gaps, contrasts.variances, contrasts.measured, contrasts.strengths())
    )
    factor = np.empty((len(variances), size, variances.shape[1]), float32)
    distances = np.zeros(len(gaps), float32)  # squared, credited to the panel so far
    gains, novelty, taken = np.empty_like(gaps), np.ones_like(variances), np.zeros(gaps.shape[1], bool)
    for step in range(size):
        _measure_gains(gaps, variances, alone, contrasts.caution.heeds_strength, novelty, gains)
        best = pinned[step] if step < len(pinned) else _most_useful(distances, gains, taken)
        if stopping and not stopping.admits(best, gains[:, best]) and step >= len(pinned):
            return
        yield best
        taken[best] = True
        distances += gains[:, best]
        _explain(best, step, contrasts.covariances(best), measured, contrasts.trust, factor, gaps, variances, novelty)


@_looping
def _measure_gains(
    gaps: NDArray, variances: NDArray, alone: NDArray, heeds_strength: bool, novelty: NDArray, gains: NDArray
) -> None:
    for contrast in range(len(gaps)):
        own = min(contrast, len(variances) - 1)
        gap, strength, gain = gaps[contrast], alone[contrast], gains[contrast]
        variance, new = variances[own], novelty[own]
        for cpg in range(len(gap)):
            added = gap[cpg] * gap[cpg] / variance[cpg]
            gain[cpg] = (np.sqrt(added * strength[cpg]) if heeds_strength else added) * new[cpg]


@_looping
def _explain(
    best: int,
    step: int,
    covariances: NDArray,
    measured: NDArray,
    trust: NDArray,
    factor: NDArray,
    gaps: NDArray,
    variances: NDArray,
    novelty: NDArray,
) -> None:
    """Take what the `best` CpG explains out of the others' gaps and variances, and lower the novelty of its echoes.

    Shrinkage alone would take a near copy for a second opinion. So a CpG's gain loses the 12th power of its
    correlation: 7% at 0.8, half at 0.95, and all for a copy.
    """
    for own in range(len(variances)):
        covariance, plain, new, row = covariances[own], measured[own], novelty[own], factor[own, step]
        of_best, believed = plain[best], trust[own, 0]
        for cpg in range(len(row)):
            shared = covariance[cpg] * covariance[cpg] / max(plain[cpg] * of_best, float32(LEAST_VARIANCE**2))
            shared = min(max(shared, float32(1e-3)), float32(1))
            cube = shared * shared * shared
            new[cpg] *= float32(1) - cube * cube
            row[cpg] = believed * covariance[cpg]
        for earlier in factor[own, :step]:
            weight = earlier[best]
            for cpg in range(len(row)):
                row[cpg] -= weight * earlier[cpg]
        variance = variances[own]
        scale = float32(1) / np.sqrt(variance[best])
        for cpg in range(len(row)):
            row[cpg] *= scale
            variance[cpg] -= row[cpg] * row[cpg]
        for contrast in range(own, len(gaps), len(variances)):  # all of them, if they share a covariance
            gap = gaps[contrast]
            weight = gap[best] * scale
            for cpg in range(len(row)):
                gap[cpg] -= weight * row[cpg]


def _most_useful(distances: NDArray, gains: NDArray, taken: NDArray) -> int:
    """Ties go to the first candidate, which the filter found stronger."""
    cost = -gains[0] if len(gains) == 1 else confusion(distances[:, None] + gains)
    return int(np.where(taken, np.inf, cost).argmin())


def confusion(distances: NDArray[float32]) -> NDArray:
    """Per column, the sum over class pairs of Phi(-D/2) for squared distances D^2, times a factor common to all.

    Phi(-x) is within 6% of sqrt(2/pi) exp(-x^2/2) / (x + sqrt(x^2 + 8/pi)). That form is quick, and can be rescaled so
    that columns still differ when the classes lie so far apart that Phi itself would round to zero.
    """
    totals = np.zeros(distances.shape[1], float32)
    _add_tails(distances, distances.min(axis=0).max(), totals)
    return totals


@_looping
def _add_tails(distances: NDArray, hardest: float32, totals: NDArray) -> None:
    for pair in range(len(distances)):
        squared = distances[pair]
        for cpg in range(len(totals)):
            exponent = min(max((hardest - squared[cpg]) * float32(1 / 8), -EXPONENT_LIMIT), EXPONENT_LIMIT)
            totals[cpg] += exp(exponent) / (np.sqrt(squared[cpg]) + np.sqrt(squared[cpg] + float32(32 / np.pi)))
