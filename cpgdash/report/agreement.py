"""Compare a bundle's files with a replay's: identical, the same but for rounding, or different.

Processors and linear algebra libraries round differently. That moves the last digits of a number, and now and then
carries a sample across a classifier's boundary, which moves a score by one call.
"""

import json
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from enum import IntEnum
from io import StringIO
from typing import Any

import numpy as np
import pandas as pd

from cpgdash import storage
from cpgdash.analysis import Result
from cpgdash.analysis.planning.plan import RESULT
from cpgdash.report.bundle import PREDICTIONS

TOLERANCE = 1e-4  # relative or absolute
DRIFT = 0.011  # of a model that is trained step by step, and of a number that is stored to two decimals
_DRIFTING = {"models", "size_curve", "robustness", "substitutes", "checks", "permutation_p", "added_value", "decision"}
_DRIFTING |= {"on_assay"}
_DRAWN = {"training_diagnostics", "best", "enough", "reads_needed"}
_SENTENCES = {"headline", "verdict", "formula"}
_NOT_COMPUTED = ("format", "checksum", "versions", "inputs", "notes", "rivals")  # a bundle lacks the rivals' columns
_REVISED_SINCE_FORMAT_1 = {*_SENTENCES, "suspects", "weights", "intercepts"}  # reworded, or now calibrated
_NUMBER = re.compile(r"(\d+(?:\.\d+)?(?:e[-+]\d+)?)")

Place = tuple[str, ...]


class Agreement(IntEnum):
    IDENTICAL = 0
    ROUNDING = 1
    DIFFERENT = 2


@dataclass(frozen=True)
class Discrepancy:
    file: str
    place: Place
    then: Any
    now: Any

    def within(self, slack: float) -> bool:
        numbers = isinstance(self.then, float) and isinstance(self.now, float)
        return numbers and math.isclose(self.then, self.now, rel_tol=slack, abs_tol=slack)

    def __str__(self) -> str:
        return f"{', '.join(self.place)} was {self.then!r:.60} and is {self.now!r:.60}"


@dataclass(frozen=True)
class Finding:
    agreement: Agreement
    differences: list[Discrepancy]  # those that give it that agreement
    rounded: bool  # whether some number differs in its last digits only


def parsed(name: str, text: str) -> dict[str, Any]:
    """What is compared of a file. A table becomes its columns, each by line; checks and funnel steps go by name."""
    if name.endswith(".csv"):
        table = pd.read_csv(StringIO(text), keep_default_na=False, na_values=[""], low_memory=False)
        return table.set_axis([f"line {number + 2}" for number in range(len(table))]).to_dict()
    document = json.loads(text)
    storage.check_format(document["format"], name)
    if name == RESULT:
        document |= {"checks": {check["name"]: check for check in document["checks"]}}
        document |= {"funnel": dict(document["funnel"])}
    return {key: value for key, value in document.items() if key not in _NOT_COMPUTED}


def _differences(then: Any, now: Any, file: str, place: Place, *, older: bool) -> Iterator[Discrepancy]:
    """What an `older` bundle lacks, or what was revised since it was written, is no difference."""
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        then, now = dict(enumerate(then)), dict(enumerate(now))
    if isinstance(then, dict) and isinstance(now, dict):
        lines = file.endswith(".csv") and place
        for key in then | now:
            if not (older and not lines and (key not in then or key in _REVISED_SINCE_FORMAT_1)):
                yield from _differences(then.get(key), now.get(key), file, (*place, str(key)), older=older)
    elif then != now and repr(then) != repr(now):  # NaN equals nothing
        yield Discrepancy(file, place, then, now)


def _alike_but_last_digits(then: str, now: str) -> bool:
    ours, theirs = _NUMBER.split(then), _NUMBER.split(now)
    if ours[::2] != theirs[::2]:
        return False
    pairs = zip(map(Decimal, ours[1::2]), map(Decimal, theirs[1::2]), strict=True)
    return all(
        abs(one - other) <= Decimal(1).scaleb(int(one.as_tuple().exponent))
        or math.isclose(one, other, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
        for one, other in pairs
    )


class _Allowance:
    """What other rounding can bring about in one replayed run."""

    def __init__(self, result: Result, differences: list[Discrepancy]) -> None:
        held, table = result.out_of_fold.held, result.predictions
        self.one_call, self.close_calls = 0.0, set[Place]()
        if (probabilities := table.filter(regex="^probability_")).size:
            tests = np.unique(held.outcome[held.rows], return_counts=True)[1]
            self.one_call = 1 / tests.min()  # of a sensitivity, which a call moves most
            ranked = np.sort(probabilities.to_numpy(float), axis=1)
            close = np.flatnonzero(ranked[:, -1] - ranked[:, -2] < DRIFT)
            self.close_calls = {("predicted", f"line {row + 2}") for row in close}
        self.changed_calls = sum(found.place in self.close_calls for found in differences)
        self.headline = set(result.findings.models[result.findings.primary].reported())
        self.drifts = not result.findings.headline_is_formula

    def covers(self, found: Discrepancy) -> bool:
        keys = set(found.place)
        if found.file == PREDICTIONS:
            return found.place in self.close_calls or (self.drifts and found.within(DRIFT))
        if found.place[0] in ("sentinels", "markers"):  # chosen among near ties
            return True
        if isinstance(found.then, str) and isinstance(found.now, str):
            return bool(keys & _SENTENCES) and _alike_but_last_digits(found.then, found.now)
        if found.place[0] in self.headline:
            return found.within(self.changed_calls * self.one_call + DRIFT * (self.drifts and not self.one_call))
        if keys & _DRAWN or ("roc" in keys and "auc" not in keys):  # curves, and choices among near ties
            return True
        if "confusion" in keys:
            return isinstance(found.then, float | int) and abs(found.then - (found.now or 0)) <= 1
        return found.place[0] in _DRIFTING and found.within(DRIFT + self.one_call)


def compare(
    then: Mapping[str, Any], now: Mapping[str, Any], result: Result, *, older: bool, rounded_matrix: bool
) -> dict[str, Finding]:
    """A finding for each `parsed` file. `result` is the replay's.

    More than the last digits may differ only if some number shows that this machine does round differently.
    """
    differences = [found for name in now for found in _differences(then[name], now[name], name, (), older=older)]
    beyond = [found for found in differences if not found.within(TOLERANCE)]
    if beyond and (rounded_matrix or len(beyond) < len(differences)):
        allowance = _Allowance(result, differences)
        beyond = [found for found in beyond if not allowance.covers(found)]

    def finding(name: str) -> Finding:
        rounded = any(found.file == name and found.within(TOLERANCE) for found in differences)
        for agreement, among in ((Agreement.DIFFERENT, beyond), (Agreement.ROUNDING, differences)):
            if own := [found for found in among if found.file == name]:
                return Finding(agreement, own, rounded)
        return Finding(Agreement.IDENTICAL, [], rounded)

    return {name: finding(name) for name in now}
