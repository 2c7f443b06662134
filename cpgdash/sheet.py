"""Reading meaning from the sample table's columns."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cpgdash.errors import InputError, listed

CHIP = re.compile(r"chip|slide|sentrix.?(id|barcode)", re.I)
BATCH = re.compile(
    rf"{CHIP.pattern}|batch|plate|platform|source$|(^|[\W_])(site|cent(er|re)|lab|run|study|cohort)$", re.I
)
PLACE_ON_CHIP = re.compile(r"^(sentrix.?)?position$", re.I)
REPLICATE = re.compile(r"replicate", re.I)
SEX = re.compile(r"(^|[\W_])(sex|gender|female|male)$", re.I)
POSITION = re.compile(r"well|position|array|date|row|col", re.I)


def column(samples: pd.DataFrame, name: str, setting: str) -> pd.Series:
    """A column by name, or an error at the setting that named it. The sample ids count as a column."""
    if name in samples.columns:
        return samples[name]
    if name == samples.index.name:
        return samples.index.to_series()
    if samples.columns.empty:
        raise InputError(f"There is no column '{name}', because there is no sample sheet. Add one.", setting=setting)
    raise InputError(
        f"The sample sheet has no column '{name}'. Its columns are {listed(samples.columns, most=30)}.", setting=setting
    )


def require_values(cells: pd.Series, values: list[str], setting: str) -> None:
    present = sorted(set(cells) - {""})
    if unknown := [value for value in values if value and value not in present]:
        raise InputError(
            f"No sample has {listed(unknown)} in '{cells.name}'. Its values are {listed(present, most=20)}.",
            setting=setting,
        )


def named_like(samples: pd.DataFrame, pattern: re.Pattern[str]) -> list[str]:
    return [name for name in samples.columns if pattern.search(name) and (samples[name] != "").any()]


def named_or_found(
    samples: pd.DataFrame, given: str | None, pattern: re.Pattern[str], setting: str
) -> pd.Series | None:
    name = given or next(iter(named_like(samples, pattern)), None)
    return None if name is None else column(samples, name, setting)


def numbers(cells: pd.Series) -> NDArray[np.float64]:
    """NaN where a cell is blank or not a finite number."""
    parsed = pd.to_numeric(cells, errors="coerce").to_numpy(float, na_value=np.nan)
    return np.where(np.isfinite(parsed), parsed, np.nan)


def is_numeric(cells: pd.Series) -> bool:
    """Whether a column is all numbers, with more than 10 distinct values."""
    parsed = numbers(cells[cells != ""])
    return not np.isnan(parsed).any() and len(np.unique(parsed)) > 10


def codes(cells: pd.Series) -> NDArray[np.intp]:
    """A code per distinct value, in order of appearance; -1 for a blank."""
    return pd.factorize(cells.mask(cells == ""))[0]


def groups(cells: pd.Series) -> NDArray[np.intp]:
    """A code per distinct value, and one of its own for each blank."""
    coded = codes(cells)
    blank = coded < 0
    coded[blank] = coded.max() + 1 + np.arange(blank.sum())
    return coded
