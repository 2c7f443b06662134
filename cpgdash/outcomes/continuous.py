"""An outcome that is a number, such as age."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cpgdash import sheet
from cpgdash.charts.exhibit import Exhibit
from cpgdash.errors import InputError, counted, listed
from cpgdash.evaluation.formats import NUMBER
from cpgdash.evaluation.held_out import HeldOut
from cpgdash.evaluation.intervals import Interval, relative_error
from cpgdash.evaluation.metric import MeanLoss, Metric
from cpgdash.evaluation.splits import bands
from cpgdash.outcomes.base import (
    OF_CLASSES,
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
from cpgdash.outcomes.numbers import as_numbers, refuse_implausible

if TYPE_CHECKING:
    import plotly.graph_objects as go

FEWEST_SUBJECTS = 10
_AT_AN_END = 3  # subjects, whose mean stands for an end of the range
THIRDS = ("lowest third", "middle third", "highest third")


def thirds(numbers: NDArray) -> NDArray[np.intp]:
    """Each number's place in `THIRDS`. Equal numbers stay together, so a third can be empty."""
    return np.searchsorted(np.quantile(numbers, [1 / 3, 2 / 3]), numbers)


def _end(ordered: NDArray) -> float:
    """As far beyond the mean of the first few values as that lies beyond the mean of the next few."""
    return float(2 * ordered[:_AT_AN_END].mean() - ordered[_AT_AN_END : 2 * _AT_AN_END].mean())


@dataclass(frozen=True)
class MeanAbsoluteError(MeanLoss):
    of: str  # the outcome's name

    name, formal_name = "average error", "The mean absolute error"
    format, sign, chance_name = NUMBER, -1, "Guessing"
    meaning = "Lower is better."
    interval_method = "Student's on the log scale"
    gain_title = "Less average error"

    def call_loss(self, truth: NDArray, predicted: NDArray) -> NDArray:
        return np.abs(truth - predicted)

    def interval(self, held: HeldOut, predicted: NDArray, *, refitted: NDArray | None = None) -> Interval:
        estimate = self.mean_loss(held, predicted, self.weights(held), refitted)
        return held.loss_interval(estimate, self.losses(held, predicted))

    def standard_error(self, held: HeldOut, predicted: NDArray) -> float:
        return self.loss(held, predicted) * relative_error(self.losses(held, predicted), held.subjects)

    def chance(self, held: HeldOut) -> float:
        return float(np.abs(held.truth - np.median(held.truth)).mean())

    def misses(self, held: HeldOut, predicted: NDArray, usual: float) -> NDArray[np.bool_]:
        return self.losses(held, predicted) > 2 * usual

    def width(self, score: Interval, chance: float) -> float:
        return (score["high"] - score["low"]) / max(chance, 1e-12)

    def is_clear_drop(self, before: float, after: float) -> bool:
        return after > 1.1 * before

    @property
    def full_name(self) -> str:
        return f"average error in {self.of}"

    def stated(self, score: float) -> str:
        return f"an average error of {NUMBER.figure(score)} in {self.of}"

    def in_practice(self, score: float) -> str:
        return f"A prediction is off by {NUMBER.figure(score)} on average, in the outcome's own unit."

    def baseline(self, chance: float) -> str:
        return f"guessing the median is off by {NUMBER.figure(chance)}"

    def found(self, score: Interval) -> str:
        return f"the panel is off by {NUMBER.figure(score['estimate'])} on average ({NUMBER.ends(score)})"


class NumberScores(Scores, frozen=True):
    mean_absolute_error: Interval
    r2: Interval
    error_title = "Average error"

    @property
    def error(self) -> float:
        return self.mean_absolute_error["estimate"]

    def reported(self) -> dict[str, Interval]:
        return {"mean_absolute_error": self.mean_absolute_error, "r2": self.r2}

    def cells(self) -> dict[str, str]:
        r2 = "{estimate:.2f} ({low:.2f} to {high:.2f})".format(**self.r2)
        return {"Average error": NUMBER.text(self.mean_absolute_error), "R²": r2}


class Continuous(Outcome):
    kind, label = "numbers", "Numbers"
    formula = Formula("ridge", "ridge regression")
    scores_type = NumberScores
    dtype = np.dtype(float)
    idle_settings = OF_CLASSES
    words = Wording(
        noun="a number",
        model="model",
        by_model="Error by model",
        table_note="R² is the share of the outcome's variance that is predicted: 1 is perfect, and 0 is no better than "
        "its mean.",
        stratum="part of the range",
        level_group="third of the samples by {name}",
        effect_axis="Change in beta along the outcome",
        substitute_cost="added error, in the outcome's unit",
    )

    @classmethod
    def claims(cls, cells: pd.Series, options: OutcomeOptions) -> bool:
        if options.time_points:
            return options.kind == cls.kind
        return not options.cuts and (options.kind == cls.kind or (options.kind == "auto" and sheet.is_numeric(cells)))

    @classmethod
    def read(cls, cells: pd.Series, samples: pd.DataFrame, options: OutcomeOptions, notes: list[str]) -> Observed:
        refuse_implausible(cells, as_number=True, allow_extremes=options.allow_extremes)
        return Observed(cls(str(cells.name)), as_numbers(cells, "study.kind"), cells.index)

    def learnable(self, observed: Observed, groups: NDArray, why_few: str, notes: list[str]) -> Observed:
        subjects, distinct = len(np.unique(groups)), len(np.unique(observed.values))
        if subjects < FEWEST_SUBJECTS or distinct < 2:
            raise InputError(
                f"Too few samples: predicting '{self.name}' as a number needs at least {FEWEST_SUBJECTS} subjects "
                f"whose values differ, but there are {subjects}, with {counted(distinct, 'value')}.{why_few}",
                setting="study.target",
            )
        return observed

    def match(self, samples: pd.DataFrame, column: str) -> Matched:
        cells = samples[column]
        numbers = sheet.numbers(cells)
        if len(bad := cells[np.isnan(numbers) & (cells != "")].unique()):
            raise InputError(f"The panel predicts a number, but '{column}' holds {listed(bad)}. Pick a numeric column.")
        return Matched(numbers, ~np.isnan(numbers))

    def strata(self, values: NDArray) -> NDArray[np.intp]:
        return bands(values)

    def response(self, values: NDArray, baseline: NDArray | None = None) -> tuple[Outcome, NDArray]:
        return self, values if baseline is None else values - baseline[:, 0]

    def terms(self, values: NDArray) -> NDArray:
        return values[:, None]

    def filter_test(self, asked: str) -> str:
        return asked if asked == "none" else "correlation"

    @classmethod
    def takes(cls, method: Method) -> bool:
        return method.numbers or method.name == cls.formula.name

    def fit_formula(self, standardised: NDArray, values: NDArray) -> tuple[NDArray, NDArray]:
        """Ridge regression with alpha = 1."""
        samples, cpgs = standardised.shape
        mean = values.mean(dtype=np.float64, keepdims=True)
        if cpgs <= samples:
            weights = np.linalg.solve(standardised.T @ standardised + np.eye(cpgs), standardised.T @ (values - mean))
        else:
            weights = standardised.T @ np.linalg.solve(standardised @ standardised.T + np.eye(samples), values - mean)
        return weights[:, None], mean

    def information(self, values: NDArray) -> float:
        """Half of the full figure, which would pull predictions towards the mean where the error is smaller."""
        return len(values) / 2

    def bounds(self, values: NDArray, groups: NDArray) -> tuple[float, float] | None:
        """About the training range, rounded outwards. The true ends would be two patients' own values."""
        subjects = np.unique(groups, return_inverse=True)[1]
        means = np.sort(np.bincount(subjects, values) / np.bincount(subjects))
        if len(means) < 2 * _AT_AN_END or not np.ptp(means):
            return None
        low, high = _end(means), _end(means[::-1])
        low = max(low, 0) if means[0] >= 0 else low
        step = 10 ** np.floor(np.log10((high - low) / 100))
        return float(f"{np.floor(low / step) * step:.7g}"), float(f"{np.ceil(high / step) * step:.7g}")

    @property
    def outputs(self) -> list[str]:
        return [self.name]

    @property
    def metric(self) -> Metric:
        return MeanAbsoluteError(self.name)

    def assess(self, held: HeldOut, scores: NDArray, *, refitted: NDArray | None = None) -> Scores:
        predicted = self.call(scores)
        squares = held.per_sample((held.outcome[held.rows] - predicted) ** 2)
        error, spread = held.loss_interval(squares.mean(), squares), float(held.truth.var()) or 1.0
        r2 = Interval(
            estimate=1 - error["estimate"] / spread, low=1 - error["high"] / spread, high=1 - error["low"] / spread
        )
        return NumberScores(mean_absolute_error=self.metric.interval(held, predicted, refitted=refitted), r2=r2)

    def shown(self, values: NDArray) -> NDArray:
        return values

    def described(self, values: NDArray) -> str:
        return f"the number '{self.name}' ({values.min():.4g} to {values.max():.4g})"

    def distribution(self, values: NDArray) -> dict[str, int]:
        sizes, edges = np.histogram(values, 6)
        return {f"{edges[at]:,.4g} to {edges[at + 1]:,.4g}": size for at, size in enumerate(sizes.tolist())}

    def gauge(self, values: NDArray) -> Gauge | None:
        return Gauge(float(values.min()), float(values.max()), "the study's range")

    def level_groups(self, values: NDArray) -> tuple[Sequence[str], NDArray[np.intp]]:
        return THIRDS, thirds(values)

    def level_columns(self, betas: pd.DataFrame, values: NDArray) -> dict[str, pd.Series]:
        ranks = betas.rank().corrwith(pd.Series(values, betas.index).rank())
        return {"Beta, mean": betas.mean(), f"Rank correlation with {self.name}": ranks}

    def direction(self, means: pd.Series) -> str:
        return f"{'rises' if means.iloc[-1] > means.iloc[0] else 'falls'} with the outcome"

    def exhibits(self, evaluation: Evaluation) -> Iterator[Exhibit]:
        from cpgdash.charts.performance import predicted_against_observed

        def draw() -> "go.Figure":
            held, scores, ids, _ = evaluation.predictions()
            return predicted_against_observed(held.truth, held.per_sample(scores[:, 0]), self.name, ids[held.samples])

        caption = (
            f"{evaluation.models[evaluation.model].label}. Each point is a sample, predicted by models that were "
            "fitted without it. On the dashed line the prediction is exact."
        )
        yield Exhibit("predicted", "Predicted against observed", caption, draw)

    def size_exhibit(self, values: NDArray, subjects: Mapping[str, int], colours: Mapping[str, str]) -> Exhibit:
        from cpgdash.charts.bars import histogram

        return Exhibit(
            "samples",
            "The outcome's spread",
            "Expect larger errors where samples are few.",
            lambda: histogram(values.tolist(), title=self.name, count="Samples"),
        )


KIND = Continuous
