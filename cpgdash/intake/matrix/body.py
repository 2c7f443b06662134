"""Streaming a table's rows to disk."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cpgdash.errors import InputError
from cpgdash.intake.blocks import in_order
from cpgdash.intake.formats import geo
from cpgdash.intake.formats.arrow_batches import Chunk
from cpgdash.intake.formats.sources import TableSource
from cpgdash.intake.layout.head import Head
from cpgdash.intake.layout.rows import ParsedRows, RowReader
from cpgdash.intake.layout.sample_columns import Layout, Measures
from cpgdash.intake.matrix.matrix_file import MatrixFile
from cpgdash.intake.options import Limits
from cpgdash.intake.report import record


@dataclass(frozen=True)
class ImportTask:
    """The state shared by the files of one import. Their raw values are appended to `values`, file after file."""

    limits: Limits
    values: MatrixFile
    intensities: MatrixFile
    threads: int


@dataclass
class Body:
    labels: dict[int, list[pa.Array]] = field(default_factory=dict)  # by column, a piece for each block
    rows: int = 0
    lines: int = 0
    percents: int = 0

    def text(self, column: int) -> pd.Index:
        return pd.Index(pd.array(pa.chunked_array(self.labels[column]), dtype=str))


def read_body(
    source: TableSource,
    head: Head,
    layout: Layout,
    detection_p: float,
    job: ImportTask,
    progress: Callable[[float], None],
) -> Body:
    text_columns = sorted(layout.ids + layout.descriptions)
    numbers = layout.numbers
    reader = RowReader(head, numbers, len(numbers) - len(layout.p_values), text_columns)

    def parse(item: tuple[Chunk, float]) -> tuple[ParsedRows, Measures, float]:
        block = reader.read(item[0])
        if layout.ids:
            _drop_unnamed(block, block.labels[text_columns.index(layout.ids[0])])
        return block, layout.combine(block.values, detection_p), item[1]

    body = Body({column: [] for column in text_columns})
    start, ending = job.values.size, ""
    chunks = ((chunk, source.share()) for chunk in head.body)
    for block, rows, share in in_order(parse, chunks, job.threads):
        body.lines += block.lines
        if block.fault:
            raise InputError(f"{source.name}, line {head.first_line + body.lines:,}: {block.fault}")
        _account(block, rows.blanked, source, detection_p)
        body.rows += len(rows.values)
        body.percents += block.percents
        _check_size(body, layout, source.name, job.limits)
        job.values.expect(rows.values.size, later=(job.values.size - start) * (1 - share) / share)
        job.values.append(rows.values)
        if rows.intensities is not None:
            job.intensities.append(rows.intensities)
        for column, cells in zip(text_columns, block.labels, strict=True):
            body.labels[column].append(cells)
        progress(share)
        if ending := block.ending:
            break
    _finish(source, head, ending)
    return body


def _drop_unnamed(block: ParsedRows, ids: pa.Array) -> None:
    if (pc.min(pc.binary_length(ids)).as_py() or 0) > len("NA"):
        return
    named = pc.invert(pc.is_in(ids, pa.array(["", "NA"], ids.type)))
    block.values, block.labels = block.values[np.asarray(named)], [cells.filter(named) for cells in block.labels]
    block.unnamed = len(ids) - len(block.values)


def _account(block: ParsedRows, blanked: int, source: TableSource, detection_p: float) -> None:
    record(source.changes, "dropped", "row", "no id", count=block.unnamed)
    record(source.changes, "dropped", "row", "blank", count=block.blanks)
    record(source.changes, "dropped", "line", "a comment, a note or the header again", block.skipped)
    record(source.changes, "blanked", "value", f"detection p above {detection_p:g}", count=blanked)


def _check_size(body: Body, layout: Layout, name: str, limits: Limits) -> None:
    limits.check("max_samples" if layout.transposed else "max_probes", body.rows, name)
    if body.lines - body.rows > 2 * limits.max_probes + 1000:
        raise InputError(f"{name} is mostly blank lines, comments or rows without an id. Check that it is the matrix.")


def _finish(source: TableSource, head: Head, ending: str) -> None:
    """Read the rest of the file, because damage to an archive is only detected at its end."""
    for _ in head.body:
        pass
    if geo.is_series(head.preamble) and geo.END not in ending:
        raise geo.cut_short(source.name)
    if ending and geo.END not in ending:
        record(source.changes, "dropped", "section", "after the table, to the end of the file", [ending])
