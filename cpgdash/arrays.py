"""Named arrays and a little JSON in one .npz file."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from cpgdash.storage import FORMAT, atomic_file, check_format


def save_arrays(path: Path, facts: Mapping[str, Any], arrays: Mapping[str, Any]) -> None:
    with atomic_file(path) as scratch, scratch.open("wb") as handle:
        np.savez(handle, facts=json.dumps({"format": FORMAT, **facts}), **arrays)


def load_arrays(path: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    with np.load(path) as stored:
        arrays = dict(stored)
    facts = json.loads(arrays.pop("facts").item())
    check_format(facts.pop("format"), path.name)
    return facts, arrays
