"""An outcome that is the time to an event, such as death or relapse, which not every patient was seen to have."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import BaseModel, PositiveFloat

from cpgdash.charts.exhibit import Exhibit
from cpgdash.errors import InputError, counted, listed
from cpgdash.evaluation.concordance import Concordance
from cpgdash.evaluation.cox import Cox, log_baseline_hazard
from cpgdash.evaluation.held_out import HeldOut
from cpgdash.evaluation.metric import Metric
from cpgdash.evaluation.splits import bands
from cpgdash.evaluation.survival import TIMES, has_comparable_pair, martingale_residuals
from cpgdash.outcomes.base import (
    OF_CLASSES,
    CallColumn,
    Evaluation,
    Formula,
    Gauge,
    Matched,
    Method,
    Observed,
    Outcome,
    OutcomeOptions,
    Scores,
    Wording,
)
from cpgdash.outcomes.continuous import Continuous
from cpgdash.outcomes.events import event_labels, likely_event, observed_times, read_times
from cpgdash.outcomes.survival_scores import (
    RISK,
    RISK_GROUPS,
    SURVIVAL,
    SurvivalScores,
    hazard_ratios,
    risk_groups,
    survival_scores,
)

if TYPE_CHECKING:
    import plotly.graph_objects as go

FEWEST_EVENTS = 10
PENALTY = 20.0  # on standardised inputs: a prior of 0 ± 0.22 for each log hazard ratio
_ROUND_TIMES = {
    "month": (1, 3, 6, 12, 24, 36, 60, 120),
    "day": (7, 30, 90, 180, 365, 730, 1095, 1825, 3650),
    "week": (1, 4, 12, 26, 52, 104, 260),
}


class FollowUp(BaseModel, frozen=True, extra="forbid"):
    """How the times were read from the sheet, and the one at which survival is predicted."""

    event: str  # its column
    event_values: list[str]  # as the user gave them, if the labels do not say
    last_seen: str | None  # the column of times without the event, if the user named one
    horizon: PositiveFloat


class MartingaleResiduals(Continuous):
    """What the filter and the selectors see of a time to an event."""

    mostly_noise = True


def _usual_horizon(name: str, times: NDArray) -> float:
    """The latest round time at which a fifth of the samples are still followed."""
    latest = float(np.quantile(times["time"], 0.8)) or 1.0
    plain = [float(f"{digit}e{np.floor(np.log10(latest)):.0f}") for digit in (1, 2, 3, 5)]
    usual: Sequence[float] = next((steps for unit, steps in _ROUND_TIMES.items() if unit in name.casefold()), ())
    return float(max([step for step in usual if step <= latest] or [step for step in plain if step <= latest]))


@dataclass(frozen=True)
class Survival(Outcome):
    """Its values are `TIMES`. A model's scores are a risk, the risk's band, and the survival at the horizon."""

    follow_up: FollowUp = field(kw_only=True, compare=False)

    kind, label = "survival", "Time to an event"
    formula = Formula("cox", "Cox regression")
    scores_type = SurvivalScores
    dtype = TIMES
    idle_settings = OF_CLASSES
    words = Wording(
        noun="a time to an event",
        model="model",
        by_model="Concordance",
        table_note="A concordance of 1 is perfect, and 0.5 is chance. The hazard ratio is per standard deviation of "
        "the held-out risk.",
        stratum="part of the range",
        level_group="group of the samples by {name}",
        effect_axis="Change in beta with earlier events",
        substitute_cost="added error, in expected events",
    )

    @classmethod
    def claims(cls, cells: pd.Series, options: OutcomeOptions) -> bool:
        asked = options.kind == cls.kind or (options.kind == "auto" and bool(options.event))
        return asked and not options.cuts and not options.time_points

    @classmethod
    def read(cls, cells: pd.Series, samples: pd.DataFrame, options: OutcomeOptions, notes: list[str]) -> Observed:
        name = str(cells.name)
        ids, times = observed_times(name, samples, options, notes)
        follow_up = FollowUp(
            event=options.event,
            event_values=options.event_values,
            last_seen=options.follow_up,
            horizon=options.horizon or _usual_horizon(name, times),
        )
        return Observed(cls(name, follow_up=follow_up), times, ids)

    @classmethod
    def restore(cls, document: Mapping[str, Any]) -> Self:
        return cls(document["target"], follow_up=FollowUp.model_validate(document.get("follow_up")))

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"follow_up": self.follow_up.model_dump()}

    @property
    def horizon(self) -> float:
        return self.follow_up.horizon

    def learnable(self, observed: Observed, groups: NDArray, why_few: str, notes: list[str]) -> Observed:
        times = observed.values
        if (events := len(np.unique(groups[times["event"]]))) < FEWEST_EVENTS:
            raise InputError(
                f"Too few events: a time to an event needs at least {FEWEST_EVENTS} subjects who had it, but "
                f"'{self.follow_up.event}' gives {events} of {len(np.unique(groups)):,}.{why_few} Add samples, or pick "
                "a commoner event.",
                setting="study.event",
            )
        if not self.varies(times):
            raise InputError(
                f"Nobody in '{self.name}' outlasts another's event, so there is no order to learn. Pick the column "
                "with the times.",
                setting="study.target",
            )
        if self.horizon > times["time"].max():
            raise InputError(
                f"Survival cannot be predicted at {self.horizon:g}: the longest '{self.name}' is "
                f"{times['time'].max():g}. Give an earlier time, in that column's unit (study.horizon).",
                setting="study.horizon",
            )
        return observed

    def with_event(self, column: str | None, labels: Sequence[str] = ()) -> Self:
        column = column or self.follow_up.event
        kept = self.follow_up.event_values if column == self.follow_up.event else []
        changes = {"event": column, "event_values": list(labels) or kept}
        return replace(self, follow_up=self.follow_up.model_copy(update=changes))

    def match(self, samples: pd.DataFrame, column: str) -> Matched:
        """The event is in the column of the run's name for it, or else in the one that looks like it."""
        own = self.follow_up
        event = own.event if own.event in samples else likely_event(samples, column)
        if event is None:
            raise InputError(
                f"The panel predicts a time to an event, but that dataset has no column '{own.event}'. Name the one "
                f"that says whether the event was seen. Its columns are {listed(samples.columns, most=30)}."
            )
        status = samples[event]
        spelt_otherwise = not status.isin(own.event_values).any() and event_labels(status) and status.nunique() > 1
        labels = [] if event != own.event or spelt_otherwise else own.event_values
        ids, times = read_times(samples, column, event, labels, own.last_seen if own.last_seen in samples else None, [])
        if not self.varies(times):
            raise InputError(
                f"Too few events: '{event}' gives {counted(times['event'].sum(), 'event')} among those samples, and "
                "nobody outlasts one, so their risks cannot be tested."
            )
        known, values = samples.index.isin(ids), np.zeros(len(samples), TIMES)
        values[known] = times
        return Matched(values, known)

    def from_json(self, values: list[Any]) -> NDArray:
        return np.array(list(map(tuple, values)), TIMES)

    def strata(self, values: NDArray) -> NDArray[np.intp]:
        """Bands of time, for those with the event and those without."""
        codes = np.empty(len(values), np.intp)
        for event in (False, True):
            own = values["event"] == event
            codes[own] = 2 * bands(values["time"][own]) + event if own.any() else 0
        return codes

    def varies(self, values: NDArray) -> bool:
        return has_comparable_pair(values)

    def response(self, values: NDArray, baseline: NDArray | None = None) -> tuple[Outcome, NDArray]:
        """Martingale residuals. A CpG's covariance with them is its score in the Cox model."""
        return MartingaleResiduals(self.name), martingale_residuals(
            values, None if baseline is None else baseline[:, RISK]
        )

    def terms(self, values: NDArray) -> NDArray:
        return martingale_residuals(values)[:, None]

    def filter_test(self, asked: str) -> str:
        return Continuous(self.name).filter_test(asked)

    @classmethod
    def takes(cls, method: Method) -> bool:
        return method.learns_response or method.name == cls.formula.name

    def fit_formula(self, standardised: NDArray, values: NDArray) -> tuple[NDArray, NDArray]:
        """Cox regression with a ridge penalty. The band and the log hazard are that one risk, scaled and shifted."""
        if standardised.shape[1] <= len(values):
            weights = Cox(standardised, values).fit(PENALTY).coefficients
        else:  # the solution lies in the span of the samples
            basis = np.linalg.qr(standardised.T)[0]
            weights = basis @ Cox(standardised @ basis, values).fit(PENALTY).coefficients
        risk = standardised @ weights
        lower, upper = np.quantile(risk, [1 / 3, 2 / 3])
        half = max((upper - lower) / 2, 1e-3)
        intercepts = [0, -(upper + lower) / 2 / half, log_baseline_hazard(values, risk, self.horizon)]
        return np.outer(weights, [1, 1 / half, 1]), np.array(intercepts)

    def information(self, values: NDArray) -> float:
        return np.count_nonzero(values["event"]) / PENALTY

    @property
    def outputs(self) -> list[str]:
        return ["risk", "band", "log_hazard"]

    @property
    def formula_ending(self) -> list[str]:
        return [
            "the risk group is low if band < -1, high if band > 1, and otherwise middle",
            f"the chance of no event by {self.name} = {self.horizon:g} is exp(-exp(log_hazard))",
        ]

    def link(self, linear: NDArray) -> NDArray:
        scores = linear.copy()
        scores[..., SURVIVAL] = np.exp(-np.exp(np.minimum(linear[..., SURVIVAL], 10)))
        return scores

    def call_columns(self, scores: NDArray, called: NDArray[np.bool_]) -> dict[str, NDArray]:
        return super().call_columns(scores, called) | {
            "risk_group": np.where(called, np.take(RISK_GROUPS, risk_groups(scores)), ""),
            f"survival_at_{self.horizon:g}": np.where(called, scores[:, SURVIVAL], np.nan),
        }

    @property
    def call_heading(self) -> str:
        return "Risk"

    @property
    def further_calls(self) -> list[CallColumn]:
        return [CallColumn("Risk group", False), CallColumn(f"Chance of no event by {self.horizon:g}", True)]

    def truth_columns(self, values: NDArray) -> dict[str, NDArray]:
        return {"truth": values["time"], "event": values["event"].astype(int)}

    @property
    def metric(self) -> Metric:
        return Concordance()

    def assess(self, held: HeldOut, scores: NDArray, *, refitted: NDArray | None = None) -> Scores:
        return survival_scores(held, scores, self.horizon, refitted)

    @property
    def shown_classes(self) -> tuple[str, ...]:
        """A censored time is only a lower bound, so samples are shown by their state at the horizon."""
        return f"event by {self.horizon:g}", f"no event by {self.horizon:g}", f"censored before {self.horizon:g}"

    def level_groups(self, values: NDArray) -> tuple[Sequence[str], NDArray[np.intp]]:
        early = values["event"] & (values["time"] <= self.horizon)
        return self.shown_classes, np.select([early, values["time"] >= self.horizon], [0, 1], 2)

    def shown(self, values: NDArray) -> NDArray:
        return np.array(self.shown_classes, object)[self.level_groups(values)[1]]

    def described(self, values: NDArray) -> str:
        events = int(values["event"].sum())
        return (
            f"the time '{self.name}' to the event '{self.follow_up.event}' ({counted(events, 'event')}; "
            f"{len(values) - events:,} censored)"
        )

    def distribution(self, values: NDArray) -> dict[str, int]:
        events = int(values["event"].sum())
        return {"Had the event": events, "No event (censored)": len(values) - events}

    @property
    def methods_sentences(self) -> list[str]:
        return [
            "CpGs were ranked and selected on the martingale residuals of the training samples, and weighted by Cox "
            f"regression (Efron's ties, ridge penalty {PENALTY:g} on standardised values).",
            f"Risk groups were cut at the training samples' tertiles, and survival was predicted at {self.horizon:g}.",
        ]

    def gauge(self, values: NDArray) -> Gauge | None:
        return Gauge(-3, 3, "log hazard ratio to the average patient")

    def level_columns(self, betas: pd.DataFrame, values: NDArray) -> dict[str, pd.Series]:
        names, codes = self.level_groups(values)
        return {f"Beta, {names[code]}": betas[codes == code].mean() for code in (0, 1)}

    def direction(self, means: pd.Series) -> str:
        early, late = means.reindex(self.shown_classes[:2])
        if np.isnan(early - late):
            return "not known"
        return f"{'higher' if early > late else 'lower'} in those with an early event"

    def exhibits(self, evaluation: Evaluation) -> Iterator[Exhibit]:
        from cpgdash.charts import survival as charts

        scores: SurvivalScores = evaluation.models[evaluation.model]

        def ratios() -> "go.Figure":
            found, predictions = dict(scores.hazard_ratios), evaluation.predictions()
            if predictions.baseline is not None:
                adjusted = hazard_ratios(predictions.held, predictions.scores, predictions.baseline)
                found |= {f"{name}, adjusted": ratio for name, ratio in adjusted.items()}
            return charts.hazard_ratio_rows(found)

        yield Exhibit(
            "kaplan_meier",
            "Survival by risk group",
            "Kaplan-Meier curves of held-out patients, with 95% bands. The groups are cut at the thirds of the "
            "training samples' risks. Numbers at risk are averaged over repeats.",
            lambda: charts.kaplan_meier_curves(scores.groups, scores.moments, scores.ticks, self.name),
            wide=True,
            overall=True,
        )
        if scores.hazard_ratios:
            yield Exhibit(
                "hazard_ratios",
                "Hazard ratios",
                "How many times faster the event comes, from held-out risks, with 95% intervals; 1 is no difference. "
                "If the run has covariates, the adjusted ratios allow for the risk that those give alone.",
                ratios,
            )
        yield Exhibit(
            "survival_calibration",
            f"Predicted against observed, at {self.horizon:g}",
            f"Each point is a group of held-out patients with a similar prediction for {self.name} = "
            f"{self.horizon:g}, with its 95% interval. On the dashed line the prediction is exact.",
            lambda: charts.survival_calibration(
                [point.predicted for point in scores.calibration],
                [point.observed for point in scores.calibration],
                self.horizon,
            ),
        )

    def validation_exhibits(self, name: str, scores: SurvivalScores, check: str) -> Iterator[Exhibit]:
        from cpgdash.charts.survival import kaplan_meier_curves

        yield Exhibit(
            f"{check}_kaplan_meier",
            "Survival by risk group",
            f"{name}: Kaplan-Meier curves with 95% bands, in the risk groups that the frozen panel gives.",
            lambda: kaplan_meier_curves(scores.groups, scores.moments, scores.ticks, "Time"),
            wide=True,
            check=check,
        )

    def size_exhibit(self, values: NDArray, subjects: Mapping[str, int], colours: Mapping[str, str]) -> Exhibit:
        from cpgdash.charts.bars import plain_bars

        counts = self.distribution(values)
        return Exhibit(
            "samples",
            "Events",
            "The number of events, more than that of samples, sets the interval's width.",
            lambda: plain_bars(list(counts), list(counts.values()), title="Samples"),
        )


KIND = Survival
