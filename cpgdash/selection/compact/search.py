"""Forward search for the CpGs that leave the least expected confusion between classes."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from cpgdash.selection.compact.contrasts import LEAST_VARIANCE, Contrasts
from cpgdash.selection.compact.stopping import Stopping

EXPONENT_LIMIT = 60  # keeps float32 clear of overflow, and of the slow numbers next to zero


def forward_search(
    contrasts: Contrasts, size: int, *, pinned: Sequence[int] = (), stopping: Stopping | None = None
) -> Iterator[int]:
    """The pinned CpGs, then each time the one that lowers the confusion most, up to `size` or the `stopping`.

    `gaps` and `variances` hold what the panel so far does not explain. One more row of each contrast's Cholesky factor
    brings them up to date, so every candidate is scored at once, and no candidates-squared matrix is ever formed.
    """
    gaps, variances = contrasts.gaps.copy(), contrasts.variances.copy()
    factor = np.empty((len(variances), size, variances.shape[1]), np.float32)
    distances = np.zeros((len(gaps), 1), np.float32)  # squared, credited to the panel so far
    taken, novelty = np.zeros(gaps.shape[1], bool), np.ones_like(variances)
    # Of thousands of candidates, the one that adds most is often just lucky; being strong alone as well is harder.
    weight = contrasts.caution.alone
    alone = contrasts.strengths() ** weight
    for step in range(size):
        gains = (np.square(gaps) / variances) ** (1 - weight) * alone * novelty
        best = pinned[step] if step < len(pinned) else _most_useful(distances, gains, taken)
        if stopping and not stopping.admits(best, gains[:, best]) and step >= len(pinned):
            return
        yield best
        taken[best] = True
        covariances = contrasts.covariances(best)
        novelty *= 1 - _echo(covariances, contrasts.measured, best)
        distances += gains[:, [best]]
        spread = np.sqrt(variances[:, [best]])
        explained = (factor[:, None, :step, best] @ factor[:, :step])[:, 0]
        factor[:, step] = row = (contrasts.trust * covariances - explained) / spread
        gaps -= gaps[:, [best]] / spread * row
        variances -= np.square(row)


def _echo(covariances: NDArray, variances: NDArray, cpg: int) -> NDArray:
    """How far each CpG merely repeats this one. Shrinkage alone would take a near copy for a second opinion."""
    shared = np.square(covariances) / np.maximum(variances * variances[:, [cpg]], LEAST_VARIANCE**2)
    shared = shared.clip(1e-3, 1)
    # The correlation to the power of 12: 0.8 costs a CpG 7% of its gain, 0.95 costs it half, and a copy gains nothing.
    return np.square(shared * shared * shared)


def _most_useful(distances: NDArray, gains: NDArray, taken: NDArray) -> int:
    """Ties go to the first candidate, which the filter found stronger."""
    cost = -gains[0] if len(gains) == 1 else confusion(distances + gains)
    return int(np.where(taken, np.inf, cost).argmin())


def confusion(distances: NDArray) -> NDArray:
    """Per column, the sum over class pairs of Phi(-D/2) for squared distances D^2, times a factor common to all.

    Phi(-x) is within 6% of sqrt(2/pi) exp(-x^2/2) / (x + sqrt(x^2 + 8/pi)). That form is quick, and can be rescaled so
    that columns still differ when the classes lie so far apart that Phi itself would round to zero.
    """
    hardest = distances.min(axis=0).max()
    tails = np.exp(((hardest - distances) / 8).clip(-EXPONENT_LIMIT, EXPONENT_LIMIT))
    return (tails / (np.sqrt(distances) + np.sqrt(distances + 32 / np.pi))).sum(axis=0)
