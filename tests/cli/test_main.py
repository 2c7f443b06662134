"""What every command shares: how it prints, and how it ends at a signal."""

import os
import signal
import subprocess
import sys
import time

import pytest

from tests.report.studies import two_classes
from tests.studies import write_files
from tests.workspace.helpers import ENDLESS

COMMAND = [sys.executable, "-c", "from cpgdash.cli import main; main()"]
GAMMA = "\N{GREEK SMALL LETTER GAMMA}"


def test_a_letter_that_the_output_cannot_hold_is_escaped(tmp_path):
    matrix, sheet = write_files(two_classes(**{f"IFN-{GAMMA} Müller": ["high", "low"] * 15}), tmp_path)
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    ended = subprocess.run([*COMMAND, "inspect", matrix, "--samples", sheet], env=environment, capture_output=True)
    assert ended.returncode == 0, ended.stderr
    assert r"IFN-\u03b3 Müller" in ended.stdout.decode("cp1252")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without a signal")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_leaves_no_copy_of_the_data(tmp_path, name):
    matrix, sheet = write_files(two_classes(), tmp_path)
    scratch, out, number = tmp_path / "scratch", tmp_path / "run", getattr(signal, name)
    scratch.mkdir()
    arguments = ["run", matrix, "--samples", sheet, "--target", "label", "--out", out]
    arguments += [f"--set={setting}={value}" for setting, value in ENDLESS.items()]
    with subprocess.Popen(
        [*COMMAND, *arguments],
        env=os.environ | {"TMPDIR": str(scratch)},
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),  # the tests may be running under nohup
    ) as command:
        while not (out / "units").exists() and command.poll() is None:
            time.sleep(0.02)
        assert list(scratch.rglob("*.npy"))
        command.send_signal(number)
    assert command.returncode == 128 + number
    assert list(scratch.iterdir()) == []
