"""Fifteen kills on one machine. test_cluster.py has five more."""

import random
import time

from cpgdash.workspace import StoredRun
from cpgdash.workspace.backup import back_up
from tests.jobs.kills import LONG, assert_all_equal, family, gone, kill, kill_jobs, outputs, under_way, units
from tests.web.servers import Server, free_port
from tests.workspace.helpers import finished_run, latest, open_home, wait_for, work_off


def test_killed_jobs_and_servers_lose_nothing_and_change_no_result(tmp_path, dataset):
    reference, rng = finished_run(dataset, LONG), random.Random(0)
    victims, finished = rng.sample(["job"] * 13 + ["server"] * 2, 15), {}
    with Server(tmp_path / "home", port=free_port(), threads=1) as server:
        while victims:
            run = under_way(dataset)
            time.sleep(rng.uniform(0, 0.05))
            if victims[-1] == "job":
                kill_jobs(server)
                hit = latest(run).pending
            else:
                kill(server)
                hit = latest(run).state == "interrupted"
                server.start()  # on the same port
            finished = units(run) | finished
            victims = victims[:-1] if hit else victims

        run = under_way(dataset)
        back_up(dataset.workspace, tmp_path / "copy")
        assert_all_equal(reference)
        assert finished == {path: path.stat().st_mtime_ns for path in finished}, "a finished unit was done again"
        children = family(server)
    wait_for(lambda: all(map(gone, children)), seconds=20)

    copy = open_home(tmp_path / "copy")
    work_off(copy)
    assert outputs(StoredRun(copy, run.id)) == outputs(reference)
