"""Stopping short of the cap. A CpG that only looks good by luck adds noise to the formula, and many drown the rest."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cpgdash.selection.compact.contrasts import LEAST_VARIANCE, Contrasts

FALSE_SHARE = 0.2  # the false discovery rate up to which a CpG counts as real
APART = 25  # a squared distance at which two classes are confused less than once in a hundred
FEWEST_DOUBTFUL = 10  # that a weak panel may take, since a weak signal may lie among them


@dataclass
class Stopping:
    """Follows a search, and tells the real CpGs of its panel from the doubtful ones."""

    real: NDArray[np.bool_]  # per candidate, judged alone
    beyond_luck: NDArray  # per contrast, the gain that makes any CpG real
    distances: NDArray  # per contrast, what the real CpGs have gained
    reals: int = 0
    doubtful: int = 0

    @classmethod
    def of(cls, contrasts: Contrasts, screened: int) -> "Stopping":
        """The candidates are the strongest of `screened` CpGs."""
        from scipy.special import stdtr, stdtrit

        strengths = np.square(contrasts.gaps) / np.maximum(contrasts.measured, LEAST_VARIANCE) * contrasts.samples
        strongest = strengths.max(axis=0)
        tests, df = screened * len(strengths), max(len(contrasts.residuals) - 2, 1)
        hopeless = stdtrit(df, min(0.5, FALSE_SHARE * len(strongest) / tests)) ** 2  # spares most p-values
        ordered = np.sort(strongest[strongest >= hopeless])[::-1]
        by_luck = tests * 2 * stdtr(df, -np.sqrt(ordered))
        passing = ordered[by_luck <= FALSE_SHARE * np.arange(1, len(ordered) + 1)]
        beyond_luck = stdtrit(df, FALSE_SHARE / tests / 2) ** 2 / contrasts.samples[:, 0]
        return cls(strongest >= passing.min(initial=np.inf), beyond_luck, np.zeros(len(strengths)))

    def admits(self, cpg: int, gains: NDArray) -> bool:
        """Whether the panel should take this CpG, which would gain so much in each contrast."""
        if self.real[cpg] or (gains > self.beyond_luck).any():
            self.reals += 1
            self.distances += gains
            return True
        self.doubtful += 1
        return self.distances.min() < APART and self.doubtful <= max(self.reals, FEWEST_DOUBTFUL)
