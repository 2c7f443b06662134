"""A folder of added manifests and ontologies. Stored copies are never changed or deleted: runs refer to them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from filelock import FileLock

from cpgdash import storage
from cpgdash.annotation.lookup import BUILTIN_RELEASE, Annotation, Source, stored_path
from cpgdash.errors import InputError

INDEX = "annotation.json"


def builtin() -> Annotation:
    """The annotation that ships with cpgdash."""
    return Annotation()


def load(folder: str | Path | None) -> Annotation:
    """The built-in annotation, under what was added to `folder`."""
    if folder is None:
        return builtin()
    index = Path(folder).resolve() / INDEX
    return _checked(index.parent, storage.read_json(index)["sources"] if index.is_file() else [])


def reopen(record: Mapping[str, Any], folder: str | Path | None = None) -> Annotation:
    """The annotation that `Annotation.record` described; `folder` is where its files are now, if they moved."""
    if record["builtin"] != BUILTIN_RELEASE:
        raise InputError("This run used the built-in annotation of another release of cpgdash. Start a new run.")
    return _checked(Path(folder or record["folder"]).resolve(), record["sources"]) if record["sources"] else builtin()


def _checked(folder: Path, sources: list[Source]) -> Annotation:
    for source in sources:
        if not stored_path(folder, source["kind"], source["id"]).is_file():
            raise InputError(f"The {source['kind']} '{source['name']}' is no longer in {folder}. Add that file again.")
    return Annotation(folder, tuple(sources))


def remove(folder: str | Path, identifier: str) -> Annotation:
    """Stop using an added file in new runs."""
    return _update(Path(folder), identifier, [])


def _update(folder: Path, leaving: str, joining: list[Source]) -> Annotation:
    index = folder / INDEX
    with FileLock(folder / ".lock"):
        sources = storage.read_json(index)["sources"] if index.is_file() else []
        storage.write_json(index, {"sources": [s for s in sources if s["id"] != leaving] + joining}, indent=1)
    return load(folder)
