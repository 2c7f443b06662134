"""What was measured in one training set, before any threshold."""

from dataclasses import dataclass

from numpy.typing import NDArray

Measures = dict[str, NDArray]  # by field of `Statistics`, with the sets first and the rows last


@dataclass(frozen=True)
class Statistics:
    test: str
    comparisons: list[str]
    samples: int  # less one for each term of the covariates
    classes: int
    # One value per CpG.
    varies: NDArray
    missing: NDArray | None = None  # a share
    telling_gaps: NDArray | None = None  # whether its missing values follow the outcome
    spread: NDArray | None = None  # the standard deviation of beta
    scaled_cv: NDArray | None = None
    variance: NDArray | None = None  # what the outcome leaves unexplained, for the moderated t and a correlation
    # One row per comparison, and perhaps unused rows after them.
    statistic: NDArray | None = None  # t, F or a normal deviate; with a `variance`, t times the standard deviation
    df: NDArray | None = None  # where it differs between CpGs
    bootstrap_p: NDArray | None = None
    difference: NDArray | None = None  # in mean beta
    assay_variance: NDArray | None = None  # per CpG, in the unit of `variance`

    @property
    def residual_df(self) -> int:
        return self.samples - max(self.classes, 2)
