"""Finished runs on a real server, for the benchmarks of what comes after a run."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from playwright.sync_api import Page, sync_playwright

from cpgdash.workspace import StoredDataset, StoredRun
from tests.web.browsing import chromium
from tests.web.servers import Server
from tests.workspace.helpers import finished_run, settled, work_off


def imported(server: Server, **recipe: Any) -> StoredDataset:
    """A simulated study, ready in the server's workspace."""
    dataset = server.access().add_demo("simulated", recipe=recipe)
    work_off(server.home)
    return settled(dataset)


@dataclass(frozen=True)
class Shape:
    cpgs: int
    samples: int
    panel: int = 10
    classes: int = 3
    settings: dict[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        return f"{self.cpgs:,} x {self.samples:,}, {self.classes} classes, panel of {self.panel}"

    def run(self, server: Server) -> StoredRun:
        dataset = imported(server, cpgs=self.cpgs, samples=self.samples, classes=self.classes)
        return finished_run(dataset, {"selection.max_cpgs": self.panel} | self.settings)


_FEW_MODELS = {"models.compare": ["knn6", "random_forest"], "random_forest.trees": 100, "validation.folds": 2}
SMALL = Shape(27_000, 24)


def large(quick: bool, *, panel: int = 400, classes: int = 13) -> Shape:
    """Only the result's size matters here, so its run is kept short."""
    return (
        Shape(1_000, 260, panel // 10, classes, _FEW_MODELS)
        if quick
        else Shape(20_000, 2_000, panel, classes, _FEW_MODELS)
    )


@contextmanager
def serving() -> Iterator[tuple[Server, Page]]:
    with (
        TemporaryDirectory() as folder,
        Server(Path(folder, "home")) as server,
        sync_playwright() as playwright,
        chromium(playwright) as browser,
    ):
        page = browser.new_page(base_url=server.url, viewport={"width": 1366, "height": 768})
        page.set_default_timeout(300_000)
        yield server, page
