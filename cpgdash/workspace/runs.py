"""A run: which dataset and settings, and the analysis folder that its jobs fill."""

from functools import cached_property
from pathlib import Path
from typing import Any

from cpgdash import analysis, annotation, intake
from cpgdash.analysis.plan import RESULT
from cpgdash.annotation import Annotation
from cpgdash.errors import InputError
from cpgdash.settings import Settings, resolve
from cpgdash.workspace.datasets import StoredDataset, open_reading
from cpgdash.workspace.work import Work


def inputs_of(dataset: StoredDataset) -> dict[str, Any]:
    """What a run holds on to, so that a later sheet, reading or manifest does not change it."""
    return {
        "reading": dataset.record["reading"],
        "sheet": dataset.sheet,
        "sealed": dataset.sealed,
        "annotation": annotation.load(dataset.workspace.annotation_folder).record(),
    }


class StoredRun(Work):
    kind, noun = "runs", "run"

    @cached_property
    def dataset(self) -> StoredDataset:
        """Not editable, whoever asks: change a dataset through `Access.dataset`."""
        return StoredDataset(self.workspace, self.record["dataset"])

    @property
    def group(self) -> str | None:
        """The same for runs that were launched together."""
        return self.record["group"]

    @property
    def settings(self) -> Settings:
        """As they were asked for."""
        return Settings.model_validate(self.record["settings"])

    @property
    def inputs(self) -> dict[str, Any]:
        if self.record["inputs"] is None:
            raise InputError(f"'{self.dataset.name}' has not been imported. See its page, then resume this run.")
        return self.record["inputs"]

    @property
    def sealed(self) -> list[str]:
        return self.inputs["sealed"]

    @property
    def startable(self) -> bool:
        return self.record["inputs"] is not None or not self.dataset.pending

    @property
    def analysis_folder(self) -> Path:
        return self.folder / "analysis"

    @property
    def has_result(self) -> bool:
        """It stays true while the run is being extended."""
        return (self.analysis_folder / RESULT).exists()

    def units_kept(self) -> int:
        return len(list(self.analysis_folder.glob("units/*.json")))

    def result(self) -> analysis.Result:
        if not self.has_result:
            raise InputError(f"'{self.name}' has no result yet. Its page says how far it is.")
        return analysis.Result(self.analysis_folder)

    def open_dataset(self) -> intake.Dataset:
        """The matrix and the sheet that this run uses, which need not be the dataset's newest."""
        return open_reading(self.dataset.reading_folder(self.inputs["reading"]), self.inputs["sheet"])

    def annotation(self) -> Annotation:
        return annotation.reopen(self.inputs["annotation"], self.workspace.annotation_folder)

    def cache_path(self, name: str) -> Path:
        """Where to keep something that can be computed again."""
        return self.folder / "cache" / name

    def plan(self) -> analysis.Plan:
        """For a job: plan the run, or take it up where it stopped."""
        self.require_editable()
        if self.record["inputs"] is None and self.dataset.ready:
            with self.editing() as record:
                record["inputs"] = inputs_of(self.dataset)
        return analysis.prepare(
            self.open_dataset(), self.settings, self.analysis_folder, annotation=self.annotation(), sealed=self.sealed
        )

    def share(self, shared: bool) -> None:
        self.require_editable()
        if shared and not self.dataset.shared:
            raise InputError(f"A run's results show its dataset's values. Share '{self.dataset.name}' first.")
        super().share(shared)

    def add_permutations(self, total: int) -> None:
        """Queue it again for a permutation test. Its result stays readable meanwhile."""
        self.require_editable()
        self.require_idle()
        self.workspace.require_queue_room(self.kind)
        with self.editing() as record:
            wanted = max(total, self.settings.validation.permutations)
            record["settings"] = resolve(record["settings"], {"validation.permutations": wanted}).model_dump(
                mode="json"
            )
        self.enqueue()
