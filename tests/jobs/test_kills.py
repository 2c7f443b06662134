"""Kills on one machine: of jobs, the server, an import and the command line. test_cluster.py has five more."""

import random
import shutil
import time

from cpgdash.analysis import Result
from cpgdash.workspace import StoredRun
from cpgdash.workspace.backup import back_up
from tests.jobs.kills import LONG, assert_all_equal, family, gone, kill, kill_jobs, outputs, under_way, units
from tests.web.servers import Command, Server, free_port
from tests.workspace.helpers import finished_run, latest, open_home, settled, wait_for, work_off


def test_killed_jobs_and_servers_lose_nothing_and_change_no_result(tmp_path, dataset):
    reference, rng = finished_run(dataset, LONG), random.Random(0)
    victims, finished = rng.sample(["job"] * 13 + ["server"] * 2, 15), {}
    with Server(tmp_path / "home", port=free_port(), threads=1) as server:
        while victims:
            run = under_way(dataset)
            time.sleep(rng.uniform(0, 0.05))
            if victims[-1] == "job":
                kill_jobs(server, run)
                hit = latest(run).pending
            else:
                kill(server)
                hit = latest(run).state == "interrupted"
                server.start()  # on the same port
            finished = units(run) | finished
            victims = victims[:-1] if hit else victims

        large = server.access().add_demo("simulated", recipe={"cpgs": 20_000})
        wait_for(lambda: list(large.folder.glob("readings/.*.partial")) or not latest(large).pending)
        kill_jobs(server, large)
        assert settled(large).open().betas.shape[0] == 20_000
        assert not list(large.folder.rglob("*.partial"))

        run = under_way(dataset)
        back_up(dataset.workspace, tmp_path / "copy")
        assert_all_equal(reference)
        assert finished == {path: path.stat().st_mtime_ns for path in finished}, "a finished unit was done again"
        children = family(server)
    wait_for(lambda: all(map(gone, children)))

    copy = open_home(tmp_path / "copy")
    work_off(copy)
    assert outputs(StoredRun(copy, run.id)) == outputs(reference)


def test_the_command_line_resumes_after_a_kill(tmp_path, dataset):
    reference, files, out = finished_run(dataset, LONG), tmp_path / "files", tmp_path / "out"
    arguments = ["run", files / "betas.csv", "--samples", files / "samples.csv", "--out", out, "--threads", "1"]
    command = Command(tmp_path / "home", [*arguments, "--settings", reference.analysis_folder / "settings.toml"])

    def killed_half_way():
        """False if the run was quicker than the kill."""
        shutil.rmtree(out, ignore_errors=True)
        command.start()
        wait_for(lambda: list(out.glob("units/*.json")))
        kill(command)
        return not (out / "result.json").exists()

    wait_for(killed_half_way)
    assert command.start().process.wait() == 0
    assert (out / "predictions.csv").read_bytes() == outputs(reference)["predictions.csv"]
    assert Result(out).summary["permutation_p"] == reference.result().summary["permutation_p"]
