import subprocess

import pytest

from cpgdash.errors import InputError
from cpgdash.models import warming


@pytest.fixture
def started(monkeypatch):
    """The other processes of a first run. They find the suite's cache, so they only load."""
    processes, start = [], subprocess.Popen

    def recording(*command, **options):
        processes.append(start(*command, **options))
        return processes[-1]

    monkeypatch.setattr(warming, "is_cached", lambda kernel: False)
    monkeypatch.setattr(subprocess, "Popen", recording)
    return processes


def test_a_first_run_names_its_wait_and_a_later_one_has_none(started, monkeypatch):
    told = []
    with warming.compiling_meanwhile(told.append):
        assert told == [warming.WAITING]
    assert started[0].returncode == 0
    monkeypatch.undo()
    with warming.compiling_meanwhile(pytest.fail):
        pass


def test_bad_input_ends_the_other_process(started):
    with pytest.raises(InputError), warming.compiling_meanwhile(print):
        raise InputError("No such file.")
    assert started[0].returncode not in (None, 0)
