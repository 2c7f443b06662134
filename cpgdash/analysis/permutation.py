"""One unit of the permutation test: a whole round of validation, from the filter on, with shuffled labels."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cpgdash.analysis.drafting import Draft
from cpgdash.analysis.study import Study
from cpgdash.analysis.trial import find_candidates, try_unit
from cpgdash.analysis.units import Unit, cross_validation, fold_count, rng_for, trainable
from cpgdash.errors import InputError
from cpgdash.evaluation.metrics import HeldOut, calls
from cpgdash.evaluation.shuffling import shuffled, testable


def _round(draft: Draft, study: Study, kept: NDArray, rng: np.random.Generator) -> list[Unit]:
    """The hold-out or the first given folds, as they are; else folds dealt afresh for these labels."""
    validation = draft.settings.validation
    if not validation.fold_columns and validation.scheme != "hold_out":
        return cross_validation(study, fold_count(study, validation.folds), 1, rng)
    given = [unit for unit in draft.units if unit.test and unit.kind != "batch" and unit.repeat == 1]
    return [replace(unit, test=tuple(np.flatnonzero(np.isin(kept, unit.test)).tolist())) for unit in given]


def try_permutation(draft: Draft, unit: Unit, report: Callable[..., None]) -> dict[str, Any]:
    """The primary model's held-out loss; None if these labels give no panel, which counts as worse than any."""
    kept = np.flatnonzero(testable(draft.study.outcome, draft.study.families))
    study, rng = draft.study.subset(kept), rng_for(draft.settings.validation.seed, unit.id)
    if unit.repeat:
        study = replace(study, outcome=shuffled(study.outcome, study.families, study.batches, rng))
    folds = [fold for fold in _round(draft, study, kept, rng) if fold.test and trainable(study, fold)]
    folds = [replace(fold, id=f"{unit.id}/{fold.id}", kind="permutation") for fold in folds]

    def still_wanted(share: float, **live: Any) -> None:
        report(0.0)

    try:
        found = zip(folds, find_candidates(draft, study, folds, 1, still_wanted), strict=True)
        tried = [try_unit(draft, study, fold, candidates, 1, still_wanted) for fold, candidates in found]
    except InputError:  # a strict filter often passes nothing once the labels mean nothing
        tried = []
    if not tried:
        return {"loss": None, "samples": len(study)}
    scores = np.concatenate([outcome["scores"][draft.settings.models.primary] for outcome in tried])
    held = HeldOut(
        study.outcome, study.families, len(study.classes), np.concatenate([fold.test for fold in folds]), True
    )
    return {"loss": held.loss(calls(scores)), "samples": len(study)}
