"""Is it the outcome that the panel sees, or the batch?"""

from typing import Literal

from numpy.typing import NDArray
from pydantic import BaseModel

from cpgdash import sheet
from cpgdash.analysis.checks.base import Check, Status
from cpgdash.analysis.execution.out_of_fold import OutOfFold
from cpgdash.analysis.planning.drafting import Draft
from cpgdash.analysis.planning.plan import Plan
from cpgdash.cohort.confounding import BatchColumn
from cpgdash.errors import listed
from cpgdash.evaluation.association import explained_by_groups, explained_by_terms
from cpgdash.evaluation.intervals import Interval
from cpgdash.values import imputed, to_m

_ENTANGLED = 0.2  # share of the outcome that the batch explains
_NOTICEABLE = 0.1  # share of a CpG's variance


class CpgVariance(BaseModel, frozen=True):
    """The shares of a CpG's variance that the outcome, and each batch or sex column, explain."""

    cpg: str
    outcome: float
    others: dict[str, float]
    follows: list[str]  # the columns that explain more than the outcome


class Batches(BaseModel, frozen=True):
    columns: list[BatchColumn]
    cpgs: list[CpgVariance] = []
    across_batches: Interval | None = None  # the score with whole batches left out of training

    @property
    def worst(self) -> BatchColumn:
        return max(self.columns, key=lambda entry: (entry.total, entry.share))

    @property
    def entangled(self) -> bool:
        """Whether a batch column explains enough of the outcome to pass for it."""
        return bool(self.columns) and self.worst.share >= _ENTANGLED

    @property
    def untested(self) -> BatchColumn | None:
        """The most entangled of the columns whose batches were never left out of training."""
        left = [entry for entry in self.columns if entry.crossed or not self.across_batches]
        return max((entry for entry in left if entry.share >= _ENTANGLED), key=lambda entry: entry.share, default=None)


class BatchCheck(Check, frozen=True):
    name: Literal["batch"] = "batch"
    title: str = "Not a batch effect"
    data: Batches


def _judged(data: Batches, named: str | None) -> tuple[Status, str]:
    """The status, and the verdict without its full stop."""
    if not data.columns:
        return "open", "No column tells batches apart, so a batch effect cannot be ruled out"
    if data.worst.total:
        name = data.worst.column
        return "fail", f"Each '{name}' holds one value of the outcome only, so the panel may be seeing '{name}' instead"
    if data.entangled:
        suspect = data.untested or data.worst
        name, share = suspect.column, suspect.share
        advice = "" if named == name or not data.untested else "; name it as the batch to test the panel across batches"
        return "warn", f"'{name}' alone explains {share:.0%} of the outcome{advice}"
    return "pass", f"The outcome is well spread over {listed(entry.column for entry in data.columns)}"


def before_launch(draft: Draft) -> BatchCheck:
    data = Batches(columns=draft.batch_columns)
    status, verdict = _judged(data, draft.settings.study.batch)
    return BatchCheck(status=status, verdict=verdict + ".", data=data)


def _variances(plan: Plan, panel: list[str], betas: NDArray) -> list[CpgVariance]:
    study, samples, values = plan.study, plan.dataset.samples, imputed(to_m(betas))
    own = explained_by_terms(values, study.target.terms(study.outcome))
    names = [entry.column for entry in plan.batch_columns] + sheet.named_like(samples, sheet.SEX)
    others = {
        name: explained_by_groups(values, sheet.codes(samples[name][study.ids]))
        for name in names
        if name != study.target.name
    }
    return [
        CpgVariance(
            cpg=cpg,
            outcome=float(own[number]),
            others={name: float(shares[number]) for name, shares in others.items()},
            follows=[name for name, shares in others.items() if shares[number] > max(own[number], _NOTICEABLE)],
        )
        for number, cpg in enumerate(panel)
    ]


def after_run(plan: Plan, usual: OutOfFold, panel: list[str], betas: NDArray) -> BatchCheck:
    metric, model = plan.study.target.metric, plan.settings.models.compare[0]
    across = OutOfFold.load(plan.study, plan.units, plan.load, ("batch",))
    score = across.score(across.calls(model)) if across.scorable else None
    data = Batches(columns=plan.batch_columns, cpgs=_variances(plan, panel, betas), across_batches=score)
    status, verdict = _judged(data, plan.settings.study.batch)
    if score:
        new, old = score["estimate"], usual.score(usual.calls(model))["estimate"]
        if status != "fail":
            status = "warn" if data.untested or metric.is_clear_drop(old, new) else "pass"
        plain = ", both without the cut-off" * plan.settings.decision.sets_threshold
        verdict += (
            f"; on batches left out of training the {metric.name} is {metric.format.figure(new)}, against "
            f"{metric.format.figure(old)} otherwise{plain}"
        )
    if flagged := [entry for entry in data.cpgs if entry.follows]:
        status = "fail" if status == "fail" else "warn"
        columns = dict.fromkeys(name for entry in flagged for name in entry.follows)
        verb = "follows" if len(flagged) == 1 else "follow"
        verdict += (
            f"; {listed((entry.cpg for entry in flagged), most=3)} {verb} {listed(columns)} more than the outcome"
        )
    return BatchCheck(status=status, verdict=verdict + ".", data=data)
