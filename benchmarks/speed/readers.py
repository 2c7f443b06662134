"""Every reader on a small and a large matrix: in Python beside a peer's plain read, as a command, and in Chromium."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

import cpgdash
from benchmarks.speed.formats import FORMATS, Format, Matrix
from benchmarks.speed.importing import r_seconds
from benchmarks.speed.processes import COMMAND, timed
from benchmarks.speed.rows import Row, seconds
from tests.web.browsing import chromium, drop, settle, tab, visit
from tests.web.servers import Server

SMALL, LARGE, QUICK = (27_000, 24), (485_577, 50), (2_000, 12)


def _python(work: str, path: Path, kind: Format, shape: tuple[int, int]) -> Row:
    found = cpgdash.read(path).betas.shape
    if found[1] != shape[1] or not 0.99 * shape[0] <= found[0] <= shape[0]:
        raise RuntimeError(f"{work} was read as {found}")
    repeats = 1 if shape[0] > SMALL[0] else 2
    ours = seconds(partial(cpgdash.read, path), repeats=repeats)
    if isinstance(kind.peer, str):
        name, theirs = f"R's {kind.peer.partition('(')[0]}", r_seconds(kind.peer, path, repeats=repeats)
    else:
        name, theirs = "pandas", seconds(partial(kind.peer, path), repeats=repeats)
    return Row(f"{work}, Python", ours, None, f"{name}, reading alone", theirs)


def _browser(page: Page, server: Server, path: Path) -> float:
    """From choosing the file until the dataset's page shows what was read. Its plots follow in the background."""
    visit(page, "/")
    start = time.perf_counter()
    drop(page, "home-matrix", path, wait=False)
    page.wait_for_function("() => !document.querySelector('#home-add').disabled")
    page.locator("#home-add").dispatch_event("click")
    page.wait_for_function("() => document.querySelector('#dataset-figures')")
    taken = time.perf_counter() - start
    page.wait_for_function("() => document.querySelector('#dataset-missing-share').textContent.includes('%')")
    settle(page)
    page.goto("about:blank")
    for dataset in server.access().datasets():
        dataset.erase()
    return taken


def _rows(page: Page, server: Server, folder: Path, size: tuple[int, int]) -> Iterator[Row]:
    whole = Matrix.random(*size)
    for name, kind in FORMATS.items():
        matrix, path = whole.first(kind.most_cpgs), folder / kind.file
        path.write_bytes(kind.write(matrix))
        work = f"Import of {name}, {len(matrix.probes):,} x {size[1]}"
        yield _python(work, path, kind, matrix.steps.shape)
        yield Row(f"{work}, command line", timed(*COMMAND, "inspect", path)[0], None)
        yield Row(f"{work}, browser", _browser(page, server, path), None)
        path.unlink()


def measure(quick: bool) -> Iterator[Row]:
    with (
        TemporaryDirectory() as folder,
        Server(Path(folder, "home")) as server,
        sync_playwright() as playwright,
        chromium(playwright) as browser,
        tab(browser, server) as page,
    ):
        first = Path(folder, "first.csv")  # the server's first import and plots load their libraries
        first.write_bytes(FORMATS["CSV"].write(Matrix.random(*QUICK)))
        _browser(page, server, first)
        for size in [QUICK] if quick else [SMALL, LARGE]:
            yield from _rows(page, server, Path(folder), size)
