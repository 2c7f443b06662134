"""Clears away what kills and abandoned uploads leave behind, and caches that have grown large."""

import shutil
import time
from contextlib import suppress
from pathlib import Path

from cpgdash.storage import PARTIAL
from cpgdash.workspace.access import KINDS
from cpgdash.workspace.home import Workspace
from cpgdash.workspace.items import ID, RECORD
from cpgdash.workspace.queue import job_lease
from cpgdash.workspace.uploads import clear_abandoned

SCRATCH_SECONDS = 600  # no write outside a job takes this long
CACHE_BYTES = 500e6  # for each dataset or run


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def _stale(path: Path) -> bool:
    return path.stat().st_mtime < time.time() - SCRATCH_SECONDS


def _trim_cache(folder: Path) -> None:
    total = 0
    for file in sorted(folder.glob("*"), key=lambda file: -file.stat().st_mtime):
        total += file.stat().st_size
        if total > CACHE_BYTES and _stale(file):
            remove(file)


def _sweep_item(home: Workspace, folder: Path) -> None:
    if folder.name.endswith(PARTIAL) or not (folder / RECORD).exists():
        if (ID.fullmatch(folder.name) or folder.name.endswith(PARTIAL)) and _stale(folder):
            remove(folder)
        return
    _trim_cache(folder / "cache")
    scratch = [path for path in folder.rglob(f".*{PARTIAL}") if _stale(path)]
    if scratch and not home.leases.held(job_lease(folder.name)):
        for path in scratch:
            remove(path)


def sweep(home: Workspace) -> None:
    """Files come and go meanwhile. What is passed over for that waits for the next sweep."""
    with suppress(FileNotFoundError):
        clear_abandoned(home.home)
    for folder in (folder for kind in KINDS for folder in (home.home / kind).glob("*")):
        with suppress(FileNotFoundError):
            _sweep_item(home, folder)
