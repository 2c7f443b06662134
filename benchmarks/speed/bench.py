"""The inputs of one size of study. Each is made when a case first asks for it, unless the folder has it already."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from playwright.sync_api import Page, sync_playwright

from benchmarks.speed.cases import HOLD_OUT, STUDY
from benchmarks.speed.finished import imported
from cpgdash.simulation import Recipe, write_study
from cpgdash.storage import atomic_folder
from cpgdash.workspace import StoredDataset, StoredRun
from tests.web.browsing import chromium
from tests.web.servers import Server
from tests.workspace.helpers import finished_run


@dataclass
class Bench:
    folder: Path
    recipe: dict[str, Any]
    running: ExitStack  # holds the server and the browser

    def __post_init__(self) -> None:
        self.server = Server(self.folder / "home")

    def made(self, name: str, write: Callable[[Path], object]) -> Path:
        if not (self.folder / name).exists():
            with atomic_folder(self.folder / name) as scratch:
                write(scratch)
        return self.folder / name

    def files(self, **changes: Any) -> tuple[Path, Path]:
        """The study's matrix and sheet, or those of a study with a changed recipe."""
        folder = self.made(f"files{changes or ''}", lambda into: write_study(Recipe(**self.recipe | changes), into))
        return folder / "betas.csv", folder / "samples.csv"

    def stored(self, **changes: Any) -> StoredDataset:
        """The same study in the server's workspace."""
        recipe = self.recipe | changes
        known = (found for found in self.server.access().datasets() if found.record["recipe"] == recipe)
        return next(known, None) or imported(self.server, **recipe)

    def sheet(self, more_columns: int) -> Path:
        """The study's sheet with more clinical columns, of numbers and of labels in turn. `stored` gets it too."""
        table, rng = pd.read_csv(self.files()[1], dtype=str), np.random.default_rng(0)
        for number in range(more_columns):
            values = rng.choice(list("abcd"), len(table)) if number % 2 else rng.normal(size=len(table)).round(2)
            table[f"clinical_{number}"] = values
        table.to_csv(path := self.folder / "samples.csv", index=False)
        if len(self.stored().open().samples.columns) != len(table.columns) - 1:
            self.stored().add_sheet([path])
        return path

    @cached_property
    def run(self) -> StoredRun:
        return finished_run(self.stored(), STUDY | HOLD_OUT | {"selection.max_cpgs": 10})

    @cached_property
    def page(self) -> Page:
        """On a server that has done a job, and so has loaded its libraries."""
        self.running.enter_context(self.server)
        browser = self.running.enter_context(chromium(self.running.enter_context(sync_playwright())))
        page = browser.new_page(base_url=self.server.url, viewport={"width": 1366, "height": 768})
        page.set_default_timeout(900_000)
        page.goto(self.server.access().add_demo("simulated", recipe={"cpgs": 500}).path)
        page.wait_for_selector("#dataset-quality .scatterlayer")
        return page
