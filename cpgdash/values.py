"""The two scales of methylation, and filling the gaps in them."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

Scale = Literal["m", "beta"]
BETA_FLOOR = 0.001


def to_m(betas: NDArray) -> NDArray:
    """log2(b / (1 - b)), with b kept `BETA_FLOOR` away from 0 and 1. Missing stays missing."""
    odds = np.clip(betas, BETA_FLOOR, 1 - BETA_FLOOR)
    odds /= 1 - odds
    return np.log2(odds, out=odds)


def to_beta(m_values: NDArray) -> NDArray:
    return 0.5 + 0.5 * np.tanh(m_values * (0.5 * float(np.log(2))))


def on_scale(betas: NDArray, scale: Scale) -> NDArray:
    return to_m(betas) if scale == "m" else betas


def column_medians(values: NDArray) -> NDArray:
    """Each column's median over the values present; 0 for a column with none."""
    ordered = np.sort(values, axis=0)
    present = len(values) - np.isnan(values).sum(axis=0)
    middle = np.take_along_axis(ordered, np.stack([(present - 1) // 2, present // 2]), axis=0)
    return np.nan_to_num(middle.mean(axis=0))


def imputed(values: NDArray, training: NDArray | None = None) -> NDArray:
    """`values` (samples in rows) with each gap filled by its column's median in `training`, by default themselves."""
    gaps = np.isnan(values)
    columns = np.flatnonzero(gaps.any(axis=0))
    if not len(columns):
        return values
    medians = np.zeros(values.shape[1], values.dtype)
    medians[columns] = column_medians((values if training is None else training)[:, columns])
    return np.where(gaps, medians, values)
