"""The held-out predictions of many units, end to end."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cpgdash.analysis.study import Study
from cpgdash.analysis.units import Unit
from cpgdash.evaluation.intervals import variance_inflation
from cpgdash.evaluation.metrics import HeldOut, calls

if TYPE_CHECKING:
    from cpgdash.analysis.plan import Plan
    from cpgdash.analysis.result import Result


@dataclass(frozen=True)
class Pool:
    units: list[Unit]
    outcomes: list[dict[str, Any]]
    held: HeldOut

    @classmethod
    def load(cls, run: "Plan | Result", kinds: tuple[str, ...]) -> "Pool":
        study, units = run.study, [unit for unit in run.units if unit.test and unit.kind in kinds]
        rows = np.array([sample for unit in units for sample in unit.test], np.intp)
        repeats = len({unit.repeat for unit in units})
        inflation = variance_inflation(len(units) / repeats, repeats) if units else 1.0
        held = HeldOut(study.outcome, study.families, len(study.classes), rows, len(units) > 1, inflation)
        return cls(units, [run.load(unit) for unit in units], held)

    def scores(self, model: str) -> NDArray:
        return np.concatenate([outcome["scores"][model] for outcome in self.outcomes])

    def table(self, study: Study, model: str) -> pd.DataFrame:
        sizes = [len(unit.test) for unit in self.units]
        return pd.DataFrame(
            {
                "sample": study.ids[self.held.rows],
                "repeat": np.repeat([unit.repeat for unit in self.units], sizes),
                "fold": np.repeat([unit.fold for unit in self.units], sizes),
                "truth": study.named(study.outcome[self.held.rows]),
                "predicted": study.named(calls(self.scores(model))),
            }
        )
