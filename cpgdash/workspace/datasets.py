"""A dataset: the files as they came, each reading of them, and its sealed hold-out.

Overruling an import option makes a new reading, and a new sheet a new version within it. A run names both, so neither
ever changes under it.
"""

import hashlib
import secrets
import shutil
import time
from collections.abc import Collection, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cpgdash import intake
from cpgdash.errors import InputError, listed
from cpgdash.storage import atomic_file, read_json, write_json
from cpgdash.workspace.uploads import kept_file
from cpgdash.workspace.work import Work

# The import options that settle which samples there are. Read another way, a sealed sample could pass for an open one.
FIXED_BY_SEAL = ("orientation", "id_column", "keep_columns", "drop_columns", "table")


@lru_cache(maxsize=8)
def open_reading(folder: Path, sheet: int) -> intake.Dataset:
    """Cached, since it never changes and a whole array's probe ids take a moment to load."""
    return intake.open_dataset(folder, sheet)


class StoredDataset(Work):
    kind, noun = "datasets", "dataset"

    @property
    def ready(self) -> bool:
        """Whether it can be opened. It stays so while it is read again, and if that fails."""
        return self.record["reading"] is not None

    @property
    def demo(self) -> str | None:
        return self.record["demo"]

    @property
    def options(self) -> intake.ImportOptions:
        return intake.ImportOptions.model_validate(self.record["options"])

    @property
    def sheet_problem(self) -> dict[str, Any] | None:
        """Why the sheet that came with the matrix was not taken: its `error`, `setting` and `choices`."""
        return self.record["sheet_problem"]

    def reading_folder(self, reading: int | None = None) -> Path:
        if reading is None and not self.ready:
            raise InputError(f"'{self.name}' has not been imported yet. Its page says how far that is.")
        return self.folder / "readings" / str(reading or self.record["reading"])

    @property
    def sheet(self) -> int:
        return max(intake.sheet_versions(self.reading_folder()))

    def open(self) -> intake.Dataset:
        """The matrix with the newest sheet, sealed samples included: see `unsealed_columns`."""
        return open_reading(self.reading_folder(), self.sheet)

    def report(self) -> intake.ImportReport:
        return intake.read_report(self.reading_folder())

    def cache_path(self, name: str, *key: object, any_sheet: bool = False) -> Path:
        """Where to keep something that can be computed again. The name changes with the reading and the seal, and
        with the sheet unless `any_sheet`."""
        sheet = None if any_sheet else self.sheet
        digest = hashlib.sha256(repr((self.record["reading"], sheet, self.sealed, key)).encode()).hexdigest()
        (self.folder / "cache").mkdir(exist_ok=True)
        return self.folder / "cache" / f"{digest[:20]}-{name}"

    def original(self, kept: str) -> Path:
        """One of the record's `matrix_files`, or its `sheet_file`."""
        return kept_file(self.workspace.config, self.folder, kept)

    def read_again(self, options: intake.ImportOptions) -> None:
        """Queue a new reading of the kept files."""
        self.require_editable()
        self.require_idle()
        if self.sealed and any(getattr(options, name) != getattr(self.options, name) for name in FIXED_BY_SEAL):
            raise InputError(
                "With a sealed hold-out, only the value type and the detection p-value can be changed. Remove the seal "
                "first or, if a run has been launched, add the files as a new dataset."
            )
        self.workspace.require_queue_room(self.kind)
        with self.editing() as record:
            record.update(options=options.model_dump(mode="json"), wanted=record["wanted"] + 1)
        self.enqueue()

    def add_sheet(self, sheet: Path | pd.DataFrame | None, *, options: intake.ImportOptions | None = None) -> int:
        """A new sheet version: from a file, a table with a column of ids, or (None) the sheet that was kept."""
        self.require_editable()
        self.require_idle()
        options, kept = options or self.options, self._kept_sheet(sheet)
        try:
            version = intake.add_sheet(self.reading_folder(), self.original(kept), options=options)
        except InputError:
            if sheet is not None:
                shutil.rmtree(self.original(kept).parent)
            raise
        with self.editing() as record:
            record.update(sheet_file=kept, sheet_problem=None, options=options.model_dump(mode="json"))
        return version

    def _kept_sheet(self, sheet: Path | pd.DataFrame | None) -> str:
        if sheet is None:
            if self.record["sheet_file"] is None:
                raise InputError("This dataset has no sample sheet to read again. Upload one.")
            return self.record["sheet_file"]
        kept = f"files/{secrets.token_hex(4)}/{sheet.name if isinstance(sheet, Path) else 'typed in.csv'}"
        with atomic_file(self.folder / kept) as scratch:
            if isinstance(sheet, Path):
                shutil.copyfile(sheet, scratch)
            else:
                sheet.to_csv(scratch, index=False)
        return kept

    @property
    def sealed(self) -> list[str]:
        return self.record["sealed"]

    @property
    def seal_notes(self) -> list[str]:
        return self.record.get("seal_notes", [])

    @property
    def openings(self) -> list[dict[str, Any]]:
        return self.record["openings"]

    @property
    def sealable(self) -> bool:
        """Samples that a run has seen can no longer stand for new patients."""
        return not any((self.folder / "tried").glob("*"))

    def note_shown(self, where: str) -> None:
        """Note for good that the open samples' values are being shown, since any of them might yet be sealed."""
        if self.sealable:
            digest = hashlib.sha256(repr((where, self.sealed)).encode()).hexdigest()
            write_json(self.folder / "shown" / f"{digest[:20]}.json", {"where": where, "hidden": self.sealed})

    def shown_in(self, sample_ids: Collection[str]) -> str:
        """Where any of these samples has been shown, in words; empty if nowhere."""
        looks = map(read_json, (self.folder / "shown").glob("*.json"))
        return " and ".join(sorted({look["where"] for look in looks if set(sample_ids) - set(look["hidden"])}))

    @property
    def seal_caveat(self) -> str | None:
        """To be said wherever the hold-out is called unseen."""
        if not (where := self.shown_in(self.sealed)):
            return None
        return (
            f"Sealed samples were shown in {where} before they were sealed. No run has used them, but what was seen "
            "may have guided the choice of settings."
        )

    def unsealed_columns(self) -> NDArray[np.intp]:
        """The matrix columns that a plot or a preview may see."""
        return np.flatnonzero(~self.open().samples.index.isin(self.sealed))

    def seal(self, sample_ids: Collection[str], *, notes: Collection[str] = ()) -> None:
        """No ids removes the seal. `notes` say how the samples were picked."""
        if len(sample_ids) and self.state != "finished":  # the reading that is due might have other samples
            raise InputError(
                "The latest reading of this dataset has not finished. Settle it under Import report first."
            )
        with self.editing() as record:
            if not self.sealable:
                raise InputError("A run has seen this dataset, so a hold-out can no longer be sealed or changed.")
            if unknown := sorted(set(sample_ids) - set(self.open().samples.index)):
                raise InputError(f"{listed(unknown)} cannot be sealed: this dataset has no such sample.")
            record.update(sealed=sorted(set(sample_ids)), seal_notes=list(notes))

    def record_opening(self, run: Work, outcome: Mapping[str, Any]) -> None:
        """Note for good that the hold-out was opened for `run`. Call it before showing the `outcome`."""
        with self.editing() as record:
            record["openings"].append({"run": run.id, "name": run.name, "at": time.time(), "outcome": dict(outcome)})

    def _tried_mark(self, target: str) -> str:
        return hashlib.sha256(target.encode()).hexdigest()[:12]

    def note_run(self, run: Work, target: str) -> None:
        (self.folder / "tried").mkdir(exist_ok=True)
        (self.folder / "tried" / f"{self._tried_mark(target)}-{run.id}").touch()

    def runs_tried(self, target: str) -> int:
        """How many runs anyone launched for this outcome, deleted ones included."""
        return len(list((self.folder / "tried").glob(f"{self._tried_mark(target)}-*")))

    def run_ids(self) -> list[str]:
        return [mark.name.partition("-")[2] for mark in (self.folder / "tried").glob("*")]

    def delete(self) -> None:
        super().delete()
        runs = self.workspace.queue("runs")
        for run_id in self.run_ids():
            runs.remove(runs.ticket_of(run_id))

    def erase(self) -> None:
        self.require_editable()
        open_reading.cache_clear()  # a mapped file keeps its space
        super().erase()
