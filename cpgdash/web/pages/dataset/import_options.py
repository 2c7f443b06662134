"""Importing the stored files again with other options, set by answering a question or through a form."""

import re
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Dash, Input, Output, State, ctx, dcc, html
from dash.development.base_component import Component
from pydantic.fields import FieldInfo

from cpgdash.intake import FileOptions, ImportOptions
from cpgdash.intake.formats.idat.design import MANIFEST_SETTING
from cpgdash.intake.formats.idat.reader import IDAT_NAME
from cpgdash.settings.labels import with_labels
from cpgdash.web.components import Topic, alert, card, icon, link_button, note
from cpgdash.web.components.form import Form, entry_of, grid, store_id, value_of
from cpgdash.web.context import access, launch, reload_page
from cpgdash.web.pages.dataset.parts import DATASET, column_select, question
from cpgdash.workspace import StoredDataset
from cpgdash.workspace.items.queued import Status

FORM = "reading"
_FIELDS = ImportOptions.model_fields
_SEQUENCING = ("min_depth", "min_covered", "coordinates")
_ABOUT_COLUMNS = ("id_column", "keep_columns", "drop_columns")
_IDAT = ("idat_correction", "detection_p")
_FREE_OF_SEAL = ("values", *_IDAT)


def setback(dataset: StoredDataset) -> Component | None:
    """The import's question, or why a re-import is not in use. `job_panel` reports a failed first import."""
    status = dataset.setback
    if status is None or (dataset.ready and not dataset.editable):
        return None
    keep = dmc.Button("Keep the earlier reading", id="dataset-keep-reading", variant="default")
    if status.state == "question":
        choices = status.choices if dataset.editable else {}
        asked_by = dcc.Store(id="dataset-asked-by", data=status.ticket)
        return question("matrix", status.error, choices, asked_by, *([keep] if dataset.ready else []))
    if not dataset.ready:
        return manifest_wanted() if lacks_manifest(dataset) else None
    body = [html.Div(with_labels(status.error) or "The new reading was cancelled."), dmc.Group(keep, mt="sm")]
    return alert(body, title="It was not read again, and the earlier reading stays in use", tone="warning")


def lacks_manifest(dataset: StoredDataset) -> bool:
    return dataset.state == "failed" and dataset.status.setting == MANIFEST_SETTING


def manifest_wanted() -> Component:
    who = "Add the manifest" if access().user.admin else "Ask an administrator to add the manifest"
    words = html.Div(f"{who}, which the lab needs only once. That page then offers to import these files.")
    way = dmc.Group(link_button("Go to Annotation", "/annotation", icon_name="book"), mt="sm")
    return alert([words, way], title="Your IDAT files are kept", tone="info")


def _file_names(dataset: StoredDataset) -> list[str]:
    """The files that were given, and those inside them as far as they are known."""
    read = [file.name for file in dataset.report().files] if dataset.ready else []
    at_fault = [dataset.setback.file] if dataset.setback and dataset.setback.file else []
    given = dataset.matrix_names
    return read if len(read) == 1 else list(dict.fromkeys([*given, *read, *at_fault]))


def _offers(dataset: StoredDataset, name: str) -> dict[str, list[str]]:
    """The choices for the column fields. There are none before the file has been read, so names are then typed."""
    files = dataset.report().files if dataset.ready else []
    columns = list(dict.fromkeys(column for file in files if file.name == name for column in file.columns if column))
    return dict.fromkeys(_ABOUT_COLUMNS, columns) if columns else {}


def _only_idat(dataset: StoredDataset) -> bool:
    """Whether all its samples come from IDAT files. Their options hold for all files, so that all are made alike."""
    return dataset.ready and len((report := dataset.report()).arrays) == report.samples


def _fields(dataset: StoredDataset) -> dict[str, FieldInfo]:
    """The options that apply to the dataset's kind of files, and that its seal leaves free."""
    if dataset.report().sequenced if dataset.ready else dataset.setback and dataset.setback.setting in _SEQUENCING:
        keys = [*_SEQUENCING, "values"]
    elif _only_idat(dataset):
        keys = [*_IDAT]
    else:
        keys = [key for key in FileOptions.model_fields if key not in (*_SEQUENCING, "idat_correction")]
    return {key: _FIELDS[key] for key in keys if key in _FREE_OF_SEAL or not dataset.sealed}


def _options(dataset: StoredDataset, name: str) -> ImportOptions:
    """The options in force for a file, including those that were given for its archive."""
    read = {file.name for file in dataset.report().files} if dataset.ready else set()
    archives = [given for given in dataset.matrix_names if given not in read]
    inside_one = len(archives) == 1 and name not in dataset.matrix_names
    return dataset.options.model_copy(update=dataset.options.stated_for(name, archives[0] if inside_one else ""))


def _form(dataset: StoredDataset, name: str) -> list[Any]:
    offers, options = _offers(dataset, name), _options(dataset, name)
    fields = _fields(dataset)
    entries = {key: entry_of(info, getattr(options, key), offered=key in offers) for key, info in fields.items()}
    form = Form(FORM, entries, offers)
    return [
        html.Div(grid(*(form.field(key, info) for key, info in fields.items())), key=name),
        *form.stores(),
        dcc.Store(id="dataset-form-file", data=name),
    ]


def _idat_fault(status: Status | None) -> bool:
    return bool(status and status.state == "failed" and IDAT_NAME.search(status.file or ""))


def layout(dataset: StoredDataset) -> Component | None:
    if not dataset.ready and _idat_fault(dataset.setback):
        return None  # no option mends it
    names = _file_names(dataset)
    first = (dataset.setback and dataset.setback.file) or names[0]
    but = " The depth and the share hold for all." * ("min_depth" in _fields(dataset))
    about = f"What you choose below holds for this file alone.{but}"
    which = column_select("dataset-file", "File", names, first, description=about, maw=420)
    return card(
        which if len(names) > 1 and not _only_idat(dataset) else None,
        html.Div(_form(dataset, first), id="dataset-reading-form"),
        note("The seal fixes which rows and columns are read.") if dataset.sealed else None,
        dmc.Group(dmc.Button("Read again", id="dataset-read-again", leftSection=icon("restore"), variant="default")),
        title="Read it another way",
        manual=Topic.IMPORT_REPORT,
        description="The files are kept, so there is no need to upload them again."
        + (" Earlier runs keep their reading." if dataset.ready else " Put commas between the names of columns."),
    )


def _value(key: str, entry: Any) -> Any:
    """An entry's value. Lists of columns are split at commas and new lines only, since names may contain spaces."""
    if key.endswith("_columns") and isinstance(entry, str):
        return [name.strip() for name in re.split(r"[,\n]", entry) if name.strip()]
    return value_of(_FIELDS[key], entry)


def _read_again(dataset: StoredDataset, changes: dict[str, Any], file: str | None) -> None:
    dataset.read_again(dataset.options.changed(changes, file=file))
    launch()
    reload_page()


def register(app: Dash) -> None:
    @app.callback(
        Input({"answer": "matrix", "choice": ALL}, "n_clicks"),
        DATASET,
        State("dataset-asked-by", "data", allow_optional=True),
        prevent_initial_call=True,
    )
    def answer(clicks: list[int | None], dataset_id: str, ticket: str | None) -> None:
        dataset = access().dataset(dataset_id)
        asked = dataset.setback
        if not any(clicks) or not isinstance(pressed := ctx.triggered_id, dict):
            return
        if asked and asked.setting and asked.ticket == ticket and pressed["choice"] in asked.choices:
            _read_again(dataset, {asked.setting: pressed["choice"]}, asked.file)
        else:  # another tab has answered it
            reload_page()

    @app.callback(Input("dataset-keep-reading", "n_clicks"), DATASET, prevent_initial_call=True)
    def keep(clicks: int | None, dataset_id: str) -> None:
        if clicks:
            access().dataset(dataset_id).keep_reading()
            reload_page()

    @app.callback(
        Output("dataset-reading-form", "children"), Input("dataset-file", "value"), DATASET, prevent_initial_call=True
    )
    def show_file(name: str, dataset_id: str) -> list[Any]:
        return _form(access().dataset(dataset_id), name)

    @app.callback(
        Input("dataset-read-again", "n_clicks"),
        DATASET,
        State(store_id(FORM, "entries"), "data"),
        State("dataset-form-file", "data"),
        running=[(Output("dataset-read-again", "loading"), True, False)],
        prevent_initial_call=True,
    )
    def overrule(clicks: int | None, dataset_id: str, entries: dict[str, Any], file: str) -> None:
        if clicks:
            dataset = access().dataset(dataset_id)
            fields = (key for key in _fields(dataset) if key in entries)
            shown = _options(dataset, file).model_dump(mode="json")
            typed = {key: _value(key, entries[key]) for key in fields}
            changes = {key: value for key, value in typed.items() if value != shown[key]}
            _read_again(dataset, changes, None if _only_idat(dataset) else file)
