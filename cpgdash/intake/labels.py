"""One spelling for each class in a sample table."""

import re
from collections import Counter
from collections.abc import Mapping

from cpgdash.intake.names import MISSING, folded
from cpgdash.intake.report import Change, record

_NUMBER_STYLES = {
    (group, mark): re.compile(rf"-?(\d+|[1-9]\d{{0,2}}([{group}]\d{{3}})+)([{mark}]\d+)?([eE][-+]?\d+)?")
    for group, mark in (",.", ".,", " .", " ,")
}


def tidy_columns(columns: Mapping[str, list[str]], changes: list[Change], *, merge: bool) -> dict[str, list[str]]:
    """Gaps become "", decimal commas points, and (if `merge`) each label its most common spelling."""
    tidy = {}
    for name, given in columns.items():
        cells = [" ".join(cell.split()) for cell in given]
        gaps = sorted({cell for cell in cells if cell.lower() in MISSING})
        record(changes, "blanked", "label", f"means missing, in '{name}'", gaps)
        cells = _plain_numbers(["" if cell in gaps else cell for cell in cells], name, changes)
        tidy[name] = _one_spelling(cells, name, changes) if merge else cells
    return tidy


def _plain_numbers(cells: list[str], name: str, changes: list[Change]) -> list[str]:
    """Numbers as Python reads them. A column with only the likes of 1,234 stays text: that is a thousand, or one."""
    filled = list(filter(None, cells))
    readings = [
        [cell.replace(group, "").replace(mark, ".") for cell in cells]
        for (group, mark), pattern in _NUMBER_STYLES.items()
        if all(map(pattern.fullmatch, filled))
    ]
    if cells in readings or not readings or any(reading != readings[0] for reading in readings):
        return cells
    rewritten = (f"{old} -> {new}" for old, new in zip(cells, readings[0], strict=True) if old != new)
    record(changes, "renamed", "number", f"decimal comma or thousands separator, in '{name}'", rewritten)
    return readings[0]


def _one_spelling(cells: list[str], name: str, changes: list[Change]) -> list[str]:
    usual: dict[str, str] = {}
    counts = Counter(cells)
    for spelling, _ in counts.most_common():
        usual.setdefault(folded(spelling), spelling)
    merged = (f"{cell} -> {usual[folded(cell)]}" for cell in counts if usual[folded(cell)] != cell)
    record(changes, "merged", "label", f"differs only in letter case, in '{name}'", merged)
    return [usual[folded(cell)] for cell in cells]
