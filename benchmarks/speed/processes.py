"""The time and memory of a whole process."""

import os
import subprocess
import sys
import time
from contextlib import suppress

import psutil

COMMAND = (sys.executable, "-m", "cpgdash")


def timed(*command: object, **variables: str) -> tuple[float, float]:
    """Seconds, and the most gigabytes held besides the pages of mapped files, sampled every 5 ms."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([*map(str, command)], stdout=subprocess.DEVNULL, env=os.environ | variables)
    while process.poll() is None:
        with suppress(psutil.Error):
            memory = process.memory_info()
            peak = max(peak, getattr(memory, "private", memory.rss - getattr(memory, "shared", 0)))
        time.sleep(0.005)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return time.perf_counter() - start, peak / 1e9
