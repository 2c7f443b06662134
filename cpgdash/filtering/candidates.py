"""The one filter behind every fold, resample and final panel."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from numpy.random import SeedSequence
from numpy.typing import NDArray

from cpgdash.errors import InputError
from cpgdash.filtering.choose import Candidates, Choice
from cpgdash.filtering.design import Design
from cpgdash.filtering.measure import Wanted, measure
from cpgdash.filtering.settings import FilterSettings
from cpgdash.filtering.source import Source
from cpgdash.filtering.support import for_outcome
from cpgdash.parallel import thread_map
from cpgdash.training import unwatched

MEMORY = 1 << 30  # for the statistics of the sets that share a pass over the matrix
MOST_SETS = 64  # in one pass; more would push a block's sums out of the processor's cache
THREADED_PROBES = 50_000  # with fewer, threads cost more than they save on the thresholds


def find_candidates(
    source: Source,
    design: Design,
    trainings: Sequence[NDArray],
    settings: FilterSettings,
    *,
    masks: Mapping[str, NDArray] | None = None,
    seeds: Sequence[SeedSequence] | None = None,
    threads: int = 1,
    report: Callable[[float], None] = unwatched,
) -> list[Candidates]:
    """Each training set's candidates, found from its own samples and its own seed alone.

    A set that is left with nothing raises `InputError`.
    """
    settings = for_outcome(settings, design)
    wanted = Wanted.by(settings)
    seeds = seeds or [SeedSequence(0)] * len(trainings)
    size = min(max(MEMORY // wanted.bytes_per_set(source, design), 1), MOST_SETS)
    found: list[Candidates] = []
    for start in range(0, len(trainings), size):
        batch = slice(start, start + size)
        progress = partial(_report_batch, report, start / len(trainings), len(trainings[batch]) / len(trainings))
        found += thread_map(
            lambda statistics: Choice(statistics, settings, masks or {}).candidates,
            measure(source, design, trainings[batch], wanted, seeds=seeds[batch], threads=threads, report=progress),
            threads if len(source.betas) >= THREADED_PROBES else 1,
        )
    _refuse_empty(found)
    return found


def _refuse_empty(found: list[Candidates]) -> None:
    """Blame the earliest step that emptied a set, with the threshold that suits every set."""
    problems = [(len(each.funnel), each.problem) for each in found if each.problem]
    if not problems:
        return
    _, worst = min(problems, key=lambda problem: (problem[0], -problem[1].leniency))
    if len(problems) == len(found):
        raise worst
    raise InputError(
        f"Each training set is filtered afresh, and {len(problems)} of {len(found)} came out empty. {worst}",
        setting=worst.setting,
    )


def _report_batch(report: Callable[[float], None], before: float, extent: float, share: float) -> None:
    report(before + extent * share)
