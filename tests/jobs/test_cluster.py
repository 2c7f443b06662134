"""A real Redis and two workers."""

import random
import subprocess
import time

import pytest
import requests
from redis import Redis, RedisError

from cpgdash.workspace import StoredDataset, StoredRun
from tests.jobs.kills import LONG, assert_all_equal, gone, jobs_of, kill, kill_jobs, under_way, units
from tests.web.servers import Command, Server, free_port, program
from tests.workspace.helpers import finished_run, latest, queued_run, settled, wait_for


@pytest.fixture
def redis(tmp_path):
    port = free_port()
    command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as process, Redis(port=port) as client:

        def answers():
            try:
                return client.ping()
            except RedisError:
                return False

        wait_for(answers)
        client.address, client.process = f"redis://127.0.0.1:{port}/0", process
        yield client
        process.kill()


def test_workers_share_a_run_and_redo_what_a_lost_one_held(tmp_path, dataset, redis):
    reference, rng, folder = finished_run(dataset, LONG), random.Random(0), tmp_path / "home"
    worker = {"arguments": ["worker", "--threads", "1"], "redis": redis.address}
    with (
        Server(folder, redis=redis.address) as server,
        Command(folder, **worker) as one,
        Command(folder, **worker) as two,
    ):
        dataset = StoredDataset(server.home, dataset.id)
        demo = server.access().add_demo("simulated", recipe={"cpgs": 100, "samples": 20})
        assert settled(demo).ready
        for command in (one, two):
            command.said("working for")

        shared = queued_run(dataset, {"validation.permutations": 10_000})
        wait_for(lambda: len({claim.partition(b"@")[2] for claim in holders(redis)}) == 2)
        assert not jobs_of(server)
        assert settled(queued_run(dataset, LONG)).has_result, "the second worker leaves to lead a run that has a slot"
        shared.cancel()
        wait_for(lambda: not holders(redis))
        assert latest(shared).state == "cancelled"
        shared.erase()

        for _ in range(2):
            run, killed = under_way(dataset), []
            for command in (one, two):
                time.sleep(rng.uniform(0, 0.05))
                killed += kill_jobs(command, run)
            expire_leases(redis, killed)
        run = under_way(dataset)
        finished = units(run)
        kill(one)  # its leases take their whole time to expire
        assert_all_equal(StoredRun(server.home, reference.id))
        assert finished.items() <= units(run).items()

        redis.process.kill()
        health = requests.get(f"{server.url}/health")
        assert (health.status_code, health.json()["problems"]) == (503, ["redis"])


def expire_leases(redis, killed):
    """Skip the seconds that the leases of killed processes have left."""
    wait_for(lambda: all(map(gone, killed)))
    owners = tuple(f":{process.pid}".encode() for process in killed)
    for key in redis.scan_iter("cpgdash-*:*", _type="string"):
        if (redis.get(key) or b"").endswith(owners):
            assert redis.pttl(key) != -1, "it would never expire"
            redis.delete(key)


def holders(redis):
    keys = redis.keys("*:unit-*")
    return list(filter(None, redis.mget(keys))) if keys else []
