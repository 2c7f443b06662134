"""The matrix as tests and models see it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cpgdash.assay import Assay
from cpgdash.filtering.correction import Correction
from cpgdash.values import Scale, on_scale, to_beta, to_m


@dataclass(frozen=True)
class ScaledMatrix:
    betas: NDArray[np.float32]
    scale: Scale
    correction: Correction | None = None
    assay: Assay | None = None  # whose error the ranking allows for

    @property
    def is_stored(self) -> bool:
        """Whether `values` are the stored betas, unchanged."""
        return self.scale == "beta" and self.correction is None

    def values(self, rows: NDArray | slice, columns: NDArray) -> NDArray[np.float32]:
        """One CpG a row, corrected and on the scale. Missing values stay missing."""
        betas = np.asarray(self.betas)[rows].take(columns, axis=1)
        if self.correction is None:
            return on_scale(betas, self.scale)
        corrected = to_m(betas) - self.correction.errors(rows, columns)
        return corrected if self.scale == "m" else to_beta(corrected)
