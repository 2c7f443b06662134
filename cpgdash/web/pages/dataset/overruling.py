"""Reading the kept files again, another way: by the answer to a question, or by a form."""

import re
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Dash, Input, Output, State, ctx
from dash.development.base_component import Component
from pydantic import ValidationError

from cpgdash.errors import InputError
from cpgdash.intake import ImportOptions
from cpgdash.web.components import card, icon, note
from cpgdash.web.components.form import Form, entry_of, grid, store_id, value_of
from cpgdash.web.context import access, launch, reload_page
from cpgdash.web.pages.dataset.parts import DATASET, question
from cpgdash.workspace import StoredDataset
from cpgdash.workspace.datasets import FIXED_BY_SEAL

FORM = "reading"
_FIELDS = ("orientation", "values", "id_column", "keep_columns", "drop_columns", "detection_p", "table")
_ABOUT_COLUMNS = ("id_column", "keep_columns", "drop_columns")


def open_question(dataset: StoredDataset) -> Component | None:
    if dataset.state != "question":
        return None
    return question("matrix", dataset.status.error, dataset.status.choices if dataset.editable else {})


def _offers(dataset: StoredDataset) -> dict[str, list[str]]:
    """Until a file has been read its columns are not known, and are typed in."""
    files = dataset.report().files if dataset.ready else []
    columns = list(dict.fromkeys(column for file in files for column in file.columns if column))
    return dict.fromkeys(_ABOUT_COLUMNS, columns) if columns else {}


def layout(dataset: StoredDataset) -> Component:
    offers, options = _offers(dataset), dataset.options
    fields = {key: ImportOptions.model_fields[key] for key in _FIELDS if not (dataset.sealed and key in FIXED_BY_SEAL)}
    entries = {key: entry_of(info, getattr(options, key), offered=key in offers) for key, info in fields.items()}
    form = Form(FORM, entries, offers)
    return card(
        grid(*(form.field(key, info) for key, info in fields.items())),
        note("The seal fixes which rows and columns are read.") if dataset.sealed else None,
        dmc.Group(dmc.Button("Read again", id="dataset-read-again", leftSection=icon("restore"), variant="default")),
        *form.stores(),
        title="Read it another way",
        description="The files are kept, so there is no need to upload them again."
        + (" Earlier runs keep their reading." if dataset.ready else " Put commas between the names of columns."),
    )


def _value(key: str, entry: Any) -> Any:
    """A column's name may hold spaces, so only commas and new lines part a typed list of them."""
    if key.endswith("_columns") and isinstance(entry, str):
        return [name.strip() for name in re.split(r"[,\n]", entry) if name.strip()]
    return value_of(ImportOptions.model_fields[key], entry)


def _read_again(dataset: StoredDataset, changes: dict[str, Any]) -> None:
    try:
        options = ImportOptions.model_validate(dataset.options.model_dump() | changes)
    except ValidationError as error:
        fault = error.errors()[0]
        title = ImportOptions.model_fields[str(fault["loc"][0])].title
        raise InputError(f"{title} cannot be '{fault['input']}'. {fault['msg']}.") from None
    dataset.read_again(options)
    launch()
    reload_page()


def register(app: Dash) -> None:
    @app.callback(Input({"answer": "matrix", "choice": ALL}, "n_clicks"), DATASET, prevent_initial_call=True)
    def answer(clicks: list[int | None], dataset_id: str) -> None:
        dataset = access().dataset(dataset_id)
        if dataset.state == "question" and any(clicks) and isinstance(pressed := ctx.triggered_id, dict):
            _read_again(dataset, {str(dataset.status.setting): pressed["choice"]})

    @app.callback(
        Input("dataset-read-again", "n_clicks"),
        DATASET,
        State(store_id(FORM, "entries"), "data"),
        running=[(Output("dataset-read-again", "loading"), True, False)],
        prevent_initial_call=True,
    )
    def overrule(clicks: int | None, dataset_id: str, entries: dict[str, Any]) -> None:
        if clicks:
            dataset = access().dataset(dataset_id)
            _read_again(dataset, {key: _value(key, entries[key]) for key in _FIELDS if key in entries})
