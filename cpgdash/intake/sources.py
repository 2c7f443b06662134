"""Every kind of matrix file as chunks of rows, so that one reader serves them all."""

import csv
import io
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import pandas as pd
import pyarrow as pa

from cpgdash.errors import InputError, listed
from cpgdash.intake import text
from cpgdash.intake.archives import Member
from cpgdash.intake.blocks import row_blocks
from cpgdash.intake.names import NUMBER
from cpgdash.intake.options import Ambiguous, Limits
from cpgdash.intake.report import Change, record
from cpgdash.intake.workbooks import worksheets

_R_MAGIC = (b"X\n\0\0\0", b"RDX2\n", b"RDX3\n", b"RDA2\n", b"RDA3\n", b"A\n2\n", b"A\n3\n")
FIRST_ROWS = 300  # that show how a table is laid out
_BATCH_CELLS = 1 << 20
Chunk: TypeAlias = bytes | pa.RecordBatch  # whole lines of UTF-8, or rows from a format that has types


@dataclass
class Source:
    name: str
    chunks: Iterator[Chunk]
    share: Callable[[], float]
    format: str | None = None  # given for all but text; its lines are separated by commas
    changes: list[Change] = field(default_factory=list)


def source_of(member: Member, table: str | None, limits: Limits) -> Source:
    if member.starts_with(b"IDAT"):
        raise InputError(f"{member.name} holds raw scanner output. Export betas from GenomeStudio, minfi or sesame.")
    source = Source(member.name, text.chunks(member), member.share)
    if member.workbook:
        grids = worksheets(member, limits)
        sizes = {
            name: sum(bool(NUMBER.match(cell)) for row in grid[:FIRST_ROWS] for cell in row)
            for name, grid in grids.items()
        }
        source.format, source.chunks = "Excel", iter([_csv(grids[_choose(source, sizes, table, "worksheet")])])
    elif member.starts_with(b"PAR1"):
        source.format, source.chunks = "Parquet", _parquet(member, source, limits)
    elif member.starts_with(*_R_MAGIC):
        frames = _r_frames(member, limits)
        sizes = {name: frame.select_dtypes("number").size for name, frame in frames.items()}
        source.format, source.chunks = "R data", _frame(frames[_choose(source, sizes, table, "R object")], source)
    return source


def _choose(source: Source, sizes: Mapping[str, int], wanted: str | None, kind: str) -> str:
    """The table asked for, or the one with far more numbers than the others."""
    rivals = [name for name, size in sizes.items() if 3 * size >= max(sizes.values())]
    if wanted is not None and len(sizes) > 1:
        if wanted not in sizes:
            raise InputError(f"{source.name} has no {kind} '{wanted}'. Choose one of {listed(sizes)}.", setting="table")
        rivals = [wanted]
    if len(rivals) > 1:
        question = f"{source.name} holds several tables of numbers: {listed(rivals)}. Which is the matrix?"
        raise Ambiguous(question, option="table", choices={name: name for name in rivals})
    record(source.changes, "dropped", kind, f"'{rivals[0]}' was read", (name for name in sizes if name != rivals[0]))
    return rivals[0]


def _csv(rows: Iterable[Iterable[object]]) -> bytes:
    written = io.StringIO()
    csv.writer(written).writerows([" ".join(str(cell).splitlines()) for cell in row] for row in rows)
    return written.getvalue().encode(errors="replace")


def as_lines(chunk: Chunk) -> bytes:
    if isinstance(chunk, bytes):
        return chunk
    import pyarrow.csv

    written = io.BytesIO()
    pyarrow.csv.write_csv(chunk, written, pyarrow.csv.WriteOptions(include_header=False))
    return written.getvalue()


def _batches(names: list[str], batches: Iterable[pa.RecordBatch], rows: int, source: Source) -> Iterator[Chunk]:
    done = 0
    source.share = lambda: (done + 1) / (rows + 1)
    yield _csv([names])
    for batch in batches:
        if not done:  # the first rows are looked at as text, which also shows whether every column can be
            done = len(batch)
            yield from (as_lines(batch[:FIRST_ROWS]), batch[FIRST_ROWS:])
        else:
            done += len(batch)
            yield batch


def _parquet(member: Member, source: Source, limits: Limits) -> Iterator[Chunk]:
    from pyarrow.parquet import ParquetFile

    try:
        file = ParquetFile(member.seekable(limits), buffer_size=1 << 16, pre_buffer=False)
        names = file.schema_arrow.names
        # pandas stores its index, the ids, last.
        stored = (file.schema_arrow.pandas_metadata or {}).get("index_columns", [])
        index = [names.index(name) for name in stored if name in names]
        order = index + [column for column in range(len(names)) if column not in index]
        header = ["" if names[column].startswith("__index_level_") else names[column] for column in order]
        batches = file.iter_batches(max(64, _BATCH_CELLS // max(1, len(names))), use_threads=False)
        yield from _batches(header, (batch.select(order) for batch in batches), file.metadata.num_rows, source)
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(
            f"{member.name} is cut short, damaged or not a plain table ({error}). Write the Parquet file again."
        ) from error


def _frame(frame: pd.DataFrame, source: Source) -> Iterator[Chunk]:
    if not pd.api.types.is_integer_dtype(frame.index):
        frame = frame.reset_index(names="", allow_duplicates=True)
    names = list(map(str, frame.columns))
    columns = [
        pa.array(column if pd.api.types.is_numeric_dtype(column) else column.astype("string"))
        for _, column in frame.items()
    ]
    whole = pa.RecordBatch.from_arrays(columns, names)
    return _batches(names, (whole[rows] for rows in row_blocks(frame.shape, _BATCH_CELLS)), len(frame), source)


def _r_frames(member: Member, limits: Limits) -> dict[str, pd.DataFrame]:
    import rdata

    extension = ".rda" if member.starts_with(b"RD") else ".rds"
    content = member.whole(limits)
    remedy = "In R, save the beta matrix by itself, with its row and column names: saveRDS(betas, 'betas.rds')."
    try:
        with warnings.catch_warnings(action="ignore"):
            found = rdata.conversion.convert(_without_functions(rdata.parser.parse_data(content, extension=extension)))
            objects = found.items() if isinstance(found, dict) else [(member.name, found)]
            frames = {str(name): frame for name, value in objects if (frame := _as_frame(value)) is not None}
    except Exception as error:  # rdata has no error class of its own
        raise InputError(f"{member.name} is cut short, or holds R objects that cannot be read. {remedy}") from error
    if not frames:
        raise InputError(f"{member.name} holds no data frame and no matrix with names. {remedy}")
    return frames


def _without_functions(parsed: Any) -> Any:
    """A saved workspace has functions and models too, which rdata parses but cannot always convert."""
    links = [parsed.object]
    while links[-1].info.type.name == "LIST":
        links.append(links[-1].value[1])
    for link in links[:-1]:
        if link.value[0].info.type.name in ("CLO", "ENV", "LANG", "S4"):
            link.value = links[-1], link.value[1]  # the last link is NULL
    return parsed


def _as_frame(value: Any) -> pd.DataFrame | None:
    if hasattr(value, "dims") and value.ndim == 2:
        return value.to_pandas()
    return value if isinstance(value, pd.DataFrame) else None
