"""The runs on a dataset."""

from typing import Any

from dash import Dash, Input, Output, State, dcc, html
from dash.development.base_component import Component

from cpgdash.web.components import Topic, card, empty_state, link, link_button
from cpgdash.web.components.paged import POLL_MS
from cpgdash.web.components.tabs import tab_path
from cpgdash.web.context import access
from cpgdash.web.pages.dataset.parts import DATASET, awaiting_seal, needs_sheet
from cpgdash.web.pages.runs import run_listing
from cpgdash.workspace import StoredDataset

LATEST = 3


def _shown(dataset_id: str, most: int | None) -> tuple[Component, int]:
    """The list, and the poll's `max_intervals` (0 if nothing is pending)."""
    runs = access().runs(dataset=dataset_id)[:most]
    return run_listing(runs, with_dataset=False), -1 if any(run.pending for run in runs) else 0


def _following(dataset: StoredDataset, most: int | None) -> list[Component]:
    content, polls = _shown(dataset.id, most)
    return [
        html.Div(content, id="dataset-runs"),
        dcc.Store(id="dataset-most-runs", data=most),
        dcc.Interval(id="dataset-runs-poll", interval=POLL_MS, max_intervals=polls),
    ]


def latest(dataset: StoredDataset) -> Component | None:
    count = len(access().runs(dataset=dataset.id))
    more = [link(f"All {count:,} runs", tab_path(dataset, "runs"), fz="sm")] if count > LATEST else []
    return card(*_following(dataset, LATEST), title="Latest runs", manual=Topic.RUNS, actions=more) if count else None


def layout(dataset: StoredDataset) -> list[Any]:
    if access().runs(dataset=dataset.id):
        return [card(*_following(dataset, None))]
    if dataset.open().samples.columns.empty:
        return [needs_sheet(dataset, "A run needs to know what each sample is.")]
    if dataset.awaits_seal:
        return [awaiting_seal(dataset)]
    text = "A run looks for a small panel of CpGs for one outcome, and tests it on samples that it has not seen."
    start = link_button("Start the first run", f"{dataset.path}/new-run")
    return [card(empty_state("No runs yet", text, start, icon_name="play"))]


def register(app: Dash) -> None:
    @app.callback(
        Output("dataset-runs", "children"),
        Output("dataset-runs-poll", "max_intervals"),
        Input("dataset-runs-poll", "n_intervals"),
        DATASET,
        State("dataset-most-runs", "data"),
        running=[(Output("dataset-runs-poll", "disabled"), True, False)],
        prevent_initial_call=True,
    )
    def refresh(_ticks: int, dataset_id: str, most: int | None) -> tuple[Component, int]:
        return _shown(access().dataset(dataset_id).id, most)
