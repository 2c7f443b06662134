"""Real cpgdash processes on loopback."""

import os
import re
import shutil
import socket
import subprocess
import sys

import pytest

from cpgdash.workspace import LOCAL_USER, Access, Config
from tests.workspace.helpers import PATIENCE, open_home, wait_for


def program(*names, setting=None):
    """A program's path. Without it the test is skipped, except in CI, where it fails."""
    search = os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin"])
    found = (setting and os.environ.get(setting)) or next(
        filter(None, (shutil.which(n, path=search) for n in names)), None
    )
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            f"{names[0]} is not on PATH" + f", nor named by {setting}" * bool(setting)
        )
    return found


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Command:
    """A `cpgdash` command that keeps running. `config` becomes its CPGDASH_ variables."""

    def __init__(self, folder, arguments, **config):
        self.folder, self.arguments, self.config = folder, arguments, config
        self.log = folder.parent / f"{folder.name}-{id(self)}.log"
        self.process = None

    def start(self):
        config = {"home": self.folder, "warm_up": False, "log_error_text": True} | self.config
        variables = {name: value for name, value in os.environ.items() if not name.startswith("CPGDASH_")}
        variables["CPGDASH_PERMUTATION_SECONDS"] = str(Config().permutation_seconds)  # see tests/conftest.py
        variables |= {f"CPGDASH_{name.upper()}": str(value) for name, value in config.items()}
        command = [sys.executable, "-c", "from cpgdash.cli import main; main()", *self.arguments]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, env=variables, stdout=log, stderr=log, stdin=subprocess.DEVNULL)
        return self

    def said(self, pattern):
        def heard():
            assert self.process.poll() is None, self.log.read_text()
            return re.search(pattern, self.log.read_text())

        return wait_for(heard)

    def stop(self):
        self.process.terminate()
        self.process.wait(PATIENCE)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()


class Server(Command):
    """`with Server(folder) as server:` gives `.url` (without its last slash), `.home` and `.access(user)`."""

    def __init__(self, folder, **config):
        super().__init__(folder, ["serve", "--no-browser"], **{"port": 0} | config)
        self.home = open_home(folder, **config)

    def start(self):
        super().start()
        self.url = self.said(r"cpgdash is at (\S+)/ ")[1]
        return self

    def access(self, user=LOCAL_USER):
        return Access(self.home, user)
