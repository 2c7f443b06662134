"""The filter's preview: measured once in the background, then read from the dataset's cache at every move."""

import json
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from threading import Lock

from cpgdash import filtering
from cpgdash.analysis import Draft
from cpgdash.errors import Cancelled
from cpgdash.parallel import thread_count
from cpgdash.workspace.datasets import StoredDataset

NAME = "preview.npz"
KEPT = 6  # per dataset; one of a whole array takes some 50 MB
PATIENCE = 0.5  # seconds that a request waits for a measurement
UNWANTED_AFTER = 3.0  # seconds without a request, after which a measurement is dropped


class _Measurement:
    future: Future[None]

    def __init__(self) -> None:
        self.share, self.asked = 0.0, time.monotonic()

    def report(self, share: float) -> None:
        if time.monotonic() - self.asked > UNWANTED_AFTER:
            raise Cancelled
        self.share = float(share)


_WORKERS = ThreadPoolExecutor(2, "preview")
_UNDER_WAY: dict[Path, _Measurement] = {}
_LOCK = Lock()


def _path(dataset: StoredDataset, draft: Draft) -> Path:
    design = json.dumps([vars(draft.study.design), draft.preview_samples], default=lambda array: array.tolist())
    way = filtering.preview_key(draft.settings.filter), draft.settings.selection.scale
    return dataset.cache_path(NAME, design, way, draft.annotation.record())


def _measure(draft: Draft, path: Path, threads: int, measurement: _Measurement) -> None:
    with suppress(Cancelled):
        measurement.report(0)
        filtering.measure_preview(
            draft.source,
            draft.study.design,
            draft.preview_samples,
            draft.settings.filter,
            probes=draft.dataset.probes,
            annotation=draft.annotation,
            threads=threads,
            report=measurement.report,
        ).save(path)
        with suppress(FileNotFoundError):  # another measurement is clearing up too
            for old in sorted(path.parent.glob(f"*-{NAME}"), key=lambda file: -file.stat().st_mtime)[KEPT:]:
                old.unlink()
    with _LOCK:  # one that failed stays, to tell the next request why
        del _UNDER_WAY[path]


@lru_cache(maxsize=2)
def _loaded(path: Path) -> filtering.Preview:
    return filtering.Preview.load(path)


def preview(dataset: StoredDataset, draft: Draft) -> filtering.Preview | float:
    """The preview, or the share of it that is measured. It is measured for as long as somebody keeps asking."""
    path = _path(dataset, draft)
    if path.exists():
        return _loaded(path)
    with _LOCK:
        if (measurement := _UNDER_WAY.get(path)) is None:
            measurement = _UNDER_WAY[path] = _Measurement()
            threads = thread_count(dataset.workspace.config.threads)
            measurement.future = _WORKERS.submit(_measure, draft, path, threads, measurement)
        measurement.asked = time.monotonic()
    if wait([measurement.future], PATIENCE).done and (fault := measurement.future.exception()):
        with _LOCK:
            _UNDER_WAY.pop(path, None)
        raise fault
    return _loaded(path) if path.exists() else measurement.share
