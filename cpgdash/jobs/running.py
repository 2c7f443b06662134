"""Executing a run, either as its leading job or as a cluster worker that helps with it."""

import threading
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict

from cpgdash import analysis
from cpgdash.errors import Cancelled
from cpgdash.jobs.job import Job
from cpgdash.workspace import StoredRun, Workspace
from cpgdash.workspace.faults import explain
from cpgdash.workspace.items.runs import QUICK_PERMUTATIONS, permutations_within, with_chance_test
from cpgdash.workspace.queue import holder

POLL_SECONDS = 0.3


class Claims:
    """This worker's leases on the units of a shared run. Each lease is held until its unit is done."""

    def __init__(self, run: StoredRun, plan: analysis.Plan) -> None:
        self._run, self._plan, self._leases = run, plan, run.workspace.leases
        self._units = {unit.id: unit for unit in plan.all_units}
        self._mine: set[str] = set()
        self._changing = threading.Lock()

    def _name(self, unit_id: str) -> str:
        return f"unit-{self._run.id}-{unit_id}"

    def any_free(self) -> bool:
        return any(not self._leases.held(self._name(unit.id)) for unit in self._plan.missing())

    def claim(self, unit_id: str) -> bool:
        with self._changing:
            for done in [mine for mine in self._mine if self._plan.is_done(self._units[mine])]:
                self._mine.remove(done)
                self._leases.release(self._name(done))
            if unit_id not in self._mine and not self._leases.take(self._name(unit_id)):
                return False
            self._mine.add(unit_id)
        return not self._plan.is_done(self._units[unit_id])

    def close(self) -> None:
        while self._mine:
            self._leases.release(self._name(self._mine.pop()))


def _execute(job: Job, run: StoredRun) -> analysis.Plan:
    """The units of a worker that died are done here, once its leases expire."""
    config, plan = run.workspace.config, run.plan()
    while plan.missing():
        with closing(Claims(run, plan)) as claims:
            if config.redis and not claims.any_free():
                job.report(job.status.progress.share, stage="Waiting for the other workers' folds")
                time.sleep(POLL_SECONDS)
                continue
            claim = claims.claim if config.redis else None
            analysis.execute(plan, threads=config.threads, watch=lambda now: job.report(**asdict(now)), claim=claim)
    return plan


def _test_against_chance(job: Job, run: StoredRun) -> analysis.Plan:
    """Do the fewest permutations, and then as many as fit in the allowance at the pace that those took."""
    fewest, began = min(QUICK_PERMUTATIONS), time.monotonic()
    run.ask_for_permutations(fewest)
    plan = _execute(job, run)
    count = permutations_within(run.workspace.config, (time.monotonic() - began) / (fewest + 1))
    if count <= fewest:
        return plan
    run.ask_for_permutations(count)
    return _execute(job, run)


def lead_run(job: Job) -> None:
    """Execute the run to its end."""
    run = StoredRun(job.item.workspace, job.item.id, editable=True)
    job.report(job.status.progress.share, stage="Planning the folds", seconds_left=None)
    plan = _execute(job, run)
    if with_chance_test(plan, run.workspace.config).settings != plan.settings:
        plan = _test_against_chance(job, run)
    job.report(1, stage="Gathering the result", seconds_left=None)
    analysis.gather(plan)


def _help(run: StoredRun, ticket: str, needed_elsewhere: Callable[[], bool]) -> None:
    leaving = threading.Event()

    def watch(_: analysis.Progress) -> None:
        if not run.queue.has(ticket) or run.workspace.leases.lost.is_set():
            raise Cancelled
        if needed_elsewhere():
            leaving.set()

    plan = run.plan()
    with closing(Claims(run, plan)) as claims:
        if claims.any_free():
            threads = run.workspace.config.threads
            analysis.execute(
                plan, threads=threads, watch=watch, claim=lambda unit: not leaving.is_set() and claims.claim(unit)
            )


def help_runs(home: Workspace, helped: set[str], needed_elsewhere: Callable[[], bool]) -> bool:
    """Do the unclaimed units of a run that another worker leads, once per run. Return False if no run is left."""
    tickets = [ticket for ticket in home.queue(StoredRun.kind).tickets() if ticket not in helped]
    for ticket in tickets:
        run = StoredRun(home, holder(ticket), editable=True)
        if run.state == "running" and run.status.progress.total is not None:  # it has been planned
            helped.add(ticket)
            try:
                _help(run, ticket, needed_elsewhere)
            except Cancelled:
                pass
            except Exception as error:  # if the run caused the error, its leader hits it too and reports it
                explain(error, home.config)
            return True
    time.sleep(POLL_SECONDS)
    return bool(tickets)
