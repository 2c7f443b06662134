"""One simulated matrix in every format that cpgdash reads, each with the usual way to read it elsewhere."""

import bz2
import io
import lzma
import tarfile
import zipfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import xlsxwriter
from isal import igzip
from numpy.typing import NDArray

from tests.intake import writers

FREAD = "data.table::fread(path, nThread = threads, showProgress = FALSE)"
_CSV = partial(pd.read_csv, index_col=0)
_TABS = partial(_CSV, sep="\t")
_EXCEL = partial(pd.read_excel, engine="calamine", index_col=0)
STEPS = 100_000
LEVELS = np.r_[(np.arange(STEPS) + np.random.default_rng(0).uniform(0.1, 0.4, STEPS)) / STEPS, np.nan]


@dataclass(frozen=True)
class Matrix:
    """Betas as places in `LEVELS`, since looking a number's text up is far faster than formatting it."""

    steps: NDArray
    probes: list[str]
    samples: list[str]

    @classmethod
    def random(cls, cpgs: int, samples: int) -> "Matrix":
        rng = np.random.default_rng(1)
        levels = (rng.beta(0.5, 0.5, STEPS) * (STEPS - 1)).astype(np.int32)
        probes = [f"cg{number:08d}" for number in rng.permutation(cpgs).tolist()]
        return cls(rng.choice(levels, (cpgs, samples)), probes, [f"GSM{number + 1}" for number in range(samples)])

    def first(self, cpgs: int | None) -> "Matrix":
        return Matrix(self.steps[:cpgs], self.probes[:cpgs], self.samples)

    def cells(self, style: str = "{:.6f}", levels: NDArray = LEVELS) -> NDArray:
        return np.array([*map(style.format, levels[:-1].tolist()), "NA"], "S").take(self.steps)

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(LEVELS[self.steps], self.probes, self.samples)


def _lines(header: Iterable[str], names: Iterable[str], cells: NDArray, separator: str = ",") -> bytes:
    """Without a header line if `header` is empty."""
    spaced = np.empty(cells.shape, [("separator", "S1"), ("cell", cells.dtype)])
    spaced["separator"], spaced["cell"] = separator, cells
    rows = (name.encode() + row.tobytes() for name, row in zip(names, spaced, strict=True))
    return b"\n".join([*filter(None, [separator.join(header).encode()]), *rows, b""]).replace(b"\0", b"")


def _csv(matrix: Matrix, cells: NDArray | None = None, separator: str = ",") -> bytes:
    return _lines(["ID_REF", *matrix.samples], matrix.probes, matrix.cells() if cells is None else cells, separator)


def _from_r(matrix: Matrix) -> bytes:
    header, probes = ([f'"{name}"' for name in names] for names in (["", *matrix.samples], matrix.probes))
    return _lines(header, probes, matrix.cells("{:.15g}"))


def _with_gaps(matrix: Matrix) -> bytes:
    return _csv(matrix, np.where(np.random.default_rng(2).random(matrix.steps.shape) < 0.05, b"NA", matrix.cells()))


def _epic_v2(matrix: Matrix) -> bytes:
    """One probe in a hundred is a replicate of the one before it."""
    ids = matrix.probes
    probes = [f"{ids[row - 1]}_TC12" if row % 100 == 99 else f"{probe}_TC11" for row, probe in enumerate(ids)]
    return _lines(["ID_REF", *matrix.samples], probes, matrix.cells())


def _series(matrix: Matrix) -> bytes:
    tissues = "\t".join(f'"tissue: {number % 2}"' for number in range(len(matrix.samples)))
    above = f"!Sample_characteristics_ch1\t{tissues}\n!series_matrix_table_begin\n"
    return igzip.compress(above.encode() + _csv(matrix, separator="\t") + b"!series_matrix_table_end\n")


def _side_by_side(matrix: Matrix, columns: dict[str, NDArray]) -> bytes:
    """Each sample's `columns`, and then its detection p-values."""
    failed = np.random.default_rng(3).random(matrix.steps.shape) < 0.002
    columns = columns | {"Detection Pval": np.where(failed, b"0.05", b"0")}
    header = ["TargetID", *(f"{sample}.{name}" for sample in matrix.samples for name in columns)]
    return _lines(header, matrix.probes, np.dstack(list(columns.values())).reshape(len(matrix.probes), -1), "\t")


def _signals(matrix: Matrix) -> bytes:
    sides = {"Signal_A": 1 - LEVELS, "Signal_B": LEVELS}
    return _side_by_side(matrix, {name: matrix.cells("{:.0f}", 12_000 * side) for name, side in sides.items()})


def _zip(files: Iterable[tuple[str, bytes]]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, member in files:
            archive.writestr(name, member)
    return content.getvalue()


def _cart(matrix: Matrix) -> bytes:
    ids, content = np.array(matrix.probes, "S") + b"\t", io.BytesIO()
    with tarfile.open(fileobj=content, mode="w") as archive:
        for name, cells in zip(matrix.samples, matrix.cells("{:.6f}\n").T, strict=True):
            entry, text = tarfile.TarInfo(f"{name}.txt"), (ids + cells).tobytes()
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text))
    return content.getvalue()


def _read_cart(path: Path) -> pd.DataFrame:
    with tarfile.open(path) as archive:
        files = map(archive.extractfile, archive)
        return pd.concat([pd.read_csv(file, sep="\t", header=None, index_col=0) for file in files], axis=1)


def _grid(matrix: Matrix) -> list[list]:
    rows = zip(matrix.probes, LEVELS[matrix.steps].round(6).tolist(), strict=True)
    return [["ID_REF", *matrix.samples], *([probe, *values] for probe, values in rows)]


def _xlsx(matrix: Matrix) -> bytes:
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate(_grid(matrix)):
            sheet.write_row(row, 0, cells)
    return content.getvalue()


@dataclass(frozen=True)
class Format:
    file: str
    write: Callable[[Matrix], bytes]
    peer: Callable[[Path], object] | str = _CSV  # pandas, or a call in R
    most_cpgs: int | None = None  # where the format holds no more, or takes too long to write


FORMATS = {
    "CSV": Format("betas.csv", _csv),
    "CSV from R, 15 digits": Format("r.csv", _from_r),
    "CSV, 5% missing": Format("gaps.csv", _with_gaps),
    "CSV, decimal commas": Format(
        "commas.csv",
        lambda matrix: _csv(matrix, separator=";").replace(b".", b","),
        partial(_CSV, sep=";", decimal=","),
    ),
    "CSV, samples in rows": Format(
        "turned.csv",
        lambda matrix: _lines(["sample", *matrix.probes], matrix.samples, matrix.cells().T),
        FREAD,  # pandas takes minutes over so many columns
    ),
    "CSV, M-values": Format("m.csv", lambda matrix: _csv(matrix, matrix.cells(levels=np.log2(LEVELS / (1 - LEVELS))))),
    "CSV, percentages": Format("percent.csv", lambda matrix: _csv(matrix, matrix.cells("{:.2f}", 100 * LEVELS))),
    "CSV, EPIC v2 replicates": Format("v2.csv", _epic_v2),
    "UTF-16 text": Format(
        "unicode.txt",
        lambda matrix: _csv(matrix, separator="\t").decode().encode("utf-16"),
        partial(_TABS, encoding="utf-16"),
    ),
    "gz": Format("betas.csv.gz", lambda matrix: igzip.compress(_csv(matrix))),
    "zip": Format("betas.zip", lambda matrix: _zip([("betas.csv", _csv(matrix))])),
    "bz2": Format("betas.csv.bz2", lambda matrix: bz2.compress(_csv(matrix)), most_cpgs=50_000),
    "xz": Format("betas.csv.xz", lambda matrix: lzma.compress(_csv(matrix), preset=0), most_cpgs=50_000),
    "GEO series matrix": Format("series_matrix.txt.gz", _series, partial(_TABS, comment="!")),
    "GenomeStudio report": Format("report.txt", lambda one: _side_by_side(one, {"AVG_Beta": one.cells()}), _TABS),
    "Signals": Format("signals.txt", _signals, _TABS),
    "One file a sample, tar": Format("cart.tar", _cart, _read_cart),
    "Parquet": Format("betas.parquet", lambda matrix: matrix.frame().to_parquet(), pd.read_parquet),
    "R matrix": Format("betas.rds", lambda matrix: igzip.compress(writers.rds(matrix.frame())), "readRDS(path)"),
    "xlsx": Format("betas.xlsx", _xlsx, _EXCEL, 50_000),
    "xls": Format("betas.xls", lambda matrix: writers.xls(_grid(matrix)), _EXCEL, 50_000),
}
