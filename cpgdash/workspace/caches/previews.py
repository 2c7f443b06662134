"""The filter's preview. It is measured once in the background, and read from the cache when a threshold changes."""

import json
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path

from cpgdash import __version__, filtering
from cpgdash.analysis import Draft
from cpgdash.parallel import thread_count
from cpgdash.workspace.background import Report
from cpgdash.workspace.items.datasets import StoredDataset

NAME = "preview.npz"
KEPT = 6  # per dataset; one of a whole array takes some 50 MB


def _path(dataset: StoredDataset, draft: Draft) -> Path:
    known = vars(draft.study.design(draft.preview_samples)) | {"target": draft.study.target.to_json()}
    design = json.dumps([known, draft.preview_samples], default=lambda array: array.tolist())
    way = (
        __version__,
        filtering.preview_key(draft.settings.filter),
        draft.settings.selection.scale,
        repr(draft.settings.selection.fitted_assay),
    )
    return dataset.cache_path(NAME, design, way, draft.annotation.record())


def _measure(dataset: StoredDataset, draft: Draft, path: Path, report: Report) -> None:
    dataset.note_shown("the filter's preview")
    filtering.measure_preview(
        draft.matrix,
        draft.study.design(draft.preview_samples),
        draft.preview_samples,
        draft.settings.filter,
        probes=draft.dataset.probes,
        annotation=draft.annotation,
        threads=thread_count(dataset.workspace.config.threads),
        report=report,
    ).save(path)
    with suppress(FileNotFoundError):  # another thread may be deleting them too
        for old in sorted(path.parent.glob(f"*-{NAME}"), key=lambda file: -file.stat().st_mtime)[KEPT:]:
            old.unlink()


@lru_cache(maxsize=2)
def _loaded(path: Path) -> filtering.Preview:
    return filtering.Preview.load(path)


def preview(dataset: StoredDataset, draft: Draft) -> filtering.Preview | float:
    """The preview, or the share that is measured so far. Measuring stops when the page stops asking."""
    dataset.require_seal_settled()
    path = _path(dataset, draft)
    share = dataset.workspace.previews.share_made(path, partial(_measure, dataset, draft, path))
    return _loaded(path) if share is None else share
