"""Compile the default filter's kernels before anybody waits for them."""

import numpy as np

from cpgdash import outcomes
from cpgdash.filtering.candidates import find_candidates
from cpgdash.filtering.contenders import PILOT_PROBES
from cpgdash.filtering.design import Design
from cpgdash.filtering.scaled_matrix import ScaledMatrix
from cpgdash.filtering.settings import FilterSettings


def try_filter() -> None:
    samples, betas = np.arange(6), np.random.default_rng(0).random((10 * PILOT_PROBES, 6), np.float32)
    design = Design(samples, samples % 2, outcomes.unnamed(2), samples)
    find_candidates(ScaledMatrix(betas, "beta"), design, [samples], FilterSettings(top=10))
