import shutil
import subprocess
import sys
from pathlib import Path

import pytest


def test_a_full_disk_loses_nothing_and_the_run_carries_on_once_the_bin_is_emptied(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    mounted = [
        "unshare",
        "--map-root-user",
        "--mount",
        "sh",
        "-c",
        'mount -t tmpfs -o size=64m none "$0" && "$@"',
        disk,
    ]
    if not shutil.which("unshare") or subprocess.run([*mounted, "true"], capture_output=True).returncode:
        pytest.skip("a small file system cannot be mounted here")
    steps = [sys.executable, "-m", "tests.jobs.full_disk", disk]
    done = subprocess.run([*mounted, *steps], cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
