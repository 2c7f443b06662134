"""What a selector or a model is given: training samples, and nothing of the held-out ones."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cpgdash import outcomes
from cpgdash.outcomes import Outcome

Diagnostics = dict[str, Any]  # JSON of a selector's or a model's own making, measured on training samples
Covariates = Mapping[str, NDArray]  # by column: numbers with NaN for a gap, or text with ""


def covariate_rows(covariates: Covariates, rows: NDArray) -> Covariates:
    return {name: values[rows] for name, values in covariates.items()}


@dataclass(frozen=True)
class Samples:
    """Values, covariates, outcome and groups, with a row per sample. A bootstrap sample appears once per draw."""

    values: NDArray  # a column per CpG
    outcome: NDArray  # values of `target`; some of its classes may be absent
    groups: NDArray[np.intp]  # samples with one code stay together in any split or resample
    target: Outcome
    probes: NDArray | None = None  # the columns' probe ids, where known
    covariates: Covariates = field(default_factory=dict)
    unpenalised: int = 0  # so many of the last columns of `values` are covariates' terms
    assay_variance: Callable[[NDArray], NDArray] | None = None  # of readings of CpGs' values, for the formula to bear

    @classmethod
    def unnamed(
        cls, values: NDArray, outcome: NDArray, groups: NDArray, n_classes: int, probes: NDArray | None = None
    ) -> Self:
        """From plain arrays: `outcome` holds class codes or, if `n_classes` is 0, numbers."""
        return cls(values, outcome, groups, outcomes.unnamed(n_classes), probes)

    @property
    def n_classes(self) -> int:
        return len(self.target.classes)

    def take(self, rows: NDArray) -> Self:
        own = {name: getattr(self, name)[rows] for name in ("values", "outcome", "groups")}
        return replace(self, **own, covariates=covariate_rows(self.covariates, rows))

    def columns(self, chosen: NDArray) -> Self:
        probes = None if self.probes is None else self.probes[chosen]
        whole = np.array_equal(chosen, np.arange(self.values.shape[1]))
        return replace(
            self, values=np.ascontiguousarray(self.values if whole else self.values[:, chosen]), probes=probes
        )

    def as_classes(self) -> Self:
        """For a selector that takes only classes: a response that is a number, as above its mean or not."""
        if self.n_classes:
            return self
        return replace(self, target=outcomes.unnamed(2), outcome=(self.outcome > self.outcome.mean()).astype(np.intp))


Training = Samples  # as selectors and models get them: float32 values on the run's scale, without gaps


def unwatched(share: float, **live: Any) -> None:
    """The progress report of work that nobody follows."""


def stretch(report: Callable[..., None], start: float, end: float) -> Callable[..., None]:
    """The progress report of a step that takes the whole from `start` to `end`."""
    return lambda share, **live: report(start + share * (end - start), **live)


@dataclass(frozen=True)
class Context:
    """How to work: the only source of randomness, the threads to use, and whom to tell."""

    rng: np.random.Generator
    threads: int = 1
    # report(share done, curve=...) at least once a second. It raises Cancelled when the user has stopped the run.
    report: Callable[..., None] = field(default=unwatched)
    # Set for the final panel, whose diagnostics are drawn; folds skip what only a picture needs.
    explain: bool = False
