"""A run's frozen panel on samples that it never saw: another dataset, or the sealed hold-out."""

import hashlib
import time
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cpgdash import panels, storage
from cpgdash.analysis import sheet
from cpgdash.analysis.checks.base import Status
from cpgdash.analysis.outcome import outcome_of
from cpgdash.analysis.result import Result
from cpgdash.errors import InputError, counted
from cpgdash.intake import Dataset

Trial = dict[str, Any]  # what `panels.holds_elsewhere` gives, with `copies`, `shared`, `status` and `finding`
_FOLDER = "elsewhere"
_FEWEST_PROBES, _MOST_PROBES = 20, 300
_ROUNDING = 0.004  # root mean square, in beta: above what two decimals lose, below any repeat measurement


def _copies(own: Dataset, known: NDArray, other: Dataset, columns: NDArray) -> NDArray[np.bool_]:
    """Which of the other dataset's `columns` are `known` columns of our own, whatever they are called there."""
    if own.checksum == other.checksum:
        return np.isin(columns, known)
    some = other.probes[:: max(1, len(other.probes) // 20_000)]
    common = some[own.probes.get_indexer(some) >= 0]
    common = common[:: -(-len(common) // _MOST_PROBES) or 1]
    if len(common) < _FEWEST_PROBES:
        return np.zeros(len(columns), bool)
    ours, theirs = own.rows(common)[:, known], other.rows(common)[:, columns]
    (x, has_x), (y, has_y) = ((np.nan_to_num(side).astype(float), 1.0 - np.isnan(side)) for side in (theirs, ours))
    squares, both = (x * x).T @ has_y + has_x.T @ (y * y) - 2 * x.T @ y, has_x.T @ has_y
    return ((squares <= both * _ROUNDING**2) & (both >= _FEWEST_PROBES)).any(axis=1)


def _subject_column(result: Result, other: Dataset) -> str | None:
    name = result.settings.study.subject or result.study.relatives.column
    return name if name in other.samples.columns else None


def _namesakes(result: Result, own: Dataset, samples: pd.DataFrame, subject: str | None) -> int:
    """How many of `samples` have the id, or the subject, of a sample of the run."""
    shared = samples.index.isin(result.study.ids)
    if subject in own.samples.columns:
        shared |= samples[subject].isin(set(own.samples[subject][result.study.ids]) - {""}).to_numpy()
    return int(shared.sum())


def _labels(result: Result, other: Dataset, target: str, columns: NDArray) -> pd.Series:
    """The column `target`, merged or cut as the run's own outcome was."""
    settings = result.settings.study.model_copy(update={"target": target})
    cells = sheet.column(other.samples, target, "study.target")
    if settings.time_points and not settings.cuts and not result.study.numeric:
        # The run cut at its own median, which its first class names: "under 120 CpGs changed".
        settings = settings.model_copy(update={"cuts": [float(result.study.classes[0].split()[1])]})
    if settings.time_points or (settings.cuts and not cells.isin(result.study.classes).any()):
        return outcome_of(other, other.samples.iloc[columns], settings, []).astype(str).reindex(cells.index).fillna("")
    return cells.replace({old: new for new, olds in settings.merge.items() for old in olds})


def _merits(result: Result, score: Mapping[str, Any]) -> list[float]:
    """The worst end, the estimate and the best end, signed so that higher is better."""
    return sorted(score[end] * (-1 if result.study.numeric else 1) for end in ("low", "estimate", "high"))


def _judged(result: Result, trial: Trial) -> tuple[Status, str]:
    """The status, and what stands against a pass."""
    if trial["scores"] is None:
        return "open", ""
    if len(trial["classes"]) - len(trial["absent_classes"]) == 1:
        return "warn", ""
    (worst, found, best), (least, promised, _) = (
        _merits(result, trial["scores"][result.metric]),
        _merits(result, result.score),
    )
    chance = trial["chance"] * (-1 if result.study.numeric else 1)
    if found <= chance:
        return "fail", "that is no better than guessing"
    if trial["shared"]:
        return "warn", "some of them may be the run's own patients"
    if found < least and best < promised:
        return "warn", "that falls short of the headline"
    return ("warn", "the interval does not rule out guessing") if worst <= chance else ("pass", "")


def try_elsewhere(
    result: Result, own: Dataset, other: Dataset, target: str, columns: NDArray, *, sealed: Collection[str] = ()
) -> Trial:
    """Score the matrix `columns` of `other` against its column `target`, with the model whose figure is the headline.

    `own` is the run's dataset. Copies of the run's samples are left out, and so are those of its `sealed` ones.
    """
    known = np.r_[result.study.columns, np.flatnonzero(own.samples.index.isin(sealed))]
    copies = _copies(own, known, other, columns)
    if copies.all():
        raise InputError("Each of those samples is sealed or was used by this run, so they are no test. Pick others.")
    columns, subject = columns[~copies], _subject_column(result, other)
    labelled = replace(other, samples=other.samples.assign(**{target: _labels(result, other, target, columns)}))
    if points := result.settings.study.time_points:  # the later samples served only to make the labels
        columns = columns[other.samples[target].iloc[columns] == points[0]]
    predict = None if result.headline_is_formula else result.refit(result.summary["primary"]).predict
    trial = panels.holds_elsewhere(result.frozen, labelled, target, columns=columns, subject=subject, predict=predict)
    trial |= {"copies": int(copies.sum()), "shared": _namesakes(result, own, other.samples.iloc[columns], subject)}
    if trial["copies"]:
        trial["verdict"] += (
            f" Left out, as the run's own{' or sealed' * bool(len(sealed))}: {counted(trial['copies'], 'sample')}."
        )
    if trial["shared"]:
        trial["verdict"] += (
            f" Sharing an id or a subject with the run's samples: {counted(trial['shared'], 'sample')}; if they are "
            "the same people, this figure is too good."
        )
    status, doubt = _judged(result, trial)
    figure = trial["verdict"].partition(". ")[0].rstrip(".")
    finding = figure[0].lower() + figure[1:] + (f"; {doubt}" if doubt else "")
    return trial | {"status": status, "finding": finding}


def try_sealed(result: Result, own: Dataset, sealed: Collection[str]) -> Trial:
    """Score the sealed samples that meet the run's conditions."""
    settings, samples = result.settings.study, own.samples
    wanted = samples.index.isin(sealed) & ~samples.index.isin(settings.exclude)
    for name, values in settings.include.items():
        wanted &= sheet.column(samples, name, "study.include").isin(values).to_numpy()
    if not wanted.any():
        raise InputError("No sealed sample meets this run's conditions, so the hold-out stays sealed.")
    return try_elsewhere(result, own, own, settings.target, np.flatnonzero(wanted))


def keep_trial(folder: Path, trial: Trial, *, dataset: str, dataset_id: str) -> None:
    """A later trial on the same dataset and column replaces this one."""
    name = hashlib.sha256(f"{dataset_id}/{trial['target']}".encode()).hexdigest()[:16]
    about = {"dataset": dataset, "dataset_id": dataset_id, "at": time.time()}
    storage.write_json(folder / _FOLDER / f"{name}.json", trial | about)


def read_trials(folder: Path) -> list[Trial]:
    """Newest first."""
    return sorted(map(storage.read_json, (folder / _FOLDER).glob("*.json")), key=lambda trial: -trial["at"])
