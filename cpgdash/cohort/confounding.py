"""How far the sheet's batch columns are entangled with the outcome."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import BaseModel
from scipy.special import chdtrc

from cpgdash import sheet
from cpgdash.cohort.study import Study
from cpgdash.errors import InputError
from cpgdash.evaluation.association import explained_by_groups

_BEYOND_CHANCE = 0.01


class BatchColumn(BaseModel, frozen=True):
    column: str
    share: float  # of the outcome's variance that it explains
    total: bool  # whether each of its batches holds one outcome only
    counts: dict[str, list[int]] | None  # per batch, the samples of each class; None without classes
    crossed: bool = False  # whether it cuts across the named batches, so that leaving one of them out does not test it


def _crosses(batches: NDArray, codes: NDArray) -> bool:
    """Whether any batch holds more than one of the codes."""
    known = batches >= 0
    return bool((pd.Series(codes[known]).groupby(batches[known]).nunique() > 1).any())


def _is_total(outcome: NDArray, batches: NDArray) -> bool:
    codes = np.unique(outcome, return_inverse=True)[1]
    return len(set(codes[batches >= 0])) > 1 and not _crosses(batches, codes)


def refuse_confounded(study: Study, name: str | None) -> None:
    if study.batches is not None and _is_total(study.outcome, study.batches):
        raise InputError(
            f"Each batch in '{name}' holds only one value of '{study.target.name}', so the two are totally "
            "confounded: no method can tell a marker of the outcome from a marker of the batch. Add samples so that "
            "some batches hold several. "
            "If this column is not a technical one, pick another or clear the Batch field.",
            setting="study.batch",
        )


def _beyond_chance(share: float, samples: int, groups: int) -> bool:
    """Whether the groups explain more, by this adjusted share, than those of a random layout would."""
    return bool(chdtrc(groups - 1, samples - 1 - (1 - share) * (samples - groups)) < _BEYOND_CHANCE)


def batch_columns(study: Study, samples: pd.DataFrame, named: str | None) -> list[BatchColumn]:
    """The named batch column, each that is named like one, and the position on the chip if the outcome follows it."""
    target, found = study.target, []
    usual = [*([named] if named else []), *sheet.named_like(samples, sheet.BATCH)]
    for name in dict.fromkeys([*usual, *sheet.named_like(samples, sheet.PLACE_ON_CHIP)]):
        cells = sheet.column(samples, name, "study.batch")[study.ids]
        batches = sheet.codes(cells)
        if name == target.name or not 1 < cells.nunique() <= len(cells) * 0.75:
            continue
        share = float(explained_by_groups(target.terms(study.outcome), batches).mean())
        if name not in usual and not _beyond_chance(share, len(cells), cells.nunique()):
            continue
        table = pd.crosstab(cells.to_numpy(), target.class_codes(study.outcome))
        counts = dict(zip(table.index, table.to_numpy().tolist(), strict=True)) if table.shape[1] > 1 else None
        total = _is_total(study.outcome, batches)
        crossed = study.batches is not None and _crosses(batches, study.batches)
        found.append(BatchColumn(column=name, share=share, total=total, counts=counts, crossed=crossed))
    return found
