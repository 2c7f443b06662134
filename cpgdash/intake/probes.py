"""Normalising probe ids to one per CpG, across arrays and replicates."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cpgdash.errors import InputError
from cpgdash.intake.report import Change, record

# EPIC v2 and the mouse array add the strand, the design and a replicate number to an id.
_SUFFIXED = r"^((?:cg|ch|rs|nv).+|(?:c[aclt]|mu|rp|uk)\d+)_[TB][CO]\d{2,3}$"
_CAPITALS = r"^C[Gg](\d{8})"
_MOST_REPEATS = 100


@dataclass(frozen=True)
class Probes:
    """`names[i]` is the mean of the file's rows `order[starts[i] : starts[i + 1]]`."""

    original: pd.Index
    names: pd.Index
    order: NDArray[np.intp]
    starts: NDArray[np.intp]
    changes: list[Change]

    def altered(self) -> pd.DataFrame:
        """The rows that were renamed or averaged."""
        counts = np.diff(self.starts)
        pairs = pd.DataFrame({"probe": self.names.repeat(counts), "original": self.original[self.order]})
        return pairs[(pairs["probe"] != pairs["original"]) | (counts.repeat(counts) > 1)]


def imported_id(probe: str) -> str:
    """The id that a probe has in a dataset.

    >>> imported_id("CG00000029_TC21")
    'cg00000029'
    """
    return re.sub(_SUFFIXED, r"\1", re.sub(_CAPITALS, r"cg\1", probe))


def places_in(names: pd.Index, wanted: pd.Index) -> NDArray[np.intp]:
    """`names.get_indexer(wanted)`, without a Python string for each id."""
    if names.equals(wanted):
        return np.arange(len(names))
    return np.asarray(pc.index_in(pa.array(wanted.array), pa.array(names.array)).fill_null(-1), np.intp)


def identify(original: pd.Index, file: str) -> Probes:
    changes: list[Change] = []
    names = original
    if re.match(_CAPITALS, names[0]):
        names = names.str.replace(_CAPITALS, r"cg\1", regex=True)
        record(changes, "renamed", "probe", "Illumina writes cg in lower case", original[names != original])
    if names.str.contains("_", regex=False).any():
        suffixed = names.str.match(_SUFFIXED)
        stems = pc.list_element(pc.split_pattern(pa.array(names.array), "_", max_splits=1, reverse=True), 0)
        names = names.where(~suffixed, pd.array(stems, dtype=str))
        record(changes, "renamed", "probe", "EPIC v2 or mouse array suffix removed", original[suffixed])
    if _surely_distinct(names):
        return Probes(original, names, np.arange(len(names)), np.arange(len(names) + 1), changes)
    codes, unique = names.factorize()
    counts = np.bincount(codes)
    if counts.max() > _MOST_REPEATS:
        raise InputError(
            f"In {file}, the probe id '{unique[counts.argmax()]}' comes {counts.max():,} times. Give each CpG one "
            "row and each sample one column, or name the column with the probe ids (id_column).",
            setting="id_column",
        )
    merged = f"averaged from {counts[counts > 1].sum():,} replicate probes"
    record(changes, "merged", "CpG", merged, unique[counts > 1])
    return Probes(original, unique, np.argsort(codes, kind="stable"), np.r_[0, counts.cumsum()], changes)


def _surely_distinct(names: pd.Index) -> bool:
    """A quick test that all ids differ. It sorts numbers made of their first and last 8 bytes, which beats hashing."""
    cells = pa.chunked_array(pa.array(names.array, pa.large_string())).combine_chunks()
    offsets = np.frombuffer(cells.buffers()[1], np.int64)[cells.offset : cells.offset + len(cells) + 1]
    text = np.append(np.frombuffer(cells.buffers()[2], np.uint8), np.zeros(8, np.uint8))
    words = np.ndarray(len(text) - 7, "<u8", text, strides=(1,))  # one starts at every byte
    starts, beyond = offsets[:-1], (8 * (8 - np.diff(offsets)).clip(0)).astype(np.uint64)
    keys = (words[starts] << beyond) * np.uint64(0x9E3779B97F4A7C15)
    keys += words[np.maximum(offsets[1:] - 8, starts)] << beyond
    keys.sort()
    return bool((keys[1:] != keys[:-1]).all())
