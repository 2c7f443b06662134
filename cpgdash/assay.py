"""The measurement error of the assay that a panel will run on."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cpgdash.values import Scale, to_beta

_NEAREST_END = 0.01  # how near 0 or 1 a beta is taken to be, where a scale magnifies error without limit


@dataclass(frozen=True)
class Assay:
    """A reading is the methylated share of `reads` molecules, plus normal error of `spread` in beta."""

    reads: int
    spread: float = 0.0

    @property
    def described(self) -> str:
        added = f", plus normal error of {self.spread:g} in beta" * bool(self.spread)
        return f"binomial sampling of {self.reads:,} reads{added}"

    def read(self, betas: NDArray, rng: np.random.Generator) -> NDArray:
        """Simulated readings. Missing stays missing."""
        counted = rng.binomial(self.reads, np.nan_to_num(betas).clip(0, 1)) / self.reads
        if self.spread:
            counted = (counted + rng.normal(0, self.spread, betas.shape)).clip(0, 1)
        return np.where(np.isnan(betas), np.nan, counted)

    def variance(self, values: NDArray, scale: Scale = "beta") -> NDArray:
        """Of a reading of each of the `values`, on their scale."""
        betas = to_beta(values) if scale == "m" else values
        mixed = 1 - betas  # in place from here on: the filter asks this of a whole array in every fold
        mixed *= betas
        if scale == "beta":
            np.abs(mixed, out=mixed)  # a mean of ones may exceed 1 by rounding
            mixed *= 1 / self.reads
            return mixed + self.spread**2 if self.spread else mixed
        mixed = np.maximum(mixed, _NEAREST_END)
        return (mixed / self.reads + self.spread**2) / np.square(mixed * float(np.log(2)))

    def arcsine_variance(self, angles: NDArray) -> NDArray:
        """The variance of arcsin(sqrt(reading)) at each of these angles."""
        mixed = np.maximum(np.square(np.sin(2 * angles)) / 4, _NEAREST_END)
        return (1 / self.reads + self.spread**2 / mixed) / 4
