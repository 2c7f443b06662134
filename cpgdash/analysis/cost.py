"""Roughly what a run will take, before it is launched."""

from dataclasses import dataclass

from cpgdash.analysis.drafting import Draft
from cpgdash.parallel import thread_count

_BASE_BYTES = 500e6
_BYTES_PER_CANDIDATE_VALUE = 24


@dataclass(frozen=True)
class Cost:
    seconds: float
    bytes: float  # besides the mapped matrix


def _candidates(draft: Draft) -> float:
    return min(len(draft.dataset.probes), 2000)


def estimate(draft: Draft, *, threads: int | None = None) -> Cost:
    """An order of magnitude, from each stage's operation count and its measured rate on one core."""
    threads = thread_count(threads)
    return Cost(
        len(draft.units) * 0.2 / threads,
        _BASE_BYTES + threads * _candidates(draft) * len(draft.study) * _BYTES_PER_CANDIDATE_VALUE,
    )
