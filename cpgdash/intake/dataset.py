"""A matrix of betas with its sample table."""

import hashlib
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from isal.isal_zlib import crc32
from numpy.typing import ArrayLike, NDArray

from cpgdash.errors import InputError, listed
from cpgdash.intake.blocks import in_order, row_blocks
from cpgdash.intake.report import ImportReport, TablePreview

ORIGINAL_IDS = "original_ids.parquet"


@dataclass(frozen=True)
class Dataset:
    betas: NDArray[np.float32]  # one CpG a row, in 0..1, NaN where missing; memory-mapped when read from a file
    probes: pd.Index  # unique probe ids
    samples: pd.DataFrame  # one row per matrix column, in its order, indexed by sample id; all text, "" where blank
    checksum: str = ""  # of the betas, probe ids and sample ids; it does not depend on the file's format
    intensities: NDArray[np.float16] | None = None  # log2 total signal, shaped as betas, where the file had signals
    report: ImportReport = field(default_factory=ImportReport, repr=False)
    folder: Path | None = None
    sheet: int = 0  # the version of `samples`; 0 has only the columns that came with the matrix

    def rows(self, probes: Iterable[str]) -> NDArray[np.float32]:
        """The betas of a few CpGs, without touching the rest. A CpG that is absent gives a row of NaN."""
        wanted = list(probes)
        found = self.probes.get_indexer(wanted) if wanted else np.empty(0, np.intp)  # spares indexing the array
        return np.where(found[:, None] >= 0, self.betas[found], np.float32("nan"))

    def original_ids(self) -> pd.DataFrame:
        """The file's own id (`original`) for each row that was renamed to, or averaged into, a `probe`."""
        if self.folder and (self.folder / ORIGINAL_IDS).exists():
            return pd.read_parquet(self.folder / ORIGINAL_IDS)
        return pd.DataFrame({"probe": [], "original": []}, dtype=str)


def from_arrays(betas: ArrayLike, probes: Iterable[str], samples: pd.DataFrame | Sequence[str]) -> Dataset:
    """A dataset in memory. `betas` has one CpG a row; `samples` is their ids, or a table indexed by them."""
    matrix = np.ascontiguousarray(betas, dtype=np.float32)
    ids = pd.Index(list(probes), name="probe").astype(str)
    given = samples if isinstance(samples, pd.DataFrame) else pd.DataFrame(index=list(samples))
    columns = {str(name): as_text(cells) for name, cells in given.items()}
    table = sample_table(list(map(str, given.index)), columns, str(given.index.name or "sample"))
    if matrix.shape != (len(ids), len(table)):
        raise InputError(
            f"The betas have shape {matrix.shape}, but there are {len(ids):,} probes and {len(table):,} samples. "
            "Give one CpG a row and one sample a column."
        )
    for kind, names in (("probe", ids), ("sample", table.index)):
        if not names.is_unique:
            raise InputError(f"Repeated {kind} ids: {listed(names[names.duplicated()])}. Give each its own id.")
    if (matrix < 0).any() or (matrix > 1).any():
        raise InputError("Some betas lie outside 0 to 1. Convert M-values or percentages to betas first.")
    checksum, report = summarise(matrix, ids, list(table.index), threads=1)
    return Dataset(matrix, ids, table, checksum, report=report)


def as_text(cells: Iterable[object]) -> list[str]:
    """Cells as a spreadsheet shows them: 7.0 is `7`, and a gap is empty."""
    return [cell if type(cell) is str else _shown(cell) for cell in cells]


def _shown(cell: object) -> str:
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else "" if math.isnan(cell) else str(cell)
    return "" if pd.isna(cell) is True else str(cell)


def sample_table(ids: Sequence[str], columns: dict[str, list[str]], id_name: str = "sample") -> pd.DataFrame:
    index = pd.Index(ids, dtype=str, name=None if id_name in columns else id_name)
    return pd.DataFrame(columns, index=index, columns=pd.Index(list(columns), dtype=str), dtype=str)


def _as_lines(ids: pd.Index) -> pa.Buffer:
    cells = pa.chunked_array(pa.array(ids.array, pa.large_string())).combine_chunks()
    joined = pc.binary_join(pa.LargeListArray.from_arrays([0, len(cells)], cells), pa.scalar("\n", cells.type))
    return joined[0].as_buffer()


def summarise(betas: NDArray, probes: pd.Index, samples: list[str], *, threads: int) -> tuple[str, ImportReport]:
    """Compute the checksum and the report's counts in one pass. Blocks use CRC, as SHA-256 is as slow as parsing."""

    def summary(rows: slice) -> tuple[int, NDArray]:
        block = np.asarray(betas[rows])
        gaps = np.isnan(block)
        return crc32(block.data), gaps.sum(axis=0, dtype=np.int32) if gaps.any() else np.zeros(1, np.int32)

    digest = hashlib.sha256("\n".join([*samples, "", ""]).encode())
    digest.update(_as_lines(probes))
    missing = np.zeros(len(samples), np.int64)
    for crc, gaps in in_order(summary, row_blocks(betas.shape), threads):
        digest.update(crc.to_bytes(4))
        missing += gaps
    corner = [[None if np.isnan(beta) else round(float(beta), 4) for beta in row] for row in betas[:8, :6]]
    empty = [samples[column] for column in np.flatnonzero(missing == len(probes))]
    return digest.hexdigest(), ImportReport(
        probes=len(probes),
        samples=len(samples),
        missing=int(missing.sum()),
        notes=[f"Samples without any value: {listed(empty)}."] if empty else [],
        preview=TablePreview(probes=list(probes[:8]), samples=samples[:6], betas=corner),
    )
