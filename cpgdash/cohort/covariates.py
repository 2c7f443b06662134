"""The sheet's columns as covariates: what the clinic already knows."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cpgdash import sheet
from cpgdash.cohort.outcome_column import outcome_columns
from cpgdash.cohort.study import Study
from cpgdash.errors import InputError, listed
from cpgdash.evaluation.association import explained_by_terms
from cpgdash.outcomes.numbers import refuse_implausible
from cpgdash.panels.covariates import FEWEST_SUBJECTS, Covariate, as_numbers
from cpgdash.settings.study import StudySettings
from cpgdash.training import Covariates

MOST_LEVELS = 60
_SETTING = "study.covariates"
_SAME = 0.999  # of the outcome's variance


def _refusal(name: object, why: str) -> InputError:
    return InputError(f"The covariate '{name}' {why}", setting=_SETTING)


def parsed(cells: pd.Series, *, allow_extremes: bool = True) -> NDArray:
    """The values of one column, as numbers if most are. Raises InputError if no model could learn from it."""
    filled = cells[cells != ""]
    sizes = filled.value_counts()
    if len(filled) < len(cells) / 2:
        raise _refusal(
            cells.name,
            f"is missing in {len(cells) - len(filled):,} of {len(cells):,} samples. Fill it in, or leave it out.",
        )
    if len(sizes) < 2:
        raise _refusal(cells.name, f"is '{sizes.index[0]}' in every sample. A constant tells nothing: leave it out.")
    if np.isfinite(sheet.numbers(filled)).mean() > 0.5:
        numbers = as_numbers(cells, _SETTING)
        try:
            refuse_implausible(filled, as_number=False, allow_extremes=allow_extremes)
        except InputError as fault:
            raise InputError(str(fault), setting=_SETTING) from None
        return numbers
    common = sizes[sizes >= FEWEST_SUBJECTS]
    if not 2 <= len(common) <= MOST_LEVELS or common.sum() < len(filled) / 2:
        raise _refusal(
            cells.name,
            f"is text with {len(sizes):,} different values, such as {listed(sizes.index, most=3)}. Text has to "
            f"name 2 to {MOST_LEVELS} groups of {FEWEST_SUBJECTS} samples or more. Group its values, or leave it out.",
        )
    return cells.to_numpy(object)


def _restates_outcome(study: Study, name: str, values: NDArray) -> bool:
    terms = Covariate.fit(name, values, study.families).terms(values)
    return bool((explained_by_terms(study.target.terms(study.outcome), terms) > _SAME).all())


def read_covariates(study: Study, samples: pd.DataFrame, names: Sequence[str], settings: StudySettings) -> Covariates:
    """The named columns, with an entry per sample of the study."""
    found, of_outcome = {}, outcome_columns(samples.loc[study.ids], settings) if names else ()
    for name in names:
        cells = sheet.column(samples, name, _SETTING)[study.ids]
        if name not in of_outcome:
            found[name] = parsed(cells, allow_extremes=settings.allow_extremes)
        if name not in found or _restates_outcome(study, name, found[name]):
            raise _refusal(name, "is the outcome itself, or says the same, so no CpG could add to it. Leave it out.")
    return found
