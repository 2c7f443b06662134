"""The sample sheet as a grid to fill in. assets/datasets.js lets a block of cells be pasted from a spreadsheet."""

from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html, no_update
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from cpgdash import intake
from cpgdash.errors import InputError
from cpgdash.web.components import card, icon, table
from cpgdash.web.context import access, notify, reload_page
from cpgdash.web.pages.dataset.parts import DATASET
from cpgdash.workspace import StoredDataset

GRID = "dataset-grid"
_HELP = (
    "Click a cell and type, or paste cells from Excel. If you copy the sample ids along with them, each row finds its "
    "sample in any order. Ctrl+D repeats the cell above. A column that is left empty is dropped."
)


def _column(number: int, heading: str, *, editable: bool, longest: int = 0) -> dict[str, Any]:
    look = {"field": f"c{number}", "headerName": heading, "cellDataType": "text", "suppressMovable": True}
    return look | {"editable": editable, "minWidth": min(300, max(110, 9 * len(heading) + 40, 8 * longest + 36))}


def _controls() -> Component:
    named: dict[str, Any] = {"aria-label": "Name of a new column"}
    adding = [
        dmc.TextInput(id="dataset-new-column", placeholder="Name of a new column", w=200, debounce=True, **named),
        dmc.Button("Add column", id="dataset-add-column", variant="default", leftSection=icon("plus")),
    ]
    return dmc.Group(
        [dmc.Group(adding, gap="xs", align="flex-start"), dmc.Button("Save the labels", id="dataset-save-grid")],
        justify="space-between",
        align="flex-start",
    )


def layout(dataset: StoredDataset) -> Component:
    sheet, editable = intake.sheet_template(dataset.open()), dataset.editable
    columns = [
        _column(number, name, editable=editable and number > 0, longest=max(map(len, sheet[name])))
        for number, name in enumerate(sheet.columns)
    ]
    columns[0] |= {"pinned": "left", "flex": 0, "width": columns[0]["minWidth"]}
    rows: Any = sheet.set_axis([column["field"] for column in columns], axis=1).to_dict("records")
    options = {
        "enterNavigatesVerticallyAfterEdit": True,
        "stopEditingWhenCellsLoseFocus": True,
        "undoRedoCellEditing": True,
    }
    cells = table(GRID, columns, rows, name="sample sheet", options=options, getRowId="params.data.c0")
    if not editable:
        return card(cells, title="Labels")
    return card(
        cells,
        html.Div(id="dataset-grid-status", className="dataset-status", role="status"),
        _controls(),
        dcc.Store(id="dataset-grid-cells"),
        title="Type the labels in" if dataset.open().samples.columns.empty else "Edit the labels",
        description=_HELP,
    )


def _save(dataset: StoredDataset, header: list[str], rows: list[list[str]]) -> None:
    if not any(cell.strip() for row in rows for cell in row[1:]):
        raise InputError("There is no label yet. Fill in at least one column, such as each sample's group.")
    options = dataset.options.model_copy(update={"sheet_id_column": header[0]})
    dataset.add_sheet(pd.DataFrame(rows, columns=header), options=options)


def register(app: Dash) -> None:
    @app.callback(
        Output(GRID, "columnDefs"),
        Output("dataset-new-column", "value"),
        Output("dataset-new-column", "error"),
        Input("dataset-add-column", "n_clicks"),
        Input("dataset-new-column", "n_submit"),
        State("dataset-new-column", "value"),
        State(GRID, "columnDefs"),
        prevent_initial_call=True,
    )
    def add_column(_clicks: int, _entered: int, name: str | None, columns: list[dict[str, Any]]) -> tuple[Any, ...]:
        name = (name or "").strip()
        if not name or name in (column["headerName"] for column in columns):
            return no_update, no_update, "There is such a column already." if name else "Give it a name first."
        return [*columns, _column(len(columns), name, editable=True)], "", None

    app.clientside_callback(
        ClientsideFunction("datasets", "gridCells"),
        Output("dataset-grid-cells", "data"),
        Input("dataset-save-grid", "n_clicks"),
        prevent_initial_call=True,
    )

    @app.callback(
        Input("dataset-grid-cells", "data"),
        DATASET,
        running=[(Output("dataset-save-grid", "loading"), True, False)],
        prevent_initial_call=True,
    )
    def save(cells: dict[str, Any] | None, dataset_id: str) -> None:
        dataset = access().dataset(dataset_id)
        if not cells:
            raise PreventUpdate
        _save(dataset, cells["header"], cells["rows"])
        notify("The labels are saved.")
        reload_page()
