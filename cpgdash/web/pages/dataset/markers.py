"""Overruling which labels stand for "no value", such as `Unknown` or `-`."""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, State
from dash.development.base_component import Component

from cpgdash.errors import counted
from cpgdash.intake.report import Marker
from cpgdash.web.components import Topic, card
from cpgdash.web.context import access, launch, notify, reload_page
from cpgdash.web.pages.dataset.parts import DATASET
from cpgdash.workspace import StoredDataset


def _markers(dataset: StoredDataset) -> tuple[list[Marker], list[Marker]]:
    """The markers in the sheet's columns, and in the matrix's own columns that are still in use."""
    report, in_use = dataset.report(), dataset.open().samples.columns
    if report.sheet is None:
        return [], report.markers
    own = [marker for marker in report.markers if marker.column in in_use and marker.column not in report.sheet.columns]
    return report.sheet.markers if dataset.sheet_files else [], own


def layout(dataset: StoredDataset) -> Component | None:
    markers = [marker for part in _markers(dataset) for marker in part]
    if not markers:
        return None
    ticks = [
        dmc.Checkbox(
            label=f"'{marker.label}' in {marker.column} ({counted(marker.count, 'sample')})",
            value=marker.entry,
            radius="sm",
        )
        for marker in markers
    ]
    named: dict[str, Any] = {"aria-label": "Labels that count as no value"}
    blanked = [marker.entry for marker in markers if marker.blanked]
    return card(
        dmc.CheckboxGroup(dmc.Box(ticks, className="dataset-markers"), id="dataset-markers", value=blanked, **named),
        dmc.Group(dmc.Button("Apply", id="dataset-apply-markers", variant="default")),
        title="Labels that mean “no value”",
        manual=Topic.NO_VALUE,
        description="A ticked label counts as a blank cell. Untick one that is a real class.",
    )


def register(app: Dash) -> None:
    @app.callback(
        Input("dataset-apply-markers", "n_clicks"),
        DATASET,
        State("dataset-markers", "value"),
        running=[(Output("dataset-apply-markers", "loading"), True, False)],
        prevent_initial_call=True,
    )
    def apply(clicks: int | None, dataset_id: str, ticked: list[str]) -> None:
        if not clicks:
            return
        dataset = access().dataset(dataset_id)
        dataset.require_editable()
        of_sheet, of_matrix = _markers(dataset)
        if dataset.setback:
            dataset.keep_reading()
        changed = {marker.entry for marker in [*of_sheet, *of_matrix] if marker.blanked != (marker.entry in ticked)}
        blank, keep = changed & set(ticked), changed - set(ticked)
        options = dataset.options.changed(
            {
                "blank_labels": sorted(set(dataset.options.blank_labels) - keep | blank),
                "keep_labels": sorted(set(dataset.options.keep_labels) - blank | keep),
            }
        )
        if any(marker.entry in changed for marker in of_matrix):
            dataset.read_again(options)
            launch()
        elif changed:
            dataset.add_sheet(options=options)
            notify("The labels are saved.")
        reload_page()
