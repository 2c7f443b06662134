"""What is measured on the final panel's own training samples. None of it is the panel's accuracy."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from cpgdash.analysis.execution.fold import Fold
from cpgdash.analysis.execution.unit_results import TrainingDiagnostics
from cpgdash.analysis.planning.units import turns_left_out
from cpgdash.evaluation.held_out import HeldOut
from cpgdash.panels.predictor import Predictor
from cpgdash.parallel import thread_map
from cpgdash.selection.base import Selection
from cpgdash.settings import Settings
from cpgdash.training import Diagnostics, Samples


def _leave_one_out(fold: Fold, samples: Samples, models: list[str]) -> dict[str, Diagnostics]:
    """Each model's scores with the panel fixed, although the left-out subject helped to choose it."""
    subjects, places = np.unique(samples.groups, return_inverse=True)
    turns, alone = turns_left_out(len(subjects)), replace(fold, context=replace(fold.context, threads=1, explain=False))

    def scores_without(turn: int) -> list[NDArray]:
        left_out, share = places % turns == turn, turn / turns
        rest = replace(alone, name=f"{fold.name}/{subjects[turn]}").during(share, share)
        prepared, own = fold.prepare(samples.take(~left_out)), samples.take(left_out)
        return [rest.fit(model, prepared).scores(own.values, own.covariates) for model in models]

    by_model = zip(*thread_map(scores_without, range(turns), fold.context.threads), strict=True)
    held = replace(HeldOut.once(samples.outcome, samples.groups), rows=np.argsort(places % turns, kind="stable"))
    assessed = (samples.target.assess(held, np.concatenate(scores)) for scores in by_model)
    return {model: scores.model_dump() for model, scores in zip(models, assessed, strict=True)}


def training_diagnostics(
    fold: Fold, samples: Samples, selection: Selection, predictors: Mapping[str, Predictor]
) -> TrainingDiagnostics:
    wanted = fold.settings.validation.training_leave_one_out
    return TrainingDiagnostics(
        selector=selection.diagnostics,
        models={name: predictor.model.diagnostics for name, predictor in predictors.items()},
        leave_one_out=_leave_one_out(fold, samples, list(predictors)) if wanted else None,
    )


def refitted_calls(settings: Settings, samples: Samples, predictors: Mapping[str, Predictor]) -> dict[str, list]:
    """Each predictor's calls on its own samples, if the scheme is the .632+ bootstrap, which blends them in."""
    if settings.validation.scheme != "bootstrap" or settings.validation.fold_columns:
        return {}
    return {
        name: predictor.calls(samples.values, samples.covariates).tolist() for name, predictor in predictors.items()
    }
