"""Not tuned into existence: the runs that were tried, and the sealed hold-out."""

import time
from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, ctx
from dash.development.base_component import Component

from cpgdash.analysis import Result
from cpgdash.analysis.checks import Check
from cpgdash.analysis.external.validation import validate_sealed
from cpgdash.errors import counted
from cpgdash.figures.external_validation import SEALED, runs_tried, validation_exhibits
from cpgdash.web.components import Topic, alert, card, icon, link, listing, note
from cpgdash.web.components.tabs import tab_path
from cpgdash.web.context import access
from cpgdash.web.pages.results.external_validation import validation_alert
from cpgdash.web.pages.results.parts import RUN, exhibit_card, show_check
from cpgdash.web.pages.results.verdicts import sealed_validation
from cpgdash.workspace import StoredDataset, StoredRun

_TITLE = "The sealed hold-out"
_MOST_RUNS = 12


def _offer(run: StoredRun) -> list[Any]:
    if not access().dataset(run.dataset.id).editable:
        return [note("Only the dataset's owner can open it.")]
    warning = (
        f"The {counted(len(run.sealed), 'sealed sample')} will be scored with this run's panel. The opening is "
        "recorded for good, and shown with every run on this dataset. They are a fair test only once, so open them "
        "for the run that you mean to report."
    )
    buttons = [
        dmc.Button("Not yet", id="results-keep-sealed", variant="default"),
        dmc.Button("Open and record", id="results-open"),
    ]
    dialog = dmc.Modal(
        [dmc.Text(warning, size="sm"), dmc.Group(buttons, justify="flex-end", mt="md")],
        title="Open the sealed hold-out?",
        id="results-open-dialog",
        centered=True,
        withCloseButton=False,
    )
    return [dmc.Group(dmc.Button("Open it for this run", id="results-ask-open", leftSection=icon("lock"))), dialog]


def _found(run: StoredRun) -> str:
    validation = sealed_validation(run) if run.has_result else None
    if validation is None:
        return ""
    if validation.score is None:
        return "no call"
    among = f", on {validation.scored:,} of {counted(validation.samples, 'sample')}" * (
        validation.scored < validation.samples
    )
    return validation.target.metric.format.text(validation.score) + among


def openings(dataset: StoredDataset) -> Component:
    """That a private run opened it is told, but not its name or what it found."""
    visible, rows = {other.id: other for other in access().runs(dataset=dataset.id)}, []
    for opening in dataset.openings:
        when, other = time.strftime("%d %b %Y, %H:%M", time.localtime(opening.at)), visible.get(opening.run)
        name = link(other.name, tab_path(other, "trust", check="tuned")) if other else "A deleted or private run"
        rows.append([when, name, _found(other) if other else ""])
    return listing(["Opened", "For", "Found"], rows)


def _hold_out(run: StoredRun) -> Component:
    if not run.sealed:
        text = (
            "This dataset has none. One can be sealed on a dataset's page, until its first run; it then gives a "
            "figure that no amount of tuning has touched."
        )
        return card(title=_TITLE, manual=Topic.SEALED, description=text)
    outcome = sealed_validation(run)
    return card(
        *([validation_alert("Opened for this run", outcome)] if outcome else _offer(run)),
        alert(caveat, tone="warning") if (caveat := run.dataset.seal_caveat) else None,
        openings(run.dataset) if run.dataset.openings else None,
        title=_TITLE,
        manual=Topic.SEALED,
        description=f"{counted(len(run.sealed), 'sample')} that no run has used.",
        id="results-sealed",
    )


def evidence(run: StoredRun, result: Result, _check: Check) -> list[Any]:
    target, outcome = result.target.name, sealed_validation(run)
    rivals = [other for other in access().runs(dataset=run.dataset.id) if other.id != run.id and other.has_result]
    rivals = [other for other in rivals if other.record["settings"]["study"]["target"] == target][: _MOST_RUNS - 1]
    tried = runs_tried(result, [(other.name, other.result()) for other in rivals], tried=run.dataset.runs_tried(target))
    opened = validation_exhibits(result, [(SEALED, outcome)] if outcome else [], check="tuned")
    return [_hold_out(run), *map(exhibit_card, [*opened, tried])]


def register(app: Dash) -> None:
    @app.callback(
        Output("results-open-dialog", "opened"),
        Input("results-ask-open", "n_clicks"),
        Input("results-keep-sealed", "n_clicks"),
        prevent_initial_call=True,
    )
    def ask(*_clicks: int | None) -> bool:
        return ctx.triggered_id == "results-ask-open"

    @app.callback(
        Input("results-open", "n_clicks"),
        RUN,
        prevent_initial_call=True,
        running=[(Output("results-open", "loading"), True, False)],
    )
    def open_hold_out(clicks: int | None, run_id: str) -> None:
        if not clicks:
            return
        run = access().run(run_id)
        dataset = access().dataset(run.dataset.id)
        dataset.require_editable()
        if sealed_validation(run) is None:
            dataset.record_opening(run, validate_sealed(run.result(), run.open_dataset(), run.sealed).model_dump())
        show_check(run, "tuned")
