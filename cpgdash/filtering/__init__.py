"""From a whole array to a few thousand candidates.

`measure` takes the statistics of many training sets in one pass over the matrix; `choose` applies the thresholds.
"""

from cpgdash.filtering.candidates import find_candidates, refuse_empty
from cpgdash.filtering.contenders import worth_a_pilot
from cpgdash.filtering.correction import Correction, fit_correction
from cpgdash.filtering.design import Design
from cpgdash.filtering.preview import Preview, Thresholded, measure_preview, preview_key
from cpgdash.filtering.scaled_matrix import ScaledMatrix
from cpgdash.filtering.settings import FilterSettings
from cpgdash.filtering.support import fit_to_design, unavailable
from cpgdash.filtering.thresholds.choose import Candidates
from cpgdash.filtering.thresholds.masks import platform_masks, probe_masks
from cpgdash.filtering.volcano import Volcano

__all__ = [
    "Candidates",
    "Correction",
    "Design",
    "FilterSettings",
    "Preview",
    "ScaledMatrix",
    "Thresholded",
    "Volcano",
    "find_candidates",
    "fit_correction",
    "fit_to_design",
    "measure_preview",
    "platform_masks",
    "preview_key",
    "probe_masks",
    "refuse_empty",
    "unavailable",
    "worth_a_pilot",
]
