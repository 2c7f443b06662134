"""Forest elimination by this project and by R's varSelRF and ranger, on the same samples.

A peer runs under the Rscript that RSCRIPT_VARSELRF or RSCRIPT_RANGER names, or else under the one on PATH.
"""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from cpgdash.selection.base import Problem, Selection
from cpgdash.selection.forest import EliminationSettings, select
from cpgdash.training import Context, Training


def eliminate(training: Training, settings: EliminationSettings, *, seed: int, threads: int) -> Selection:
    return select(Problem(training, None), settings, Context(np.random.default_rng(seed), threads))


def eliminate_in_r(
    package: str, training: Training, settings: EliminationSettings, *, seeds: Iterable[int]
) -> pd.DataFrame | None:
    """A row per seed and step, with its size and error, and the seed's seconds. None if the package is absent."""
    variable = f"RSCRIPT_{package.upper()}"
    rscript = shutil.which(os.environ.get(variable, "Rscript"))
    if not rscript or subprocess.run([rscript, "-e", f"library({package})"], capture_output=True).returncode:
        print(f"R's {package} is absent. Install it, or set {variable} to an Rscript that has it.", file=sys.stderr)
        return None
    with TemporaryDirectory() as folder:
        training.values.T.tofile(Path(folder, "values.f32"))
        np.savetxt(Path(folder, "classes.txt"), training.outcome, "%d")
        numbers = map(str, [settings.first_trees, settings.trees, *seeds])
        subprocess.run([rscript, Path(__file__).with_suffix(".R"), package, folder, *numbers], check=True)
        return pd.read_csv(Path(folder, "steps.csv"))
