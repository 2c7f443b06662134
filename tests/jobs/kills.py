"""Killing real processes at random moments, and checking that nothing was lost."""

from contextlib import contextmanager, suppress

import psutil

from cpgdash.workspace import StoredRun
from tests.workspace.helpers import latest, queued_run, settled, wait_for

LONG = {"validation.repeats": 10, "validation.permutations": 60, "models.compare": ["logistic", "neural_net"]}


def outputs(run):
    names = ("result.json", "predictions.csv", "fold_panels.csv", "panel.json")
    return {name: (run.analysis_folder / name).read_bytes() for name in names}


def units(run):
    """When each finished unit was written."""
    return {path: path.stat().st_mtime_ns for path in run.analysis_folder.glob("units/*.json")}


def family(command):
    return psutil.Process(command.process.pid).children(recursive=True)


def jobs_of(command):
    """A job lowers its own priority; the processes that start jobs do not."""
    found = []
    for process in family(command):
        with suppress(psutil.NoSuchProcess):
            if process.nice() != psutil.Process().nice():
                found.append(process)
    return found


def kill_jobs(command, item):
    """Kill the jobs that work on `item`. There are none if it ends before they are found."""
    wait_for(lambda: jobs_of(command) or not latest(item).pending)
    jobs = jobs_of(command)
    for process in jobs:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    return jobs


@contextmanager
def paused(command):
    """Its jobs stay running, but get no further and take no processor time."""
    jobs = jobs_of(command)
    try:
        for process in jobs:
            with suppress(psutil.NoSuchProcess):
                process.suspend()
        yield
    finally:
        for process in jobs:
            with suppress(psutil.NoSuchProcess):
                process.resume()


def gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def kill(command):
    """Kill only the command's own process. None of its children may stay."""
    children = family(command)
    command.process.kill()
    command.process.wait()
    wait_for(lambda: all(map(gone, children)))


def under_way(dataset):
    """A run that has just finished a unit. Another is queued whenever the last one is done."""

    def advanced():
        run = next((run for run in StoredRun.every(dataset.workspace) if run.pending), None) or queued_run(
            dataset, LONG
        )
        before = len(units(run))
        wait_for(lambda: len(units(run)) > before + 1 or not latest(run).pending)
        return latest(run).pending and latest(run)

    return wait_for(advanced)


def assert_all_equal(reference):
    runs = [settled(run) for run in StoredRun.every(reference.workspace) if run.id != reference.id]
    assert runs
    for run in runs:
        assert run.state == "finished", run.status.error
        assert outputs(run) == outputs(reference)
