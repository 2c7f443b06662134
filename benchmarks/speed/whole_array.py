"""The headline: from a whole array's CSV to a validated panel, as one process with default settings."""

import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.speed.processes import COMMAND, timed
from benchmarks.speed.rows import Row
from cpgdash.analysis import warm_up
from cpgdash.simulation import Recipe, write_study


def _files(folder: Path, cpgs: int, samples: int) -> tuple[Path, Path]:
    return write_study(Recipe(cpgs=cpgs, samples=samples, paired=False, chips=False), folder / f"{samples}")


def _ours(matrix: Path, sheet: Path) -> tuple[float, float]:
    out = matrix.with_name("out")
    shutil.rmtree(out, ignore_errors=True)
    return timed(*COMMAND, "run", matrix, "--samples", sheet, "--target", "group", "--out", out)


def measure(quick: bool) -> list[Row]:
    cpgs = 20_000 if quick else 866_000
    warm_up()
    with tempfile.TemporaryDirectory() as name:
        small = _files(Path(name), cpgs, 200)
        ours = min(_ours(*small)[0] for _ in range(2))
        theirs, _ = timed(sys.executable, Path(__file__).with_name("whole_array_peer.py"), *small)
        work = f"CSV to validated 10-CpG panel, {cpgs:,} x 200 ({small[0].stat().st_size / 1e9:.1f} GB)"
        small[0].unlink()
        large, memory = _ours(*_files(Path(name), cpgs, 2000))
    return [
        Row(work, ours, 3, "pandas and scikit-learn", theirs),
        Row(f"The same with 2,000 samples ({large:.0f} s), against 200", large / ours, 12, unit="times"),
        Row("With 2,000 samples: memory besides mapped files", memory, 3, unit="GB"),
    ]
