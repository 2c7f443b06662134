"""A matrix of betas with its sample table."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray


@dataclass(frozen=True)
class Dataset:
    betas: NDArray[np.float32]  # one CpG a row, in 0..1, NaN where missing; memory-mapped when read from a file
    probes: pd.Index  # unique probe ids
    samples: pd.DataFrame  # one row per matrix column, in its order, indexed by sample id; all text, "" where blank
    checksum: str = ""  # of the betas, probe ids and sample ids, however the file spelled them
    intensities: NDArray[np.float16] | None = None  # log2 total signal, shaped as betas, where the file had signals
