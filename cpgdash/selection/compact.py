"""The compact selector: the panel that best separates the classes, built one CpG at a time."""

import numpy as np
from scipy.special import ndtr

from cpgdash.fields import Section
from cpgdash.selection.base import Problem, Selection, Selector
from cpgdash.training import Context

UNCAPPED_SIZE = 20
SHRINKAGE = 0.2


class CompactSettings(Section):
    """The compact selector tunes itself on the training samples."""


def select(problem: Problem, settings: CompactSettings, context: Context) -> Selection:
    training = problem.training
    values = training.values - training.values.mean(axis=0)
    if training.numeric:
        centred = training.outcome - training.outcome.mean()
        design = (centred / (centred.std() or 1))[:, None]
    else:
        design = (training.outcome[:, None] == np.unique(training.outcome)).astype(float)
    effects = np.linalg.pinv(design) @ values
    residuals = values - design @ effects
    spread = np.maximum(residuals.std(axis=0), 1e-4)
    residuals /= spread * np.sqrt(len(values) / (1 - SHRINKAGE))
    first, second = np.triu_indices(len(effects), 1)
    gaps = (effects if training.numeric else effects[first] - effects[second]) / spread
    size = min(max(problem.max_cpgs or UNCAPPED_SIZE, len(problem.pinned)), values.shape[1])
    variance, distances = np.ones(values.shape[1]), np.zeros((len(gaps), 1))
    factor, order = np.zeros((size, values.shape[1])), np.zeros(size, np.intp)
    for step in range(size):
        context.report(step / size)
        trial = distances + gaps**2 / variance
        error = ndtr(-np.sqrt(trial) / 2).sum(axis=0)
        error[order[:step]] = np.inf
        order[step] = best = problem.pinned[step] if step < len(problem.pinned) else int(error.argmin())
        root = np.sqrt(variance[best])
        factor[step] = (residuals[:, best] @ residuals - factor[:step, best] @ factor[:step]) / root
        gaps = gaps - np.outer(gaps[:, best] / root, factor[step])
        variance, distances = variance - factor[step] ** 2, trial[:, [best]]
    return Selection(order, by_size=tuple(order[: max(k, len(problem.pinned))] for k in range(1, size + 1)))


SELECTOR = Selector(
    name="compact",
    label="Compact",
    summary="The most accurate small panel: each CpG adds what the others miss.",
    select=select,
    settings=CompactSettings,
    numbers=True,
)
