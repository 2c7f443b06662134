"""The sample sheet as a grid to fill in. assets/labels.js keeps its unsaved edits, and undoes them."""

import secrets
from typing import Any

import dash_mantine_components as dmc
from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html, no_update
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate
from flask import request
from pydantic import TypeAdapter, ValidationError

from cpgdash import intake
from cpgdash.errors import InputError
from cpgdash.web.components import Topic, card, icon, table
from cpgdash.web.context import access, notify, reload_page, route, url
from cpgdash.web.pages.dataset.parts import DATASET
from cpgdash.web.pages.dataset.pasting import Paste, place
from cpgdash.workspace import StoredDataset
from cpgdash.workspace.items.labels import EditConflict, LabelEdit, save_labels, source_column

GRID, PASTE = "dataset-grid", "/labels/paste"
_HELP = (
    "Click a cell and type, or paste cells from Excel. Copy the headings and the sample ids along with them, and each "
    "cell finds its place. Ctrl+D repeats the cell above. A column that is left empty is dropped."
)


def _column(number: int, heading: str, *, editable: bool, longest: int) -> dict[str, Any]:
    look = {"field": f"c{number}", "headerName": heading, "cellDataType": "text", "suppressMovable": True}
    return look | {"editable": editable, "minWidth": min(300, max(110, 9 * len(heading) + 40, 8 * longest + 36))}


def _controls() -> Component:
    named: dict[str, Any] = {"aria-label": "Name of a new column"}
    adding = [
        dmc.TextInput(id="dataset-new-column", placeholder="Name of a new column", w=190, debounce=True, **named),
        dmc.Button("Add column", id="dataset-add-column", variant="default", leftSection=icon("plus")),
    ]
    quiet: dict[str, Any] = {"variant": "subtle", "color": "gray", "px": "xs", "disabled": True}
    saving = [
        dmc.Button("Undo", id="dataset-undo", **quiet),
        dmc.Button("Discard", id="dataset-discard", **quiet),
        dmc.Button("Save the labels", id="dataset-save-grid"),
    ]
    groups = [dmc.Group(adding, gap="xs", align="flex-start"), dmc.Group(saving, gap=4)]
    return dmc.Group(groups, justify="space-between", align="flex-start")


def layout(dataset: StoredDataset) -> Component:
    sheet, editable = intake.sheet_template(dataset.open()), dataset.editable
    fixed = (sheet.columns[0], source_column(dataset))
    columns = [
        _column(number, name, editable=editable and name not in fixed, longest=max(map(len, sheet[name])))
        for number, name in enumerate(sheet.columns)
    ]
    columns[0] |= {"pinned": "left", "flex": 0, "width": columns[0]["minWidth"]}
    rows: Any = sheet.set_axis([column["field"] for column in columns], axis=1).to_dict("records")
    options = {"enterNavigatesVerticallyAfterEdit": True, "stopEditingWhenCellsLoseFocus": True}
    if not editable:
        return card(table(GRID, columns, rows, name="sample sheet"), title="Labels", manual=Topic.GRID)
    for column in columns:
        column["cellClassRules"] = {"dataset-unsaved": "labelUnsaved(params)"}
    listeners = {"cellValueChanged": ["labelTyped(params)"]}
    return card(
        table(
            GRID,
            columns,
            rows,
            name="sample sheet",
            options=options,
            getRowId="params.data.c0",
            eventListeners=listeners,
        ),
        html.Div(id="dataset-grid-status", className="dataset-status", role="status"),
        _controls(),
        dcc.Store(id="dataset-grid-opened", data={"dataset": dataset.id, "paste": url(PASTE)}),
        dcc.Store(id="dataset-grid-edits"),
        dcc.Store(id="dataset-grid-saved"),
        title="Type the labels in" if dataset.open().samples.columns.empty else "Edit the labels",
        manual=Topic.GRID,
        description=_HELP,
        key=secrets.token_hex(4),  # a redrawn grid starts from the saved sheet
    )


def _place_paste() -> dict[str, Any]:
    try:
        return place(Paste.model_validate(request.get_json())).model_dump()
    except ValidationError:
        return {"error": "The grid is out of date. Reload the page."}
    except InputError as refusal:
        return {"error": str(refusal)}


def register(app: Dash) -> None:
    route(app, PASTE, methods=("POST",))(_place_paste)

    def in_browser(name: str, *wiring: Any, at_once: bool = False) -> None:
        app.clientside_callback(ClientsideFunction("labels", name), *wiring, prevent_initial_call=not at_once)

    new_column, opened = "dataset-new-column", Input("dataset-grid-opened", "data")
    shown = Output(GRID, "columnDefs"), Output(GRID, "rowData")
    in_browser("open", *shown, opened, State(GRID, "columnDefs"), State(GRID, "rowData"), at_once=True)
    in_browser(
        "addColumn",
        Output(new_column, "value"),
        Output(new_column, "error"),
        Input("dataset-add-column", "n_clicks"),
        Input(new_column, "n_submit"),
        State(new_column, "value"),
    )
    in_browser("undo", Input("dataset-undo", "n_clicks"))
    in_browser("discard", Input("dataset-discard", "n_clicks"))
    in_browser("toSave", Output("dataset-grid-edits", "data"), Input("dataset-save-grid", "n_clicks"))
    in_browser("saved", Input("dataset-grid-saved", "data"))

    @app.callback(
        Output("dataset-grid-saved", "data"),
        Input("dataset-grid-edits", "data"),
        DATASET,
        running=[(Output("dataset-save-grid", "loading"), True, False)],
        prevent_initial_call=True,
    )
    def save(sent: dict[str, Any] | None, dataset_id: str) -> Any:
        dataset = access().dataset(dataset_id)
        if not sent:
            raise PreventUpdate
        dataset.require_editable()
        try:
            save_labels(dataset, TypeAdapter(list[LabelEdit]).validate_python(sent["edits"]))
        except EditConflict as conflict:
            notify(f"{conflict} The grid now shows your edits on the newest sheet.", error=True)
            reload_page()
            return no_update
        notify("The labels are saved.")
        reload_page()
        return sent["clicks"]
