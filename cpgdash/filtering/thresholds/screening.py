"""The steps that do not rank by the outcome: masks, missing values and spread."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cpgdash.filtering.settings import FilterSettings
from cpgdash.filtering.statistics.measured import Measures
from cpgdash.filtering.thresholds.funnel import Funnel
from cpgdash.filtering.thresholds.masks import LABELS

MASK_FIELDS = {label: f"drop_{name}" for name, label in LABELS.items()}


@dataclass(frozen=True)
class Step:
    label: str
    alive: NDArray[np.bool_]  # the CpGs left after it, along the last axis
    field: str
    remedy: str | Callable[[], float]  # as for `Funnel.record`
    always_shown: bool = True

    def record(self, funnel: Funnel, left: int) -> None:
        if self.always_shown or left < funnel.steps[-1][1]:
            funnel.record(self.label, left, self.field, self.remedy)


def screen(found: Measures, settings: FilterSettings, masks: Mapping[str, NDArray]) -> Iterator[Step]:
    """The steps in their order, for one training set or, if the measures have a row for each, for many."""
    unmasked = np.ones(found["varies"].shape[-1], bool)
    for label, mask in masks.items():
        unmasked = unmasked & ~mask
        yield Step(label, unmasked, MASK_FIELDS.get(label, ""), "Turn that mask off.")
    complete = unmasked & (found["missing"] <= settings.max_missing) if "missing" in found else unmasked
    label = f"Missing in at most {100 * settings.max_missing:g}%"
    yield Step(label, complete, "max_missing", lambda: found["missing"][unmasked].min())
    untelling = complete & ~found["telling_gaps"] if "telling_gaps" in found else complete
    remedy = (
        "Their missing values follow the outcome, so a model would learn the gaps. Leave out the samples with many "
        "gaps, or measure them again."
    )
    yield Step("Gaps unrelated to the outcome", untelling, "max_missing", remedy, always_shown=False)
    varied = untelling & found["varies"]
    remedy = "Each has one value in all training samples, so no threshold would help: check the matrix."
    yield Step("Not constant", varied, "min_spread", remedy)
    if settings.min_spread:
        wide = varied & (found["spread"] >= settings.min_spread)
        label = f"Spread at least {settings.min_spread:g}"
        yield Step(label, wide, "min_spread", lambda: found["spread"][varied].max())
