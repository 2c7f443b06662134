"""The one loop that executes a plan's missing units, on any number of threads or machines."""

from collections.abc import Callable
from typing import Any

from cpgdash.analysis.permutation import try_permutation
from cpgdash.analysis.plan import Plan
from cpgdash.analysis.progress import Progress, Tracker
from cpgdash.analysis.trial import find_candidates, try_unit
from cpgdash.analysis.units import Unit
from cpgdash.errors import Cancelled
from cpgdash.parallel import thread_count, thread_map

# So many training sets share one pass over the matrix.
_FILTERED_TOGETHER = 40


class _Crew:
    def __init__(self, plan: Plan, threads: int, tracker: Tracker, claim: Callable[[str], bool] | None) -> None:
        self.plan, self.threads, self.tracker, self.claim = plan, threads, tracker, claim

    def _each(self, units: list[Unit], work: Callable[[Unit], dict[str, Any]]) -> None:
        """Do and store each unit that nobody else has. The first fault stops all threads, and is the one raised."""
        faults: list[BaseException] = []

        def attempt(unit: Unit) -> None:
            try:
                self.tracker.tell()
                if not self.plan.is_done(unit) and (self.claim is None or self.claim(unit.id)):
                    self.plan.store(unit, work(unit))
                self.tracker.finish(unit)
            except BaseException as fault:
                faults.append(fault)
                self.tracker.stopped = True

        thread_map(attempt, units, self.threads, on_interrupt=lambda: setattr(self.tracker, "stopped", True))
        if faults:
            raise next((fault for fault in faults if not isinstance(fault, Cancelled)), faults[0])

    def folds(self, units: list[Unit]) -> None:
        plan, tracker = self.plan, self.tracker
        if not (units := [unit for unit in units if not plan.is_done(unit)]):
            return
        tracker.begin("Filtering the CpGs of each fold")
        found = find_candidates(plan, plan.study, units, self.threads, tracker.filtering)
        candidates = {unit.id: rows for unit, rows in zip(units, found, strict=True)}
        inner = max(1, self.threads // len(units))
        tracker.begin("Choosing and testing panels")
        self._each(
            units, lambda unit: try_unit(plan, plan.study, unit, candidates[unit.id], inner, tracker.reporter(unit))
        )

    def permutations(self, units: list[Unit]) -> None:
        if units:
            self.tracker.begin("Repeating the run on shuffled labels")
            self._each(units, lambda unit: try_permutation(self.plan, unit, self.tracker.reporter(unit)))


def execute(
    plan: Plan,
    *,
    threads: int | None = None,
    watch: Callable[[Progress], None] | None = None,
    claim: Callable[[str], bool] | None = None,
) -> None:
    """Execute the units that have no stored outcome.

    `watch` hears the progress several times a second, and may raise Cancelled. Workers that share a run pass `claim`,
    which says whether this one gets a unit; `plan.missing()` then tells what the others have yet to finish.
    """
    missing = plan.missing()
    tracker = Tracker(plan.all_units, missing, plan.settings.validation.folds, watch)
    crew = _Crew(plan, thread_count(threads), tracker, claim)
    folds = [unit for unit in missing if unit.kind != "permutation"]
    for start in range(0, len(folds), _FILTERED_TOGETHER):
        crew.folds(folds[start : start + _FILTERED_TOGETHER])
    crew.permutations([unit for unit in missing if unit.kind == "permutation"])
    tracker.begin("Gathering the result")
