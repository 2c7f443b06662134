"""Small studies in a workspace, with the jobs done in the test's own process."""

import io
import time

from cpgdash.jobs.worker import WORK, do_next
from cpgdash.settings import resolve
from cpgdash.simulation import Recipe, write_study
from cpgdash.workspace import LOCAL_USER, Access, Config, Workspace

PATIENCE = 180  # seconds. It only ends a test that hangs: no single step comes near it, even on a busy machine.
ENDLESS = {"selection.method": "genetic", "validation.repeats": 100, "genetic.generations": 1000}
QUICK = {"study.target": "group", "validation.repeats": 1, "validation.folds": 3, "selection.max_cpgs": 4}


def open_home(folder, **config):
    return Workspace(Config(**{"home": folder, "warm_up": False} | config))


def work_off(home):
    """Do everything that is queued, imports before runs."""
    for kind in WORK:
        while do_next(home, kind):
            pass


def study_files(folder, **recipe):
    """A simulated matrix and sheet. The columns are group (three classes), pair, chip, replicate, sex and age."""
    return write_study(Recipe(**{"cpgs": 300, "samples": 48, "markers": 6} | recipe), folder, threads=1)


def upload(access, path):
    """The token of `path`, as an upload box would give it."""
    content = path.read_bytes()
    begun = access.uploads.begin(path.name, len(content), "test")
    return access.uploads.append(begun.id, 0, io.BytesIO(content), len(content)).id


def imported(home, matrix, sheet=None, *, user=LOCAL_USER, name="Small study"):
    access = Access(home, user)
    dataset = access.add_dataset(name, [upload(access, matrix)], [upload(access, sheet)] if sheet else [])
    work_off(home)
    return access.dataset(dataset.id)


def queued_run(dataset, settings=None, *, user=LOCAL_USER, name=""):
    return Access(dataset.workspace, user).add_run(dataset, resolve(QUICK, settings or {}), name=name)


def finished_run(dataset, settings=None, *, user=LOCAL_USER, name=""):
    run = queued_run(dataset, settings, user=user, name=name)
    work_off(dataset.workspace)
    run = settled(run)
    assert run.state == "finished", run.status.error
    return run


def latest(item):
    return type(item)(item.workspace, item.id, editable=item.editable)


def wait_for(condition, *, progress=lambda: None):
    """Its first true value. It gives up only after `PATIENCE` seconds in which `progress` has not changed."""
    deadline, seen = time.monotonic() + PATIENCE, progress()
    while not (outcome := condition()):
        if time.monotonic() > deadline:
            assert seen != (seen := progress()), "it did not happen, and nothing is getting on"
            deadline = time.monotonic() + PATIENCE
        time.sleep(0.05)
    return outcome


def settled(item):
    """The item once no job is working on it or due to, however long its work takes."""
    wait_for(lambda: not latest(item).pending, progress=lambda: latest(item).status.progress)
    return latest(item)
