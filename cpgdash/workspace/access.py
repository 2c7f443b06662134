"""What a user can do in a workspace: add datasets, runs, panels and annotation, and empty the bin."""

import secrets
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import psutil

from cpgdash import analysis, annotation, intake
from cpgdash.annotation import Annotation
from cpgdash.errors import InputError
from cpgdash.settings import Settings, resolve
from cpgdash.storage import write_bytes
from cpgdash.workspace.accounts import User
from cpgdash.workspace.caches.reviews import checked_draft
from cpgdash.workspace.disk import require_room, size_in_words
from cpgdash.workspace.home import Workspace
from cpgdash.workspace.items.annotation_uploads import AnnotationUpload
from cpgdash.workspace.items.base import NotAllowed, numbered_name
from cpgdash.workspace.items.datasets import StoredDataset, create_dataset
from cpgdash.workspace.items.demos import DEMOS
from cpgdash.workspace.items.gallery import SavedPanel, checked_notes
from cpgdash.workspace.items.runs import StoredRun, inputs_of, with_chance_test
from cpgdash.workspace.uploads import Uploads, safe_name
from cpgdash.workspace.visibility import Visibility


class Access(Visibility):
    """One user's view of a workspace, with the actions that create and erase items."""

    def __init__(self, workspace: Workspace, user: User) -> None:
        super().__init__(workspace, user)
        self.uploads = Uploads(workspace.config, workspace.leases, user.name)

    def empty_bin(self, *, only: Collection[str]) -> None:
        """Erase the items in the bin that have these ids. Erasing a dataset also erases this user's runs on it."""
        for item in [item for item in self.bin() if item.id in only]:
            for run in self.own_runs(item) if isinstance(item, StoredDataset) else []:
                run.editable = True
                run.erase()
            item.erase()

    def annotation(self) -> Annotation:
        return annotation.load(self._workspace.annotation_folder)

    def annotation_folder(self) -> Path:
        """The folder of the lab's shared annotation, for changing it. Only administrators get it."""
        if not self.user.admin:
            raise NotAllowed("The whole lab shares the annotation, so only an administrator can change it.")
        return self._workspace.annotation_folder

    def additions(self) -> list[AnnotationUpload]:
        """The annotation uploads that are pending or did not finish."""
        return [addition for addition in self._all(AnnotationUpload) if addition.state != "finished"]

    def add_annotation(self, files: Sequence[str]) -> AnnotationUpload:
        """Queue a manifest, or an OBO and a GAF file, by their upload tokens."""
        self.annotation_folder()
        self._workspace.require_queue_room(AnnotationUpload.kind)
        for earlier in self._all(AnnotationUpload):
            if earlier.state == "finished" and earlier.editable:
                earlier.erase()
        name = " with ".join(self.uploads.path(token).name for token in files)
        with AnnotationUpload.creating(self._workspace, self.user.name, name, build=None) as (addition, scratch):
            addition.record["files"] = [self.uploads.keep(token, scratch) for token in files]
        addition.enqueue()
        for token in files:
            self.uploads.discard(token)
        return addition

    def add_dataset(
        self,
        name: str,
        matrix: Sequence[str],
        sheets: Sequence[str] = (),
        *,
        options: intake.ImportOptions | None = None,
        seal_wanted: bool = False,
    ) -> StoredDataset:
        """Queue the import of the files that these upload tokens name. The default name is that of the first file."""
        if not matrix:
            raise InputError("There is no matrix yet. Choose its file, and wait until it has arrived.")
        name = (name or "").strip() or self.uploads.path(matrix[0]).name.removesuffix(".tar")  # a dropped folder
        return create_dataset(
            self._workspace, self.user.name, name, matrix, sheets, options=options, seal_wanted=seal_wanted
        )

    def add_demo(self, demo: str, *, recipe: Mapping[str, Any] | None = None) -> StoredDataset:
        """Queue the import of one of `DEMOS`. `recipe` has fields of `simulation.Recipe`, for the simulated one."""
        if demo == "simulated":
            from cpgdash.simulation import Recipe

            wanted, config = Recipe(**recipe or {}), self._workspace.config
            config.check("max_probes", wanted.cpgs, "This simulation")
            config.check("max_samples", wanted.samples, "This simulation")
            require_room(config.home, config.reserve_mb, 13 * wanted.cpgs * wanted.samples, "This simulation")
        return create_dataset(self._workspace, self.user.name, DEMOS[demo].name, demo=demo, recipe=recipe)

    def demo(self, demo: str) -> StoredDataset:
        """This person's copy of a demo. Its import is queued if they have none."""
        own = (found for found in self.datasets() if found.demo == demo and found.editable)
        return next((found for found in own if found.ready or found.pending), None) or self.add_demo(demo)

    def run_demo(self, demo: str, question: str | None = None) -> StoredRun:
        """This user's run of a demo, queued if they have none.

        A repeat would count as another attempt at the outcome.
        """
        asked = DEMOS[demo].question(question)
        later = {"study.not_known_beforehand": list(DEMOS[demo].not_known_beforehand)}
        dataset, wanted = self.demo(demo), resolve(asked.settings, later)
        own = (run for run in self.runs(dataset=dataset.id) if run.editable and (run.has_result or run.pending))
        found = next((run for run in own if run.settings.with_permutations(0) == wanted), None)
        return found or self.add_run(dataset, wanted, name=asked.run_name)

    def estimate(self, draft: analysis.Draft, *, candidates: int | None = None) -> analysis.Cost:
        """Estimate a run's time and memory on this server. Raise InputError if it needs too much memory."""
        config = self._workspace.config
        cost = analysis.estimate(with_chance_test(draft, config), threads=config.threads, candidates=candidates)
        allowed = config.memory_gb * 1e9 if config.memory_gb else psutil.virtual_memory().total
        if cost.bytes > allowed:
            raise InputError(
                f"This run needs about {size_in_words(cost.bytes)} of memory, and this server allows "
                f"{size_in_words(allowed)}. Keep fewer candidates in the filter, or use fewer samples."
            )
        return cost

    def add_run(self, dataset: StoredDataset, settings: Settings, *, name: str = "") -> StoredRun:
        return self.add_runs(dataset, [(name, settings)])[0]

    def add_runs(self, dataset: StoredDataset, wanted: Sequence[tuple[str, Settings]]) -> list[StoredRun]:
        """Check all the (name, settings), then queue them as one group. They wait for an import that is under way."""
        dataset = self.dataset(dataset.id)
        self._workspace.require_queue_room(StoredRun.kind, len(wanted))
        group, runs = secrets.token_hex(6) if len(wanted) > 1 else None, []
        with dataset.launching():
            inputs = None if dataset.pending else asdict(inputs_of(dataset))
            for _, settings in wanted if inputs else []:
                self.estimate(checked_draft(dataset, settings))
            record = {"dataset": dataset.id, "inputs": inputs, "group": group}
            for name, settings in wanted:
                title = self._run_name(dataset, name, settings)
                with StoredRun.creating(self._workspace, self.user.name, title, **record) as (run, _):
                    run.record["settings"] = settings.model_dump(mode="json")
                    dataset.note_run(run, settings.study.target)
                runs.append(run)
        for run in runs:
            run.enqueue()
        return runs

    def _run_name(self, dataset: StoredDataset, name: str, settings: Settings) -> str:
        """A run name that is unique among the dataset's runs that this user sees, including those in the bin."""
        target = settings.study.target
        name = (name or "").strip() or f"{target}, {settings.selection.method} #{dataset.runs_tried(target) + 1}"
        return numbered_name(name, (run.name for run in self._runs_on(dataset) if self._lists(run, run.binned)))

    def save_panel(
        self, run: StoredRun, name: str, *, notes: str = "", summary: Mapping[str, Any], files: Mapping[str, bytes]
    ) -> SavedPanel:
        """Save a run's panel in the gallery.

        Only the dataset's owner may, since a panel can be shown outside the lab.
        """
        if not self.dataset(self.run(run.id).dataset.id).editable:
            raise NotAllowed("A saved panel can be shown outside the lab, so only the dataset's owner can save one.")
        record = {"run": run.id, "notes": checked_notes(notes), "summary": dict(summary), "token": None}
        with SavedPanel.creating(self._workspace, self.user.name, name, **record) as (panel, scratch):
            for file_name, content in files.items():
                write_bytes(scratch / "files" / safe_name(file_name), content)
        return panel
