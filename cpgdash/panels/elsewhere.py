"""Does the panel hold on another dataset? Its calls against the labels there."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cpgdash.errors import InputError, counted, listed
from cpgdash.evaluation.wording import score_text
from cpgdash.intake.dataset import Dataset
from cpgdash.panels.panel import Panel
from cpgdash.panels.scoring import Predict, absent_probes, score_betas


def holds_elsewhere(
    panel: Panel,
    dataset: Dataset,
    target: str,
    *,
    columns: NDArray | None = None,
    subject: str | None = None,
    predict: Predict | None = None,
) -> dict[str, Any]:
    """Compare calls with the column `target`, on the matrix `columns` given, by default all.

    Every sample is counted once, under `unlabelled`, `unseen_classes`, `no_call` or `scored`. A CpG that the dataset
    lacks is missing in every sample, so the panel's own rule decides whether there is a call. `scores` is what
    `evaluation.metrics.model_scores` gives, or None if nothing could be scored. `predict` is as in `score_betas`.
    """
    chosen = slice(None) if columns is None else columns
    sheet = dataset.samples.iloc[chosen]
    labels = _column(sheet, target)
    betas = dataset.rows(panel.probes).T[chosen]
    calls = score_betas(panel, betas, sheet.index, predict=predict)
    truth = _truth(panel, labels, target)
    labelled, known = (labels != "").to_numpy(), ~np.isnan(truth)
    called = (calls["missing_cpgs"] <= panel.most_missing).to_numpy()
    scored = known & called
    subjects = _subjects(sheet, subject)
    unseen = labelled & ~known
    outputs = calls[[f"probability_{name}" for name in panel.classes] or ["predicted"]].to_numpy()
    found = {
        "target": target,
        "classes": list(panel.classes),
        "samples": len(sheet),
        "unlabelled": int(np.sum(~labelled)),
        "unseen_classes": {
            label: dict(Counter(calls["predicted"][unseen & (labels == label)].replace("", "no call")))
            for label in labels[unseen].unique()
        },
        "no_call": int(np.sum(known & ~called)),
        "scored": int(scored.sum()),
        "absent_cpgs": absent_probes(panel, dataset),
        "filled": int(np.sum(scored & (calls["missing_cpgs"] > 0))),
        "far_from_training": int(np.sum(scored & calls["far_from_training"])),
        "absent_classes": [name for code, name in enumerate(panel.classes) if code not in truth[scored]],
        **_measure(panel, outputs[scored], truth[scored], subjects[scored]),
    }
    return {**found, "verdict": " ".join([_headline(panel, found), *_caveats(found)])}


def _column(sheet: pd.DataFrame, name: str) -> pd.Series:
    if name not in sheet:
        raise InputError(f"That dataset has no column '{name}'. Its columns are: {listed(sheet.columns) or 'none'}.")
    return sheet[name]


def _subjects(sheet: pd.DataFrame, subject: str | None) -> NDArray:
    """A code per sample. One without a subject is a subject of its own."""
    alone = -1 - np.arange(len(sheet))
    if subject is None:
        return alone
    names = _column(sheet, subject)
    return np.where(names == "", alone, pd.factorize(names)[0])


def _truth(panel: Panel, labels: pd.Series, target: str) -> NDArray:
    """The class code or the number; NaN for a blank, and for a class that the panel was never taught."""
    if panel.numeric:
        numbers = pd.to_numeric(labels, errors="coerce").to_numpy(np.float64)
        if len(bad := labels[~np.isfinite(numbers) & (labels != "")].unique()):
            raise InputError(f"The panel predicts a number, but '{target}' holds {listed(bad)}. Pick a numeric column.")
        return numbers
    codes = {name.strip().casefold(): code for code, name in enumerate(panel.classes)}
    exact = {name: code for code, name in enumerate(panel.classes)}
    truth = np.array([exact.get(label, codes.get(label.strip().casefold(), np.nan)) for label in labels], np.float64)
    if np.isnan(truth).all():
        raise InputError(
            f"'{target}' holds none of the panel's classes ({listed(panel.classes)}). "
            "Pick the column that does, or rename the labels in the sample sheet."
        )
    return truth


def _measure(panel: Panel, outputs: NDArray, truth: NDArray, subjects: NDArray) -> dict[str, Any]:
    from cpgdash.evaluation.metrics import HeldOut, model_scores

    if not len(truth):
        return {"scores": None, "chance": None}
    outcome = truth if panel.numeric else truth.astype(np.intp)
    held = HeldOut(outcome, subjects, len(panel.classes), np.arange(len(truth)), resampled=False)
    return {"scores": model_scores(held, outputs), "chance": held.chance}


def _headline(panel: Panel, found: dict[str, Any]) -> str:
    if found["scores"] is None:
        return "No sample could be scored."
    samples = f"On {counted(found['scored'], 'sample')}"
    if panel.numeric:
        error = found["scores"]["mean_absolute_error"]
        return (
            f"{samples} the panel is off by {error['estimate']:.3g} on average ({error['low']:.3g} to "
            f"{error['high']:.3g}); guessing their median is off by {found['chance']:.3g}."
        )
    share = found["scores"]["balanced_accuracy"]
    figure = score_text(share, numeric=False)
    if len(panel.classes) - len(found["absent_classes"]) == 1:
        return f"{samples}, all of one class, the panel calls {figure} right; that alone is no accuracy."
    return f"{samples} the panel's balanced accuracy is {figure}; chance is {found['chance']:.0%}."


def _caveats(found: dict[str, Any]) -> list[str]:
    unseen = sum(sum(calls.values()) for calls in found["unseen_classes"].values())
    caveats = {
        f"CpGs that the dataset lacks: {listed(found['absent_cpgs'])}.": found["absent_cpgs"],
        f"Scored with missing values filled in: {counted(found['filled'], 'sample')}.": found["filled"],
        f"No call, for too many missing values: {counted(found['no_call'], 'sample')}.": found["no_call"],
        f"Left out, in unseen classes ({listed(found['unseen_classes'])}): {counted(unseen, 'sample')}.": unseen,
        f"Left out, without a label: {counted(found['unlabelled'], 'sample')}.": found["unlabelled"],
        f"Classes not tested: {listed(found['absent_classes'])}.": found["scored"] and found["absent_classes"],
        f"Unlike the training samples: {counted(found['far_from_training'], 'sample')}.": found["far_from_training"],
    }
    return [caveat for caveat, applies in caveats.items() if applies]
