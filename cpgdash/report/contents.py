"""Everything that is known about a finished run, wherever it was made."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from cpgdash.analysis import Check, Result
from cpgdash.analysis.external.checks import holds_elsewhere, not_tuned
from cpgdash.analysis.external.records import StoredValidation, Validation
from cpgdash.analysis.planning.plan import Inputs
from cpgdash.annotation import Annotation
from cpgdash.figures.catalogue import Exhibit, exhibits
from cpgdash.figures.external_validation import SEALED, validation_exhibits, validation_name
from cpgdash.intake.dataset import Dataset
from cpgdash.report.answer.evidence import Evidence
from cpgdash.report.disclosure import used_inputs

STATUS_WORDS = {"pass": "Passed", "warn": "In doubt", "fail": "Failed", "open": "Not tested"}


@dataclass(frozen=True)
class ReportContents:
    name: str
    result: Result
    annotation: Annotation
    checks: Sequence[Check]
    validations: Sequence[StoredValidation] = ()  # on other datasets
    sealed_validation: Validation | None = None  # if the hold-out was opened for this run
    dataset_name: str = ""
    credit: str = ""  # what has to be said wherever this dataset is shown

    @property
    def evidence(self) -> Evidence:
        return Evidence(self.result, self.checks, self.validations, self.sealed_validation)

    @cached_property
    def inputs(self) -> Inputs:
        """The checksums and the annotation, as a reviewer may see them."""
        return used_inputs(self.result)

    @cached_property
    def without_matrix(self) -> Dataset:
        """The run's sample sheet, which gives each class its colour."""
        samples = self.result.source.sheet.table()
        return Dataset(np.empty((0, len(samples)), np.float32), pd.Index([], dtype=str), samples)

    @cached_property
    def exhibits(self) -> list[Exhibit]:
        elsewhere = [(validation_name(validation), validation) for validation in self.validations]
        sealed = [(SEALED, self.sealed_validation)] if self.sealed_validation else []
        return [
            *exhibits(self.result, self.without_matrix),
            *validation_exhibits(self.result, elsewhere, check="elsewhere"),
            *validation_exhibits(self.result, sealed, check="tuned"),
        ]


def panel_annotation(result: Result, current: Annotation) -> Annotation:
    """What describes a run's CpGs to a reader: the `current` annotation, so that a manifest added since counts."""
    return current.as_in(result.findings.inputs.annotation)


def standalone(result: Result, annotation: Annotation) -> ReportContents:
    """A run made outside the dashboard, where nobody counts the other runs that were tried."""
    tuned = not_tuned("", tried=1, sealed=0, openings=[])
    unknown = "Not known: outside the dashboard, other runs on this dataset and outcome are not counted."
    checks = [
        *result.findings.checks,
        holds_elsewhere([]),
        tuned.model_copy(update={"status": "open", "verdict": unknown}),
    ]
    files = ", ".join(result.source.files[:3]) + ", …" * (len(result.source.files) > 3)
    return ReportContents(f"A CpG panel for {result.target.name}", result, annotation, checks, dataset_name=files)
