"""What datasets, runs and saved panels have in common: a folder with a record, an owner and a way to the bin."""

import re
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self

from cpgdash.errors import InputError
from cpgdash.storage import atomic_folder, read_json, write_json
from cpgdash.workspace.disk import folder_size
from cpgdash.workspace.home import Workspace

RECORD = "record.json"
BINNED = "binned"
LONGEST_NAME = 120
ID = re.compile(r"[0-9a-f]{12}")


class NotAllowed(InputError):
    """It is not there, or not for this person. Which of the two is not told."""


class Item:
    """A view of one folder, as it was when first read. Only an `editable` view can change it."""

    kind: ClassVar[str]  # its folder in the workspace, and the first part of its URL
    noun: ClassVar[str]

    def __init__(self, workspace: Workspace, item_id: str, *, editable: bool = False) -> None:
        self.workspace, self.id, self.editable = workspace, item_id, editable
        self.folder = workspace.home / self.kind / item_id

    @classmethod
    def find(cls, workspace: Workspace, item_id: object) -> Self | None:
        if not isinstance(item_id, str) or not ID.fullmatch(item_id):
            return None
        item = cls(workspace, item_id)
        try:
            return item if item.record else None
        except FileNotFoundError:
            return None

    @classmethod
    def every(cls, workspace: Workspace) -> list[Self]:
        """Newest first."""
        found = (cls.find(workspace, folder.name) for folder in (workspace.home / cls.kind).glob("*"))
        return sorted(filter(None, found), key=lambda item: -item.created)

    @classmethod
    @contextmanager
    def creating(cls, workspace: Workspace, owner: str, name: str, **record: Any) -> Iterator[tuple[Self, Path]]:
        """Yield the new item, whose record may still be added to, and a folder for its files. All appear at once."""
        item = cls(workspace, secrets.token_hex(6), editable=True)
        item.record = {"name": _checked_name(name), "owner": owner, "shared": False, "created": time.time()} | record
        with atomic_folder(item.folder) as scratch:
            yield item, scratch
            write_json(scratch / RECORD, item.record, indent=1)

    @cached_property
    def record(self) -> dict[str, Any]:
        return read_json(self.folder / RECORD)

    @property
    def name(self) -> str:
        return self.record["name"]

    @property
    def owner(self) -> str:
        return self.record["owner"]

    @property
    def shared(self) -> bool:
        return self.record["shared"]

    @property
    def created(self) -> float:
        return self.record["created"]

    @property
    def path(self) -> str:
        """Its page, before any prefix."""
        return f"/{self.kind}/{self.id}"

    @property
    def binned(self) -> bool:
        return (self.folder / BINNED).exists()

    def size(self) -> int:
        return folder_size(self.folder)

    def require_editable(self) -> None:
        if not self.editable:
            raise NotAllowed(f"Only its owner can change this {self.noun}.")

    @contextmanager
    def editing(self) -> Iterator[dict[str, Any]]:
        """Yield the latest record, and store it afterwards."""
        self.require_editable()
        with self.workspace.leases.exclusive(f"edit-{self.id}"):
            self.record = record = read_json(self.folder / RECORD)
            yield record
            write_json(self.folder / RECORD, record, indent=1)

    def rename(self, name: str) -> None:
        with self.editing() as record:
            record["name"] = _checked_name(name)

    def share(self, shared: bool) -> None:
        with self.editing() as record:
            record["shared"] = bool(shared)

    def delete(self) -> None:
        """Move it to the bin. The mark is an empty file, so that this works on a full disk."""
        self.require_editable()
        (self.folder / BINNED).touch()

    def restore(self) -> None:
        self.require_editable()
        (self.folder / BINNED).unlink(missing_ok=True)

    def erase(self) -> None:
        """Remove it for good. Without its record a folder is no item, so a kill halfway shows nothing broken."""
        self.require_editable()
        (self.folder / RECORD).unlink(missing_ok=True)
        shutil.rmtree(self.folder, ignore_errors=True)


def _checked_name(name: str) -> str:
    tidy = " ".join(str(name or "").split())[:LONGEST_NAME]
    if not tidy:
        raise InputError("The name is empty. Type a few words to know it by.")
    return tidy
