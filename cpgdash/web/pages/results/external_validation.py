"""Holds elsewhere: score the frozen panel on another dataset."""

from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import ALL, Dash, Input, Output, State, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from cpgdash import panels
from cpgdash.analysis import Result
from cpgdash.analysis.checks import Check
from cpgdash.analysis.external.records import (
    LONGEST_REASON,
    StoredValidation,
    Validation,
    keep_validation,
    withdraw_validation,
)
from cpgdash.analysis.external.validation import UnmatchedLabel, likeliest_event, unmatched_labels, validate_on
from cpgdash.errors import InputError, counted
from cpgdash.figures.external_validation import validation_exhibits, validation_name
from cpgdash.outcomes.classes import MOST_CLASSES
from cpgdash.outcomes.events import event_labels, likely_event
from cpgdash.web.components import Topic, alert, card, empty_state, link, note
from cpgdash.web.context import access
from cpgdash.web.pages.results.parts import RUN, choice, exhibit_card, frame_table, show_check
from cpgdash.web.pages.results.verdicts import visible_validations
from cpgdash.workspace import StoredRun

_TONES: dict[str, Any] = {"pass": "good", "warn": "warning", "fail": "error", "open": "info"}
_MATCH = "results-other-match"
_EVENT, _EVENT_VALUES = "results-other-event", "results-other-event-values"


def validation_alert(title: str, validation: Validation) -> Component:
    return alert(validation.verdict, title=title, tone=_TONES[validation.status])


def _unseen(validation: Validation) -> Component:
    rows = [
        (label, called, count) for label, calls in validation.unseen_classes.items() for called, count in calls.items()
    ]
    return card(
        frame_table(
            "unseen", pd.DataFrame(rows, columns=["Label", "Called", "Samples"]), name="Unseen classes", most_rows=6
        ),
        title="Labels that are none of the panel's classes",
        manual=Topic.EXTERNAL_VALIDATION,
        description="The panel has to call these samples one of its own classes. They are not in the figure.",
    )


def _matches(result: Result, labels: list[UnmatchedLabel]) -> list[Component]:
    """A list of the panel's classes for each label. Its id names the label, so an answer cannot reach another."""
    if not labels:
        return []
    if len(labels) > MOST_CLASSES:
        return [note(f"This column has {len(labels):,} labels that are none of the panel's classes. Pick another.")]
    lists = [
        choice(
            f"{each.label} ({counted(each.samples, 'sample')})",
            {name: name for name in result.target.classes},
            each.suggested,
            id={"type": _MATCH, "label": each.label.encode().hex()},
            placeholder="Leave out",
            clearable=True,
            clearButtonProps={"aria-label": f"Leave out {each.label}"},
        )
        for each in labels
    ]
    text = "These labels are none of the panel's classes. Pick the class that each one means, or leave it out."
    text += " Those spelt like a class are filled in." * any(each.suggested for each in labels)
    return [dmc.Text(text, size="sm"), html.Div(lists, className="label-matches")]


def _withdrawal(standing: list[StoredValidation]) -> Component:
    tests = {validation.id: validation_name(validation) for validation in standing}
    only = standing[0].id if len(standing) == 1 else None
    limit: Any = {"maxLength": LONGEST_REASON}
    fields = [
        choice("Test", tests, only, id="results-mistaken", placeholder="Pick a test", flex=2, miw=180),
        dmc.TextInput(label="Why it was a mistake", id="results-mistake", inputProps=limit, flex=3, miw=200),
        dmc.Button("Withdraw it", id="results-withdraw", variant="default"),
    ]
    text = "It stops counting, but stays listed here and in the report, with who withdrew it, when and why."
    return card(
        dmc.Group(fields, align="flex-end", gap="sm"),
        title="Withdraw a mistaken test",
        manual=Topic.EXTERNAL_VALIDATION,
        description=text,
    )


def _event_fields(result: Result) -> Component:
    """Shown only for a run that has an event column."""
    fields = [
        choice("Its event column", {}, None, id=_EVENT, searchable=True, flex=1, miw=150),
        dmc.MultiSelect(
            label="Values that mean the event", id=_EVENT_VALUES, data=[], value=[], placeholder="Pick", flex=1, miw=200
        ),
    ]
    return html.Div(dmc.Group(fields, align="flex-end", gap="sm"), hidden=not result.settings.study.event)


def _form(run: StoredRun, result: Result) -> Component:
    datasets = {
        dataset.id: dataset.name for dataset in access().datasets() if dataset.ready and dataset.id != run.dataset.id
    }
    datasets[run.dataset.id] = "This dataset's samples that the run left out"
    fields = [
        choice("Dataset", datasets, None, id="results-other", placeholder="Pick a dataset", flex=3, miw=200),
        choice(
            "Its outcome column", {}, None, id="results-other-column", disabled=True, searchable=True, flex=2, miw=150
        ),
    ]
    hint = [
        "Sealed samples, and copies of this run's own, are never used. Is yours not listed? ",
        link("Add a dataset", "/"),
        ".",
    ]
    return card(
        dmc.Group(fields, align="flex-end", gap="sm"),
        _event_fields(result),
        dmc.Stack(id="results-other-matches", gap="xs"),
        dmc.Group([note(hint, flex=1, miw=200), dmc.Button("Score it", id="results-score-other")], gap="sm"),
        title="Score the panel on other samples",
        manual=Topic.EXTERNAL_VALIDATION,
    )


def evidence(run: StoredRun, result: Result, _check: Check) -> list[Any]:
    validations = visible_validations(run)
    if not run.editable and not validations:
        return [card(empty_state("Not tested yet", "Only the run's owner can score its panel on another dataset."))]
    pictures = validation_exhibits(
        result, [(validation_name(validation), validation) for validation in validations], check="elsewhere"
    )
    standing = [validation for validation in validations if not validation.withdrawn]
    withdrawn = [
        note([html.B(f"{validation_name(validation)}. "), validation.verdict])
        for validation in validations
        if validation.withdrawn
    ]
    return [
        *(validation_alert(validation_name(validation), validation) for validation in standing),
        _form(run, result) if run.editable else None,
        *map(exhibit_card, pictures),
        _unseen(standing[0]) if standing and standing[0].unseen_classes else None,
        _withdrawal(standing) if run.editable and standing else None,
        card(*withdrawn, title="Withdrawn tests", manual=Topic.EXTERNAL_VALIDATION, id="results-withdrawn")
        if withdrawn
        else None,
    ]


def _likeliest(result: Result, samples: pd.DataFrame) -> str | None:
    """The column of the outcome's name, or else the one that holds most of its classes."""
    if result.target.name in samples:
        return result.target.name
    if result.settings.study.event:
        return next((name for name in samples if likely_event(samples, name)), None)
    matches = samples.isin(result.target.classes).sum()
    return str(matches.idxmax()) if matches.any() else None


def _register_events(app: Dash, column: str) -> None:
    @app.callback(
        Output(_EVENT, "data"),
        Output(_EVENT, "value"),
        Input("results-other", "value"),
        Input(column, "value"),
        RUN,
        prevent_initial_call=True,
    )
    def offer_events(dataset_id: str | None, target: str | None, run_id: str) -> tuple[list[str], str | None]:
        asked = access().run(run_id).settings.study
        if not dataset_id or not asked.event:
            raise PreventUpdate
        samples = access().dataset(dataset_id).open().samples
        return list(samples.columns), likeliest_event(asked, samples, target or "")

    @app.callback(
        Output(_EVENT_VALUES, "data"),
        Output(_EVENT_VALUES, "value"),
        Input(_EVENT, "value"),
        Input("results-other", "value"),
        RUN,
        prevent_initial_call=True,
    )
    def offer_event_values(event: str | None, dataset_id: str | None, run_id: str) -> tuple[list[str], list[str]]:
        asked = access().run(run_id).settings.study
        if not dataset_id or not asked.event:
            raise PreventUpdate
        other = access().dataset(dataset_id)
        samples = other.open().samples.iloc[other.unsealed_columns()]
        if event not in samples:
            return [], []
        labels = sorted(set(samples[event]) - {""})[:MOST_CLASSES]
        as_in_run = [label for label in asked.event_values if event == asked.event and label in labels]
        return labels, as_in_run or event_labels(samples[event]) or []


def register(app: Dash) -> None:
    column = "results-other-column"
    _register_events(app, column)

    @app.callback(
        Output(column, "data"),
        Output(column, "value"),
        Output(column, "disabled"),
        Input("results-other", "value"),
        RUN,
        prevent_initial_call=True,
    )
    def offer_columns(dataset_id: str, run_id: str) -> tuple[list[str], str | None, bool]:
        result, samples = access().run(run_id).result(), access().dataset(dataset_id).open().samples
        return list(samples.columns), _likeliest(result, samples), False

    @app.callback(
        Output("results-other-matches", "children"),
        Input("results-other", "value"),
        Input(column, "value"),
        RUN,
        prevent_initial_call=True,
    )
    def offer_matches(dataset_id: str | None, target: str | None, run_id: str) -> list[Component]:
        if not dataset_id or not target:
            return []
        result, other = access().run(run_id).result(), access().dataset(dataset_id)
        return _matches(result, unmatched_labels(result, other.open(), target, other.unsealed_columns()))

    @app.callback(
        Input("results-score-other", "n_clicks"),
        State("results-other", "value"),
        State(column, "value"),
        State({"type": _MATCH, "label": ALL}, "id"),
        State({"type": _MATCH, "label": ALL}, "value"),
        State(_EVENT, "value"),
        State(_EVENT_VALUES, "value"),
        RUN,
        prevent_initial_call=True,
        running=[(Output("results-score-other", "loading"), True, False)],
    )
    def score(
        clicks: int | None,
        dataset_id: str | None,
        target: str | None,
        lists: list[dict[str, str]],
        classes: list[str | None],
        event: str | None,
        event_values: list[str] | None,
        run_id: str,
    ) -> None:
        if not clicks:
            return
        run = access().run(run_id)
        run.require_editable()
        if not dataset_id or not target:
            raise InputError("Pick a dataset, and the column of its sample sheet that holds the outcome.")
        result, other = run.result(), access().dataset(dataset_id)
        labels = (bytes.fromhex(each["label"]).decode() for each in lists)
        mapping = {label: name for label, name in zip(labels, classes, strict=True) if name}
        matched = panels.matched(result.frozen, other.open(), access().annotation())
        validation = validate_on(
            result,
            run.open_dataset(),
            matched,
            target,
            other.unsealed_columns(),
            sealed=run.sealed,
            mapping=mapping,
            event=event,
            event_values=event_values or (),
        )
        with run.editing():
            keep_validation(
                run.folder, result, validation, dataset=other.name, dataset_id=other.id, by=access().user.name
            )
        show_check(run, "elsewhere")

    @app.callback(
        Input("results-withdraw", "n_clicks"),
        State("results-mistaken", "value"),
        State("results-mistake", "value"),
        RUN,
        prevent_initial_call=True,
    )
    def withdraw(clicks: int | None, validation_id: str | None, reason: str | None, run_id: str) -> None:
        if not clicks:
            return
        run = access().run(run_id)
        with run.editing():
            if not validation_id:
                raise InputError("Pick the test to withdraw.")
            withdraw_validation(run.folder, run.result(), validation_id, by=access().user.name, reason=reason or "")
        show_check(run, "elsewhere")
