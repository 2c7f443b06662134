"""Import of a 1 GB CSV (parsed, checked, summed and stored) against reading it alone, and how its cost grows."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.speed.formats import FREAD
from benchmarks.speed.processes import timed
from benchmarks.speed.rows import Row, seconds
from cpgdash import intake
from cpgdash.parallel import thread_count


def write_matrix(path: Path, cpgs: int, samples: int, *, turned: bool = False) -> None:
    """Random betas with six decimals, on probes in no order."""
    rng = np.random.default_rng(0)
    sides = [f"cg{number:08d}" for number in rng.permutation(cpgs)], [f"S{number}" for number in range(samples)]
    rows, columns = sides[::-1] if turned else sides
    with path.open("wb") as file:
        file.write(",".join(["id", *columns]).encode() + b"\n")
        for name in rows:
            cells = rng.integers(ord("0"), ord("9") + 1, (len(columns), 9), np.uint8)
            cells[:, :3] = np.frombuffer(b",0.", np.uint8)
            file.write(name.encode() + cells.tobytes() + b"\n")


def r_seconds(call: str, path: Path, *, repeats: int = 1) -> float | None:
    """The shortest time of an R call on `path`; None where R or its package is not installed."""
    if not shutil.which("Rscript"):
        return None
    script = f"path <- commandArgs(TRUE)[1]; threads <- {thread_count()}; "
    script += f"cat(min(replicate({repeats}, system.time({call})[['elapsed']])))"
    done = subprocess.run(["Rscript", "-e", script, str(path)], capture_output=True, text=True, check=False)
    return None if done.returncode else float(done.stdout)


def _cost(path: Path, cpgs: int, samples: int, *, turned: bool = False) -> tuple[float, float]:
    """The seconds of an import, and the gigabytes of a process that does nothing else."""
    write_matrix(path, cpgs, samples, turned=turned)
    taken = seconds(lambda: intake.read(path), repeats=3)
    return taken, timed(sys.executable, "-c", "import sys, cpgdash; cpgdash.read(sys.argv[1])", path)[1]


def _growth(path: Path, cpgs: int, samples: int, whole: tuple[float, float], *, turned: bool) -> Iterator[Row]:
    for side, tenth in {"CpGs": (cpgs // 10, samples), "samples": (cpgs, samples // 10)}.items():
        work = f"Import with {'samples' if turned else 'CpGs'} in rows, ten times the {side}"
        for name, large, small in zip(("time", "memory"), whole, _cost(path, *tenth, turned=turned), strict=True):
            yield Row(f"{work}: {name}", large / small, 10, unit="times")


def measure(quick: bool) -> Iterator[Row]:
    shape = 55_000 if quick else 555_000, 200
    intake.read_text("id,A\ncg00000029,0.5")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "betas.csv")
        plain = ours, memory = _cost(path, *shape)
        work = f"Import of a {path.stat().st_size / 1e9:.1f} GB CSV"
        theirs = seconds(lambda: pd.read_csv(path, index_col=0), repeats=2)
        yield Row(f"{work}, checked and stored", ours, 2, "pandas.read_csv", theirs)
        if fread := r_seconds(FREAD, path, repeats=3):
            yield Row("The same import", ours, 1, "R data.table::fread", fread)
        yield Row(f"{work}: memory besides mapped files", memory, 1, unit="GB")
        yield from _growth(path, *shape, plain, turned=False)
        turned = _cost(path, *shape, turned=True)
        yield Row(f"{work} with samples in rows", turned[0], None, "the same, CpGs in rows", ours)
        yield Row("With samples in rows: memory besides mapped files", turned[1], 1, unit="GB")
        yield from _growth(path, *shape, turned, turned=True)
