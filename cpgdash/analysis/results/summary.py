"""A finished run's numbers and verdicts: `result.json`, typed."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, Field, SerializeAsAny, ValidationInfo, field_validator

from cpgdash.analysis.checks import BatchCheck, Check, PermutationCheck, RunCheck
from cpgdash.analysis.execution.on_assay import OnAssay
from cpgdash.analysis.execution.robustness import Robustness
from cpgdash.analysis.execution.unit_results import TrainingDiagnostics
from cpgdash.analysis.planning.plan import Inputs
from cpgdash.analysis.results.added_value import AddedValue, Rival
from cpgdash.analysis.results.decision import Decision
from cpgdash.evaluation.intervals import Interval
from cpgdash.evaluation.metric import Metric
from cpgdash.outcomes import AboutOutcome, Scores
from cpgdash.panels.substitutes import Substitute

SomeCheck = TypeVar("SomeCheck", bound=Check)


class SizePoint(Interval):
    size: int


class SizeCurve(BaseModel, frozen=True):
    points: list[SizePoint]
    best: int
    enough: int  # the smallest size within one standard error of the best

    def at(self, size: int) -> SizePoint:
        return next(point for point in self.points if point["size"] == size)


class Summary(AboutOutcome, frozen=True):
    panel: list[str]
    chance: float
    held_out: bool
    excluded_miscalls: list[str] = Field(default_factory=list)
    no_call: list[str] = Field(default_factory=list)
    added_value: AddedValue | None = Field(None, exclude_if=lambda value: value is None)
    rivals: list[Rival] = Field(default_factory=list)
    decision: Decision | None = Field(None, exclude_if=lambda value: value is None)
    samples: int
    subjects: int
    cpgs: int  # in the matrix
    primary: str  # the headline's model
    notes: list[str]
    funnel: list[tuple[str, int]]
    models: dict[str, SerializeAsAny[Scores]]
    frequencies: dict[str, float]  # the share of folds that chose each CpG
    stability: float | None
    size_curve: SizeCurve | None
    robustness: Robustness
    on_assay: OnAssay | None = None  # None in a run that an earlier release began
    substitutes: dict[str, list[Substitute]]
    training_diagnostics: TrainingDiagnostics
    inputs: Inputs
    versions: dict[str, str]
    checks: list[RunCheck]

    @field_validator("models", mode="before")
    @classmethod
    def _of_its_kind(cls, models: Mapping[str, Any], known: ValidationInfo) -> dict[str, Scores]:
        return {name: known.data["target"].scores_type.model_validate(scores) for name, scores in models.items()}

    @property
    def metric(self) -> Metric:
        return self.target.metric

    @property
    def score(self) -> Interval:
        return self.models[self.primary].headline

    @property
    def headline_is_formula(self) -> bool:
        """Whether the headline's model is the one that the panel file writes out."""
        return self.primary == self.target.formula.name

    @property
    def beats_chance(self) -> bool:
        """The permutation test's answer, or without one the interval's."""
        test = self.check(PermutationCheck)
        if test.status == "open" or test.data.of_gain:
            return self.metric.is_clearly_better(self.score, self.chance)
        return test.status == "pass"

    @property
    def has_cut_off(self) -> bool:
        """Whether the headline uses a cut-off. The size curve, rivals, batches left out and simulations never do."""
        return bool(self.decision and self.decision.has_threshold)

    @property
    def rival_to_adjust_for(self) -> Rival | None:
        """The best one that is no batch column. Those are left out in turn instead."""
        batches = {entry.column for entry in self.check(BatchCheck).data.columns}
        return next((rival for rival in self.rivals if rival.column not in batches), None)

    @property
    def sensitivities(self) -> dict[str, Interval]:
        return self.target.sensitivities(self.models[self.primary])

    def checks_of(self, kind: type[SomeCheck]) -> list[SomeCheck]:
        return [check for check in self.checks if isinstance(check, kind)]

    def check(self, kind: type[SomeCheck]) -> SomeCheck:
        """One of the checks that every run has."""
        return self.checks_of(kind)[0]

    def to_json(self, headline: str) -> dict[str, Any]:
        """With the keys that repeat, at the top, what scripts most often want."""
        p = self.check(PermutationCheck).data.p
        top = {"headline": headline, "panel": self.panel, **self.models[self.primary].reported()}
        return top | ({} if p is None else {"permutation_p": p}) | self.model_dump()
