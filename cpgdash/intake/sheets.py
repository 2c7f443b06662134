"""A user's sample sheet, lined up with the samples of a matrix."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from cpgdash.errors import InputError, listed
from cpgdash.intake.dataset import as_text
from cpgdash.intake.labels import tidy_columns
from cpgdash.intake.matching import Match, best_match, id_candidates, match_ids
from cpgdash.intake.names import is_id_header, refuse_excel_barcodes
from cpgdash.intake.options import ImportOptions, Limits
from cpgdash.intake.report import Change, SheetReport, record
from cpgdash.intake.tables import TextTable, find_table, read_grids, unique_names

SheetLike: TypeAlias = str | PathLike[str] | pd.DataFrame
_MOST_CELLS = 5_000_000


@dataclass(frozen=True)
class Sheet:
    name: str
    columns: dict[str, list[str]]
    changes: list[Change]


def load_sheets(given: SheetLike, limits: Limits) -> list[Sheet]:
    """The tables that may be the sample sheet: one for each worksheet."""
    if isinstance(given, pd.DataFrame):
        return [_from_frame(given)]
    path = Path(given)
    grids = read_grids(path, limits)
    sheets, faults = [], []
    for worksheet, grid in grids.items():
        name = f"{path.name} ({worksheet})" if len(grids) > 1 else path.name
        try:
            table = find_table(grid, name)
            rows = _few_rows(table, name)
        except InputError as fault:
            faults.append(fault)
            continue
        record(table.changes, "dropped", "worksheet", "another matches the matrix", sorted(set(grids) - {worksheet}))
        sheets.append(Sheet(name, _by_column(table.header, rows), table.changes))
    if not sheets:
        raise faults[0]
    return sheets


def _few_rows(table: TextTable, name: str) -> list[list[str]]:
    most = _MOST_CELLS // len(table.header)
    rows = list(islice(table.rows, most + 1))
    if len(rows) > most:
        raise InputError(f"{name} has over {_MOST_CELLS:,} cells, too many for a sample sheet. Is it the matrix?")
    return rows


def _from_frame(frame: pd.DataFrame) -> Sheet:
    if frame.empty and isinstance(frame.index, pd.RangeIndex):
        raise InputError("The sample table is empty. Give it a row for each sample, and a column with their ids.")
    columns = [(str(name), cells) for name, cells in frame.items()]
    if frame.index.name is not None or not pd.api.types.is_integer_dtype(frame.index):
        columns.insert(0, (str(frame.index.name or "sample"), frame.index))
    changes: list[Change] = []
    names = unique_names((name for name, _ in columns), changes)
    cells = ([cell.strip() for cell in as_text(column)] for _, column in columns)
    return Sheet("The sample table", dict(zip(names, cells, strict=True)), changes)


def _by_column(header: Sequence[str], rows: Sequence[Sequence[str]]) -> dict[str, list[str]]:
    return {name: [row[place] for row in rows] for place, name in enumerate(header)}


def _arranged(sheet: Sheet, samples: Sequence[str]) -> Sheet:
    """The sheet with samples in rows under a header, if it had them in columns or had no header."""
    in_header = len(match_ids(samples, list(sheet.columns)))
    if not in_header:
        return sheet
    grid = [[name, *cells] for name, cells in sheet.columns.items()]
    below = max(len(match_ids(samples, cells)) for cells in sheet.columns.values())
    if in_header > max(1, below):
        return Sheet(sheet.name, _by_column(unique_names(grid[0], sheet.changes), grid[1:]), sheet.changes)
    if max(len(match_ids(samples, cells)) for cells in grid) > below:
        names = unique_names([""] * len(grid), sheet.changes)
        return Sheet(sheet.name, dict(zip(names, grid, strict=True)), sheet.changes)
    return sheet


def line_up(
    sheets: Sequence[Sheet], samples: Sequence[str], options: ImportOptions
) -> tuple[dict[str, list[str]], SheetReport]:
    """The sheet's columns with a cell for each of `samples`, blank where the sheet has no row."""
    wanted = options.sheet_id_column
    sheets = [_arranged(sheet, samples) for sheet in sheets]
    sheets = [sheet for sheet in sheets if wanted in id_candidates(sheet.columns)] or sheets
    matches = [(sheet, best_match(samples, id_candidates(sheet.columns), wanted, sheet.name)) for sheet in sheets]
    sheet, match = max(matches, key=lambda pair: pair[1].rank)
    _check(sheet, match, samples)
    rows, changes = match.rows(), list(sheet.changes)
    respelled = (f"{written} -> {sample}" for sample, written in match.found.items() if written != sample)
    record(changes, "renamed", "sample", "matched through another spelling", respelled)
    record(changes, "dropped", "row", "no id", count=match.ids.count(""))
    columns = {
        name: [cells[rows[sample]] if sample in rows else "" for sample in samples]
        for name, cells in sheet.columns.items()
        if name != match.column
    }
    columns = tidy_columns(columns, changes, merge=options.merge_labels)
    record(changes, "dropped", "column", "empty", (name for name, cells in columns.items() if not any(cells)))
    columns = {name: cells for name, cells in columns.items() if any(cells)}
    matched = set(match.found.values())
    return columns, SheetReport(
        name=sheet.name,
        id_column=match.column,
        columns=list(columns),
        matched=len(rows),
        matrix_only=[sample for sample in samples if sample not in rows],
        sheet_only=[name for name in match.ids if name and name not in matched],
        blank=_blanks(columns, samples, rows),
        changes=changes,
    )


def _blanks(columns: Mapping[str, list[str]], samples: Sequence[str], rows: Mapping[str, int]) -> dict[str, list[str]]:
    blank = {
        name: [sample for sample, cell in zip(samples, cells, strict=True) if not cell and sample in rows]
        for name, cells in columns.items()
    }
    return {name: ids for name, ids in blank.items() if ids}


def _check(sheet: Sheet, match: Match, samples: Sequence[str]) -> None:
    if len(match.found) < len(samples):
        refuse_excel_barcodes(match.ids, sheet.name)
    if not match.found:
        refuse_excel_barcodes([cell for cells in sheet.columns.values() for cell in cells], sheet.name)
        likeliest = next(filter(is_id_header, sheet.columns), next(iter(sheet.columns)))
        raise InputError(
            f"No column of {sheet.name} matches the matrix's sample ids. The matrix has {listed(samples, 3)}; the "
            f"sheet's '{likeliest}' has {listed(sheet.columns[likeliest], 3) or 'nothing'}. Add a column with the ids "
            "as the matrix writes them.",
            setting="sheet_id_column",
        )
    if repeated := match.repeated():
        raise InputError(
            f"{sheet.name} has repeated sample ids in '{match.column}': {listed(repeated)}. Keep one row for each "
            "sample; technical replicates need ids of their own."
        )
