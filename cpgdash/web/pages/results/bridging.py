"""The Wet lab tab's card that bridges the panel to its assay."""

from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Dash, Input, Output, State, html
from dash.development.base_component import Component

from cpgdash import intake, panels
from cpgdash.errors import InputError
from cpgdash.panels.new_samples import options_for
from cpgdash.settings.labels import with_labels
from cpgdash.web.components import Files, Topic, alert, card, icon, note, tokens, upload_box
from cpgdash.web.context import access, download
from cpgdash.web.pages.results.parts import RUN, WRAPPED, choice, frame_table, waiting
from cpgdash.workspace import StoredRun

_LARGEST_UPLOAD = 50_000_000  # it is read while the browser waits
_UNITS = {"auto": "Work it out", "percent": "Percentages, 0 to 100", "beta": "Betas, 0 to 1"}
_FIELDS = [("results-readings", "data"), ("results-bridge-array", "value"), ("results-bridge-unit", "value")]


def bridge_card(run: StoredRun) -> Component:
    datasets = {found.id: found.name for found in access().datasets() if found.ready}
    own = run.dataset.id if run.dataset.id in datasets else None
    choices = [
        choice("The same samples on the array", datasets, own, id="results-bridge-array", placeholder="Pick a dataset"),
        choice("The readings are", _UNITS, "auto", id="results-bridge-unit"),
    ]
    hint = "A table with the panel's CpGs, and the samples under their ids on the array"
    return card(
        dmc.SimpleGrid(
            [upload_box("results-readings", "The assay's readings", hint, multiple=True), dmc.Stack(choices, gap="xs")],
            cols={"base": 1, "sm": 2},
        ),
        waiting(html.Div(id="results-bridged", role="status")),
        title="Bridge to the assay",
        manual=Topic.BRIDGING,
        description="Measure a dozen or more samples, of every kind, both on the array and with your assay. You then "
        "see which assays agree with the array, and get a panel that takes their readings.",
        id="results-bridge",
    )


def _bridging(run: StoredRun, files: Files, dataset_id: str | None, unit: Any) -> panels.Bridging:
    paths, panel, known = list(map(access().uploads.path, tokens(files))), run.result().frozen, access().annotation()
    if not paths or not dataset_id:
        raise InputError("Choose the assay's readings, and the dataset that has the same samples on the array.")
    if sum(path.stat().st_size for path in paths) > _LARGEST_UPLOAD:
        raise InputError("That is far more than an assay's readings. Upload a table of the panel's CpGs alone.")
    options = options_for(panel, known).changed({"values": unit})
    assay, array = intake.read(paths, options=options, expected=panel.probes, threads=1), access().dataset(dataset_id)
    opened = panels.matched(panel, array.open(), known)
    return panels.bridge(panel, opened, panels.matched(panel, assay, known), columns=array.unsealed_columns())


def _shown(found: panels.Bridging) -> Component:
    save = dmc.Button(
        "Download the bridged panel", id={"type": "results-bridge-save", "at": 0}, leftSection=icon("download")
    )
    use = note("Give it to the Score page as a panel file. It is for this assay's readings, and not for arrays.")
    parts = [
        alert(found.verdict, tone="error" if not found.usable else "warning" if found.failed else "good"),
        alert("\n".join(found.remarks), tone="info") if found.remarks else None,
        dmc.Group([save, use]) if found.usable else None,
        frame_table(
            "bridge", found.table(), name="Agreement per CpG", most_rows=10, looks={"Verdict": {"flex": 500, **WRAPPED}}
        ),
        note("Differences and errors are in percentage points. “After” leaves each sample out of its own bridge."),
    ]
    return dmc.Stack(parts, gap="sm")


def register(app: Dash) -> None:
    @app.callback(
        Output("results-bridged", "children"), *(Input(*field) for field in _FIELDS), RUN, prevent_initial_call=True
    )
    def compare(files: Files, dataset_id: str | None, unit: str, run_id: str) -> Component | None:
        try:
            return _shown(_bridging(access().run(run_id), files, dataset_id, unit)) if files else None
        except InputError as fault:
            return alert(with_labels(fault), title="These readings cannot be bridged")

    @app.callback(
        Input({"type": "results-bridge-save", "at": ALL}, "n_clicks"),
        *(State(*field) for field in _FIELDS),
        RUN,
        prevent_initial_call=True,
    )
    def save(clicks: list[int | None], files: Files, dataset_id: str | None, unit: str, run_id: str) -> None:
        if any(clicks):
            run = access().run(run_id)
            download(_bridging(run, files, dataset_id, unit).panel.to_json(), f"{run.name} bridged panel.json")
