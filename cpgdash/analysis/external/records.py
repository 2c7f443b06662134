"""A test of the frozen panel on samples that its run never saw: how it is judged, stored and withdrawn."""

import secrets
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, Field, ValidationError

from cpgdash import storage
from cpgdash.analysis.checks.base import Status
from cpgdash.analysis.results.result import Result
from cpgdash.errors import InputError, counted
from cpgdash.evaluation.intervals import Interval
from cpgdash.panels.external_validation import CallAgreement

LONGEST_REASON = 300
_FOLDER = "elsewhere"
_LEAST_OF_LABELLED = 0.8


class Validation(CallAgreement, frozen=True):
    """Its status and its words follow from its counts and scores, so stored tests are all judged by one rule."""

    promised: Interval  # the run's headline, with its interval
    copies: int  # of the run's own samples or of sealed ones; not among `samples`
    shared: int  # samples with the id, or the subject, of a sample of the run
    mapping: dict[str, str] = Field(default_factory=dict)  # the class that the user gave a label

    @classmethod
    def from_json(cls, document: Mapping[str, Any], result: Result) -> Self:
        """A stored test of the run that gave `result`. Format 1 did not store the headline with it."""
        return cls.model_validate({"promised": result.score, **document})

    @property
    def representative(self) -> bool:
        """Whether the figure rests on most of the samples, and on four in five of those with a label."""
        labelled = self.samples - self.unlabelled
        return self.scored > self.samples / 2 and self.scored >= _LEAST_OF_LABELLED * labelled

    def _judged(self) -> tuple[Status, str]:
        """The status, and what stands against a pass."""
        if self.score is None or self.chance is None:
            return "open", ""
        if self.one_class:
            return "warn", ""
        sign = self.target.metric.sign  # times which higher is better
        (worst, found, best), (least, promised, _) = (
            sorted(sign * end for end in (score["low"], score["estimate"], score["high"]))
            for score in (self.score, self.promised)
        )
        if found <= sign * self.chance:
            return "fail", "that is no better than guessing"
        doubts = {
            "too many samples were left out for a pass": not self.representative,
            "some of them may be the run's own patients": self.shared,
            "that falls short of the headline": found < least and best < promised,
            "the interval does not rule out guessing": worst <= sign * self.chance,
        }
        doubt = next((doubt for doubt, applies in doubts.items() if applies), "")
        return "warn" if doubt else "pass", doubt

    @property
    def status(self) -> Status:
        return self._judged()[0]

    @property
    def doubt(self) -> str:
        """What stands against a pass, as part of a sentence; empty if nothing does, or if `figure` says it."""
        return self._judged()[1]

    @property
    def finding(self) -> str:
        """The figure and any doubt about it, as part of a sentence."""
        return "; ".join(filter(None, [self.figure, self.doubt]))

    def remarks(self) -> list[str]:
        matched = ", ".join(f"'{label}' as '{name}'" for label, name in self.mapping.items())
        remarks = {
            "Too many samples were left out for a pass.": self.scored and not self.representative,
            f"Labels counted as the panel's classes: {matched}.": matched,
            f"Left out, as the run's own or sealed: {counted(self.copies, 'sample')}.": self.copies,
            f"Sharing an id or a subject with the run's samples: {counted(self.shared, 'sample')}; if they are the "
            "same people, this figure is too good.": self.shared,
        }
        return [*super().remarks(), *(remark for remark, applies in remarks.items() if applies)]


class Withdrawal(BaseModel, frozen=True):
    by: str  # empty on a server without accounts
    at: float
    reason: str

    def __str__(self) -> str:
        who = f" by {self.by}" if self.by else ""
        return f"Withdrawn{who} on {time.strftime('%d %b %Y, %H:%M', time.localtime(self.at))}: “{self.reason}”."


class StoredValidation(Validation, frozen=True):
    """A test on another dataset. It stays with the run for good; once withdrawn, it no longer counts."""

    id: str
    dataset: str
    dataset_id: str
    at: float
    withdrawn: Withdrawal | None = None

    @property
    def verdict(self) -> str:
        return f"{self.withdrawn} Its result was: {super().verdict}" if self.withdrawn else super().verdict


def _read(path: Path, result: Result) -> StoredValidation:
    try:
        return StoredValidation.from_json(storage.read_json(path) | {"id": path.stem}, result)
    except ValidationError as fault:
        raise storage.Damaged(path) from fault


def _write(folder: Path, validation: StoredValidation) -> None:
    storage.write_json(folder / _FOLDER / f"{validation.id}.json", validation.model_dump(exclude={"id"}))


def _withdraw(folder: Path, validation: StoredValidation, by: str, reason: str) -> None:
    _write(folder, validation.model_copy(update={"withdrawn": Withdrawal(by=by, at=time.time(), reason=reason)}))


def read_validations(folder: Path, result: Result) -> list[StoredValidation]:
    """The tests kept in a run's `folder`, withdrawn ones included, newest first."""
    return sorted(
        (_read(path, result) for path in (folder / _FOLDER).glob("*.json")), key=lambda validation: -validation.at
    )


def keep_validation(
    folder: Path, result: Result, validation: Validation, *, dataset: str, dataset_id: str, by: str
) -> None:
    """Store a test. An earlier one on the same dataset and column is withdrawn, unless this one only repeats it."""
    earlier = [
        kept
        for kept in read_validations(folder, result)
        if (kept.dataset_id, kept.target) == (dataset_id, validation.target) and not kept.withdrawn
    ]
    if any(dict(validation).items() <= dict(kept).items() for kept in earlier):
        return
    name = secrets.token_hex(8)
    _write(
        folder, StoredValidation(**dict(validation), id=name, dataset=dataset, dataset_id=dataset_id, at=time.time())
    )
    for kept in earlier:
        _withdraw(folder, kept, by, "Replaced by a later test on the same dataset and column")


def withdraw_validation(folder: Path, result: Result, validation_id: str, *, by: str, reason: str) -> None:
    """Take a mistaken test out of the verdict. It stays listed, with who withdrew it, when and why."""
    reason = " ".join(reason.split())
    if not 0 < len(reason) <= LONGEST_REASON:
        raise InputError(f"Say why the test was a mistake, in up to {LONGEST_REASON} characters.")
    validation = next((kept for kept in read_validations(folder, result) if kept.id == validation_id), None)
    if validation is None or validation.withdrawn:
        raise InputError("That test has already been withdrawn. Load the page again to see why.")
    _withdraw(folder, validation, by, reason)
