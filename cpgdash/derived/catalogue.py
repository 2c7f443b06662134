"""The derived columns that ship with cpgdash, and which of them a dataset is offered."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cpgdash.annotation import Annotation
from cpgdash.derived.blood import cell_shares
from cpgdash.derived.column import DerivedColumn, as_cells
from cpgdash.derived.scores import LinearScore
from cpgdash.derived.sex import sex_column
from cpgdash.derived.tables import shipped
from cpgdash.intake import Dataset

_LEAST_FILLED = 2 / 3  # the share of the samples that must have a value


def _horvath_years(score: NDArray) -> NDArray:
    """Undo the clock's scale, which is logarithmic up to the age of 20 and linear from there."""
    return np.where(score < 0, 21 * np.exp(score) - 1, 21 * score + 20)


@dataclass(frozen=True)
class _ShippedScore:
    name: str
    family: str
    table: str
    credit: str
    style: str
    intercept: float = 0
    transform: Callable[[NDArray], NDArray] = np.asarray

    def column(self, dataset: Dataset, annotation: Annotation) -> DerivedColumn:
        scores, overlap = LinearScore(shipped(self.table)["weight"], self.intercept).of(dataset, annotation)
        cells = as_cells(self.transform(scores), self.style)
        return DerivedColumn(self.name, self.family, f"{self.credit}, from {overlap}.", cells)


_SCORES = (
    _ShippedScore(
        "Horvath age (derived)",
        "epigenetic ages",
        "horvath",
        "Years by the multi-tissue clock of Horvath (2013)",
        ".2f",
        intercept=0.696,
        transform=_horvath_years,
    ),
    _ShippedScore(
        "Hannum age (derived)", "epigenetic ages", "hannum", "Years by the blood clock of Hannum et al. (2013)", ".2f"
    ),
    _ShippedScore(
        "Smoking score (derived)",
        "smoking score",
        "smoking",
        "The blood score of McCartney et al. (2018), which is higher in smokers",
        ".4f",
    ),
)


def offered(dataset: Dataset, annotation: Annotation) -> list[DerivedColumn]:
    """The columns that can be computed for most of the samples. Only their CpGs' rows are read."""
    columns = [
        *cell_shares(dataset, annotation),
        sex_column(dataset, annotation),
        *(score.column(dataset, annotation) for score in _SCORES),
    ]
    fewest = _LEAST_FILLED * len(dataset.samples)
    return [column for column in columns if column and sum(map(bool, column.cells)) >= fewest]


def with_columns(samples: pd.DataFrame, columns: Iterable[DerivedColumn]) -> pd.DataFrame:
    """The sample table with these columns after its own. A sheet's own column of the same name is kept."""
    return samples.assign(**{new.name: pd.array(new.cells, dtype=str) for new in columns if new.name not in samples})


def extended(dataset: Dataset, annotation: Annotation) -> pd.DataFrame:
    """The sample table with the offered columns."""
    return with_columns(dataset.samples, offered(dataset, annotation))


def for_columns(dataset: Dataset, annotation: Annotation, names: Iterable[str]) -> pd.DataFrame:
    """The sample sheet, `extended` only if it lacks some of these columns."""
    return dataset.samples if set(names) <= set(dataset.samples.columns) else extended(dataset, annotation)
