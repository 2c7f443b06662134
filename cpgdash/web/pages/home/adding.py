"""Adding a dataset from one's own files."""

from typing import Any

import dash_mantine_components as dmc
from dash import ClientsideFunction, Dash, Input, Output, State, html
from dash.development.base_component import Component

from cpgdash.web.components import Files, Topic, card, icon, tokens, upload_box
from cpgdash.web.context import access, go_to, launch
from cpgdash.workspace.items.base import LONGEST_NAME


def layout() -> Component:
    boxes = [
        upload_box(
            "home-matrix",
            "Beta matrix or raw files",
            "CSV, Excel, R or GEO; or a folder of IDAT or sequencing files. Zipped or not.",
            multiple=True,
        ),
        upload_box(
            "home-sheet",
            "Sample sheet",
            "CSV or Excel, with a row for each sample; one or several. It can also come later.",
            multiple=True,
        ),
    ]
    limit: dict[str, Any] = {"maxLength": LONGEST_NAME}
    last_step = [
        dmc.TextInput(id="home-name", label="Name", placeholder="The matrix's file name", inputProps=limit, flex=1),
        dmc.Button("Add dataset", id="home-add", disabled=True, rightSection=icon("arrow-right")),
    ]
    return card(
        html.Div(boxes, className="dataset-pair"),
        dmc.Checkbox(
            id="home-seal",
            label="Set some samples aside for a final test, before I see any plot (a sealed hold-out)",
            radius="sm",
        ),
        dmc.Group(last_step, align="flex-end"),
        title="Add your own data",
        manual=Topic.ADD_DATA,
        id="home-adding",
    )


def register(app: Dash) -> None:
    matrix, sheet = "home-matrix", "home-sheet"
    app.clientside_callback(
        ClientsideFunction("datasets", "cannotAdd"),
        Output("home-add", "disabled"),
        Input(matrix, "data"),
        Input(sheet, "data"),
    )

    @app.callback(
        Input("home-add", "n_clicks"),
        State(matrix, "data"),
        State(sheet, "data"),
        State("home-name", "value"),
        State("home-seal", "checked"),
        running=[(Output("home-add", "loading"), True, False)],
        prevent_initial_call=True,
    )
    def add(clicks: int | None, matrices: Files, sheets: Files, name: str | None, seal: bool | None) -> None:
        if not clicks:
            return
        dataset = access().add_dataset(name or "", tokens(matrices), tokens(sheets), seal_wanted=bool(seal))
        launch()
        go_to(dataset.path)
