"""What each column of a table is, going by its name and its first values."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from cpgdash.errors import InputError, listed
from cpgdash.intake.axes import Hints, column_named, find_axes
from cpgdash.intake.first_rows import FirstRows
from cpgdash.intake.head import Head
from cpgdash.intake.names import are_probes
from cpgdash.intake.options import ImportOptions, Limits
from cpgdash.intake.report import Change, record
from cpgdash.intake.roles import ANNOTATION, PHENOTYPE, fits, kinds_of, pair_p_values
from cpgdash.intake.rows import first_values

SIGNAL_OFFSET = 100
_MOST_DESCRIPTIONS = 200
_GROUPED = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


class Measures(NamedTuple):
    values: NDArray
    intensities: NDArray | None  # log2 total signal
    blanked: int  # values that failed detection


@dataclass
class Layout:
    """Column numbers. With signals only, `betas` is empty."""

    transposed: bool
    ids: list[int]
    names: list[str] = field(default_factory=list)  # of the samples, or of the probes if transposed
    betas: list[int] = field(default_factory=list)
    methylated: list[int] = field(default_factory=list)
    unmethylated: list[int] = field(default_factory=list)
    p_values: dict[int, int] = field(default_factory=dict)  # column: place in `names`
    descriptions: list[int] = field(default_factory=list)  # text about the samples, if transposed

    @property
    def numbers(self) -> list[int]:
        return [*self.betas, *self.methylated, *self.unmethylated, *self.p_values]

    def combine(self, numbers: NDArray, detection_p: float) -> Measures:
        """What the `numbers` columns of some rows come to."""
        bounds = np.cumsum([len(self.betas), len(self.methylated), len(self.unmethylated)])
        values, methylated, unmethylated, p_values = np.split(numbers, bounds, axis=1)
        intensities = None
        if self.methylated:
            methylated = methylated.clip(0, 1e30)
            total = methylated + unmethylated.clip(0, 1e30)
            intensities = np.log2(np.maximum(total, 1)).astype(np.float16)
            values = values if self.betas else methylated / (total + SIGNAL_OFFSET)
        rows, columns = np.divmod(np.flatnonzero(p_values > np.float32(detection_p)), len(self.p_values))
        failed = rows, np.fromiter(self.p_values.values(), np.intp)[columns]
        blanked = np.count_nonzero(~np.isnan(values[failed]))
        values[failed] = np.nan
        return Measures(np.ascontiguousarray(values), intensities, int(blanked))


def find_layout(
    head: Head, options: ImportOptions, hints: Hints, limits: Limits, file: str, changes: list[Change]
) -> Layout:
    layout = Layout(*find_axes(head, options, hints, file))
    keep = {column_named(head, name, "keep_columns", file) for name in options.keep_columns} - set(layout.ids)
    drop = {column_named(head, name, "drop_columns", file) for name in options.drop_columns} - set(layout.ids)
    reasons = dict.fromkeys(drop, "as asked")
    closed = drop | keep | set(layout.ids)
    columns = np.delete(np.arange(len(head.header)), list(closed)).tolist()
    first = FirstRows(head.header, first_values(head), layout.ids, percentages=options.values == "percent")
    if layout.transposed:
        _find_probes(layout, first, columns, keep, reasons, hints)
    else:
        limits.check("max_samples", len(columns) / 10, file)
        _find_samples(layout, first, columns, keep, reasons)
        _refuse_grouped_digits(head, layout.methylated + layout.unmethylated, file)
    for column in np.setdiff1d(list(reasons), layout.numbers if reasons else []).tolist():
        record(changes, "dropped", "column", reasons[column], [head.header[column] or f"column {column + 1}"])
    if not layout.names:
        raise InputError(
            f"{file} has no column of methylation values among {listed(head.header)}. Check that it is the matrix, "
            "or name the columns that hold them (keep_columns).",
            setting="keep_columns",
        )
    return layout


def _find_probes(
    layout: Layout, first: FirstRows, columns: list[int], keep: set[int], reasons: dict[int, str], hints: Hints
) -> None:
    header = first.header
    unknown = np.flatnonzero(~are_probes(pa.array(header, pa.string()))).tolist()
    others = [
        column for column in np.intersect1d(columns, unknown, True).tolist() if header[column] not in hints.probes
    ]
    if 2 * len(others) > len(columns):
        unlike = first.strays(columns)
        others = [column for column in others if column in unlike or fits(PHENOTYPE, header[column])]
    layout.descriptions = [column for column in others if header[column]][:_MOST_DESCRIPTIONS]
    reasons |= dict.fromkeys(others, "not a CpG")
    reasons |= dict.fromkeys(layout.descriptions, "not a CpG; kept in the sample table")
    layout.betas = sorted([*keep, *(column for column in columns if column not in reasons)])
    layout.names = [header[column] for column in layout.betas]


def _find_samples(
    layout: Layout, first: FirstRows, columns: list[int], keep: set[int], reasons: dict[int, str]
) -> None:
    header, values = first.header, first.values
    reasons |= {column: "annotation" for column in columns if fits(ANNOTATION, header[column])}
    kinds = kinds_of({column: header[column] for column in columns if column not in reasons})
    signals = _signal_pairs(kinds, values, header)
    found = {
        wanted: {column: stem for column, (kind, stem) in kinds.items() if kind == wanted}
        for wanted in ("beta", "maybe_beta", "p", "other")
    }
    # A sample may be called "high intensity", but then its values are small.
    reasons |= {column: "not a methylation value" for column in found["other"] if _is_large(values[:, column])}
    taken = {*reasons, *found["beta"], *found["p"], *(column for pair in signals for column in pair)}
    plain = [column for column in columns if column not in taken]
    reasons |= first.strays(plain, beside_values=bool(signals or found["beta"]))
    plain = [column for column in plain if column not in reasons]
    stated = found["beta"] | (found["maybe_beta"] if set(plain) <= set(found["maybe_beta"]) else {})
    if stated or len(plain) < len(signals):
        reasons |= dict.fromkeys(plain, "not named as a sample's betas or signals")
        plain = []
    samples = dict(sorted(({column: header[column] for column in [*plain, *keep]} | stated).items()))
    layout.betas = list(samples)
    reasons |= {column: "the betas are given" for pair in signals for column in pair}
    if not samples:
        samples = {min(pair): stem for pair, stem in signals.items()}
    if list(samples.values()) == list(signals.values()):
        layout.methylated, layout.unmethylated = [pair[0] for pair in signals], [pair[1] for pair in signals]
    layout.names = list(samples.values())
    places = {column: place for place, column in enumerate(samples)}
    layout.p_values = {p: places[sample] for p, sample in pair_p_values(found["p"], samples, header).items()}
    reasons |= dict.fromkeys(found["p"], "p-values that belong to no sample")


def _is_large(values: NDArray) -> bool:
    return bool((np.abs(values) > 1.5).any()) or bool(np.isnan(values).all())


def _signal_pairs(kinds: dict[int, tuple[str, str]], values: NDArray, header: list[str]) -> dict[tuple[int, int], str]:
    """(methylated, unmethylated) columns with their sample. Controls may have such names, but not such values."""
    sides: dict[str, dict[str, list[int]]] = {}
    for column, (kind, stem) in kinds.items():
        sides.setdefault(stem, {}).setdefault(kind, []).append(column)
    pairs = {
        pair: stem
        for stem, side in sides.items()
        for pair in zip(side.get("methylated", []), side.get("unmethylated", []), strict=False)
    }
    columns = [column for pair in pairs for column in pair]
    sure = (values[:, columns] > 100).any() or all("signal" in header[column].lower() for column in columns)
    return pairs if sure else {}


def _refuse_grouped_digits(head: Head, columns: list[int], file: str) -> None:
    cells = [row[column] for row in head.rows for column in columns if column < len(row)]
    long = [cell for cell in cells if len(cell) > 3 and cell[0].isdigit()]
    if long and all(map(_GROUPED.fullmatch, long)):
        raise InputError(
            f"The signals in {file} seem to have thousands separators ('{long[0]}'), which cannot be told from "
            "decimals. Format the cells as plain numbers and save the file again."
        )
