"""How far a run is, pieced together from the units that its threads are working on."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from cpgdash.analysis.planning.drafting import Draft
from cpgdash.analysis.planning.plan import Plan
from cpgdash.analysis.planning.units import Unit, turns_left_out
from cpgdash.errors import Cancelled

_INTERVAL = 0.1
# In a fold's worth of work. The rest goes to testing the models and storing the outcome.
CHOOSING, FITTING = 0.7, 0.25


def unit_weight(draft: Draft, unit: Unit) -> float:
    """How many folds' worth of work a unit is."""
    validation = draft.settings.validation
    if unit.kind == "permutation":
        return validation.folds / 2
    if unit.kind == "final" and validation.training_leave_one_out:
        return 1 + FITTING * turns_left_out(len(set(draft.study.families[unit.training(draft.study)])))
    return 1


@dataclass(frozen=True)
class Progress:
    stage: str
    share: float
    done: int
    total: int
    seconds_left: float | None
    curve: dict[str, list[float]] | None  # of the running search that began first


class Tracker:
    def __init__(self, plan: Plan, missing: list[Unit], watch: Callable[[Progress], None] | None) -> None:
        self.stage = "Starting"
        self._weights = {unit.id: unit_weight(plan, unit) for unit in plan.all_units}
        self._left = {unit.id for unit in missing}
        self._running: dict[str, float] = {}
        self._curves: dict[str, Any] = {}
        self._watch = watch
        self._lock = threading.Lock()
        self._told = 0.0
        self._began, self._work_at_start = time.monotonic(), self._work_left()
        self._curve: Any = None
        self.stopped = False

    def _work_left(self) -> float:
        return sum(self._weights[name] * (1 - self._running.get(name, 0.0)) for name in self._left)

    def _progress(self) -> Progress:
        left, elapsed = self._work_left(), time.monotonic() - self._began
        worked = self._work_at_start - left
        seconds = elapsed * left / worked if worked > 0.03 * self._work_at_start and elapsed > 1 else None
        total = len(self._weights)
        return Progress(
            self.stage, 1 - left / sum(self._weights.values()), total - len(self._left), total, seconds, self._curve
        )

    def tell(self, *, now: bool = False) -> None:
        """Pass the state on, a few times a second. Once one thread fails or is cancelled, all stop here."""
        if self.stopped:
            raise Cancelled
        with self._lock:
            if self._watch and (now or time.monotonic() - self._told > _INTERVAL):
                self._told = time.monotonic()
                self._watch(self._progress())

    def begin(self, stage: str) -> None:
        self.stage = stage
        self.tell(now=True)

    def filtering(self, share: float, **live: Any) -> None:
        self.stage = f"Filtering the CpGs of each fold ({share:.0%})"
        self.tell()

    def reporter(self, unit: Unit) -> Callable[..., None]:
        def report(share: float, *, curve: Any = None) -> None:
            with self._lock:
                self._running[unit.id] = max(share, self._running.get(unit.id, 0.0))
                if curve:
                    self._curves[unit.id] = curve
                    self._curve = next(iter(self._curves.values()))
            self.tell()

        return report

    def finish(self, unit: Unit) -> None:
        with self._lock:
            self._left.discard(unit.id)
            self._curves.pop(unit.id, None)
        self.tell()
