"""The headline: from a whole array's CSV to a validated panel, as one process with default settings.

The survival peer needs scikit-survival. On a processor with AVX-512, one without it is imitated too, for both tools.
"""

import shutil
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
from numpy.lib.introspect import opt_func_info

from benchmarks.speed.processes import COMMAND, timed
from benchmarks.speed.rows import Row
from cpgdash.simulation import Recipe, write_study

CLASSES, SURVIVAL = ("--target", "group"), ("--target", "years", "--event", "relapsed")
PEER = "pandas and scikit-learn"


def _files(folder: Path, cpgs: int, samples: int) -> tuple[Path, Path]:
    """A study of three classes, in which the diseases also bring a relapse sooner."""
    matrix, path = write_study(Recipe(cpgs=cpgs, samples=samples, paired=False, chips=False), folder / f"{samples}")
    sheet, rng = pd.read_csv(path), np.random.default_rng(0)
    relapse, last_seen = rng.exponential(np.where(sheet["group"] == "control", 12, 2)), rng.uniform(3, 10, samples)
    years = np.minimum(relapse, last_seen).round(3) + 0.01
    sheet.assign(years=years, relapsed=(relapse < last_seen).astype(int)).to_csv(path, index=False)
    return matrix, path


def _ours(matrix: Path, sheet: Path, *options: object, runs: int = 3, **variables: str) -> tuple[float, float]:
    """The median seconds and the most memory."""
    out, measured = matrix.with_name("out"), []
    for _ in range(runs):
        shutil.rmtree(out, ignore_errors=True)
        measured.append(timed(*COMMAND, "run", matrix, "--samples", sheet, "--out", out, *options, **variables))
    return median(seconds for seconds, _ in measured), max(memory for _, memory in measured)


def _theirs(matrix: Path, sheet: Path, kind: str, **variables: str) -> float:
    return timed(sys.executable, Path(__file__).with_name("whole_array_peer.py"), matrix, sheet, kind, **variables)[0]


def _without_avx512(cache: Path) -> dict[str, str]:
    """What holds numba, OpenBLAS and NumPy to AVX2; nothing if they use no more than that anyway."""
    offered = " ".join(each["available"] for kinds in opt_func_info().values() for each in kinds.values())
    in_use = " ".join(each["current"] for kinds in opt_func_info().values() for each in kinds.values())
    wider = sorted({name for name in offered.split() if name.startswith(("AVX512", "X86_V4"))})
    if not set(wider) & set(in_use.split()):
        return {}
    return {
        "NUMBA_CPU_NAME": "haswell",
        "NUMBA_CPU_FEATURES": "",
        "NUMBA_CACHE_DIR": str(cache),
        "OPENBLAS_CORETYPE": "Haswell",
        "NPY_DISABLE_CPU_FEATURES": " ".join(wider),
    }


def _against_the_peer(files: tuple[Path, Path], work: str, **variables: str) -> list[Row]:
    _ours(*files, *CLASSES, runs=1, **variables)  # compiles the kernels
    ours, theirs = _ours(*files, *CLASSES, runs=5, **variables)[0], _theirs(*files, "classes", **variables)
    shuffled = _ours(*files, *CLASSES, "--permutations", 200, runs=1, **variables)[0]
    return [Row(work, ours, 8, PEER, theirs), Row("The same with 200 permutations", shuffled, 2, "With none", theirs)]


def measure(quick: bool) -> list[Row]:
    cpgs = 100_000 if quick else 866_000
    with tempfile.TemporaryDirectory() as name:
        small = _files(Path(name), cpgs, 200)
        work = f"CSV to validated 10-CpG panel, {cpgs:,} x 200 ({small[0].stat().st_size / 1e9:.1f} GB)"
        rows = _against_the_peer(small, work)
        usual = rows[0].ours
        if lesser := _without_avx512(Path(name, "kernels")):
            rows += _against_the_peer(small, "The default run without AVX-512", **lesser)
        survival, adjusted = _ours(*small, *SURVIVAL)[0], _ours(*small, *CLASSES, "--covariates", "age,sex")[0]
        rows += [
            Row(f"With covariates ({adjusted:.1f} s), against the default run", adjusted / usual, 2, unit="times"),
            Row(f"A time to an event ({survival:.1f} s), against the default run", survival / usual, 2, unit="times"),
        ]
        if find_spec("sksurv"):
            rows.append(Row("A time to an event", survival, 3, "pandas and Coxnet", _theirs(*small, "survival")))
        small[0].unlink()
        large, memory = _ours(*_files(Path(name), cpgs, 2000), *CLASSES, runs=1)
    return [
        *rows,
        Row(f"With 2,000 samples ({large:.0f} s), against 200", large / usual, 12, unit="times"),
        Row("With 2,000 samples: memory besides mapped files", memory, 3, unit="GB"),
    ]
