"""Each reader, filter, selector, model and validation scheme, on a small and on a large study."""

import gzip
import shutil
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

import cpgdash
from benchmarks.speed.processes import timed
from benchmarks.speed.rows import Row, seconds
from cpgdash.analysis import warm_up
from cpgdash.intake import Dataset
from cpgdash.simulation import Recipe, simulate, write_study

SMALL = {"cpgs": 27_000, "samples": 24}
LARGE = {"cpgs": 935_000, "samples": 1000}
QUICK = {"cpgs": 50_000, "samples": 1000}
# A filter or selector is timed on one hold-out with the headline model alone; a default run has 26 such units.
ONE_UNIT = {"validation.scheme": "hold_out", "models.compare": []}
RUNS: dict[str, dict[str, Any]] = {
    "Default run": {},
    "A 400-CpG panel": {"selection.max_cpgs": 400, "validation.repeats": 1},
    "Numeric outcome": {"study.target": "age"},
    "Leave one batch out as well": {"study.batch": "chip"},
    ".632+ bootstrap, 50 resamples": {
        "validation.scheme": "bootstrap",
        "validation.resamples": 50,
        "models.compare": [],
    },
    "Hold-out and 19 permutations": ONE_UNIT | {"validation.permutations": 19},
    **{f"Hold-out, {method}": ONE_UNIT | {"selection.method": method} for method in ("genetic", "forest", "ontology")},
    **{
        f"Hold-out, filter {test}": ONE_UNIT | {"filter.test": test}
        for test in ("moderated_t", "welch_t", "paired_t", "anova", "rank_sum", "signed_rank", "bootstrap_paired_t")
    },
    "Hold-out, correction and Scaled CV": ONE_UNIT | {"filter.correct_chips": True, "filter.scaled_cv": True},
}


def _run(dataset: Dataset, settings: dict[str, Any]) -> float:
    return seconds(lambda: cpgdash.run(dataset, settings={"study.target": "group", "study.subject": "pair"} | settings))


def _runs(size: dict[str, int]) -> Iterator[Row]:
    shape = f"{size['cpgs']:,} x {size['samples']:,}"
    dataset = simulate(**size).dataset
    for name, settings in RUNS.items():
        yield Row(f"{name}, {shape}", _run(dataset, settings), None)
    del dataset
    yield Row(f"Default run, 5% missing, {shape}", _run(simulate(**size, missing=0.05).dataset, {}), None)
    if size["samples"] > 100:
        yield Row(f"Default run, 13 classes, {shape}", _run(simulate(**size, classes=13).dataset, {}), None)


def _readers(folder: Path, cpgs: int) -> Iterator[Row]:
    matrix, _ = write_study(Recipe(cpgs=cpgs, samples=100, chips=False), folder)
    betas = pd.read_csv(matrix, index_col=0, engine="pyarrow")
    with matrix.open("rb") as plain, gzip.open(folder / "betas.csv.gz", "wb", 1) as packed:
        shutil.copyfileobj(plain, packed)
    betas.to_parquet(folder / "betas.parquet")
    betas[:20_000].to_excel(folder / "betas.xlsx")
    peers = {
        "csv": pd.read_csv,
        "csv.gz": pd.read_csv,
        "parquet": pd.read_parquet,
        "xlsx": partial(pd.read_excel, engine="calamine"),
    }
    for kind, peer in peers.items():
        path = folder / f"betas.{kind}"
        work = f"Import of {kind}, {min(cpgs, 20_000) if kind == 'xlsx' else cpgs:,} x 100"
        yield Row(
            work, seconds(partial(cpgdash.read, path)), None, "pandas, reading alone", seconds(partial(peer, path))
        )


def _commands(folder: Path) -> Iterator[Row]:
    matrix, sheet = write_study(Recipe(**SMALL), folder)
    command = (sys.executable, "-m", "cpgdash")
    run = (*command, "run", matrix, "--samples", sheet, "--target", "group", "--out")
    yield Row("`cpgdash --help`", timed(*command, "--help")[0], None)
    yield Row("`cpgdash run`, 27,000 x 24", timed(*run, folder / "out")[0], None)
    yield Row("`cpgdash predict`, the same", timed(*command, "predict", folder / "out/panel.json", matrix)[0], None)
    cold = timed(*run, folder / "cold", NUMBA_CACHE_DIR=str(folder / "kernels"))[0]
    yield Row("The first `cpgdash run` after installing, which compiles", cold, None)


def measure(quick: bool) -> Iterator[Row]:
    warm_up()
    with tempfile.TemporaryDirectory() as name:
        yield from _commands(Path(name, "commands"))
        yield from _readers(Path(name, "readers"), 30_000 if quick else 485_577)
    for size in (SMALL, QUICK if quick else LARGE):
        yield from _runs(size)
