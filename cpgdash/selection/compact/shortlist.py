"""Bounding the search when the filter lets a whole array through."""

import numpy as np
from numpy.typing import NDArray

from cpgdash.selection.base import Problem
from cpgdash.selection.compact.contrasts import Contrasts, measure_contrasts
from cpgdash.training import Context

SHORTLIST = 5000
BLOCK = 15000


def shortlist(problem: Problem, size: int, context: Context) -> NDArray[np.intp]:
    """The columns worth searching, in ascending order: the pinned, and each contrast's strongest on their own."""
    candidates = problem.training.values.shape[1]
    room = max(SHORTLIST, size)
    kept = np.arange(min(room, candidates))
    for start in range(room, candidates, BLOCK):
        context.report(0.0)
        rivals = np.concatenate([kept, np.arange(start, min(start + BLOCK, candidates))])
        kept = rivals[_strongest(measure_contrasts(problem, rivals))[:room]]
    return np.union1d(kept, np.array(problem.pinned, np.intp)) if candidates > room else kept


def _strongest(contrasts: Contrasts) -> NDArray[np.intp]:
    """CpGs by the best place that they reach in any contrast."""
    cpgs = contrasts.gaps.shape[1]
    places = np.full(cpgs, cpgs)
    for order in np.argsort(-contrasts.strengths(), axis=1):
        places[order] = np.minimum(places[order], np.arange(cpgs))
    return np.argsort(places, kind="stable")
