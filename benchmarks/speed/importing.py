"""Import of a 1 GB CSV (parsed, checked, summed and stored) against reading it alone, and the memory that it takes."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.speed.processes import timed
from benchmarks.speed.rows import Row, seconds
from cpgdash import intake
from cpgdash.parallel import thread_count

SAMPLES = 200
FREAD = """
path <- commandArgs(TRUE)[1]
threads <- as.integer(commandArgs(TRUE)[2])
cat(min(replicate(3, system.time(data.table::fread(path, nThread = threads, showProgress = FALSE))[["elapsed"]])))
"""


def write_matrix(path: Path, rows: list[str], columns: list[str]) -> None:
    """Random betas with six decimals."""
    rng = np.random.default_rng(0)
    with path.open("wb") as file:
        file.write(",".join(["id", *columns]).encode() + b"\n")
        for name in rows:
            cells = rng.integers(ord("0"), ord("9") + 1, (len(columns), 9), np.uint8)
            cells[:, :3] = np.frombuffer(b",0.", np.uint8)
            file.write(name.encode() + cells.tobytes() + b"\n")


def fread_seconds(path: Path) -> float | None:
    """None where R or data.table is not installed."""
    if not shutil.which("Rscript"):
        return None
    command = ["Rscript", "-e", FREAD.strip().replace("\n", "; "), str(path), str(thread_count())]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return None if done.returncode else float(done.stdout)


def peak_gigabytes(path: Path) -> float:
    return timed(sys.executable, "-c", "import sys, cpgdash; cpgdash.read(sys.argv[1])", path)[1]


def measure(quick: bool) -> list[Row]:
    probes = [f"cg{number:08d}" for number in np.random.default_rng(0).permutation(55_000 if quick else 555_000)]
    samples = [f"S{number}" for number in range(SAMPLES)]
    intake.read_text("id,A\ncg00000029,0.5")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "betas.csv")
        write_matrix(path, probes, samples)
        work = f"Import of a {path.stat().st_size / 1e9:.1f} GB CSV"
        ours = seconds(lambda: intake.read(path), repeats=3)
        theirs = seconds(lambda: pd.read_csv(path, index_col=0), repeats=2)
        rows = [Row(f"{work}, checked and stored", ours, 2, "pandas.read_csv", theirs)]
        if fread := fread_seconds(path):
            rows.append(Row("The same import", ours, 1, "R data.table::fread", fread))
        rows.append(Row(f"{work}: memory besides mapped files", peak_gigabytes(path), 1, unit="GB"))
        write_matrix(path, samples, probes)
        turned = seconds(lambda: intake.read(path))
        rows.append(Row(f"{work} with samples in rows", turned, None, "the same, CpGs in rows", ours))
        rows.append(Row("With samples in rows: memory besides mapped files", peak_gigabytes(path), 1, unit="GB"))
    return rows
