"""Runs side by side. The address takes `runs=ID,ID`."""

from string import ascii_uppercase
from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, State, dcc, html, no_update
from dash.development.base_component import Component

from cpgdash.selection import SELECTORS
from cpgdash.web.components import alert, card, empty_state, link, link_button, listing, page, state_badge
from cpgdash.web.components.paged import POLL_MS
from cpgdash.web.context import access, go_to, query, reload_page
from cpgdash.web.pages.compare import cards
from cpgdash.web.pages.runs import run_outcome
from cpgdash.workspace import StoredRun

MOST = 8
TITLE = "Compare"


def _address(runs: list[StoredRun]) -> str:
    return f"/compare?runs={','.join(run.id for run in runs)}"


def _picker(runs: list[StoredRun], chosen: list[StoredRun]) -> Component:
    data: Any = [{"value": run.id, "label": f"{run.name} ({run.dataset.name})"} for run in runs]
    return dmc.MultiSelect(
        id="compare-runs",
        label="Runs to compare",
        placeholder="Add a run" if len(chosen) < MOST else f"At most {MOST} runs",
        data=data,
        value=[run.id for run in chosen],
        maxValues=MOST,
        searchable=True,
        hidePickedOptions=True,
        limit=100,
    )


def _rows(runs: list[StoredRun]) -> Component:
    def row(mark: str, run: StoredRun) -> list[Any]:
        choice = run.settings.selection
        method = "A given list" if choice.panel else SELECTORS[choice.method].label
        about = dmc.Text(f"{method} · {run.settings.study.target} · {run.dataset.name}", size="xs", c="dimmed")
        name = [html.B(mark, className="run-mark"), html.Div([link(run.name, run.path, fw=600), about])]
        again = link("Change and run again", f"{run.dataset.path}/new-run?from={run.id}", fz="sm")
        return [dmc.Group(name, gap="sm", wrap="nowrap"), state_badge(run), run_outcome(run), again]

    return listing(["Run", "State", "Result", ""], list(map(row, ascii_uppercase, runs)))


def _standing(runs: list[StoredRun]) -> list[list[bool]]:
    return [[run.has_result, run.pending] for run in runs]


def _next_step(runs: list[StoredRun], chosen: list[StoredRun]) -> Component:
    if any(run.pending for run in chosen):
        text = "Each run joins the comparison as it finishes. You can close this tab: they go on."
        return card(empty_state("Waiting for the runs", text, icon_name="clock"))
    first = (chosen or runs)[0]
    alike = [run for run in runs if run.dataset.id == first.dataset.id and run.has_result][:4]
    if len(alike) > 1:
        action = link_button("Compare the latest runs", _address(alike[::-1]))
    else:
        action = link_button("Change a run and run it again", f"{first.dataset.path}/new-run?from={first.id}")
    text = "See their scores, whether one is really better, which CpGs they share and which settings differ."
    return card(empty_state("Pick two or more finished runs", text, action, icon_name="compare"))


def _comparison(runs: list[StoredRun], chosen: list[StoredRun]) -> Component:
    marked = zip(ascii_uppercase, chosen, strict=False)
    done = [cards.Compared(mark, run, run.result()) for mark, run in marked if run.has_result]
    if len(done) < 2:
        return _next_step(runs, chosen)
    return html.Div(
        [part(done) for part in (cards.scores, cards.paired, cards.panels, cards.settings)], className="compared"
    )


def layout() -> Component:
    runs = {run.id: run for run in access().runs()}
    if not runs:
        text = "In a dataset's New run form, 'Run all methods' tries each one on the same folds and brings you here."
        return page(
            TITLE, card(empty_state("No runs yet", text, link_button("Choose a dataset", "/"), icon_name="compare"))
        )
    asked = list(dict.fromkeys(filter(None, query().get("runs", "").split(","))))[:MOST]
    chosen = [runs[run_id] for run_id in asked if run_id in runs]
    gone = "A run in this link is left out: it does not exist, is in the bin, or has not been shared with you."
    return page(
        TITLE,
        alert(gone, tone="info") if len(chosen) < len(asked) else None,
        card(_picker(list(runs.values()), chosen), html.Div(_rows(chosen), id="compare-list") if chosen else None),
        _comparison(list(runs.values()), chosen),
        dcc.Store(id="compare-standing", data=_standing(chosen)),
        dcc.Interval(id="compare-poll", interval=POLL_MS, disabled=not any(run.pending for run in chosen)),
        subtitle="Which method, or which setting, gives the better panel?",
    )


def register(app: Dash) -> None:
    @app.callback(Input("compare-runs", "value"), prevent_initial_call=True)
    def pick(run_ids: list[str] | None) -> None:
        go_to(_address([access().run(run_id) for run_id in run_ids or []]))

    @app.callback(
        Output("compare-list", "children"),
        Input("compare-poll", "n_intervals"),
        State("compare-runs", "value"),
        State("compare-standing", "data"),
        prevent_initial_call=True,
    )
    def follow(_ticks: int, run_ids: list[str], standing: list[list[bool]]) -> Any:
        visible = {run.id: run for run in access().runs()}
        runs = [visible[run_id] for run_id in run_ids or [] if run_id in visible]
        if _standing(runs) == standing:
            return _rows(runs)
        reload_page()
        return no_update
