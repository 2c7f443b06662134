"""Notice samples of one person that the user did not declare, so that no fold tests on a training sample's twin."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cpgdash.analysis import sheet
from cpgdash.evaluation.relatives import duplicates, possible_replicates
from cpgdash.intake import Dataset
from cpgdash.values import imputed, to_m

_PROBES = 10_000
_FEWEST_PROBES, _FEWEST_SAMPLES = 200, 15
MOST_SAMPLES = 5_000


@dataclass(frozen=True)
class Relatives:
    column: str | None = None  # a column that looks like the subject column, where none was named
    duplicates: list[list[str]] = field(default_factory=list)  # [id, id]
    replicates: list[list] = field(default_factory=list)  # [id, id, correlation]
    searched: bool = True  # False where the dataset is too small or too large to search for replicates

    @property
    def pairs(self) -> list[tuple[str, str]]:
        return [(pair[0], pair[1]) for pair in self.duplicates + self.replicates]


def likely_subject_column(samples: pd.DataFrame, besides: set[str | None]) -> str | None:
    """A column with many small groups: one named like a subject if there is one, else one of text."""
    found = []
    for name in samples.columns.difference([name for name in besides if name], sort=False):
        cells = samples[name][samples[name] != ""]
        distinct = cells.nunique()
        if distinct == len(cells) or sheet.BATCH.search(name) or sheet.POSITION.search(name):
            continue
        if sheet.SUBJECT.search(name) and distinct >= max(4, len(cells) / 12) and not _is_measurement(name):
            found.append((0, name))
        elif distinct >= max(4, len(cells) / 3.5) and np.isnan(sheet.numbers(cells)).mean() > 0.9:
            found.append((1, name))
    return min(found, key=lambda entry: entry[0])[1] if found else None


def _is_measurement(name: str) -> bool:
    """`patient_age` describes a patient without naming one."""
    words = "".join(letter if letter.isalpha() else " " for letter in name.lower()).split()
    return bool({"age", "weight", "height", "bmi", "stage", "status", "group", "history", "score"} & set(words))


def find_relatives(dataset: Dataset, columns: NDArray, column: str | None) -> Relatives:
    """Compare the matrix `columns` on CpGs spread evenly over the array."""
    step = -(-len(dataset.betas) // _PROBES)
    betas = np.ascontiguousarray(dataset.betas[::step][:, columns].T)
    ids = dataset.samples.index[columns]
    # On a handful of CpGs, different people can have equal values.
    copies = duplicates(np.nan_to_num(betas, nan=-1)) if betas.shape[1] >= 20 else []
    distinct = np.setdiff1d(np.arange(len(ids)), [copy for _, copy in copies])
    searched = betas.shape[1] >= _FEWEST_PROBES and _FEWEST_SAMPLES <= len(distinct) <= MOST_SAMPLES
    close = possible_replicates(imputed(to_m(betas[distinct]))) if searched else []
    return Relatives(
        column,
        [[ids[one], ids[other]] for one, other in copies],
        [[ids[distinct[one]], ids[distinct[other]], round(r, 3)] for one, other, r in close],
        searched,
    )
