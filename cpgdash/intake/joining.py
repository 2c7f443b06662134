"""From the files' own values to the dataset's matrix: converted, averaged, turned and joined in one pass."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cpgdash.errors import InputError, listed
from cpgdash.intake.blocks import in_order, row_blocks
from cpgdash.intake.matrix_file import MatrixFile, require_space
from cpgdash.intake.names import file_stem, repeats
from cpgdash.intake.parts import Extent, Part
from cpgdash.intake.probes import Probes
from cpgdash.intake.report import record
from cpgdash.intake.scales import to_betas


def shared_probes(parts: Sequence[Part]) -> pd.Index:
    """The CpGs that every file has, in the first file's order."""
    shared = parts[0].probes.names
    for before, part in pairwise(parts):
        if part.probes is not before.probes:
            shared = shared[part.probes.names.get_indexer(shared) >= 0]
        if shared.empty:
            raise InputError(
                f"{part.report.name} (with {listed(part.probes.names[:2])}) shares no CpG with the files before it "
                f"(with {listed(parts[0].probes.names[:2])}). Only matrices with the same kind of ids can be joined."
            )
    for part in parts:
        if surplus := len(part.probes.names) - len(shared):
            names = part.probes.names[shared.get_indexer(part.probes.names) < 0]
            record(part.report.changes, "dropped", "CpG", "not in every file", names[:200], surplus)
    return shared


def joined_samples(parts: Sequence[Part]) -> tuple[list[str], dict[str, list[str]]]:
    """The sample ids, and what the files say about them. Joined matrices add `source`, to serve as the batch."""
    files = [part.report.name for part in parts]
    stems = [file_stem(file) for file in files]
    sources = files if repeats(stems) else stems
    ids = [
        source if part.samples == [stem] else sample
        for part, stem, source in zip(parts, stems, sources, strict=True)
        for sample in part.samples
    ]
    if repeated := repeats(ids):
        holders = [part.report.name for part in parts if repeated[0] in (*part.samples, part.report.name)]
        raise InputError(
            f"Repeated sample ids: {listed(repeated)}. The first is in {listed(holders)}. Give each file once, and "
            "each sample its own id."
        )
    columns = {
        key: [cell for part in parts for cell in part.descriptions.get(key, [""] * len(part.samples))]
        for key in dict.fromkeys(key for part in parts for key in part.descriptions)
    }
    if 1 < len(parts) < len(ids):
        if "source" in columns:
            columns["source (matrix)"] = columns.pop("source")
        columns["source"] = [source for part, source in zip(parts, sources, strict=True) for _ in part.samples]
    return ids, columns


def write_matrix(
    path: Path,
    raw: MatrixFile,
    pieces: Sequence[tuple[Extent, Probes, str | None]],
    probes: pd.Index,
    threads: int,
    progress: Callable[[float], None],
) -> None:
    """`pieces` gives each file's place in `raw`, its probes, and the scale to convert from, if any."""
    extent, first, scale = pieces[0]
    if len(pieces) == 1 and not (extent.transposed or scale) and len(first.original) == len(probes):
        raw.save_as(path, extent.shape)
        return
    shape = len(probes), sum(extent.shape[not extent.transposed] for extent, _, _ in pieces)
    require_space(path.parent, shape[0] * shape[1] * raw.dtype.itemsize)
    flat = raw.mapped()
    distinct = {id(own): own.names for _, own, _ in pieces}
    places = {
        key: np.arange(len(names)) if names is probes else names.get_indexer(probes) for key, names in distinct.items()
    }

    def join(rows: slice) -> NDArray:
        return np.hstack([_averaged(at.of(flat), own, places[id(own)][rows], scale) for at, own, scale in pieces])

    with MatrixFile(path.with_suffix(".joined"), raw.dtype) as joined:
        for block in in_order(join, row_blocks(shape, 1 << 22), min(threads, 4)):
            joined.append(block)
            progress(joined.size / (shape[0] * shape[1]))
        joined.save_as(path, shape)


def _averaged(values: NDArray, probes: Probes, wanted: NDArray, scale: str | None) -> NDArray:
    """The rows for `probes.names[wanted]`. Replicates are averaged as betas, over those that have a value."""

    def rows(places: NDArray) -> NDArray:
        chosen = probes.order[places]
        block = values[chosen] if values.flags.c_contiguous else values.T.take(chosen, axis=1).T
        return to_betas(block, scale) if scale else block

    starts = probes.starts[wanted]
    counts = probes.starts[wanted + 1] - starts
    result = rows(starts)
    if len(repeated := np.flatnonzero(counts > 1)):
        total = np.zeros((len(repeated), result.shape[1]))
        present = np.zeros(total.shape, np.int32)
        for replicate in range(counts.max()):
            having = counts[repeated] > replicate
            block = rows(starts[repeated][having] + replicate)
            total[having] += np.nan_to_num(block)
            present[having] += ~np.isnan(block)
        result[repeated] = np.where(present, total / np.maximum(present, 1), np.nan)
    return result
