"""What is measured on the final panel's own training samples. None of it is the panel's accuracy."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cpgdash.analysis.fold import Fold
from cpgdash.evaluation.metrics import HeldOut, calls, model_scores
from cpgdash.models.base import Fitted
from cpgdash.panels import find_substitutes
from cpgdash.parallel import thread_map
from cpgdash.selection.base import Selection


def _leave_one_out(fold: Fold, panel: NDArray, model: str) -> dict[str, Any]:
    """With the panel fixed, although the left-out subject helped to choose it."""
    training = fold.training.columns(panel)
    context = replace(fold.context, threads=1, explain=False)

    def scores_without(subject: int) -> NDArray:
        left_out = training.subjects == subject
        rest = Fold(training.rows(~left_out), fold.settings, f"{fold.name}/{subject}", context)
        return rest.fit(model, np.arange(len(panel))).predict(training.values[left_out])

    scores = np.concatenate(thread_map(scores_without, np.unique(training.subjects), fold.context.threads))
    rows = np.argsort(training.subjects, kind="stable")
    return model_scores(HeldOut(training.outcome, training.subjects, training.n_classes, rows, False), scores)


def final_diagnostics(fold: Fold, selection: Selection, models: dict[str, Fitted]) -> dict[str, Any]:
    validation, panel = fold.settings.validation, selection.panel
    diagnostics = {
        "selector": selection.diagnostics,
        "models": {name: model.diagnostics for name, model in models.items()},
    }
    if validation.training_leave_one_out:
        diagnostics["leave_one_out"] = {name: _leave_one_out(fold, panel, name) for name in models}
    stored: dict[str, Any] = {"diagnostics": diagnostics, "substitutes": find_substitutes(fold.training, panel)}
    if validation.scheme == "bootstrap" and not validation.fold_columns:
        own = fold.training.columns(panel).values
        stored["refitted"] = {name: calls(model.predict(own)) for name, model in models.items()}
    return stored
