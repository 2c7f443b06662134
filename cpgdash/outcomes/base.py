"""The interface of every kind of outcome."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from cpgdash.charts.exhibit import Exhibit
from cpgdash.evaluation.held_out import HeldOut
from cpgdash.evaluation.intervals import Interval
from cpgdash.evaluation.metric import Metric


class OutcomeOptions(Protocol):
    """The study's settings that say how the outcome is read."""

    @property
    def kind(self) -> str: ...
    @property
    def merge(self) -> Mapping[str, list[str]]: ...
    @property
    def cuts(self) -> Sequence[float]: ...
    @property
    def time_points(self) -> Sequence[str]: ...
    @property
    def allow_extremes(self) -> bool: ...
    @property
    def event(self) -> str | None: ...
    @property
    def event_values(self) -> Sequence[str]: ...
    @property
    def follow_up(self) -> str | None: ...
    @property
    def horizon(self) -> float | None: ...


class Method(Protocol):
    """A selector or a model."""

    @property
    def name(self) -> str: ...
    @property
    def classes(self) -> bool: ...
    @property
    def numbers(self) -> bool: ...
    @property
    def learns_response(self) -> bool:
        """Whether it is given `Outcome.response`, as a selector is, and not the outcome itself."""


@dataclass(frozen=True)
class Wording:
    """What pages and reports say differently for each kind."""

    noun: str  # as in "the outcome is ..."
    model: str  # what a model of this outcome is called
    by_model: str  # the title of the figure that compares the models
    table_note: str  # under the table of each model's scores
    stratum: str  # one of `Outcome.strata`
    level_group: str  # one of `Outcome.level_groups`; {name} is the outcome's
    effect_axis: str  # of the volcano plot
    substitute_cost: str


class Formula(NamedTuple):
    """The linear model that the panel file writes out. Every run tests it."""

    name: str
    in_sentence: str  # its label, as it is written within a sentence


class CallColumn(NamedTuple):
    """A column of a table of predictions, as a page heads it."""

    heading: str
    is_probability: bool


class Gauge(NamedTuple):
    """The scale on which the presentation shows a prediction that is a number."""

    low: float
    high: float
    caption: str


class Scores(BaseModel, ABC, frozen=True):
    """Everything that is reported of one model's held-out predictions."""

    label: str = Field("", exclude_if=lambda label: not label)  # the model's
    error_title: ClassVar[str]

    @property
    @abstractmethod
    def error(self) -> float:
        """The plain error, which the training diagnostics show so that it is not taken for the headline."""

    @abstractmethod
    def reported(self) -> dict[str, Interval]:
        """The scores that stand at the top level of result.json, by key. The headline's comes first."""

    @abstractmethod
    def cells(self) -> dict[str, str]:
        """The model's row in the table of models, by heading."""

    @property
    def headline(self) -> Interval:
        return next(iter(self.reported().values()))


OF_CLASSES = frozenset(
    {"study.reference", "study.merge"}
    | {f"decision.{key}" for key in ("positive", "specificity", "sensitivity", "prevalence")}
)  # the settings that other kinds of outcome leave idle


class Predictions(NamedTuple):
    held: HeldOut
    scores: NDArray  # a row per row of `held`
    ids: NDArray  # per sample
    baseline: NDArray | None = None  # like `scores`, from the covariates alone


@dataclass(frozen=True)
class Evaluation:
    """What the figures of a run's held-out performance are drawn from."""

    models: Mapping[str, Any]  # each model's `Scores`, of the outcome's own type
    model: str  # the one to show in detail
    primary: str
    chance: float
    colours: Mapping[str, str]  # by class
    predictions: Callable[[], Predictions]  # of `model`


class Suspect(BaseModel, frozen=True):
    """A sample that may be mislabelled."""

    sample: str
    label: str
    called: str
    wrong: float  # the share of its tests


@dataclass(frozen=True)
class Observed:
    """An outcome, and the samples that have a value of it."""

    target: "Outcome"
    values: NDArray
    ids: pd.Index

    def take(self, rows: NDArray) -> "Observed":
        return Observed(self.target, self.values[rows], self.ids[rows])


class Matched(NamedTuple):
    """Another sheet's outcome, in a panel's terms."""

    values: NDArray  # meaningless where not `known`
    known: NDArray[np.bool_]


@dataclass(frozen=True)
class Outcome(ABC):
    """What is predicted. It holds no samples: its methods take `values`, an array with one entry per sample."""

    name: str  # its column in the sample sheet
    classes: tuple[str, ...] = ()

    kind: ClassVar[str]  # its value of the setting study.kind, and its name in stored files
    label: ClassVar[str]
    words: ClassVar[Wording]
    formula: ClassVar[Formula]
    scores_type: ClassVar[type[Scores]]
    dtype: ClassVar[np.dtype]  # of `values`
    idle_settings: ClassVar[frozenset[str]] = frozenset()
    mostly_noise: ClassVar[bool] = False  # as a `response`: whether even a perfect panel would explain little of it

    # Reading it from the sheet.

    @classmethod
    def claims(cls, cells: pd.Series, options: OutcomeOptions) -> bool:
        """Whether a column is of this kind. Its `cells` may have blanks."""
        return options.kind == cls.kind

    @classmethod
    @abstractmethod
    def read(cls, cells: pd.Series, samples: pd.DataFrame, options: OutcomeOptions, notes: list[str]) -> Observed:
        """The outcome in `cells`, a column of `samples` without its blanks. Raises InputError if it cannot be used."""

    @abstractmethod
    def learnable(self, observed: Observed, groups: NDArray, why_few: str, notes: list[str]) -> Observed:
        """The samples that a run can learn from and test on. Raises InputError, ending in `why_few`, if too few."""

    @abstractmethod
    def match(self, samples: pd.DataFrame, column: str) -> Matched:
        """This outcome in a column of another dataset's sheet."""

    def with_event(self, column: str | None, labels: Sequence[str] = ()) -> Self:
        """To `match` a sheet whose event is in `column`, spelt as `labels`. Only a time to an event has one."""
        return self

    def unmatched(self, labels: pd.Series) -> pd.Series:
        """Those of another dataset's `labels` that a user could map to one of the classes."""
        return labels[:0]

    def from_json(self, values: list[Any]) -> NDArray:
        return np.array(values, self.dtype)

    # Splitting and learning.

    @abstractmethod
    def strata(self, values: NDArray) -> NDArray[np.intp]:
        """A code per sample. Each split spreads every code evenly."""

    def class_codes(self, values: NDArray) -> NDArray[np.intp]:
        """Each sample's class; 0 throughout for an outcome without classes."""
        return np.zeros(values.shape, np.intp)

    def varies(self, values: NDArray) -> bool:
        """Whether these samples differ enough in their outcome to fit or to score a model."""
        return len(np.unique(values)) > 1

    @abstractmethod
    def response(self, values: NDArray, baseline: NDArray | None = None) -> tuple["Outcome", NDArray]:
        """What the filter and the selectors learn from in these training samples: classes or a number.

        `baseline` has their scores from the covariates alone, for a kind that can take those out of its response.
        """

    @abstractmethod
    def terms(self, values: NDArray) -> NDArray:
        """The outcome as the columns of a linear model, a row per sample."""

    @abstractmethod
    def filter_test(self, asked: str) -> str:
        """The filter's test: `asked`, or what stands in for it."""

    @classmethod
    @abstractmethod
    def takes(cls, method: Method) -> bool:
        """Whether a selector or a model works on this kind."""

    @abstractmethod
    def fit_formula(self, standardised: NDArray, values: NDArray) -> tuple[NDArray, NDArray]:
        """The formula's weights (inputs, outputs) and intercepts, for inputs of mean 0 and standard deviation 1."""

    def fit_formula_for_assay(
        self, standardised: NDArray, values: NDArray, variances: NDArray
    ) -> tuple[NDArray, NDArray]:
        """For inputs that will be read with errors of these `variances`.

        Error in an input acts as a ridge penalty on its weight, and shrinking the input raises that penalty.
        """
        shrinkage = np.sqrt(1 + self.information(values) * variances.mean(axis=0))
        weights, intercepts = self.fit_formula(standardised / shrinkage, values)
        return weights / shrinkage[:, None], intercepts

    def information(self, values: NDArray) -> float:
        """How much error in an input adds to its weight's penalty: the loss's curvature, over the penalty's."""
        return len(values)

    def bounds(self, values: NDArray, groups: NDArray) -> tuple[float, float] | None:
        """The least and the most that a formula of one output should predict, if it has such limits."""
        return None

    # Predicting. A model gives `scores`, with a row per sample.

    @property
    @abstractmethod
    def outputs(self) -> list[str]:
        """The left side of each line of the written formula."""

    @property
    def formula_ending(self) -> list[str]:
        """The lines that follow them."""
        return []

    def link(self, linear: NDArray) -> NDArray:
        """Scores from the formula's sums."""
        return linear

    def call(self, scores: NDArray) -> NDArray:
        return scores[..., 0]

    def call_columns(self, scores: NDArray, called: NDArray[np.bool_]) -> dict[str, NDArray]:
        """The columns of a table of predictions, `predicted` first. They are empty where a sample is not `called`."""
        return {"predicted": np.where(called, self.call(scores), np.nan)}

    @property
    def call_heading(self) -> str:
        return f"Predicted {self.name}"

    @property
    def further_calls(self) -> list[CallColumn]:
        """The `call_columns` that are neither `predicted` nor a class's probability."""
        return []

    def truth_columns(self, values: NDArray) -> dict[str, NDArray]:
        return {"truth": self.shown(values)}

    # Scoring.

    @property
    @abstractmethod
    def metric(self) -> Metric: ...

    @abstractmethod
    def assess(self, held: HeldOut, scores: NDArray, *, refitted: NDArray | None = None) -> Scores:
        """An instance of `scores_type`. `refitted` is as in `Metric.interval`."""

    def suspects(self, formula: Predictions, predicted: NDArray) -> list[Suspect]:
        """The samples that may be mislabelled, from the formula's scores and the headline model's calls."""
        return []

    # Showing.

    @property
    def shown_classes(self) -> tuple[str, ...]:
        """The names that `shown` gives; none if it gives numbers."""
        return self.classes

    @abstractmethod
    def shown(self, values: NDArray) -> NDArray:
        """What each sample is coloured by: a class name or a number."""

    @abstractmethod
    def described(self, values: NDArray) -> str:
        """The outcome with its classes or its range, as the object of "predict"."""

    @abstractmethod
    def distribution(self, values: NDArray) -> dict[str, int]:
        """The number of samples in each class or band."""

    @property
    def in_brief(self) -> str:
        """What follows the number of samples in the form."""
        return f"; the outcome is {self.words.noun}"

    @property
    def methods_sentences(self) -> list[str]:
        """What the methods paragraph has to add for this kind."""
        return []

    def gauge(self, values: NDArray) -> Gauge | None:
        """None if predictions are no numbers."""
        return None

    @abstractmethod
    def level_groups(self, values: NDArray) -> tuple[Sequence[str], NDArray[np.intp]]:
        """The groups in which a CpG's betas are compared: their names, and each sample's code."""

    @abstractmethod
    def level_columns(self, betas: pd.DataFrame, values: NDArray) -> dict[str, pd.Series]:
        """The panel table's columns on how each CpG follows the outcome."""

    @abstractmethod
    def direction(self, means: pd.Series) -> str:
        """How a CpG follows the outcome, from its mean beta in each of the `level_groups`."""

    def sensitivities(self, scores: Any) -> dict[str, Interval]:
        """One model's sensitivity for each class that was tested, where there are classes."""
        return {}

    def detail_table(self, scores: Any) -> pd.DataFrame | None:
        """One model's scores class by class, where there are classes."""
        return None

    @abstractmethod
    def exhibits(self, evaluation: Evaluation) -> Iterator[Exhibit]:
        """The figures of held-out performance, besides the bars of the headline score."""

    def validation_exhibits(self, name: str, scores: Any, check: str) -> Iterator[Exhibit]:
        """The figures of a test on other samples, besides the bars of the headline score."""
        yield from ()

    @abstractmethod
    def size_exhibit(self, values: NDArray, subjects: Mapping[str, int], colours: Mapping[str, str]) -> Exhibit:
        """The picture of the check on the number of samples. `subjects` counts those tested in each class."""

    def named(self, name: str) -> Self:
        return replace(self, name=name)

    @classmethod
    def restore(cls, document: Mapping[str, Any]) -> Self:
        """From a document that has the keys of `to_json`."""
        return cls(document["target"], tuple(document["classes"]))

    def to_json(self) -> dict[str, Any]:
        return {"target": self.name, "classes": list(self.classes), "target_kind": self.kind}
