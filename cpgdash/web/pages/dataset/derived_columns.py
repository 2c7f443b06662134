"""The overview's card of derived columns, where the user can also add a published score."""

from collections.abc import Sequence
from typing import Any

import dash_mantine_components as dmc
from dash import ClientsideFunction, Dash, Input, Output, State, html, set_props
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from cpgdash import derived
from cpgdash.errors import InputError
from cpgdash.web.components import Files, Topic, alert, card, tokens, upload_box
from cpgdash.web.components.form import fold
from cpgdash.web.context import access
from cpgdash.web.pages.dataset.parts import DATASET, entry, ledger
from cpgdash.workspace import StoredDataset
from cpgdash.workspace.items.labels import LabelEdit, save_labels

_BUTTON, _FILE = "dataset-add-score", "dataset-score-file"


def _box() -> Component:
    return upload_box(_FILE, "Published score", "CSV or Excel, with a column of CpGs and a column of weights")


def _entries(offered: Sequence[derived.DerivedColumn]) -> list[Component]:
    """An entry for each note. Columns that share one are listed under their family."""
    by_note: dict[str, list[derived.DerivedColumn]] = {}
    for column in offered:
        by_note.setdefault(column.note, []).append(column)
    return [
        entry(first.family.capitalize() if more else first.name, note, []) for note, (first, *more) in by_note.items()
    ]


def layout(dataset: StoredDataset, offered: Sequence[derived.DerivedColumn]) -> Component:
    adding = fold(
        "Add a published score",
        html.Div(_box(), id="dataset-score-box"),
        dmc.Group(dmc.Button("Add the score", id=_BUTTON, variant="default", disabled=True)),
        html.Div(id="dataset-score-outcome"),
        hint="It becomes a column of the sample sheet",
    )
    return card(
        ledger(_entries(offered), otherwise="Cell shares, sex, ages and smoking cannot be derived from this dataset."),
        adding if dataset.editable and not dataset.open().samples.columns.empty else None,
        title="Derived columns",
        manual=Topic.DERIVED,
        description="Computed from each sample's own betas. Use them like the columns of the sample sheet.",
    )


def _add(dataset: StoredDataset, token: str) -> derived.DerivedColumn:
    """Store the uploaded score as a column of a new sheet version."""
    opened, path = dataset.open(), access().uploads.path(token)
    column = derived.score_column(opened, path, access().annotation(), dataset.workspace.config)
    cells = zip(opened.samples.index, column.cells, strict=True)
    save_labels(dataset, [LabelEdit(sample, column.name, "", cell) for sample, cell in cells])
    return column


def register(app: Dash) -> None:
    app.clientside_callback(
        ClientsideFunction("datasets", "anyEmpty"), Output(_BUTTON, "disabled"), Input(_FILE, "data")
    )

    @app.callback(
        Output("dataset-score-outcome", "children"),
        Output("dataset-score-box", "children"),
        Input(_BUTTON, "n_clicks"),
        DATASET,
        State(_FILE, "data"),
        running=[(Output(_BUTTON, "loading"), True, False)],
        prevent_initial_call=True,
    )
    def add(clicks: int | None, dataset_id: str, uploaded: Files) -> tuple[Any, Component]:
        if not (clicks and uploaded):
            raise PreventUpdate
        dataset, token = access().dataset(dataset_id), tokens(uploaded)[0]
        dataset.require_editable()
        try:
            column = _add(dataset, token)
        except InputError as refusal:
            outcome = alert(str(refusal), title="The score was not added")
        else:
            columns = list(derived.extended(dataset.open(), access().annotation()))
            set_props("dataset-colour", {"data": columns, "value": column.name})
            outcome = alert(
                f"{column.note} The plots above are now coloured by it.", title="The score was added", tone="good"
            )
        access().uploads.discard(token)
        return outcome, _box()
