"""From a dataset and its settings to a Study, with a note for every sample left out and everything inferred."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cpgdash.analysis import sheet
from cpgdash.analysis.outcome import outcome_of
from cpgdash.analysis.relatives import Relatives, find_relatives, likely_subject_column
from cpgdash.analysis.study import Study
from cpgdash.errors import InputError, counted, listed
from cpgdash.evaluation.relatives import joined
from cpgdash.filtering.settings import PAIRED_TESTS
from cpgdash.intake import Dataset
from cpgdash.settings import Settings
from cpgdash.settings.study import StudySettings

FEWEST_PER_CLASS = 3
FEWEST_FOR_NUMBERS = 10
_CONTROL_CLASS = re.compile(r"controls?|ctrl|normal|healthy|reference", re.I)


def _named_or_found(samples: pd.DataFrame, given: str | None, pattern: re.Pattern[str], key: str) -> pd.Series | None:
    name = given or next(iter(sheet.named_like(samples, pattern)), None)
    return None if name is None else sheet.column(samples, name, f"study.{key}")


def _replicates(samples: pd.DataFrame, settings: StudySettings) -> pd.Series | None:
    """The replicates column. One found by name is not taken if it only numbers the repeats, as in 1, 2, 1, 2."""
    cells = _named_or_found(samples, settings.replicate, sheet.REPLICATE, "replicate")
    if cells is None or settings.replicate:
        return cells
    labelled = cells[(cells != "") & (samples[settings.target] != "")]
    return None if len(labelled) and labelled.value_counts().max() > max(4, len(samples) / 10) else cells


def _controls(samples: pd.DataFrame, replicates: pd.Series | None, settings: StudySettings) -> pd.Index:
    if settings.control:
        if replicates is None:
            raise InputError("Name the replicates column, in which the control is found.", setting="study.replicate")
        sheet.require_values(replicates, [settings.control], "study.control")
        return samples.index[replicates == settings.control]
    if replicates is None:
        return samples.index[:0]
    sizes = replicates[(replicates != "") & (samples[settings.target] == "")].value_counts()
    return samples.index[replicates == sizes.idxmax()] if len(sizes) and sizes.max() > 1 else samples.index[:0]


def _wanted(dataset: Dataset, samples: pd.DataFrame, settings: Settings, notes: list[str]) -> pd.DataFrame:
    for name, values in settings.study.include.items():
        sheet.require_values(sheet.column(dataset.samples, name, "study.include"), values, "study.include")
        samples = samples[sheet.column(samples, name, "study.include").isin(values)]
    for name in settings.validation.fold_columns:
        unassigned = sheet.column(samples, name, "validation.fold_columns") == ""
        if len(named := samples.index[unassigned & (samples[settings.study.target] != "")]):
            notes.append(f"Left out, with no fold in '{name}': {listed(named, most=20)}.")
        samples = samples.drop(named)
    if samples.empty:
        raise InputError("No sample meets all the conditions. Loosen them.", setting="study.include")
    return samples


def _without_rare(outcome: pd.Series, families: NDArray, notes: list[str]) -> NDArray[np.bool_]:
    """True for the samples of classes that are large enough to be both learned and tested."""
    sizes = pd.Series(families).groupby(outcome.to_numpy(), observed=True).nunique()
    rare = sizes[sizes < FEWEST_PER_CLASS]
    described = ", ".join(f"'{name}' has {size}" for name, size in sizes.head(12).items())
    if len(sizes) < 2:
        raise InputError(
            f"All {counted(len(outcome), 'sample')} in use are '{sizes.index[0]}' in '{outcome.name}': one class only. "
            "A panel tells two or more apart: pick another outcome, or use more samples.",
            setting="study.target",
        )
    if len(sizes) - len(rare) < 2:
        raise InputError(
            f"Too few samples: two classes of '{outcome.name}' need at least {FEWEST_PER_CLASS} subjects each, "
            f"but {described}. Merge classes, or add samples.",
            setting="study.target",
        )
    if len(rare):
        notes.append(f"Classes left out, with fewer than {FEWEST_PER_CLASS} subjects: {listed(rare.index, most=20)}.")
    return ~outcome.isin(rare.index).to_numpy()


def _require_spread(outcome: pd.Series, families: NDArray) -> None:
    if (subjects := len(np.unique(families))) < FEWEST_FOR_NUMBERS or outcome.nunique() < 2:
        raise InputError(
            f"Too few samples: predicting '{outcome.name}' as a number needs at least {FEWEST_FOR_NUMBERS} subjects "
            f"whose values differ, but there are {subjects}, with {counted(outcome.nunique(), 'value')}.",
            setting="study.target",
        )


def _kin(
    dataset: Dataset, samples: pd.DataFrame, replicates: pd.Series | None, settings: Settings
) -> tuple[NDArray, NDArray, Relatives]:
    """Subjects, families, and what was noticed. Ready-made folds are left as they are, whatever is noticed."""
    study, given_folds = settings.study, settings.validation.fold_columns
    taken = {study.target, study.batch, settings.validation.hold_out_column, getattr(replicates, "name", None)}
    noticed = None if study.subject else likely_subject_column(samples, taken | set(given_folds))
    relatives = find_relatives(dataset, dataset.samples.index.get_indexer(samples.index), noticed)
    infer = study.keep_replicates_together and not given_folds
    name = study.subject or (noticed if infer else None)
    subjects = sheet.groups(sheet.column(samples, name, "study.subject")) if name else np.arange(len(samples))
    pairs = relatives.pairs if infer else []
    if replicates is not None and (infer or study.replicate):
        cells = replicates[samples.index]
        first = dict(zip(cells[::-1], cells.index[::-1], strict=True))
        pairs += [(first[value], sample) for sample, value in cells.items() if value]
    return subjects, joined(subjects, [tuple(samples.index.get_indexer(pair)) for pair in pairs]), relatives


def families_of(dataset: Dataset, settings: Settings) -> tuple[pd.Series, Relatives]:
    """A code for every sample but the control DNA, labelled or not. Samples of one person share theirs."""
    replicates = _replicates(dataset.samples, settings.study)
    samples = dataset.samples.drop(_controls(dataset.samples, replicates, settings.study))
    _, families, relatives = _kin(dataset, samples, replicates, settings)
    return pd.Series(families, samples.index), relatives


def _reference(classes: tuple[str, ...], settings: Settings, notes: list[str]) -> int | None:
    """Matched pairs of several diseases are each paired with a control, so a paired test looks for that class."""
    name = settings.study.reference
    if name is None:
        controls = [name for name in classes if _CONTROL_CLASS.fullmatch(name)]
        if len(classes) < 3 or len(controls) != 1 or settings.filter.test not in PAIRED_TESTS:
            return None
        name = controls[0]
        notes.append(f"The paired test takes '{name}' as the reference class, going by its name.")
    if name not in classes:
        choices = f"The classes are {listed(classes, most=20)}." if classes else "A numeric outcome has none."
        raise InputError(f"The reference '{name}' is not a class. {choices}", setting="study.reference")
    return classes.index(name)


def _per_column(dataset: Dataset, cells: pd.Series | None) -> NDArray | None:
    return None if cells is None else sheet.codes(cells.reindex(dataset.samples.index, fill_value=""))


def enrol(dataset: Dataset, settings: Settings, sealed: Collection[str], notes: list[str]) -> Study:
    study = settings.study
    if not study.target:
        raise InputError("Pick the outcome: the column that the panel should predict.", setting="study.target")
    if sheet.column(dataset.samples, study.target, "study.target").name not in dataset.samples.columns:
        raise InputError(f"'{study.target}' holds the sample ids. Pick the diagnosis or group.", setting="study.target")
    if unknown := [name for name in study.exclude if name not in dataset.samples.index]:
        raise InputError(f"There is no sample {listed(unknown)} to leave out.", setting="study.exclude")
    samples = dataset.samples.drop([*sealed, *study.exclude], errors="ignore")
    if sealed:
        notes.append(f"{counted(len(sealed), 'sealed sample')} take no part in this run.")
    replicates = _replicates(samples, study)
    chips = _named_or_found(samples, study.chip, sheet.CHIP, "chip")
    if len(controls := _controls(samples, replicates, study)):
        notes.append(f"{counted(len(controls), 'sample')} of the control DNA are not classified.")
    outcome = outcome_of(dataset, _wanted(dataset, samples.drop(controls), settings, notes), study, notes)
    subjects, families, relatives = _kin(dataset, samples.loc[outcome.index], replicates, settings)
    if outcome.dtype == "category":
        kept = _without_rare(outcome, families, notes)
        outcome, subjects, families = outcome[kept].cat.remove_unused_categories(), subjects[kept], families[kept]
        classes, values = tuple(outcome.cat.categories), outcome.cat.codes.to_numpy(np.intp)
    else:
        _require_spread(outcome, families)
        classes, values = (), outcome.to_numpy(float)
    return Study(
        target=study.target,
        classes=classes,
        reference=_reference(classes, settings, notes),
        relatives=relatives,
        ids=outcome.index.to_numpy(object),
        columns=dataset.samples.index.get_indexer(outcome.index),
        outcome=values,
        subjects=subjects,
        families=families,
        batches=sheet.codes(sheet.column(samples, study.batch, "study.batch")[outcome.index]) if study.batch else None,
        replicates=_per_column(dataset, replicates),
        chips=_per_column(dataset, chips),
        controls=dataset.samples.index.get_indexer(controls),
    )
