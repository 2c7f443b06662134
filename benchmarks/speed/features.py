"""Each kind of run through Python, the command line and the browser, on a small and on a large study.

Python and the browser start from an imported dataset. The command line is a whole process that starts from the CSV.
"""

import json
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlencode

from playwright.sync_api import Page, sync_playwright

import cpgdash
from benchmarks.speed.cases import CASES, HOLD_OUT, Case
from benchmarks.speed.finished import imported
from benchmarks.speed.processes import COMMAND, timed
from benchmarks.speed.rows import Row, seconds
from cpgdash.analysis import warm_up
from cpgdash.simulation import Recipe, write_study
from tests.web.browsing import chromium
from tests.web.servers import Server

SMALL = {"cpgs": 27_000, "samples": 24}
LARGE = {"cpgs": 935_000, "samples": 1000}
MEDIUM = {"cpgs": 485_577, "samples": 96}  # for the runs that are too slow for the large study
QUICK = {"cpgs": 20_000, "samples": 200}


def _typed(case: Case) -> dict[str, str]:
    return {name: json.dumps(value).strip('"') for name, value in case.settings.items()}


def _command(matrix: Path, sheet: Path, case: Case, out: Path, **variables: str) -> float:
    changes = [f"--set={name}={value}" for name, value in _typed(case).items()]
    return timed(*COMMAND, "run", matrix, "--samples", sheet, *changes, "--out", out, **variables)[0]


def _browser(page: Page, address: str, case: Case) -> float:
    """From the click on Launch, once the form has its preview, until the result's headline."""
    page.goto(f"{address}/new-run?{urlencode(_typed(case))}")
    page.wait_for_selector("#new-run-preview:not(.waiting) #new-run-funnel .barlayer .trace")
    launch = page.locator("#new-run-launch")
    launch.hover()
    return seconds(lambda: (launch.click(), page.wait_for_function("document.querySelector('#headline')")))


def _study(page: Page, recipe: dict[str, Any], cases: list[Case]) -> Iterator[Row]:
    """One interface at a time, so that each has the machine to itself."""
    shape = f"{recipe['cpgs']:,} x {recipe['samples']:,}"
    with TemporaryDirectory() as name:
        matrix, sheet = write_study(Recipe(**recipe), Path(name, "files"))
        for number, case in enumerate(cases):
            taken = _command(matrix, sheet, case, Path(name, str(number)))
            yield Row(f"{case.name}, {shape}, command line", taken, None)
        matrix.unlink()
        server = Server(Path(name, "home"))
        stored = imported(server, **recipe)
        dataset = stored.open()
        for case in cases:
            taken = seconds(lambda case=case: cpgdash.run(dataset, settings=case.settings))
            yield Row(f"{case.name}, {shape}, Python", taken, None)
        with server:
            _browser(page, server.url + stored.path, Case("The server's first job", HOLD_OUT))
            for case in cases:
                yield Row(f"{case.name}, {shape}, browser", _browser(page, server.url + stored.path, case), None)
            page.goto("about:blank")


def _first_commands() -> Iterator[Row]:
    yield Row("`cpgdash --help`", timed(*COMMAND, "--help")[0], None)
    with TemporaryDirectory() as name:
        files = write_study(Recipe(**SMALL), Path(name, "files"))
        cold = _command(*files, CASES[0], Path(name, "out"), NUMBA_CACHE_DIR=str(Path(name, "kernels")))
    yield Row("The first `cpgdash run` after installing, which compiles, 27,000 x 24", cold, None)


def measure(quick: bool) -> Iterator[Row]:
    warm_up()
    yield from _first_commands()
    with sync_playwright() as playwright, chromium(playwright) as browser:
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(900_000)
        too_slow = [case for case in CASES if LARGE["samples"] not in case.samples]
        for size, wanted in [
            (SMALL, CASES),
            *([(QUICK, CASES[:1])] if quick else [(MEDIUM, too_slow), (LARGE, CASES)]),
        ]:
            suited = [case for case in wanted if size["samples"] in case.samples]
            for recipe, cases in groupby(suited, lambda case: case.recipe):
                yield from _study(page, size | recipe, list(cases))
