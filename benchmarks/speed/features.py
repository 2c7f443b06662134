"""Each feature through Python, the command line and the browser, on a small and on a large study.

    python -m benchmarks.speed.features [WORDS...] [--size SIZE] [--way WAY] [--keep FOLDER]

times the features whose names hold any of the words. For a run, Python and the browser start from an imported dataset,
and the command line is a whole process that starts from the CSV.
"""

import argparse
import json
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from shutil import rmtree
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlencode

import cpgdash
from benchmarks.speed.bench import Bench
from benchmarks.speed.cases import CASES, Case
from benchmarks.speed.processes import COMMAND, timed
from benchmarks.speed.rows import Row, seconds
from benchmarks.speed.tasks import BROWSER, COMMAND_LINE, PYTHON, TASKS, Ways
from cpgdash.analysis import warm_up
from cpgdash.simulation import Recipe, write_study

SIZES = {
    "small": {"cpgs": 27_000, "samples": 24},
    "medium": {"cpgs": 485_577, "samples": 96},  # for the runs that are too slow for the large study
    "large": {"cpgs": 935_000, "samples": 1000},
}
WAYS = PYTHON, COMMAND_LINE, BROWSER


def _typed(case: Case) -> dict[str, str]:
    return {name: json.dumps(value).strip('"') for name, value in case.settings.items()}


def _command(matrix: Path, sheet: Path, case: Case, out: Path, **variables: str) -> float:
    changes = [f"--set={name}={value}" for name, value in _typed(case).items()]
    return timed(*COMMAND, "run", matrix, "--samples", sheet, *changes, "--out", out, **variables)[0]


def _run(case: Case, bench: Bench) -> Ways:
    """The browser is timed from the click on Launch, once the form has its preview, until the result's headline."""
    sheet, stored = bench.sheet(case.more_columns), bench.stored()
    yield PYTHON, partial(cpgdash.run, stored.open(), settings=case.settings)
    rmtree(out := bench.folder / "out", ignore_errors=True)
    yield COMMAND_LINE, partial(_command, bench.files()[0], sheet, case, out)
    (page := bench.page).goto(f"{stored.path}/new-run?{urlencode(_typed(case))}")
    page.wait_for_selector("#new-run-preview:not(.waiting) #new-run-funnel .barlayer .trace")
    (launch := page.locator("#new-run-launch")).hover()
    yield BROWSER, lambda: (launch.click(), page.wait_for_function("document.querySelector('#headline')"))


def _features(size: str) -> Iterator[tuple[str, dict[str, Any], Callable[[Bench], Ways]]]:
    """Each feature that suits this size, with its changes to the recipe."""
    for case in CASES:
        if SIZES[size]["samples"] in case.samples and (
            size != "medium" or SIZES["large"]["samples"] not in case.samples
        ):
            yield case.name, case.recipe, partial(_run, case)
    yield from ((name, {}, task) for name, task in TASKS.items() if size != "medium")


def _rows(size: str, words: list[str], ways: Collection[str], folder: Path, seed: int) -> Iterator[Row]:
    wanted = [each for each in _features(size) if not words or any(word.lower() in each[0].lower() for word in words)]
    for changes in {str(changes): changes for _, changes, _ in wanted}.values():
        recipe = SIZES[size] | changes | {"seed": seed}
        with ExitStack() as running:
            bench = Bench(folder / "-".join(f"{key}{value}" for key, value in recipe.items()), recipe, running)
            for name, _, feature in (each for each in wanted if each[1] == changes):
                left = set(ways)
                for way, work in feature(bench):
                    if way in left:
                        left.remove(way)
                        yield Row(f"{name}, {size} input, {way}", seconds(work), None)
                    if not left:
                        break


def _first_commands(folder: Path) -> Iterator[Row]:
    yield Row("`cpgdash --help`", timed(*COMMAND, "--help")[0], None)
    files = write_study(Recipe(**SIZES["small"]), folder / "files")
    cold = _command(*files, CASES[0], folder / "out", NUMBA_CACHE_DIR=str(folder / "kernels"))
    yield Row("The first `cpgdash run` after installing, which compiles, small input", cold, None)


def measure(quick: bool) -> Iterator[Row]:
    warm_up()
    for size in ["small"] if quick else SIZES:
        with TemporaryDirectory() as folder:
            yield from _first_commands(Path(folder)) if size == "small" else []
            yield from _rows(size, [], WAYS, Path(folder), 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--size", choices=SIZES, action="append", help="repeatable; all by default")
    parser.add_argument("--way", choices=WAYS, action="append", help="repeatable; all by default")
    parser.add_argument("--keep", type=Path, help="a folder in which the inputs are kept for the next time")
    parser.add_argument("--seed", type=int, default=0, help="of the simulated studies")
    asked = parser.parse_args()
    warm_up()
    with TemporaryDirectory() as folder:
        for size in asked.size or SIZES:
            for row in _rows(size, asked.words, asked.way or WAYS, asked.keep or Path(folder), asked.seed):
                print(row, flush=True)


if __name__ == "__main__":
    main()
