"""Excel workbooks as grids of cells."""

import io
import re
import zipfile
from typing import Any

from cpgdash.errors import InputError
from cpgdash.intake.archives import Member
from cpgdash.intake.dataset import as_text
from cpgdash.intake.options import Limits

_EXTENT = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d+)"')


def worksheets(member: Member, limits: Limits) -> dict[str, list[list[str]]]:
    """The rows of each worksheet that has any, as text."""
    return {name: [as_text(row) for row in grid] for name, grid in typed_worksheets(member, limits).items()}


def typed_worksheets(member: Member, limits: Limits) -> dict[str, list[list[Any]]]:
    """The rows of each worksheet that has any. A blank cell is None."""
    from python_calamine import CalamineWorkbook

    content = member.whole(limits)
    try:
        limits.check("max_whole_gb", 8 * _most_cells(content), member.name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names)
        grids = {sheet.name: sheet.to_python(skip_empty_area=False, empty_as_none=True) for sheet in sheets}
    except (InputError, KeyboardInterrupt):
        raise
    except BaseException as error:  # the library's panics are not Exceptions
        raise InputError(
            f"{member.name} is damaged or has a password. Open it in Excel and save it again, or save it as CSV."
        ) from error
    if not any(grids.values()):
        raise InputError(f"{member.name} is empty. Check that it is the right file.")
    return {name: grid for name, grid in grids.items() if grid}


def _most_cells(content: bytes) -> int:
    """The largest worksheet's stated extent: one stray cell far away makes it take that much memory."""
    if not content.startswith(b"PK"):
        return 0
    most = 0
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for name in filter(re.compile(r"xl/worksheets/[^/]+\.xml").match, archive.namelist()):
            with archive.open(name) as sheet:
                if extent := _EXTENT.search(sheet.read(4096)):
                    columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(extent[1])))
                    most = max(most, columns * int(extent[2]))
    return most
