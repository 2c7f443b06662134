"""What an answer is made from."""

from collections.abc import Sequence
from dataclasses import dataclass

from cpgdash.analysis import Check, Result
from cpgdash.analysis.checks.base import Status
from cpgdash.analysis.external.checks import Tuning, TuningCheck, weakest
from cpgdash.analysis.external.records import StoredValidation, Validation
from cpgdash.analysis.results.added_value import Rival
from cpgdash.analysis.results.summary import Summary


@dataclass(frozen=True)
class OutsideTest:
    """A test of the frozen panel on samples that the run never saw."""

    check: str  # the one that shows it
    place: str  # as in "in ..."
    validation: Validation


@dataclass(frozen=True)
class Evidence:
    """A finished run, with what has been learnt about it since."""

    result: Result
    checks: Sequence[Check]
    validations: Sequence[StoredValidation] = ()  # on other datasets
    sealed_validation: Validation | None = None
    named: bool = True  # whether sentences may name the sheet's columns and other datasets

    @property
    def summary(self) -> Summary:
        return self.result.findings

    def status(self, check: str) -> Status | None:
        """None if the run has no such check."""
        return next((each.status for each in self.checks if each.name == check), None)

    @property
    def tuning(self) -> Tuning:
        return next(check.data for check in self.checks if isinstance(check, TuningCheck))

    def column(self, name: str, otherwise: str) -> str:
        return f"'{name}'" if self.named else otherwise

    def rival(self, rival: Rival, otherwise: str) -> str:
        """A derived column's name is cpgdash's own, and gives nothing away."""
        return f"'{rival.column}'" if self.named or rival.derived else otherwise

    @property
    def outside_tests(self) -> list[OutsideTest]:
        """The sealed hold-out, and the weakest test on another dataset, so that a good one cannot hide it."""
        tests = []
        if sealed := self.sealed_validation:
            tests.append(OutsideTest("tuned", "the sealed hold-out", sealed))
        if other := weakest(self.validations):
            standing = sum(not each.withdrawn for each in self.validations)
            among = f", the weakest of {standing} tests" * (standing > 1)
            tests.append(OutsideTest("elsewhere", self.column(other.dataset, "another dataset") + among, other))
        return tests
