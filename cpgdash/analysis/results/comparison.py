"""Finished runs side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from cpgdash.analysis.results.result import Result
from cpgdash.analysis.results.tables import settings_table
from cpgdash.evaluation.intervals import Interval
from cpgdash.settings.idle import idle_settings

UNUSED = "not used"


@dataclass(frozen=True)
class Difference:
    """Between two of the compared runs, by their places. `gain` is how much better the `better` one scored."""

    better: int
    worse: int
    gain: Interval

    @property
    def clear(self) -> bool:
        return self.gain["low"] > 0


def _tests(result: Result) -> tuple[list, ...]:
    """Who was tested, with which truth and as whose relative, in each fold."""
    study = result.study
    folds = [(unit.repeat, unit.test, unit.drawn) for unit in result.units if unit.validates]
    return study.ids.tolist(), [study.target.classes, study.outcome.tolist()], study.families.tolist(), folds


def same_folds(one: Result, other: Result) -> bool:
    return _tests(one) == _tests(other)


def _difference(results: Sequence[Result], first: int, second: int) -> Difference | None:
    """On the tests in which both runs gave a call."""
    one, other = results[first], results[second]
    both = one.out_of_fold.within(other.out_of_fold), other.out_of_fold.within(one.out_of_fold)
    if not both[0].scorable:
        return None
    metric, held = one.target.metric, both[0].held
    calls = [each.calls(run.findings.primary) for each, run in zip(both, (one, other), strict=True)]
    reach = metric.difference_reach(held, *calls)
    if np.array_equal(one.out_of_fold.called, other.out_of_fold.called):  # the headlines, perhaps .632+, are comparable
        gain = metric.sign * (one.score["estimate"] - other.score["estimate"])
    else:
        gain = metric.loss(held, calls[1]) - metric.loss(held, calls[0])
    better, worse = (first, second) if gain >= 0 else (second, first)
    return Difference(better, worse, {"estimate": abs(gain), "low": abs(gain) - reach, "high": abs(gain) + reach})


def paired_differences(results: Sequence[Result]) -> list[Difference]:
    """For every two runs that share their samples, outcome and folds."""
    pairs = combinations(range(len(results)), 2)
    found = (_difference(results, *pair) for pair in pairs if same_folds(results[pair[0]], results[pair[1]]))
    return [difference for difference in found if difference]


def shared_counts(results: Sequence[Result]) -> list[list[int]]:
    """How many CpGs each two panels have in common; on the diagonal, a panel's size."""
    return [[len(set(one.panel) & set(other.panel)) for other in results] for one in results]


def shared_cpgs(results: Sequence[Result]) -> dict[str, list[int]]:
    """Each CpG that is in several panels, with the places of those; the most shared first."""
    holders: dict[str, list[int]] = {}
    for place, result in enumerate(results):
        for cpg in result.panel:
            holders.setdefault(cpg, []).append(place)
    return {cpg: places for cpg, places in sorted(holders.items(), key=lambda item: -len(item[1])) if len(places) > 1}


def differing_settings(results: Sequence[Result]) -> pd.DataFrame:
    """Section, Setting and a column per run (0, 1, ...), for the settings that differ among the runs they affect.

    The number of permutations changes no score, and the dashboard chooses it by each run's speed.
    """
    tables = [
        settings_table(result.settings).drop(
            ["validation.permutations", *idle_settings(result.settings.flat(), type(result.target))], errors="ignore"
        )
        for result in results
    ]
    names = pd.concat(tables)[["Section", "Setting"]]
    values = pd.concat([table["Value"] for table in tables], axis=1, ignore_index=True)
    differing = values[values.nunique(axis=1) > 1].fillna(UNUSED)
    return pd.concat([names[~names.index.duplicated()].loc[differing.index], differing], axis=1)
