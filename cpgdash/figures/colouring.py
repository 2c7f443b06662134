"""What the samples in a figure are coloured by."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cpgdash.analysis import sheet
from cpgdash.analysis.study import Study
from cpgdash.figures.labels import shortened
from cpgdash.figures.style import colours, plain
from cpgdash.intake import Dataset

NUMBER_SCALE = [[0, "#5b3a9e"], [0.35, "#2f7fae"], [0.7, "#35b779"], [1, "#e8c51c"]]
BLANK = "(blank)"
MOST_IN_LEGEND = 24


@dataclass(frozen=True)
class Colouring:
    name: str
    values: NDArray  # per sample: a class name ("" if blank), or a number (NaN if blank)
    colours: dict[str, str] | None  # per class, in order; None for numbers

    def of(self, samples: NDArray) -> "Colouring":
        return replace(self, values=self.values[samples])

    def labels(self) -> list[str]:
        """Per sample, for a hover label."""
        if self.colours is None:
            return [BLANK if np.isnan(value) else f"{value:.4g}" for value in self.values]
        return [plain(value or BLANK) for value in self.values]


def colour_bar(name: str, **options: Any) -> dict[str, Any]:
    title = {"text": shortened(name, 20), "side": "right", "font": {"size": 13}}
    return {"title": title, "thickness": 10, "outlinewidth": 0, **options}


def by_column(cells: pd.Series, among: Iterable[str] = ()) -> Colouring:
    """By a column of the sample sheet. `among` is the whole column, where `cells` are only some of it."""
    if sheet.is_numeric(cells):
        return Colouring(str(cells.name), sheet.numbers(cells), None)
    names = sorted(set(cells), key=lambda name: (not name, name.casefold(), name))
    return Colouring(str(cells.name), cells.to_numpy(object), colours(names, among))


def class_colours(study: Study, dataset: Dataset | None = None) -> dict[str, str]:
    """With the `dataset`, a class has the colour that it has there, whichever classes the study left out."""
    return colours(study.classes, () if dataset is None else dataset.samples[study.target])


def by_outcome(study: Study, dataset: Dataset | None = None) -> Colouring:
    return Colouring(study.target, study.named(study.outcome), None if study.numeric else class_colours(study, dataset))
