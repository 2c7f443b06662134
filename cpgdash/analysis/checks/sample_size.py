"""Are there enough samples, and are their labels right?"""

from typing import Literal

from pydantic import BaseModel

from cpgdash.analysis.checks.base import Check
from cpgdash.analysis.execution.out_of_fold import OutOfFold
from cpgdash.errors import counted
from cpgdash.evaluation.intervals import Interval
from cpgdash.evaluation.metric import Metric
from cpgdash.outcomes.base import Suspect

_WIDE = 0.2
_FEW = 10


class SampleSize(BaseModel, frozen=True):
    subjects: dict[str, int]  # tested, by class
    suspects: list[Suspect]

    @property
    def few(self) -> list[str]:
        """The classes with too few subjects."""
        return [name for name, count in self.subjects.items() if count < _FEW]


class SampleSizeCheck(Check, frozen=True):
    name: Literal["samples"] = "samples"
    title: str = "Enough samples"
    data: SampleSize


def too_wide(metric: Metric, score: Interval, chance: float) -> bool:
    return metric.width(score, chance) > _WIDE


def enough_samples(out_of_fold: OutOfFold, model: str, score: Interval) -> SampleSizeCheck:
    target, held = out_of_fold.study.target, out_of_fold.held
    metric, codes = target.metric, target.class_codes(held.truth)
    wide = too_wide(metric, score, metric.chance(held))
    subjects = {name: held.subject_count(codes == code) for code, name in enumerate(target.classes)}
    suspects = target.suspects(out_of_fold.predictions(target.formula.name), out_of_fold.calls(model))
    interval = metric.format.ends(score) + metric.format.unit
    verdict = f"{counted(held.subject_count(), 'tested subject')} give an interval of {interval}"
    data = SampleSize(subjects=subjects, suspects=suspects)
    few = data.few
    if wide:
        verdict += ", which is too wide to rely on: it takes more samples to narrow it"
    elif few:
        verdict += f", but '{few[0]}' has only {subjects[few[0]]}"
    if suspects:
        verdict += f"; {counted(len(suspects), 'sample')} got a clear call of another class, and may be mislabelled"
    return SampleSizeCheck(status="warn" if wide or few else "pass", verdict=verdict + ".", data=data)
