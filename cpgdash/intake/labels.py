"""One spelling for each class in a sample table."""

import re
from collections import Counter
from collections.abc import Mapping

from cpgdash.intake.names import MISSING, NUMBER
from cpgdash.intake.report import Change, record

_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+")


def tidy_columns(columns: Mapping[str, list[str]], changes: list[Change], *, merge: bool) -> dict[str, list[str]]:
    """Gaps become "", decimal commas points, and (if `merge`) each label its most common spelling."""
    tidy = {}
    for name, given in columns.items():
        cells = [" ".join(cell.split()) for cell in given]
        gaps = sorted({cell for cell in cells if cell.lower() in MISSING})
        record(changes, "blanked", "label", f"means missing, in '{name}'", gaps)
        cells = _decimal_points(["" if cell in gaps else cell for cell in cells], name, changes)
        tidy[name] = _one_spelling(cells, name, changes) if merge else cells
    return tidy


def _decimal_points(cells: list[str], name: str, changes: list[Change]) -> list[str]:
    """A column with nothing but the likes of 1,234 stays text: that may be a thousand, or one."""
    commas = [cell for cell in cells if "," in cell]
    if all(map(_THOUSANDS.fullmatch, commas)) or not all(NUMBER.match(cell) for cell in cells if cell):
        return cells
    record(changes, "renamed", "number", f"decimal comma, in '{name}'", commas)
    return [cell.replace(",", ".") for cell in cells]


def _one_spelling(cells: list[str], name: str, changes: list[Change]) -> list[str]:
    usual: dict[str, str] = {}
    counts = Counter(cells)
    for spelling, _ in counts.most_common():
        usual.setdefault(spelling.casefold(), spelling)
    merged = (f"{cell} → {usual[cell.casefold()]}" for cell in counts if usual[cell.casefold()] != cell)
    record(changes, "merged", "label", f"differs only in letter case, in '{name}'", merged)
    return [usual[cell.casefold()] for cell in cells]
