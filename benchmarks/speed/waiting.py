"""What a newcomer waits for in Chromium: the first page, a dataset's page, the form and the result.

The kernels are compiled, as they are a few seconds after the first start.
"""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

from benchmarks.speed.finished import imported
from benchmarks.speed.rows import Row, seconds
from cpgdash.analysis import warm_up
from tests.web.browsing import chromium, drop
from tests.web.servers import Server
from tests.workspace.helpers import study_files

ROUNDS = 3
CHOOSING_SECONDS = 4  # between the first page and the drop of a file


def _until(page: Page, act: Callable[[], object], *wanted: str) -> float:
    """Seconds from the start of `act` until each of `wanted` is on the page."""
    there = "wanted => wanted.every((selector) => document.querySelector(selector))"
    return seconds(lambda: (act(), page.wait_for_function(there, arg=list(wanted), timeout=120_000)))


def _plots(*keys: str) -> list[str]:
    return [f"#dataset-{key} .scatterlayer .trace" for key in keys]


def _first_visit(page: Page, server: Server, matrix: Path, sheet: Path) -> dict[str, float]:
    def add() -> None:
        drop(page, "home-matrix", matrix)
        drop(page, "home-sheet", sheet)
        page.click("#home-add")

    times = {"From `cpgdash` to the first page": _until(page, lambda: page.goto(server.start().url), "#home-adding")}
    try:
        time.sleep(CHOOSING_SECONDS)
        times["From the drop of two files to the dataset's page"] = added = _until(page, add, "#dataset-figures")
        plots = _plots("densities", "pca", "forest")
        times["From the drop to all its plots"] = added + _until(page, lambda: None, *plots)
        new_run = page.get_by_role("link", name="New run")
        times["From New run to the form with its preview"] = _until(page, new_run.click, "#new-run-volcano canvas")
        launch = page.locator("#new-run-launch")
        launch.hover()
        times["From Launch run to the result's headline"] = _until(page, launch.click, "#headline")
    finally:
        page.goto("about:blank")
        server.stop()
    return times


def _large_dataset(page: Page, folder: Path, cpgs: int, samples: int) -> Iterator[Row]:
    server = Server(folder / "large")
    dataset = imported(server, cpgs=cpgs, samples=samples)
    what, address = f"{cpgs:,} x {samples:,}, browser", dataset.path
    with server:
        page.goto(server.url)
        link = page.locator(f'a[href="{address}"]')
        link.wait_for()
        first = _until(page, link.click, *_plots("densities", "pca"))
        yield Row(f"A dataset's densities and PCA, the first time, {what}", first, None)
        yield Row(f"Its forest map too, {what}", first + _until(page, lambda: None, *_plots("forest")), None)
        page.go_back()
        link.wait_for()
        yield Row(f"All its plots again, {what}", _until(page, link.click, *_plots("densities", "pca", "forest")), None)


def measure(quick: bool) -> Iterator[Row]:
    warm_up()
    with TemporaryDirectory() as name, sync_playwright() as playwright, chromium(playwright) as browser:
        folder, visits = Path(name), []
        files = study_files(folder / "files", cpgs=27_000, samples=24)
        for number in range(1 if quick else ROUNDS):
            with browser.new_context() as context:
                visits.append(_first_visit(context.new_page(), Server(folder / str(number), warm_up=True), *files))
        for step in visits[0]:
            yield Row(f"{step}, 27,000 x 24, browser", median(visit[step] for visit in visits), None)
        yield from _large_dataset(browser.new_page(), folder, *((20_000, 200) if quick else (935_000, 1_000)))
