"""Compile the kernels before anybody waits for them."""

import numpy as np
import pandas as pd

from cpgdash.analysis.running import run
from cpgdash.filtering.warming import try_filter
from cpgdash.intake import from_arrays, read_text
from cpgdash.models.warming import try_out


def warm_up() -> None:
    """Run a tiny made-up study through the compiled code. numba caches it on disk for every later process."""
    read_text("probe,one,other\ncg00000001,0.1,0.9\ncg00000002,0.8,0.2\n")
    try_filter()
    rng = np.random.default_rng(0)
    betas = rng.random((40, 24), np.float32)
    betas[::7, 0] = np.nan
    samples = pd.DataFrame({"group": ["a", "b"] * 12}, index=[f"s{number}" for number in range(24)])
    dataset = from_arrays(betas, [f"cg{number:08d}" for number in range(40)], samples)
    for method, test in (("compact", "moderated_t"), ("genetic", "bootstrap_t"), ("forest", "rank_sum")):
        settings = {"validation.scheme": "hold_out", "filter.test": test}
        run(dataset, target="group", method=method, settings=settings, threads=1)
    try_out("neural_net", cpgs=100)  # a large panel has a kernel of its own
