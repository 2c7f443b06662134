"""The compact selector: the panel that best separates the classes, built one CpG at a time."""

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from cpgdash.fields import Section
from cpgdash.selection.base import Problem, Selection, Selector
from cpgdash.selection.compact.contrasts import measure_contrasts
from cpgdash.selection.compact.shortlist import shortlist
from cpgdash.selection.compact.stopping import Stopping
from cpgdash.selection.compact.trial import harmless_size
from cpgdash.training import Context, stretch


class CompactSettings(Section):
    """Nothing to set: the selector's caution follows from the number of training samples."""


def _size(problem: Problem) -> int:
    candidates = problem.training.values.shape[1]
    return min(max(problem.max_cpgs or candidates, len(problem.pinned)), candidates)


def _search(problem: Problem, context: Context) -> NDArray[np.intp]:
    from cpgdash.selection.compact.search import forward_search  # it loads numba, which the settings do not need

    size = _size(problem)
    columns = shortlist(problem, size, context)
    contrasts = measure_contrasts(problem, columns)
    screened = max(problem.screened, problem.training.values.shape[1])
    stopping = Stopping.of(contrasts, screened) if problem.stops else None
    pinned = np.searchsorted(columns, problem.pinned).tolist()
    places: list[int] = []
    for place in forward_search(contrasts, size, pinned=pinned, stopping=stopping):
        places.append(place)
        context.report(len(places) / size)
    return columns[places]


def select(problem: Problem, settings: CompactSettings, context: Context) -> Selection:
    """Up to as many CpGs as the cap allows, the pinned first. A smaller cap gives the start of the same list."""
    panel = _search(problem, context)
    if problem.stops:
        finishing = replace(context, report=stretch(context.report, 1, 1))
        panel = panel[: harmless_size(problem, len(panel), partial(_search, context=finishing))]
    caps = range(1, _size(problem) + 1)
    return Selection(panel, by_size=tuple(panel[: max(cap, len(problem.pinned))] for cap in caps))


SELECTOR = Selector(
    name="compact",
    label="Compact",
    summary="The most accurate small panel: each CpG adds what the others miss.",
    select=select,
    settings=CompactSettings,
    numbers=True,
    needs_cap=True,
    by_size=True,
)
