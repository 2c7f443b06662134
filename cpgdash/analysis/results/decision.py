"""A test with two classes as a clinic sees it: the cut-off, predictive values, calibration and net benefit."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from cpgdash.analysis.execution.out_of_fold import OutOfFold
from cpgdash.errors import counted
from cpgdash.evaluation.decisions import PerThousand, calibration_slope, class_weights, reweighted
from cpgdash.evaluation.formats import PERCENT
from cpgdash.evaluation.held_out import HeldOut
from cpgdash.evaluation.intervals import Interval, auc_subjects
from cpgdash.outcomes.class_scores import ClassScores
from cpgdash.settings.decision import DecisionSettings

_PARTS = 5


class Decision(BaseModel, frozen=True):
    """Of the panel file's formula, on held-out samples."""

    positive: str
    negative: str
    asked_specificity: float | None
    asked_sensitivity: float | None
    sensitivity: Interval
    specificity: Interval
    auc: Interval
    prevalence: float  # the one that was given, or else the study's
    prevalence_given: bool
    positive_predictive_value: float
    negative_predictive_value: float
    study_prevalence: float
    brier: float  # at the study's prevalence

    @property
    def has_threshold(self) -> bool:
        return bool(self.asked_specificity or self.asked_sensitivity)

    @property
    def rule(self) -> str:
        """How calls are made, as the opening of a sentence."""
        held = "specificity" if self.asked_specificity else "sensitivity"
        if asked := self.asked_specificity or self.asked_sensitivity:
            return f"At the cut-off set for {100 * asked:g}% {held}"
        return f"With '{self.positive}' and '{self.negative}' weighing the same"

    @property
    def at_cut_off(self) -> str:
        return (
            f"{self.rule}, the panel finds {PERCENT.text(self.sensitivity)} of '{self.positive}' (sensitivity) and "
            f"clears {PERCENT.text(self.specificity)} of '{self.negative}' (specificity). The area under the ROC curve "
            f"is {self.auc['estimate']:.2f} ({self.auc['low']:.2f} to {self.auc['high']:.2f})."
        )

    def of_a_thousand(self, prevalence: float) -> str:
        """The worst case is given too, because a specificity of 100% on a few subjects hides false alarms."""
        usual = PerThousand.at(prevalence, self.sensitivity["estimate"], self.specificity["estimate"])
        worst = PerThousand.at(prevalence, self.sensitivity["low"], self.specificity["low"])
        found, ill = round(usual.found), round(1000 * prevalence)
        return (
            f"Of 1,000 people tested at a prevalence of {100 * prevalence:.3g}%, {ill:,} are '{self.positive}'. The "
            f"panel finds {found:,} and misses {ill - found:,}, and raises "
            f"{counted(round(usual.false_alarms), 'false alarm')}. So "
            f"{PERCENT.figure(usual.positive_predictive_value)} of its positive calls are right, and "
            f"{PERCENT.figure(usual.negative_predictive_value)} of its negative ones. "
            f"At the low ends of the intervals there are {round(worst.false_alarms):,} false alarms, and "
            f"{PERCENT.figure(worst.positive_predictive_value)} of positive calls are right."
        )


class Risks(NamedTuple):
    """A row per held-out prediction."""

    positive: NDArray[np.bool_]
    probability: NDArray
    weights: NDArray  # they sum to 1, and give the positives the prevalence

    @property
    def brier(self) -> float:
        return float(self.weights @ np.square(self.probability - self.positive))


def _calibrated(out_of_fold: OutOfFold, model: str) -> NDArray:
    """For equally common classes. Without inner folds, each fifth of the subjects is calibrated on the others."""
    raw, held = out_of_fold.uncalibrated().scores(model), out_of_fold.held
    slopes = np.ones(len(raw))
    if model in out_of_fold.calibrations:
        slopes = np.array([each.slope for each in out_of_fold.calibrations[model]])[held.folds]
    elif held.resampled:
        parts = np.unique(held.groups[held.rows], return_inverse=True)[1] % _PARTS
        for part in np.unique(parts):
            others = parts != part
            rest = HeldOut(held.outcome, held.groups, held.rows[others], held.folds[others])
            slopes[~others] = calibration_slope(rest, raw[others])
    return reweighted(raw, slope=slopes[:, None])


def risks(out_of_fold: OutOfFold, model: str, positive: str, prevalence: float) -> Risks:
    held, code = out_of_fold.held, out_of_fold.study.target.classes.index(positive)
    prior = np.where(np.arange(2) == code, prevalence, 1 - prevalence)
    probability = reweighted(_calibrated(out_of_fold, model), prior=prior)[:, code]
    return Risks(held.outcome[held.rows] == code, probability, class_weights(held, prior))


def decision(out_of_fold: OutOfFold, scores: object, wishes: DecisionSettings) -> Decision | None:
    """From the formula's `scores`. None unless there are two classes, and so a positive one."""
    target, held = out_of_fold.study.target, out_of_fold.held
    if wishes.positive is None or not isinstance(scores, ClassScores):
        return None
    code = target.classes.index(wishes.positive)
    own, subjects = scores.classes[code], held.subjects_by_outcome
    assert own is not None
    studied = float(np.mean(held.truth == code))
    prevalence = wishes.prevalence or studied
    tested = PerThousand.at(prevalence, own.sensitivity["estimate"], own.specificity["estimate"])
    return Decision(
        positive=wishes.positive,
        negative=target.classes[1 - code],
        asked_specificity=wishes.specificity,
        asked_sensitivity=wishes.sensitivity,
        sensitivity=own.sensitivity,
        specificity=own.specificity,
        auc=held.share_interval(own.roc.auc, auc_subjects(own.roc.auc, subjects[code], subjects[1 - code])),
        prevalence=prevalence,
        prevalence_given=bool(wishes.prevalence),
        positive_predictive_value=tested.positive_predictive_value,
        negative_predictive_value=tested.negative_predictive_value,
        study_prevalence=studied,
        brier=risks(out_of_fold, target.formula.name, wishes.positive, studied).brier,
    )
