"""The fold of a test with two classes: its cut-off, what it means at a prevalence, and whether to believe its risks."""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, State, html

from cpgdash.analysis import Result
from cpgdash.analysis.results.decision import Decision
from cpgdash.errors import InputError
from cpgdash.figures.clinical import decision_exhibits
from cpgdash.figures.view import ResultView
from cpgdash.web.components import Topic, card, note
from cpgdash.web.components.numbers import number_input, read_number
from cpgdash.web.context import access
from cpgdash.web.pages.results.parts import RUN, choice, exhibit_card, side_by_side
from cpgdash.web.pages.results.rerun import run_again
from cpgdash.workspace import StoredRun

_HELD = {"specificity": "Specificity: few false alarms", "sensitivity": "Sensitivity: few misses"}


def _share(typed: object, name: str) -> float:
    """From a typed percentage."""
    try:
        percent = read_number(str(typed or "").strip().removesuffix("%"))
    except InputError:
        percent = None
    if percent is None or not 0 < percent < 100:
        raise InputError(f"Type the {name} as a percentage above 0 and under 100, such as 0.5 or 95.")
    return percent / 100


def _pictures(result: Result, decision: Decision, prevalence: float) -> Any:
    return side_by_side(map(exhibit_card, decision_exhibits(ResultView(result), decision, prevalence)))


def _another(result: Result, decision: Decision) -> Any:
    held = "sensitivity" if decision.asked_sensitivity else "specificity"
    level = decision.asked_sensitivity or decision.asked_specificity or 0.95
    fields = [
        choice(
            "Positive class", {name: name for name in result.target.classes}, decision.positive, id="results-positive"
        ),
        choice("Hold the", _HELD, held, id="results-held", w=250),
        number_input(label="At, in %", value=round(100 * level, 6), id="results-level", w=100),
        dmc.Button("Set this cut-off", id="results-set-cut-off"),
    ]
    how = "This launches the run again. The cut-off is set on training samples, tested, and frozen with the panel."
    return dmc.Stack([dmc.Group(fields, align="flex-end", gap="sm"), note(how)], gap="xs")


def layout(run: StoredRun, result: Result) -> list[Any]:
    decision = result.findings.decision
    assert decision is not None
    whose = "" if result.findings.headline_is_formula else " These figures are those of the panel file's formula."
    prevalence = number_input(
        label=f"How common is '{decision.positive}' among the people you would test? In %",
        description="The share in this study is rarely that of a clinic, and never that of a screening."
        if not decision.prevalence_given
        else "The run assumed this one.",
        value=float(f"{100 * decision.prevalence:.3g}"),
        id="results-prevalence",
        debounce=400,
        maw=520,
    )
    thousand = dmc.Text(decision.of_a_thousand(decision.prevalence), id="results-thousand")
    return [
        card(
            dmc.Text(decision.at_cut_off + whose, id="results-cut-off"),
            _another(result, decision),
            title="The cut-off",
            manual=Topic.CUT_OFF,
        ),
        card(prevalence, thousand, title="Of 1,000 people tested", manual=Topic.CUT_OFF, id="results-people"),
        html.Div(_pictures(result, decision, decision.prevalence), id="results-at-prevalence"),
    ]


def register(app: Dash) -> None:
    @app.callback(
        Output("results-thousand", "children"),
        Output("results-at-prevalence", "children"),
        Output("results-prevalence", "error"),
        Input("results-prevalence", "value"),
        RUN,
        prevent_initial_call=True,
    )
    def show_prevalence(typed: str, run_id: str) -> tuple[str, Any, str]:
        result = access().run(run_id).result()
        if (decision := result.findings.decision) is None:
            raise InputError("This run does not have two classes.")
        try:
            prevalence = _share(typed, "prevalence")
        except InputError as fault:
            return "", None, str(fault)
        return decision.of_a_thousand(prevalence), _pictures(result, decision, prevalence), ""

    @app.callback(
        Input("results-set-cut-off", "n_clicks"),
        State("results-positive", "value"),
        State("results-held", "value"),
        State("results-level", "value"),
        RUN,
        prevent_initial_call=True,
        running=[(Output("results-set-cut-off", "loading"), True, False)],
    )
    def set_cut_off(clicks: int | None, positive: str, held: str, level: str, run_id: str) -> None:
        if not clicks:
            return
        run, share = access().run(run_id), _share(level, "level")
        changes: dict[str, Any] = {f"decision.{key}": share if key == held else None for key in _HELD}
        changes |= {"decision.positive": positive, "models.primary": None}
        run_again(run, changes, name=f"{run.settings.study.target}, {100 * share:g}% {held}")
