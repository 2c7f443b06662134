"""A result as figures see it."""

from dataclasses import dataclass
from functools import cached_property

from cpgdash.analysis import Result
from cpgdash.analysis.results.summary import Summary
from cpgdash.charts.labels import crowded
from cpgdash.evaluation.metric import Metric
from cpgdash.figures.colouring import Colouring, by_outcome
from cpgdash.intake import Dataset

MOST_CPGS = 20  # in a figure with a row per CpG; the tables have them all


@dataclass(frozen=True)
class ResultView:
    result: Result
    dataset: Dataset | None = None  # for the colours that its classes have elsewhere
    model: str | None = None  # for the figures of one model; by default the headline's

    @property
    def findings(self) -> Summary:
        return self.result.findings

    @property
    def metric(self) -> Metric:
        return self.findings.metric

    @cached_property
    def outcome(self) -> Colouring:
        return by_outcome(self.result.study, self.dataset)

    @property
    def colours(self) -> dict[str, str]:
        return self.outcome.colours or {}

    @property
    def crowded(self) -> bool:
        """Whether a figure with a legend of the classes needs the page's whole width."""
        return crowded(self.result.target.classes)

    @property
    def tested_on(self) -> str:
        """A sentence on the samples behind a score."""
        if self.findings.held_out:
            return "Measured on held-out samples, which had no part in choosing the CpGs or fitting the model."
        if self.findings.excluded_miscalls:
            return "Miscalled samples were left out or relabelled, so expect worse on new ones."
        return "These samples may have helped to choose the CpGs, so expect worse on new ones."

    @property
    def without_cut_off(self) -> str:
        """What a caption adds, in a run with a cut-off, if its figures do not use it."""
        plain = self.metric.format.figure(self.findings.robustness.undisturbed["estimate"])
        text = f" The cut-off is not used here: the likelier class is called, and the whole panel then reaches {plain}."
        return text * self.findings.has_cut_off

    @property
    def axis_without_cut_off(self) -> str:
        """The title of such a figure's axis, which goes with the figure when it is saved."""
        return self.metric.title + ", without the cut-off" * self.findings.has_cut_off

    @property
    def rounds(self) -> str:
        """What each repetition of the choice is called."""
        validation = self.result.settings.validation
        return "resamples" if validation.scheme == "bootstrap" and not validation.fold_columns else "folds"


def first_of(count: int, which: str = "first") -> str:
    """What a caption adds when there are more CpGs than rows."""
    return f" Shown: the {which} {MOST_CPGS} of {count:,} CpGs." if count > MOST_CPGS else ""
