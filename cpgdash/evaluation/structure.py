"""What the samples look like without their labels: the most variable CpGs, and principal components."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cpgdash.parallel import thread_map
from cpgdash.values import imputed

_BLOCK_CELLS = 1 << 20
_MOST_MISSING = 0.2
_COMPONENTS = 3
_EXACT_UP_TO = 60


@dataclass(frozen=True)
class Components:
    scores: NDArray  # samples x 3; zeros where the data have fewer dimensions
    explained: NDArray  # each component's share of the variance


def _variances(block: NDArray) -> NDArray:
    """Per row, over the values present. Rows with many gaps come after all others."""
    gaps = np.isnan(block)
    present = np.maximum(block.shape[1] - np.count_nonzero(gaps, axis=1), 1)
    block[gaps] = 0
    variances = np.einsum("ij,ij->i", block, block) / present - (block.sum(axis=1) / present) ** 2
    return variances - (present < (1 - _MOST_MISSING) * block.shape[1])


def most_variable(
    betas: NDArray,
    columns: NDArray,
    *,
    count: int = 1000,
    threads: int = 1,
    watch: Callable[[NDArray], None] = lambda _block: None,
) -> NDArray[np.intp]:
    """The rows of `betas` that vary most over its `columns`, highest first.

    The matrix is read a block at a time, and `watch` is shown each block, so that one pass can serve other ends.
    """
    step = max(1, _BLOCK_CELLS // betas.shape[1])

    def measure(start: int) -> NDArray:
        block = np.asarray(betas[start : start + step]).take(columns, axis=1)
        watch(block)
        return _variances(block)

    variances = np.concatenate(thread_map(measure, range(0, len(betas), step), threads))
    return np.argsort(-variances, kind="stable")[:count]


def _leading(centred: NDArray) -> NDArray:
    if min(centred.shape) <= _EXACT_UP_TO or not centred.any():
        vectors, lengths, _ = np.linalg.svd(centred, full_matrices=False)
    else:
        from scipy.sparse.linalg import svds

        vectors, lengths, _ = svds(centred, _COMPONENTS, v0=np.random.default_rng(0).normal(size=min(centred.shape)))
    return (vectors * lengths)[:, np.argsort(-lengths)[:_COMPONENTS]]


def principal_components(values: NDArray) -> Components:
    """Of samples in rows, centred but not scaled. A gap takes its CpG's median."""
    filled = imputed(values).astype(np.float64)
    centred = filled - filled.mean(axis=0)
    scores = _leading(centred)
    scores *= np.sign(np.take_along_axis(scores, np.abs(scores).argmax(axis=0)[None], axis=0))
    scores = np.pad(scores, [(0, 0), (0, _COMPONENTS - scores.shape[1])])
    return Components(scores, np.square(scores).sum(axis=0) / (np.square(centred).sum() or 1))
