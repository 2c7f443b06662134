"""The one loop that executes a plan's missing units, on any number of threads or machines."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from cpgdash.analysis.execution.fitting import execute_unit, find_candidates, refuse_empty_folds
from cpgdash.analysis.execution.permutation import Round, deal_round, execute_round, filter_rounds
from cpgdash.analysis.execution.progress import Progress, Tracker
from cpgdash.analysis.execution.unit_results import FoldResult, PermutationResult
from cpgdash.analysis.planning.plan import Plan
from cpgdash.analysis.planning.units import Unit
from cpgdash.errors import Cancelled
from cpgdash.filtering import refuse_empty, worth_a_pilot
from cpgdash.parallel import thread_count, thread_map

# So many training sets share one pass over the matrix.
FILTERED_TOGETHER = 40
SIFTED_TOGETHER = 130  # if the filter keeps little of each, and no other worker waits for units


class _Executor:
    def __init__(self, plan: Plan, threads: int, tracker: Tracker, claim: Callable[[str], bool] | None) -> None:
        self.plan, self.threads, self.tracker, self.claim = plan, threads, tracker, claim
        sifts = not claim and worth_a_pilot(plan.settings.filter, len(plan.dataset.probes))
        self.together = SIFTED_TOGETHER if sifts else FILTERED_TOGETHER

    def _is_mine(self, unit: Unit) -> bool:
        return not self.plan.is_done(unit) and (self.claim is None or self.claim(unit.id))

    def _each(self, units: list[Unit], work: Callable[[Unit], FoldResult | PermutationResult]) -> None:
        """Do and store each unit that nobody else has. The first fault stops all threads, and is the one raised."""
        faults: list[BaseException] = []

        @contextmanager
        def guarded() -> Iterator[None]:
            try:
                yield
            except BaseException as fault:
                faults.append(fault)
                self.tracker.stopped = True

        @guarded()
        def keep(unit: Unit, result: FoldResult | PermutationResult) -> None:
            self.plan.store(unit, result.to_json())
            self.tracker.finish(unit)

        @guarded()
        def attempt(unit: Unit) -> None:
            self.tracker.tell()
            if self._is_mine(unit):
                disk.submit(keep, unit, work(unit))
            else:
                self.tracker.finish(unit)

        with ThreadPoolExecutor(1) as disk:  # a flush can take as long as a small unit
            thread_map(attempt, units, self.threads, on_interrupt=lambda: setattr(self.tracker, "stopped", True))
        if faults:
            raise next((fault for fault in faults if not isinstance(fault, Cancelled)), faults[0])

    def folds(self, units: list[Unit]) -> None:
        plan, tracker = self.plan, self.tracker
        if not (units := [unit for unit in units if not plan.is_done(unit)]):
            return
        tracker.begin("Filtering the CpGs of each fold")
        found = find_candidates(plan, [(plan.study, unit) for unit in units], self.threads, tracker.filtering)
        if len(plan.units) > len(units) and any(each.problem for each in found):
            refuse_empty_folds(plan, threads=self.threads)  # names a threshold that suits the other units too
        refuse_empty(found)
        candidates = {unit.id: rows for unit, rows in zip(units, found, strict=True)}
        inner = max(1, self.threads // len(units))
        tracker.begin("Choosing and testing panels")
        self._each(
            units, lambda unit: execute_unit(plan, plan.study, unit, candidates[unit.id], inner, tracker.reporter(unit))
        )

    def permutations(self, units: list[Unit]) -> None:
        """Filtering is most of their work, so they are claimed before it: as many at a time as share a pass."""
        dealt: dict[Unit, Round] = {}
        for unit in units:
            if self._is_mine(unit):
                dealt[unit] = deal_round(self.plan, unit)
            else:
                self.tracker.finish(unit)
            sets = sum(len(each.folds) for each in dealt.values())
            if dealt and (unit is units[-1] or (sets >= self.together and len(dealt) % self.threads == 0)):
                self._rounds(dealt)
                dealt = {}

    def _rounds(self, dealt: dict[Unit, Round]) -> None:
        plan, tracker = self.plan, self.tracker
        tracker.begin("Repeating the run on shuffled labels")
        filtered = filter_rounds(plan, list(dealt.values()), self.threads, lambda share: tracker.tell())
        rounds = dict(zip(dealt, filtered, strict=True))
        self._each(list(rounds), lambda unit: execute_round(plan, rounds[unit], tracker.reporter(unit)))


def execute(
    plan: Plan,
    *,
    threads: int | None = None,
    watch: Callable[[Progress], None] | None = None,
    claim: Callable[[str], bool] | None = None,
) -> None:
    """Execute the units that have no stored outcome.

    `watch` hears the progress several times a second, and may raise Cancelled. Workers that share a run pass `claim`,
    which says whether this one gets a unit, or has it already; `plan.missing()` then tells what the others have yet to
    finish.
    """
    missing = plan.missing()
    tracker = Tracker(plan, missing, watch)
    executor = _Executor(plan, thread_count(threads), tracker, claim)
    folds = [unit for unit in missing if unit.kind != "permutation"]
    for start in range(0, len(folds), executor.together):
        executor.folds(folds[start : start + executor.together])
    executor.permutations([unit for unit in missing if unit.kind == "permutation"])
    tracker.begin("Gathering the result")
