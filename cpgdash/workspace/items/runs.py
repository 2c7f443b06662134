"""A stored run: its dataset, its settings, and the analysis folder that its jobs write."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from cpgdash import analysis, annotation, intake
from cpgdash.analysis.planning.plan import PLAN, RESULT
from cpgdash.analysis.results.exclusions import miscalled_before
from cpgdash.annotation import Annotation
from cpgdash.errors import InputError
from cpgdash.settings import Settings
from cpgdash.workspace.config import Config
from cpgdash.workspace.home import Workspace
from cpgdash.workspace.items.datasets import StoredDataset, open_reading
from cpgdash.workspace.items.queued import QueuedItem, Status
from cpgdash.workspace.queue import holder

QUICK_PERMUTATIONS = (19, 39, 99)  # each gives a p of exactly 0.05 among its values


@dataclass(frozen=True)
class RunInputs:
    """The versions of the data that a run uses, so that a later sheet, reading or manifest does not change it."""

    reading: int
    sheet: int
    sealed: list[str]
    annotation: dict[str, Any]  # see `Annotation.record`


def inputs_of(dataset: StoredDataset) -> RunInputs:
    """The inputs of a run that is launched now."""
    in_use = annotation.load(dataset.workspace.annotation_folder)
    return RunInputs(dataset.record["reading"], dataset.sheet, dataset.sealed, in_use.record())


def with_chance_test(draft: analysis.Draft, config: Config) -> analysis.Draft:
    """The run as this server expects to do it: with a permutation test, even unasked, where that is quick."""
    if draft.settings.validation.permutations:
        return draft
    each = analysis.permutation_seconds(draft, threads=config.threads)
    return replace(draft, settings=draft.settings.with_permutations(permutations_within(config, each)))


def permutations_within(config: Config, seconds_each: float) -> int:
    """The most of the usual numbers that fit in the server's allowance, or 0. The true labels take a round too."""
    return max(
        (count for count in QUICK_PERMUTATIONS if (count + 1) * seconds_each <= config.permutation_seconds), default=0
    )


class StoredRun(QueuedItem):
    kind, noun = "runs", "run"

    @cached_property
    def dataset(self) -> StoredDataset:
        """The run's dataset, read-only. Use `Access.dataset` to change it."""
        return StoredDataset(self.workspace, self.record["dataset"])

    @property
    def group(self) -> str | None:
        """The id shared by runs that were launched together, or None."""
        return self.record["group"]

    @property
    def settings(self) -> Settings:
        """The settings as the user requested them."""
        return Settings.stored(self.record["settings"])

    @property
    def inputs(self) -> RunInputs:
        if self.record["inputs"] is None:
            raise InputError(f"'{self.dataset.name}' has not been imported. See its page, then resume this run.")
        return RunInputs(**self.record["inputs"])

    @property
    def sealed(self) -> list[str]:
        return self.inputs.sealed

    @property
    def dataset_problem(self) -> str | None:
        """Why the run's owner can no longer use its dataset, or None if they can."""
        dataset = self.dataset
        if dataset.record_damaged:
            return "Its dataset is damaged. The run opens again once the dataset is put back from a backup."
        if not dataset.has_record:
            return "Its dataset has been removed for good, so the run cannot be opened again."
        owner = dataset.owner or "an administrator"
        if dataset.binned:
            return f"Its dataset is in the bin. The run opens again if {owner} restores the dataset."
        if dataset.shared or dataset.owner == self.owner:
            return None
        if (user := self.workspace.user(self.owner)) and dataset.belongs_to(user):
            return None
        return f"Its dataset is no longer shared. The run opens again if {owner} shares the dataset."

    @property
    def startable(self) -> bool:
        return not self.dataset_problem and (self.record["inputs"] is not None or not self.dataset.pending)

    @property
    def analysis_folder(self) -> Path:
        return self.folder / "analysis"

    def _result_damage(self) -> str | None:
        found = (self.workspace.damage.check(self.analysis_folder / name) for name in (RESULT, PLAN))
        return next(filter(None, found), None)

    @property
    def has_result(self) -> bool:
        """Whether it has a result that can be read. It stays true while the run is being extended."""
        return (self.analysis_folder / RESULT).exists() and not self._result_damage()

    def _current_status(self) -> Status:
        status = super()._current_status()
        if status.state not in ("finished", "cancelled"):
            return status
        if self.has_result:  # a cancellation can only have stopped the permutations that were added later
            return replace(status, state="finished")
        damage = self._result_damage()
        return replace(status, state="damaged", error=damage) if damage else status

    def units_kept(self) -> int:
        return len(list(self.analysis_folder.glob("units/*.json")))

    def result(self) -> analysis.Result:
        if not self.has_result:
            raise InputError(self._result_damage() or f"'{self.name}' has no result yet. Its page says how far it is.")
        return analysis.Result(self.analysis_folder)

    def open_dataset(self) -> intake.Dataset:
        """The matrix and the sheet that this run uses, which need not be the dataset's newest."""
        return open_reading(self.dataset.reading_folder(self.inputs.reading), self.inputs.sheet)

    def annotation(self) -> Annotation:
        return annotation.reopen(self.inputs.annotation, self.workspace.annotation_folder)

    def cache_path(self, name: str) -> Path:
        """The path of a cache file in the run's folder."""
        return self.folder / "cache" / name

    def earlier_results(self) -> list[analysis.Result] | None:
        """The results of everyone's other runs on this dataset and outcome; None if one is erased or damaged."""
        target = self.settings.study.target
        found = filter(None, (StoredRun.find(self.workspace, run_id) for run_id in self.dataset.run_ids()))
        alike = [run for run in found if run.settings.study.target == target]
        if len(alike) < self.dataset.runs_tried(target) or any(run._result_damage() for run in alike):
            return None
        return [run.result() for run in alike if run.id != self.id and run.has_result]

    def plan(self) -> analysis.Plan:
        """Plan the run, or load its plan to resume it. Jobs call this."""
        self.require_editable()
        if self.record["inputs"] is None and self.dataset.ready:
            with self.editing() as record:
                record["inputs"] = asdict(inputs_of(self.dataset))
        return analysis.prepare(
            self.open_dataset(),
            self.settings,
            self.analysis_folder,
            annotation=self.annotation(),
            sealed=self.sealed,
            excluded_miscalls=lambda drafted: miscalled_before(drafted, self.earlier_results()),
        )

    def share(self, shared: bool) -> None:
        self.require_editable()
        # Read afresh, not from the cached record.
        if shared and not StoredDataset(self.workspace, self.dataset.id).shared:
            raise InputError(f"A run's results show its dataset's values. Share '{self.dataset.name}' first.")
        super().share(shared)

    def add_permutations(self, total: int) -> None:
        """Queue it again for a permutation test. Its result stays readable meanwhile."""
        self.require_editable()
        self.require_idle()
        self.workspace.require_queue_room(self.kind)
        self.ask_for_permutations(total)
        self.enqueue()

    def ask_for_permutations(self, total: int) -> None:
        with self.editing() as record:
            wanted = max(total, self.settings.validation.permutations)
            record["settings"] = self.settings.with_permutations(wanted).model_dump(mode="json")


def stop_stranded_runs(workspace: Workspace) -> None:
    """Cancel pending runs whose owners have lost access to the dataset, since they cannot cancel them themselves."""
    queue = workspace.queue(StoredRun.kind)
    for ticket in queue.tickets():
        run = StoredRun.find(workspace, holder(ticket))
        if run is None or run.dataset_problem:
            queue.remove(ticket)
