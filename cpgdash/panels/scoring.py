"""Calls on new samples, with what should make a reader doubt them."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cpgdash import derived
from cpgdash.annotation import builtin
from cpgdash.errors import InputError, counted, listed
from cpgdash.intake.dataset import Dataset
from cpgdash.panels.panel import Panel, distances
from cpgdash.panels.predictor import Predictor, call_columns
from cpgdash.panels.sentinels import Finding
from cpgdash.training import Covariates

_ALL = slice(None)
# Another laboratory's good arrays lie further out than the training ones, and sentinels catch the failed ones.
_LEEWAY = 1.5
_FAULTS = {
    Finding.SCRAMBLED: "No call: the array looks failed, as CpGs that are always low or always high are not.",
    Finding.SQUEEZED: "The array may have failed: CpGs that are always unmethylated read too high.",
    Finding.NOISY: "The array may have failed: CpGs that hardly vary are noisy.",
}


def absent_probes(panel: Panel, dataset: Dataset) -> list[str]:
    return [probe for probe in compress(panel.ids_in(dataset.probes), panel.needed) if probe not in dataset.probes]


def panel_betas(panel: Panel, dataset: Dataset) -> NDArray:
    """The panel's betas, samples in rows. A dataset that lacks any of its CpGs is refused."""
    if absent := absent_probes(panel, dataset):
        raise InputError(
            f"The matrix lacks {len(absent)} of the panel's {counted(len(panel.probes), 'CpG')}: "
            f"{listed(absent, most=30)}. Use a matrix that has them all, or ban these CpGs and select a new panel."
        )
    return dataset.rows(panel.ids_in(dataset.probes)).T


@dataclass(frozen=True)
class ArrayChecks:
    """What CpGs outside the panel say of each sample."""

    findings: NDArray[np.intp]  # a `Finding` from the sentinels
    markers: NDArray | None = None  # the betas of the panel's markers, if it has any

    @classmethod
    def none(cls, samples: int) -> "ArrayChecks":
        return cls(np.full(samples, Finding.UNCHECKED))


def array_checks(panel: Panel, dataset: Dataset, columns: NDArray | slice = _ALL) -> ArrayChecks:
    """For the matrix's `columns`, from as many of the panel's sentinels and markers as it has."""
    sentinels, markers = (
        dataset.rows(each.probes).T[columns] if each else None for each in (panel.sentinels, panel.markers)
    )
    if panel.sentinels is None or sentinels is None:
        return ArrayChecks(np.full(len(dataset.samples), Finding.UNCHECKED)[columns], markers)
    return ArrayChecks(panel.sentinels.check(sentinels), markers)


def checked_with(panel: Panel, checks: ArrayChecks) -> str | None:
    """What could not be checked about these samples; None if all were checked in full."""
    findings = checks.findings
    limit = "That catches some failed samples, but far from all: noise can look like a class."
    if panel.bridge:
        return (
            "This panel takes the readings of the assay that it was bridged to, and not an array's betas. Samples "
            f"are checked on its own CpGs alone. {limit}"
        )
    if not (unchecked := int(np.sum(findings == Finding.UNCHECKED))):
        return None
    why = "the data lack its" if panel.sentinels else "it has no"
    what = "other CpGs, which read alike in every sound sample"
    which = f"{unchecked:,} of {len(findings):,} samples" if unchecked < len(findings) else "Samples"
    return f"{which} were checked on the panel's own CpGs alone, as {why} sentinels ({what}). {limit}"


def sheet_for(panel: Panel, dataset: Dataset) -> pd.DataFrame:
    """The dataset's sheet, with any derived columns that the panel has as covariates and that its betas give."""
    if panel.adjusted is None:
        return dataset.samples
    return derived.for_columns(dataset, builtin(), [covariate.name for covariate in panel.adjusted.covariates])


def predictor_for(panel: Panel, columns: Container[str]) -> Predictor:
    """The formula with covariates if all of them are among a sheet's `columns`; else that on the CpGs alone."""
    adjusted = panel.adjusted_predictor
    return adjusted if all(covariate.name in columns for covariate in adjusted.covariates) else panel.predictor


def covariates_for(predictor: Predictor, samples: pd.DataFrame) -> Covariates:
    if absent := [covariate.name for covariate in predictor.covariates if covariate.name not in samples]:
        raise InputError(f"This model needs the covariates {listed(absent)}. Give them, or use the frozen formula.")
    return {covariate.name: covariate.read(samples[covariate.name]) for covariate in predictor.covariates}


def scored_with(panel: Panel, columns: Container[str]) -> str | None:
    """Which of its two formulas a panel with covariates uses for this sheet, and how good that is."""
    if panel.adjusted is None:
        return None
    names, metric = [covariate.name for covariate in panel.adjusted.covariates], panel.outcome.metric
    absent = [name for name in names if name not in columns]
    used = f"the CpGs alone, for want of {listed(absent)}" if absent else f"the CpGs and {listed(names)}"
    score = panel.adjusted.score_without if absent else panel.adjusted.score
    expect = f": expect {metric.stated(score['estimate'])} ({metric.format.ends(score)})" if score else ""
    return f"Scored with {used}{expect}."


def score(panel: Panel, dataset: Dataset, *, predictor: Predictor | None = None) -> pd.DataFrame:
    """Score every sample of a dataset, with the panel's covariates and sentinels if it has them; see `score_betas`."""
    betas, sheet, checks = panel_betas(panel, dataset), sheet_for(panel, dataset), array_checks(panel, dataset)
    return score_betas(panel, betas, sheet.index, sheet=sheet, predictor=predictor, checks=checks)


def called(panel: Panel, betas: NDArray, checks: ArrayChecks) -> NDArray[np.bool_]:
    """Which samples get a call. `betas` are from `Panel.as_betas`."""
    return panel.predictor.called(betas) & (checks.findings != Finding.SCRAMBLED)


def score_betas(
    panel: Panel,
    betas: NDArray,
    samples: Sequence[str],
    *,
    sheet: pd.DataFrame | None = None,
    predictor: Predictor | None = None,
    checks: ArrayChecks | None = None,
) -> pd.DataFrame:
    """A row per sample: the call, probabilities, and marks. Too many gaps or a failed array give no call.

    `sheet` has a row per sample, for the covariates. `predictor` is another model on the panel's CpGs, to use in place
    of the formula. A bridged panel takes its assay's readings as `betas`.
    """
    sheet = pd.DataFrame() if sheet is None else sheet
    predictor = predictor or predictor_for(panel, sheet.columns)
    betas, checks = panel.as_betas(betas), checks or ArrayChecks.none(len(betas))
    covariates, gaps = covariates_for(predictor, sheet), np.isnan(betas)
    scores, findings = predictor.scores(betas, covariates), checks.findings
    far = distances(panel.profiles, betas) > panel.far_beyond * np.where(findings == Finding.PASSED, _LEEWAY, 1)
    calls = call_columns(predictor.target, scores, predictor.decided(scores), called(panel, betas, checks))
    rivals = np.full(len(betas), "", object)
    if panel.markers and checks.markers is not None:
        rivals = np.where(findings > Finding.PASSED, "", panel.markers.disputed(checks.markers, calls["predicted"]))
    unknown = [np.isnan(each.measured(covariates[each.name])).any(axis=1) for each in predictor.covariates]
    names = np.array([*panel.probes, *covariates])
    filled = [names[row] for row in np.column_stack([gaps, *unknown])]
    columns = {
        **calls,
        "missing_cpgs": gaps.sum(axis=1),
        "far_from_training": far | (findings > Finding.PASSED),
        "note": [_note(panel, *marks) for marks in zip(gaps, filled, far, findings, rivals, strict=True)],
    }
    if panel.adjusted:
        columns["scored_with"] = ["CpGs and covariates" if covariates else "CpGs alone"] * len(betas)
    if panel.markers:
        columns["second_opinion"] = rivals
    return pd.DataFrame(columns, index=pd.Index(samples, name="sample"))


def _note(panel: Panel, gaps: NDArray, filled: NDArray, far: bool, finding: Finding, rival: str) -> str:
    notes = []
    if gaps.sum() > panel.most_missing:
        notes.append(f"No call: {gaps.sum()} of {counted(len(gaps), 'CpG')} missing, {panel.most_missing} allowed.")
    elif len(filled):
        notes.append(f"Missing, and filled with a typical value: {listed(filled)}.")
    if finding in _FAULTS:
        notes.append(_FAULTS[finding])
    elif far:
        notes.append("Unlike the training samples: check the sample and the assay.")
    if rival:
        notes.append(f"Doubt this call: CpGs outside the panel look like '{rival}'.")
    return " ".join(notes)
