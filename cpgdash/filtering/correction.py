"""The technical correction: each chip's error, as its control sample shows it. It never sees labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from cpgdash.errors import InputError
from cpgdash.values import column_medians, to_m

if TYPE_CHECKING:
    from cpgdash.intake.dataset import Dataset

BINS = 100
BLOCK_ROWS = 8192
NEEDS = "a chip column, and one control sample repeated on at least two chips"


@dataclass(frozen=True)
class Correction:
    bins: NDArray[np.uint8]  # per probe; the last bin holds the probes that no control measured
    offsets: NDArray[np.float32]  # (bins, matrix columns), in M-values

    def errors(self, rows: NDArray | slice, columns: NDArray) -> NDArray[np.float32]:
        return self.offsets.take(columns, axis=1)[self.bins[rows]]


def repeated_controls(
    controls: Sequence[int] | NDArray, chips: NDArray | None, replicates: NDArray | None
) -> list[NDArray]:
    """The matrix columns of each control DNA that lies on more than one chip. Unnamed controls count as one DNA."""
    if chips is None:
        return []
    columns = np.asarray(controls, np.intp)
    columns = columns[chips[columns] >= 0]
    dna = np.zeros(len(columns)) if replicates is None else replicates[columns]
    groups = [columns[dna == code] for code in np.unique(dna)]
    return [group for group in groups if len(set(chips[group])) > 1]


def fit_correction(
    dataset: "Dataset",
    control_columns: Sequence[int] | NDArray,
    chip_codes: NDArray,
    *,
    replicates: NDArray | None = None,
) -> Correction:
    """Each chip's median error in each bin of probes. A chip without a control is left as it is.

    `chip_codes` and `replicates` have one code per matrix column, -1 for none.
    """
    groups = repeated_controls(control_columns, chip_codes, replicates)
    if not groups:
        raise InputError(
            f"The technical correction needs {NEEDS}. Name them, or turn it off.", setting="filter.correct_chips"
        )
    controls = np.concatenate(groups)
    bins = _quantile_bins(_levels(dataset, controls))
    errors = np.zeros((BINS + 1, len(controls)), np.float32)
    for code in np.unique(bins[bins < BINS]):
        rows = np.flatnonzero(bins == code)
        errors[code] = np.concatenate([_median_errors(to_m(dataset.betas[np.ix_(rows, group)])) for group in groups])
    offsets = np.zeros((BINS + 1, len(chip_codes)), np.float32)
    for chip in np.unique(chip_codes[controls]):
        offsets[:, chip_codes == chip] = errors[:, chip_codes[controls] == chip].mean(axis=1, keepdims=True)
    return Correction(bins, offsets)


def _row_means(values: NDArray) -> NDArray:
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis=1, dtype=np.float64) / (~np.isnan(values)).sum(axis=1)


def _median_errors(m_values: NDArray) -> NDArray:
    return column_medians(m_values - _row_means(m_values)[:, None])


def _levels(dataset: "Dataset", controls: NDArray) -> NDArray:
    """The controls' mean log intensity where the file had signals, else their mean M-value."""
    blocks = (slice(start, start + BLOCK_ROWS) for start in range(0, len(dataset.betas), BLOCK_ROWS))
    if dataset.intensities is not None:
        return np.concatenate([_row_means(dataset.intensities[rows, controls]) for rows in blocks])
    return np.concatenate([_row_means(to_m(dataset.betas[rows, controls])) for rows in blocks])


def _quantile_bins(levels: NDArray) -> NDArray[np.uint8]:
    known = np.flatnonzero(np.isfinite(levels))
    bins = np.full(len(levels), BINS, np.uint8)
    bins[known[np.argsort(levels[known], kind="stable")]] = np.arange(len(known)) * BINS // max(len(known), 1)
    return bins
