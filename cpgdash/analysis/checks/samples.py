"""Are there enough samples, and are their labels right?"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cpgdash.analysis.checks.base import Check
from cpgdash.analysis.study import Study
from cpgdash.errors import counted
from cpgdash.evaluation.intervals import Interval
from cpgdash.evaluation.metrics import HeldOut
from cpgdash.evaluation.wording import ends

_TITLE = "Enough samples"
_WIDE = 0.2
_FEW = 10
_NEARLY_ALWAYS = 0.8


def _always_wrong(study: Study, held: HeldOut, predicted: NDArray) -> list[dict[str, Any]]:
    times = np.bincount(held.rows)
    found = []
    for sample, wrong in zip(held.samples, held.losses(predicted), strict=True):
        if wrong >= _NEARLY_ALWAYS - 1e-9 and times[sample] >= 3:
            label, called = study.outcome[sample], np.bincount(predicted[held.rows == sample]).argmax()
            names = {"label": study.classes[label], "called": study.classes[called]}
            found.append({"sample": study.ids[sample], **names, "wrong": round(float(wrong), 3)})
    return sorted(found, key=lambda entry: -entry["wrong"])


def enough_samples(study: Study, held: HeldOut, predicted: NDArray, score: Interval) -> Check:
    width = (score["high"] - score["low"]) / (max(held.chance, 1e-12) if study.numeric else 1)
    subjects = dict(zip(study.classes, held.class_subjects.tolist(), strict=True))
    suspects = [] if study.numeric else _always_wrong(study, held, predicted)
    verdict = (
        f"{counted(held.subject_count(), 'tested subject')} give an interval of {ends(score, numeric=study.numeric)}"
    )
    verdict += "" if study.numeric else "%"
    few = [name for name, count in subjects.items() if count < _FEW]
    if width > _WIDE:
        verdict += ", which is too wide to rely on: it takes more samples to narrow it"
    elif few:
        verdict += f", but '{few[0]}' has only {subjects[few[0]]}"
    if suspects:
        verdict += (
            f"; {counted(len(suspects), 'sample')} got the wrong call in nearly every repeat and may be mislabelled"
        )
    data = {"subjects": subjects, "suspects": suspects}
    return Check("samples", _TITLE, "warn" if width > _WIDE or few else "pass", verdict + ".", data)
