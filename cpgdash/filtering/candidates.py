"""The one filter behind every fold, resample, permutation and final panel."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from math import ceil, sqrt

import numpy as np
from numpy.random import SeedSequence
from numpy.typing import NDArray

from cpgdash.errors import InputError
from cpgdash.filtering.contenders import Sieve, worth_a_pilot
from cpgdash.filtering.design import Design
from cpgdash.filtering.scaled_matrix import ScaledMatrix
from cpgdash.filtering.settings import BOOTSTRAP_TESTS, FilterSettings
from cpgdash.filtering.statistics.block_statistics import Wanted
from cpgdash.filtering.statistics.measure import Measurer
from cpgdash.filtering.statistics.measured import Statistics
from cpgdash.filtering.support import for_outcome
from cpgdash.filtering.thresholds.choose import Candidates, Choice
from cpgdash.parallel import thread_map
from cpgdash.training import stretch, unwatched

MEMORY = 1 << 30  # for the statistics of the sets that share a pass over the matrix
MOST_SETS = 64  # in one pass; more would push a block's sums out of the processor's cache
MOST_SIFTED = 256  # where only the contenders' statistics are kept
PILOTED_PROBES, PILOT_EVERY = 100_000, 32  # for the cut of a bootstrap test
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
    masks, found = masks or {}, dict[int, Candidates]()

    def measurer(batch: list[int]) -> Measurer:
        own_designs, own_seeds = [designs[index] for index in batch], [seeds[index] for index in batch]
        return Measurer(source, own_designs, [trainings[index] for index in batch], wanted, own_seeds)

    def progress(batch: list[int]) -> Callable[[float], None]:
        return stretch(report, len(found) / len(trainings), (len(found) + len(batch)) / len(trainings))

    def choose(statistics: Statistics) -> tuple[Candidates, float]:
        choice = Choice(statistics, settings, masks)
        return choice.candidates, choice.bootstrap_cut

    for start in range(0, len(trainings) if worth_a_pilot(settings, probes) else 0, MOST_SIFTED):
        batch = list(range(start, min(start + MOST_SIFTED, len(trainings))))
        sifted = Sieve(measurer(batch), settings, masks).candidates(threads, progress(batch))
        found |= {index: candidates for index, candidates in zip(batch, sifted, strict=True) if candidates}
    if settings.test in BOOTSTRAP_TESTS and settings.keep != "p" and probes >= PILOTED_PROBES:
        wanted = replace(wanted, exact_up_to=4 * wanted.exact_up_to)
        wanted = replace(wanted, exact_up_to=_likely_cut(measurer([0]), settings, masks, threads))
    size = min(max(MEMORY // wanted.bytes_per_set(probes, design), 1), MOST_SETS)
    while batch := [index for index in range(len(trainings)) if index not in found][:size]:
        choosing = threads if probes >= THREADED_PROBES else 1
        chosen = thread_map(choose, measurer(batch).whole(threads, progress(batch)), choosing)
        exact_up_to = wanted.exact_up_to
        for index, (candidates, cut) in zip(batch, chosen, strict=True):
            if np.float32(cut) > exact_up_to:  # the choice would rest on p-values that were cut short
                wanted = replace(wanted, exact_up_to=max(wanted.exact_up_to, 1.5 * cut))
            else:
                found[index] = candidates
    return [found[index] for index in range(len(trainings))]


def _likely_cut(measurer: Measurer, settings: FilterSettings, masks: Mapping[str, NDArray], threads: int) -> float:
    """A bootstrap-corrected p a little above the cut, from a pilot on some CpGs that keeps more than its share."""
    [pilot] = measurer.whole(threads, unwatched, every=PILOT_EVERY)
    expected = settings.top / PILOT_EVERY
    deeper = settings.model_copy(
        update={"top": ceil(expected + 3 * sqrt(expected)), "percent": 1.25 * settings.percent}
    )
    choice = Choice(pilot, deeper, {label: mask[::PILOT_EVERY] for label, mask in masks.items()})
    return choice.bootstrap_cut + 0.5 / settings.resamples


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
