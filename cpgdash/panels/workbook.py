"""Tables as an Excel workbook in which text stays text."""

from collections.abc import Mapping
from io import BytesIO

import pandas as pd

_WIDEST = 600  # pixels; a longer note would push the other columns off the screen


def workbook(sheets: Mapping[str, pd.DataFrame]) -> bytes:
    from xlsxwriter import Workbook

    content = BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        bold = book.add_format({"bold": True, "bottom": 1})
        for name, table in sheets.items():
            sheet = book.add_worksheet(name)
            for column, (header, cells) in enumerate(table.items()):
                # Not `write`, which takes some text for a formula whatever the workbook's options say.
                sheet.write_string(0, column, header, bold)
                for row, cell in enumerate(cells.tolist(), 1):
                    if not pd.isna(cell) and cell != "":
                        (sheet.write_string if isinstance(cell, str) else sheet.write_number)(row, column, cell)
            sheet.freeze_panes(1, 1)
            sheet.autofit(_WIDEST)
    return content.getvalue()
