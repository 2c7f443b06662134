"""The two checks whose answer changes after the run has ended."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from cpgdash.analysis.checks.base import Check, Status
from cpgdash.analysis.external.records import StoredValidation, Validation
from cpgdash.errors import counted

_WORST_FIRST = ("fail", "warn", "pass", "open")
_MANY_RUNS = 5


class Tuning(BaseModel, frozen=True):
    tried: int  # runs on this dataset and outcome
    sealed: int  # samples
    other_openings: int  # runs besides this one that the hold-out was opened for

    @property
    def many(self) -> bool:
        return self.tried >= _MANY_RUNS


class TuningCheck(Check, frozen=True):
    name: Literal["tuned"] = "tuned"
    title: str = "Not tuned into existence"
    data: Tuning


def weakest(validations: Sequence[StoredValidation]) -> StoredValidation | None:
    """Of the tests that were not withdrawn."""
    standing = (validation for validation in validations if not validation.withdrawn)
    return min(standing, key=lambda validation: _WORST_FIRST.index(validation.status), default=None)


def holds_elsewhere(validations: Sequence[StoredValidation]) -> Check:
    """The worst test that stands gives the verdict, so that a good one cannot hide it. Withdrawn ones are counted."""
    title, standing = "Holds elsewhere", [validation for validation in validations if not validation.withdrawn]
    withdrawn = [validation.status for validation in validations if validation.withdrawn]
    failed = f", of which {withdrawn.count('fail'):,} had failed" * ("fail" in withdrawn)
    record = f" Withdrawn: {counted(len(withdrawn), 'test')}{failed}." * bool(withdrawn)
    if not (worst := weakest(validations)):
        verdict = "Not tested yet: score the panel on a dataset that it has never seen."
        return Check(name="elsewhere", title=title, status="open", verdict=verdict + record)
    among = f", the weakest of {len(standing)} tests" if len(standing) > 1 else ""
    return Check(
        name="elsewhere",
        title=title,
        status=worst.status,
        verdict=f"In '{worst.dataset}'{among}, {worst.finding}.{record}",
    )


def not_tuned(
    run_id: str, *, tried: int, sealed: int, openings: Sequence[str], outcome: Validation | None = None
) -> TuningCheck:
    """`tried` counts the runs on this dataset and outcome.

    `openings` are the ids of the runs that the hold-out was opened for, and `outcome` is what it gave for this one.
    """
    others = len(set(openings) - {run_id})
    data = Tuning(tried=tried, sealed=sealed, other_openings=others)
    verdict = f"{tried:,} runs were tried" if tried > 1 else "This is the only run tried"
    verdict += " on this dataset and outcome"
    status: Status = "warn" if data.many else "pass"
    if outcome:
        status = "warn" if others and outcome.status == "pass" else outcome.status
        verdict += f"; in the sealed hold-out, {outcome.finding}"
        verdict += f"; it was also opened for {counted(others, 'other run')}" if others else ""
        return TuningCheck(status=status, verdict=verdict + ".", data=data)
    if tried > 1:
        verdict += ", and the best of several always looks a little better than it is"
    if sealed:
        status = "warn" if status == "warn" else "open"
        verdict += f"; the hold-out of {counted(sealed, 'sealed sample')} has not been opened for this run"
        verdict += f", but was for {counted(others, 'other')}" if others else ""
    return TuningCheck(status=status, verdict=verdict + ".", data=data)
