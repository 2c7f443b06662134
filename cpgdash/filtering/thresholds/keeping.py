"""Where the rankings are cut: by number, percent, p or q."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from cpgdash.filtering.settings import FilterSettings
from cpgdash.filtering.thresholds.evidence import Evidence

SUGGESTION_DEPTH = 5000


def keep(evidence: Sequence[Evidence], settings: FilterSettings, *, ranked: bool) -> list[NDArray]:
    """The positions that each comparison keeps; strongest first, if they have to be `ranked`."""
    if settings.keep == "top":
        return _shared_evenly([each.strongest(settings.top) for each in evidence], settings.top)
    if settings.keep == "percent":
        count = max(1, math.ceil(round(len(evidence[0].strength) * settings.percent / 100, 6)))
        return [each.strongest(count) for each in evidence]
    p = settings.max_p if settings.keep == "p" else _p_at_q(evidence, settings.max_q, settings.adjustment)
    if p is None:
        return [np.empty(0, np.intp) for _ in evidence]
    return [each.ranked(each.under(p)) if ranked else each.under(p) for each in evidence]


def interleaved(rankings: Sequence[NDArray]) -> tuple[NDArray, NDArray]:
    """The union of `rankings`, which take turns; and the turn on which each member came in."""
    turns = np.full((max(map(len, rankings)), len(rankings)), -1)
    for place, ranking in enumerate(rankings):
        turns[: len(ranking), place] = ranking
    named = turns.ravel()
    when = np.flatnonzero(named >= 0)
    first = np.empty(named.max(initial=0) + 1, np.intp)
    first[named[when]] = len(named)
    np.minimum.at(first, named[when], when)
    when = when[first[named[when]] == when]
    return named[when], when


def least_threshold(evidence: Sequence[Evidence], settings: FilterSettings) -> float:
    """A p or q at which something is kept."""
    p = np.sort(
        np.concatenate([each.p(replace(each, measurable=None).strongest(SUGGESTION_DEPTH)) for each in evidence])
    )
    if settings.keep == "p":
        return float(p[0])
    return min(1.0, float((p * _burden(evidence, settings.adjustment) / np.arange(1, len(p) + 1)).min()))


def _shared_evenly(rankings: list[NDArray], total: int) -> list[NDArray]:
    last_turn = interleaved(rankings)[1][:total].max(initial=-1)
    return [ranking[: (last_turn - place) // len(rankings) + 1] for place, ranking in enumerate(rankings)]


def _burden(evidence: Sequence[Evidence], adjustment: str) -> float:
    """The number of tests in all comparisons; for Benjamini-Yekutieli, times its harmonic number."""
    tests = sum(len(each.strength) for each in evidence)
    return tests * float((1 / np.arange(1, tests + 1)).sum()) if adjustment == "by" else tests


def _p_at_q(evidence: Sequence[Evidence], q: float, adjustment: str) -> float | None:
    """The largest p-value whose q-value is at most `q`, if there is one."""
    if q == 1:
        return 1
    step = q / _burden(evidence, adjustment)
    # If at most n tests can pass, none passes above n * step; that leaves fewer, and so on.
    most = sum(len(each.strength) for each in evidence)
    while True:
        shortlists = [each.perhaps_under(most * step) for each in evidence]
        most, before = sum(map(np.count_nonzero, shortlists)), most
        if not 0 < most < 0.9 * before:
            break
    p = np.sort(np.concatenate([each.p(np.flatnonzero(rows)) for each, rows in zip(evidence, shortlists, strict=True)]))
    passing = p[p <= step * np.arange(1, len(p) + 1)]
    return float(passing[-1]) if len(passing) else None
