"""Holds elsewhere: score the frozen panel on another dataset."""

from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import Dash, Input, Output, State
from dash.development.base_component import Component

from cpgdash.analysis import Result
from cpgdash.analysis.checks import Check
from cpgdash.analysis.elsewhere import Trial, keep_trial, try_elsewhere
from cpgdash.errors import InputError
from cpgdash.figures.trials import trial_exhibits, trial_name
from cpgdash.web.components import alert, card, empty_state, link, note
from cpgdash.web.context import access
from cpgdash.web.pages.results.parts import RUN, choice, exhibit_card, frame_table, show_check
from cpgdash.web.pages.results.verdicts import visible_trials
from cpgdash.workspace import StoredRun

_TONES: dict[str, Any] = {"pass": "good", "warn": "warning", "fail": "error", "open": "info"}


def trial_alert(title: str, trial: Trial) -> Component:
    return alert(trial["verdict"], title=title, tone=_TONES[trial["status"]])


def _unseen(trial: Trial) -> Component:
    rows = [
        (label, called, count) for label, calls in trial["unseen_classes"].items() for called, count in calls.items()
    ]
    return card(
        frame_table(
            "unseen", pd.DataFrame(rows, columns=["Class", "Called", "Samples"]), name="Unseen classes", most_rows=6
        ),
        title="Classes that the panel was never taught",
        description="It has to call them one of its own. They are not in the figure.",
    )


def _form(run: StoredRun) -> Component:
    datasets = {
        dataset.id: dataset.name for dataset in access().datasets() if dataset.ready and dataset.id != run.dataset.id
    }
    datasets[run.dataset.id] = "This dataset's samples that the run left out"
    fields = [
        choice("Dataset", datasets, None, id="results-other", placeholder="Pick a dataset", flex=3, miw=200),
        choice(
            "Its outcome column", {}, None, id="results-other-column", disabled=True, searchable=True, flex=2, miw=150
        ),
        dmc.Button("Score it", id="results-score-other"),
    ]
    hint = [
        "Sealed samples, and copies of this run's own, are never used. Is yours not listed? ",
        link("Add a dataset", "/"),
        ".",
    ]
    return card(dmc.Group(fields, align="flex-end", gap="sm"), note(hint), title="Score the panel on other samples")


def evidence(run: StoredRun, result: Result, _check: Check) -> list[Any]:
    trials = visible_trials(run)
    if not run.editable and not trials:
        return [card(empty_state("Not tested yet", "Only the run's owner can score its panel on another dataset."))]
    pictures = trial_exhibits(result, [(trial_name(trial), trial) for trial in trials], check="elsewhere")
    return [
        _form(run) if run.editable else None,
        *(trial_alert(trial_name(trial), trial) for trial in trials),
        *map(exhibit_card, pictures),
        _unseen(trials[0]) if trials and trials[0]["unseen_classes"] else None,
    ]


def _likeliest(result: Result, samples: pd.DataFrame) -> str | None:
    """The column of the outcome's name, or else the one that holds most of its classes."""
    if result.study.target in samples:
        return result.study.target
    matches = samples.isin(result.study.classes).sum()
    return str(matches.idxmax()) if matches.any() else None


def register(app: Dash) -> None:
    column = "results-other-column"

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
        Input("results-score-other", "n_clicks"),
        State("results-other", "value"),
        State(column, "value"),
        RUN,
        prevent_initial_call=True,
        running=[(Output("results-score-other", "loading"), True, False)],
    )
    def score(clicks: int | None, dataset_id: str | None, target: str | None, run_id: str) -> None:
        if not clicks:
            return
        run = access().run(run_id)
        run.require_editable()
        if not dataset_id or not target:
            raise InputError("Pick a dataset, and the column of its sample sheet that holds the outcome.")
        other = access().dataset(dataset_id)
        trial = try_elsewhere(
            run.result(), run.open_dataset(), other.open(), target, other.unsealed_columns(), sealed=run.sealed
        )
        keep_trial(run.folder, trial, dataset=other.name, dataset_id=other.id)
        show_check(run, "elsewhere")
