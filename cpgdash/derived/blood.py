"""The shares of six kinds of white blood cell, by reference-based deconvolution."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cpgdash.annotation import Annotation
from cpgdash.derived.column import DerivedColumn, as_cells
from cpgdash.derived.tables import LEAST_OVERLAP, find_rows, shipped
from cpgdash.intake import Dataset

_CELLS = {
    "neutrophil": "Neutrophil",
    "monocyte": "Monocyte",
    "b_cell": "B cell",
    "cd4_t_cell": "CD4 T cell",
    "cd8_t_cell": "CD8 T cell",
    "nk_cell": "NK cell",
}
FAMILY, COLUMNS = "blood cell shares", tuple(f"{cell} share (derived)" for cell in _CELLS.values())
# EPIC comes first: that array has most CpGs of both references, while 450K has under half of the EPIC one.
_REFERENCES = {
    "blood_epic": "EPIC reference of Salas et al. (2018)",
    "blood_450k": "450K reference of Reinius et al. (2012)",
}
_WORST_FIT = 0.12  # root mean square residual, in betas; blood leaves about 0.04
_SUM_WEIGHT = 1e4  # of the extra equation that holds the shares' sum at 1


def _shares(betas: NDArray, reference: NDArray, fewest: float) -> NDArray[np.float64]:
    """One sample's shares. They are NaN if it has under `fewest` values, or if no mixture of blood cells fits it."""
    known, unknown = ~np.isnan(betas), np.full(reference.shape[1], np.nan)
    if known.sum() < fewest:
        return unknown
    design = np.vstack([reference[known], np.full(reference.shape[1], _SUM_WEIGHT)])
    wanted, worst = np.append(betas[known].astype(float), _SUM_WEIGHT), _WORST_FIT * np.sqrt(known.sum())
    if np.linalg.norm(design @ np.linalg.lstsq(design, wanted)[0] - wanted) > worst:  # even with negative shares
        return unknown
    from scipy.optimize import nnls  # slow to load, and needed for blood only

    shares, residual = nnls(design, wanted)
    return shares if residual <= worst else unknown


def with_shares_as_one(names: Sequence[str]) -> list[str]:
    """Column names for a sentence. If all six shares are among them, their family stands for them."""
    whole = set(COLUMNS) <= set(names)
    return list(dict.fromkeys(FAMILY if whole and name in COLUMNS else name for name in names))


def cell_shares(dataset: Dataset, annotation: Annotation) -> list[DerivedColumn]:
    """A column for each kind of cell, or none if the dataset has too little of either reference."""
    for table, credit in _REFERENCES.items():
        reference = shipped(table)
        rows = find_rows(dataset, annotation, reference.index)
        found, fewest = rows >= 0, LEAST_OVERLAP * len(rows)
        if found.sum() < fewest:
            continue
        profiles = reference[list(_CELLS)].to_numpy()[found]
        shares = np.array([_shares(betas, profiles, fewest) for betas in dataset.betas[rows[found]].T])
        note = f"Estimated from {found.sum()} of the {len(rows)} CpGs in the {credit}."
        return [
            DerivedColumn(name, FAMILY, note, as_cells(values, ".4f"))
            for name, values in zip(COLUMNS, shares.T, strict=True)
        ]
    return []
