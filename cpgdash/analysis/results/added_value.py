"""What the panel adds to the covariates, and which other columns of the sheet would do nearly as well."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from cpgdash import derived
from cpgdash.analysis.execution.out_of_fold import OutOfFold
from cpgdash.analysis.execution.unit_results import BASELINE, PANEL_ALONE, FoldResult
from cpgdash.analysis.planning.plan import Plan
from cpgdash.analysis.planning.units import Unit, cross_validation, fold_count, rng_for, trainable
from cpgdash.cohort.covariates import parsed
from cpgdash.cohort.outcome_column import outcome_columns
from cpgdash.errors import InputError
from cpgdash.evaluation.intervals import Interval
from cpgdash.training import Covariates, covariate_rows

RIVAL_SHARE = 0.75  # of the panel's margin over chance, or of its gain over the covariates
_SCREEN_SHARE = 0.5
_SCREEN_FOLDS = 5
_MOST_RIVALS = 8
_RIVAL = "rival"


class AddedValue(BaseModel, frozen=True):
    """Scores on the headline's metric, from the same held-out samples."""

    columns: list[str]
    covariates: Interval
    panel: Interval
    combined: Interval
    gain: Interval  # of `combined` over `covariates`; positive is better

    @property
    def clear(self) -> bool:
        return self.gain["low"] > 0


class Rival(BaseModel, frozen=True):
    column: str  # or the name of a family of derived columns
    columns: list[str]  # what to adjust for
    score: Interval  # together with the run's covariates, if it has any
    derived: bool = False  # computed from the betas, and not in the sheet


def _gain(out_of_fold: OutOfFold, calls: NDArray, baseline: NDArray) -> Interval:
    metric, held = out_of_fold.study.target.metric, out_of_fold.held
    gain = metric.loss(held, baseline) - metric.loss(held, calls)
    reach = metric.difference_reach(held, calls, baseline)
    return Interval(estimate=gain, low=gain - reach, high=gain + reach)


def added_value(out_of_fold: OutOfFold, model: str) -> AddedValue | None:
    if not out_of_fold.study.covariates:
        return None
    combined, panel, baseline = map(out_of_fold.calls, (model, PANEL_ALONE, BASELINE))
    return AddedValue(
        columns=list(out_of_fold.study.covariates),
        covariates=out_of_fold.score(baseline),
        panel=out_of_fold.score(panel),
        combined=out_of_fold.score(combined),
        gain=_gain(out_of_fold, combined, baseline),
    )


def _tried(plan: Plan, units: Sequence[Unit], more: Covariates) -> OutOfFold:
    """The formula on the run's covariates and `more`, without CpGs, in each of the `units`."""
    study, results = replace(plan.study, covariates={**plan.study.covariates, **more}), []
    for unit in units:
        test = np.array(unit.test)
        scores = study.baseline(unit.training(study)).scores(
            np.empty((len(test), 0)), covariate_rows(study.covariates, test)
        )
        results.append(FoldResult(np.empty(0, np.intp), np.ones(len(test), bool), {_RIVAL: scores}))
    return OutOfFold.of(study, list(units), results)


def _contenders(plan: Plan) -> dict[str, Covariates]:
    """The columns that could be known beforehand, and that a model can learn from; a family counts as one."""
    asked, validation = plan.settings.study, plan.settings.validation
    offered = derived.offered(plan.dataset, plan.annotation)
    samples = derived.with_columns(plan.dataset.samples, offered).loc[plan.study.ids]
    taken = {*outcome_columns(samples, asked), *asked.covariates, *asked.not_known_beforehand, asked.subject}
    taken |= {plan.study.relatives.column, validation.hold_out_column, *validation.fold_columns}
    family_of = {column.name: column.family for column in offered}
    found: dict[str, dict[str, NDArray]] = {}
    for name, cells in samples.items():
        with suppress(InputError):
            if name not in taken:
                found.setdefault(family_of.get(str(name), str(name)), {})[str(name)] = parsed(cells)
    return {name if len(columns) > 1 else next(iter(columns)): columns for name, columns in found.items() if columns}


def find_rivals(plan: Plan, out_of_fold: OutOfFold) -> list[Rival]:
    """The columns, derived ones too, that clearly get most of the panel's margin on the run's folds, the best first.

    All are first screened on one round of folds, since a clinical sheet can have hundreds.
    """
    study, plain = plan.study, out_of_fold.uncalibrated()
    metric, held = study.target.metric, plain.held
    baseline = plain.calls(BASELINE) if study.covariates else None
    floor = metric.chance(held) if baseline is None else plain.score(baseline)["estimate"]

    def margin(run: OutOfFold, model: str) -> float:
        return metric.sign * (metric.from_loss(metric.loss(run.held, run.calls(model))) - floor)

    if (own := margin(plain, plan.settings.models.compare[0])) <= 0:
        return []
    screen, contenders = plain.units, _contenders(plan)
    if len(screen) > _SCREEN_FOLDS:
        rng = rng_for(plan.settings.validation.seed, "rivals")
        screen = [
            unit for unit in cross_validation(study, fold_count(study, _SCREEN_FOLDS), 1, rng) if trainable(study, unit)
        ]
    margins = {name: margin(_tried(plan, screen, columns), _RIVAL) for name, columns in contenders.items() if screen}
    rivals = []
    for name in sorted(
        (name for name in margins if margins[name] >= _SCREEN_SHARE * own), key=lambda name: -margins[name]
    )[:_MOST_RIVALS]:
        run = _tried(plan, plain.units, contenders[name]).within(plain)
        score = run.score(run.calls(_RIVAL))
        if baseline is None:
            clear = metric.is_clearly_better(score, floor)
        else:
            clear = _gain(run, run.calls(_RIVAL), baseline)["low"] > 0
        if clear and margin(run, _RIVAL) >= RIVAL_SHARE * own:
            columns = list(contenders[name])
            rivals.append(
                Rival(column=name, columns=columns, score=score, derived=columns[0] not in plan.dataset.samples)
            )
    return sorted(rivals, key=lambda rival: -metric.sign * rival.score["estimate"])
