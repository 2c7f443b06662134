"""The one filter behind every fold, resample, permutation and final panel."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from math import ceil, sqrt
from typing import Any

import numpy as np
from numpy.random import SeedSequence
from numpy.typing import NDArray

from cpgdash.errors import InputError
from cpgdash.filtering.design import Design
from cpgdash.filtering.scaled_matrix import ScaledMatrix
from cpgdash.filtering.settings import FilterSettings
from cpgdash.filtering.statistics.block_statistics import ALLOWING_FOR_ERROR, Wanted
from cpgdash.filtering.statistics.contenders import Bar
from cpgdash.filtering.statistics.measure import measure
from cpgdash.filtering.statistics.measured import Statistics
from cpgdash.filtering.support import for_outcome
from cpgdash.filtering.thresholds.choose import Candidates, Choice
from cpgdash.parallel import thread_map
from cpgdash.training import stretch, unwatched

MEMORY = 1 << 30  # for the statistics of the sets that share a pass over the matrix
MOST_SETS = 64  # in one pass; more would push a block's sums out of the processor's cache
PILOT_PROBES = 8000
THREADED_PROBES = 50_000  # with fewer, threads cost more than they save on the thresholds


def find_candidates(
    source: ScaledMatrix,
    design: Design,
    trainings: Sequence[NDArray],
    settings: FilterSettings,
    *,
    outcomes: Sequence[NDArray] | None = None,
    covariates: Sequence[NDArray | None] | None = None,
    masks: Mapping[str, NDArray] | None = None,
    seeds: Sequence[SeedSequence] | None = None,
    threads: int = 1,
    report: Callable[[float], None] = unwatched,
) -> list[Candidates]:
    """Each training set's candidates, found from its own samples, labels and seed alone.

    `outcomes` and `covariates` give each set its own, in place of the design's. A set may be left with nothing.
    """
    settings, probes = for_outcome(settings, design), len(source.betas)
    designs = [replace(design, outcome=outcome) for outcome in outcomes or [design.outcome] * len(trainings)]
    if covariates:
        designs = [replace(each, covariates=terms) for each, terms in zip(designs, covariates, strict=True)]
    wanted = Wanted.by(settings, probes)
    seeds = seeds or [SeedSequence(0)] * len(trainings)
    masks, piloted = masks or {}, _piloted(settings, probes)
    choosing_threads = threads if probes >= THREADED_PROBES else 1

    def measured(batch: slice, **options: Any) -> list[Statistics]:
        return measure(source, designs[batch], trainings[batch], wanted, seeds=seeds[batch], threads=threads, **options)

    def choose(statistics: Statistics, bar: Bar | None) -> tuple[Candidates | None, float]:
        choice = Choice(statistics, settings, masks)
        return choice.candidates if bar is None or _clears(choice, bar, settings) else None, choice.bootstrap_cut

    found: list[Candidates] = []
    while (start := len(found)) < len(trainings):
        size = min(max(MEMORY // wanted.bytes_per_set(probes, design, sifted=piloted), 1), MOST_SETS)
        batch, every = slice(start, start + size), probes // PILOT_PROBES
        progress = stretch(report, start / len(trainings), min(1, batch.stop / len(trainings)))
        bars = _bars(measured(batch, report=unwatched, every=every), settings, masks, every) if piloted else []
        chosen = thread_map(
            lambda both: choose(*both), zip_longest(measured(batch, report=progress, bars=bars), bars), choosing_threads
        )
        cut, settled = max(cut for _, cut in chosen), [candidates for candidates, _ in chosen if candidates]
        if np.float32(cut) > wanted.exact_up_to:  # the choice would rest on p-values that were cut short
            wanted = replace(wanted, exact_up_to=1.5 * cut)
        elif len(settled) < len(chosen):
            piloted = False
        else:
            found += settled
    return found


def _piloted(settings: FilterSettings, probes: int) -> bool:
    """Whether so few CpGs are kept that it pays to set a bar from a sample of them first."""
    few = probes >= max(10 * PILOT_PROBES, 50 * settings.top)
    return few and settings.keep == "top" and settings.test in ALLOWING_FOR_ERROR


def _bars(pilots: list[Statistics], settings: FilterSettings, masks: Mapping[str, NDArray], every: int) -> list[Bar]:
    """Each set's bar from its pilot, which measured `every` so many CpGs. No bars if one set has too few."""
    expected = settings.top / every  # of the pilot's CpGs, among the top of the array
    deeper = settings.model_copy(update={"top": ceil(expected + 5 * sqrt(expected) + 5)})
    choices = [Choice(pilot, deeper, {label: mask[::every] for label, mask in masks.items()}) for pilot in pilots]
    bars = [Bar(choice.moderation, _weakest(choice, deeper.top)) for choice in choices]
    return bars if all(len(bar.merits) and bar.merits.all() for bar in bars) else []


def _weakest(choice: Choice, top: int) -> NDArray:
    """In each comparison, the least merit among the `top` CpGs; 0 if there are fewer."""
    merits = (each.merit for each in choice.evidence)
    return np.array([np.partition(merit, -top)[-top] if len(merit) >= top else 0 for merit in merits])


def _clears(choice: Choice, bar: Bar, settings: FilterSettings) -> bool:
    """Whether no CpG that failed the bar could be among the top of any comparison."""
    return bool(choice.evidence) and bool((_weakest(choice, settings.top) > bar.ceiling(choice.moderation)).all())


def refuse_empty(found: list[Candidates]) -> None:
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
