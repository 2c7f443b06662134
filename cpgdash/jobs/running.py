"""The work of a run's job, and of the workers that lend it a hand."""

import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import asdict

from cpgdash import analysis
from cpgdash.errors import Cancelled
from cpgdash.jobs.job import Job
from cpgdash.workspace import StoredRun, Workspace
from cpgdash.workspace.queue import holder

POLL_SECONDS = 0.3


def _unit_lease(run: StoredRun, unit_id: str) -> str:
    return f"unit-{run.id}-{unit_id}"


def _execute(run: StoredRun, plan: analysis.Plan, watch: Callable[[analysis.Progress], None]) -> None:
    """Do the missing units that no living worker has claimed."""
    home = run.workspace
    with ExitStack() as claims:

        def claim(unit_id: str) -> bool:
            return claims.enter_context(home.leases.holding(_unit_lease(run, unit_id)))

        analysis.execute(plan, threads=home.config.threads, watch=watch, claim=claim if home.config.redis else None)


def _unclaimed(run: StoredRun, plan: analysis.Plan) -> bool:
    return any(not run.workspace.leases.held(_unit_lease(run, unit.id)) for unit in plan.missing())


def lead_run(job: Job) -> None:
    """See the run through: a lost helper's claims expire, and its units are done here."""
    run = StoredRun(job.item.workspace, job.item.id, editable=True)
    job.report(job.status.progress.get("share", 0), stage="Planning the folds", seconds_left=None)
    plan = run.plan()
    while plan.missing():
        if _unclaimed(run, plan):
            _execute(run, plan, lambda progress: job.report(**asdict(progress)))
        else:
            job.report(job.status.progress["share"], stage="Waiting for the other workers' folds")
            time.sleep(POLL_SECONDS)
    job.report(1, stage="Gathering the result", seconds_left=None)
    analysis.gather(plan)


def _help(run: StoredRun, ticket: str) -> None:
    def watch(_: analysis.Progress) -> None:
        if not run.queue.has(ticket) or run.workspace.leases.lost.is_set():
            raise Cancelled

    plan = run.plan()
    if _unclaimed(run, plan):
        _execute(run, plan, watch)


def help_runs(home: Workspace, helped: set[str]) -> bool:
    """Do what is unclaimed of each run that another worker leads, once. False when there is no run left to wait for."""
    tickets = [ticket for ticket in home.queue(StoredRun.kind).tickets() if ticket not in helped]
    for ticket in tickets:
        run = StoredRun(home, holder(ticket), editable=True)
        if run.state == "running" and "total" in run.status.progress:  # so it has been planned
            helped.add(ticket)
            with suppress(Exception):  # the leader meets the same fault in the same unit, and reports it
                _help(run, ticket)
            return True
    time.sleep(POLL_SECONDS)
    return bool(tickets)
