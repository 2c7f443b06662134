"""The units of the permutation test: each a whole round of validation, from the filter on, with shuffled labels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from cpgdash.analysis.execution.fitting import execute_unit, find_candidates
from cpgdash.analysis.execution.out_of_fold import OutOfFold
from cpgdash.analysis.execution.unit_results import BASELINE, PermutationResult
from cpgdash.analysis.planning.drafting import Draft
from cpgdash.analysis.planning.units import Unit, cross_validation, fold_count, rng_for, trainable
from cpgdash.cohort.study import Study
from cpgdash.errors import InputError
from cpgdash.evaluation.shuffling import shuffled, testable
from cpgdash.filtering import Candidates

_BLOCK = 10  # samples


@dataclass(frozen=True)
class Round:
    study: Study  # under this unit's labels
    folds: list[Unit]
    candidates: Sequence[Candidates] = ()


def _given(draft: Draft) -> list[Unit]:
    """The hold-out or the first ready-made folds, if the run has them."""
    validation = draft.settings.validation
    fixed = validation.fold_columns or validation.scheme == "hold_out"
    return [unit for unit in draft.units if fixed and unit.validates and unit.repeat == 1]


def folds_per_round(draft: Draft) -> int:
    return len(_given(draft)) or draft.settings.validation.folds


def _folds(draft: Draft, study: Study, kept: NDArray, rng: np.random.Generator) -> list[Unit]:
    """The given folds, as they are; else folds dealt afresh for these labels."""
    if not (given := _given(draft)):
        return cross_validation(study, fold_count(study, draft.settings.validation.folds), 1, rng)
    return [replace(unit, test=tuple(np.flatnonzero(np.isin(kept, unit.test)).tolist())) for unit in given]


def _blocks(study: Study) -> NDArray | None:
    """A code per sample; labels are shuffled within each. With covariates they join samples of a like prediction."""
    if not study.covariates:
        return study.batches
    scores = study.baseline(np.arange(len(study))).scores(np.empty((len(study), 0)), study.covariates)
    ranks = np.argsort(np.lexsort((scores.max(axis=1), scores.argmax(axis=1))))
    bands = ranks * max(1, len(study) // _BLOCK) // len(study)
    return bands if study.batches is None else bands * (study.batches.max() + 2) + study.batches + 1


def deal_round(draft: Draft, unit: Unit) -> Round:
    kept = np.flatnonzero(testable(draft.study.outcome, draft.study.families))
    study, rng = draft.study.subset(kept), rng_for(draft.settings.validation.seed, unit.id)
    if unit.repeat:
        study = replace(study, outcome=shuffled(study.outcome, study.families, _blocks(study), rng))
    folds = [fold for fold in _folds(draft, study, kept, rng) if fold.test and trainable(study, fold)]
    return Round(study, [replace(fold, id=f"{unit.id}/{fold.id}", kind="permutation") for fold in folds])


def filter_rounds(draft: Draft, rounds: list[Round], threads: int, report: Callable[..., None]) -> list[Round]:
    """The rounds with their candidates, found together."""
    fits = [(dealt.study, fold) for dealt in rounds for fold in dealt.folds]
    found = iter(find_candidates(draft, fits, threads, report) if fits else [])
    return [replace(dealt, candidates=[next(found) for _ in dealt.folds]) for dealt in rounds]


def execute_round(draft: Draft, dealt: Round, report: Callable[..., None]) -> PermutationResult:
    study, folds = dealt.study, dealt.folds
    no_panel = PermutationResult(loss=None, samples=len(study))
    # A strict filter often passes nothing once the labels mean nothing.
    if not folds or any(candidates.problem for candidates in dealt.candidates):
        return no_panel
    try:
        tried = [
            execute_unit(draft, study, fold, candidates, 1, lambda share, **live: report(0.0))
            for fold, candidates in zip(folds, dealt.candidates, strict=True)
        ]
    except InputError:
        return no_panel
    out_of_fold = OutOfFold.of(study, folds, tried)
    if not out_of_fold.scorable:
        return no_panel
    metric, held = study.target.metric, out_of_fold.held
    return PermutationResult(
        loss=metric.loss(held, out_of_fold.calls(draft.settings.models.compare[0])),
        baseline_loss=metric.loss(held, out_of_fold.calls(BASELINE)) if study.covariates else None,
        samples=len(study),
    )
