"""From one training set's statistics, through the thresholds, to its candidates."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cpgdash.filtering.settings import PAIRED_TESTS, TEST_NAMES, THRESHOLDS, FilterSettings
from cpgdash.filtering.statistics.measured import Statistics
from cpgdash.filtering.statistics.moderation import Moderation
from cpgdash.filtering.thresholds.evidence import Evidence, moderation, weigh
from cpgdash.filtering.thresholds.funnel import Emptied, Funnel
from cpgdash.filtering.thresholds.keeping import interleaved, keep, least_threshold
from cpgdash.filtering.thresholds.screening import screen


@dataclass(frozen=True)
class Candidates:
    rows: NDArray  # of the matrix, strongest first; the comparisons take turns
    funnel: list[tuple[str, int]]  # each step, and the CpGs left after it
    problem: Emptied | None = None  # why there are no rows


@dataclass(frozen=True)
class Screened:
    """What is known of the whole array, where the statistics cover only some of the CpGs that passed its screen."""

    funnel: Funnel
    moderation: Moderation


class Choice:
    """The steps in their order. What they found on the way stays here, for the preview to draw.

    The preview only counts the candidates, so it need not have them `ranked`.
    """

    def __init__(
        self,
        statistics: Statistics,
        settings: FilterSettings,
        masks: Mapping[str, NDArray],
        *,
        ranked: bool = True,
        screened: Screened | None = None,
    ) -> None:
        self._ranked = ranked
        self._statistics = statistics
        self._settings = settings
        self._screened = screened
        self._funnel = screened.funnel if screened else Funnel(len(statistics.varies))
        self.tested = np.empty(0, np.intp)  # matrix rows
        self.evidence: list[Evidence] = []
        self.moderation = Moderation(statistics.residual_df)
        self.passed: list[NDArray] = []  # each comparison's positions in its evidence that made the cut
        self.kept: list[NDArray] = []  # each comparison's matrix rows
        self.bootstrap_cut = 0.0  # the largest bootstrap-corrected p that the outcome depends on
        try:
            self._compare(statistics.varies if screened else self._screen(masks))
            self._drop_small_differences()
            self._drop_technical_noise()
            self.candidates = Candidates(interleaved(self.kept)[0], self._funnel.steps)
        except Emptied as problem:  # kept without its traceback, which would keep the statistics in memory
            self.candidates = Candidates(np.empty(0, np.intp), self._funnel.steps, problem.with_traceback(None))

    def _screen(self, masks: Mapping[str, NDArray]) -> NDArray:
        measures = {name: part for name, part in vars(self._statistics).items() if part is not None}
        for step in screen(measures, self._settings, masks):
            step.record(self._funnel, np.count_nonzero(step.alive))
        return step.alive

    def _compare(self, alive: NDArray) -> None:
        found, settings = self._statistics, self._settings
        self.tested = np.flatnonzero(alive)
        if settings.test == "none":
            self.kept = [self.tested] * max(len(found.comparisons), 1)
            return
        label = f"{TEST_NAMES[settings.test]}: {_cut(settings)}"
        if not found.comparisons:
            self._funnel.record(label, 0, "test", _too_few(settings.test))
        self.moderation = self._screened.moderation if self._screened else moderation(found, alive)
        self.evidence = weigh(found, alive, self.moderation)
        self.passed = kept = keep(self.evidence, settings, ranked=self._ranked)
        self.kept = [self.tested[positions] for positions in kept]
        if found.bootstrap_p is not None:
            p = np.concatenate([each.p(positions) for each, positions in zip(self.evidence, kept, strict=True)])
            self.bootstrap_cut = float(p.max()) if len(p) else least_threshold(self.evidence, settings)
        field = THRESHOLDS[settings.keep]
        self._funnel.record(label, self._left(), field, lambda: least_threshold(self.evidence, settings))

    def _drop_small_differences(self) -> None:
        if least := self._settings.min_difference:
            differences = _measured(self._statistics.difference)
            sizes = [np.abs(differences[slot][rows]) for slot, rows in enumerate(self.kept)]
            self._drop_under(sizes, "min_difference", f"Difference in beta at least {least:g}")

    def _drop_technical_noise(self) -> None:
        if self._settings.scaled_cv:
            sizes = [_measured(self._statistics.scaled_cv)[rows] for rows in self.kept]
            self._drop_under(sizes, "min_scaled_cv", f"Scaled CV at least {self._settings.min_scaled_cv:g}")

    def _drop_under(self, sizes: list[NDArray], field: str, label: str) -> None:
        least = getattr(self._settings, field)
        self.kept = [rows[size >= least] for rows, size in zip(self.kept, sizes, strict=True)]
        self._funnel.record(label, self._left(), field, lambda: np.fmax.reduce(np.concatenate([[0], *sizes])))

    def _left(self) -> int:
        anywhere = np.zeros(len(self._statistics.varies), bool)
        anywhere[np.concatenate(self.kept)] = True
        return int(np.count_nonzero(anywhere))


def _measured(values: NDArray | None) -> NDArray:
    assert values is not None, "the statistics were measured under other settings"
    return values


def _cut(settings: FilterSettings) -> str:
    return {
        "top": f"top {settings.top:,}",
        "percent": f"top {settings.percent:g}%",
        "p": f"p at most {settings.max_p:g}",
        "q": f"q at most {settings.max_q:g}",
    }[settings.keep]


def _too_few(test: str) -> str:
    if test == "correlation":
        return "A correlation needs three training samples, and an outcome that differs among them."
    needs = "two complete pairs" if test in PAIRED_TESTS else "two classes of at least two samples"
    return f"That test needs {needs} among the training samples: add samples, or choose another test."
