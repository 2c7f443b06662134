"""Fetch a package by name, through the machine's own apt or pip, and unpack it."""

import shutil
import subprocess
from pathlib import Path


def r_library(scratch: Path, *packages: str) -> Path:
    """The R library folder that holds these Debian packages. R itself is not needed."""
    subprocess.run(["apt-get", "download", *packages], cwd=scratch, check=True)
    for archive in scratch.glob("*.deb"):
        subprocess.run(["dpkg-deb", "--extract", archive, scratch], check=True)
    return scratch / "usr/lib/R/site-library"


def python_package(scratch: Path, name: str, version: str, *, source: bool = False) -> Path:
    """The unpacked wheel, or source archive."""
    kind = "--no-binary" if source else "--only-binary"
    subprocess.run(["pip", "download", "--no-deps", kind, name, f"{name}=={version}"], cwd=scratch, check=True)
    (archive,) = scratch.glob(f"{name}-{version}*")
    if source:
        shutil.unpack_archive(archive, scratch, filter="data")
        return scratch / f"{name}-{version}"
    shutil.unpack_archive(archive, scratch, "zip")
    return scratch / name
