"""Probes that are left out for what they are, whatever they measured."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from cpgdash.annotation.platforms import present_on
from cpgdash.filtering.settings import FilterSettings

if TYPE_CHECKING:
    import pandas as pd

    from cpgdash.annotation import Annotation

Masks = dict[str, NDArray[np.bool_]]  # by funnel label; True drops the probe
FoundMask = tuple[NDArray[np.bool_] | None, str]  # None if the mask does not apply; and a note for the user, or ""

# Each mask's setting, without "drop_", and its label in the funnel.
LABELS = {
    "non_cg": "CpG probes only",
    "sex": "Not on X or Y",
    "cross_reactive": "Not cross-reactive",
    "snp": "Not SNP-affected",
}


def probe_mask(name: str, probes: "pd.Index", annotation: "Annotation | None") -> FoundMask:
    if name == "non_cg":
        is_cg = np.asarray((probes >= "cg0") & (probes < "cg:"))  # "cg" and a digit; ":" follows "9"
        return (~is_cg if 0.5 < is_cg.mean() < 1 else None), ""
    if annotation is None:
        return None, f"The mask '{LABELS[name]}' was left out: there is no annotation."
    return annotation.mask(name, probes), annotation.mask_note(name, probes) or ""


def probe_masks(
    probes: "pd.Index", settings: FilterSettings, annotation: "Annotation | None"
) -> tuple[Masks, list[str]]:
    """The masks that `settings` asks for, in the funnel's order, and notes on those that cannot do their job."""
    return wanted_masks(settings, lambda name: probe_mask(name, probes, annotation))


def platform_masks(probes: "pd.Index", settings: FilterSettings, annotation: "Annotation") -> tuple[Masks, list[str]]:
    """A mask for each array or dataset that the CpGs must also be on, and notes on those that are not fully known."""
    found = {f"Also on {name}": present_on(name, probes, annotation) for name in settings.also_on}
    return {label: ~each.found for label, each in found.items()}, [each.note for each in found.values() if each.note]


def wanted_masks(settings: FilterSettings, find: Callable[[str], FoundMask]) -> tuple[Masks, list[str]]:
    found = {label: find(name) for name, label in LABELS.items() if getattr(settings, f"drop_{name}")}
    masks = {label: mask for label, (mask, _) in found.items() if mask is not None}
    return masks, [note for _, note in found.values() if note]
