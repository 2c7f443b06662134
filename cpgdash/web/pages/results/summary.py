"""The first tab: the answer in sentences, the next step, and the bars."""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, ctx, html
from dash.development.base_component import Component

from cpgdash.analysis import Result
from cpgdash.figures.external_validation import SEALED
from cpgdash.figures.glance import at_a_glance
from cpgdash.figures.view import ResultView
from cpgdash.report.answer import Answer, Evidence, NextStep, answer
from cpgdash.report.answer.next_step import USUAL_ASSAYS
from cpgdash.web.components import Topic, card, link_button, manual_link, note
from cpgdash.web.components.checks import doubt_list
from cpgdash.web.components.tabs import tab_path
from cpgdash.web.context import access
from cpgdash.web.pages.results import accuracy
from cpgdash.web.pages.results.parts import RUN, form_path, picture
from cpgdash.web.pages.results.rerun import run_again
from cpgdash.web.pages.results.trust import permute_button
from cpgdash.web.pages.results.verdicts import evidence_of
from cpgdash.workspace import StoredRun


def _sentences(run: StoredRun, given: Answer) -> Component:
    doubts = [doubt_list(given.doubts, run), html.P(given.otherwise)]
    rows: list[Any] = [html.Div([html.Dt(heading), html.Dd(text)]) for heading, text in given.statements.items()]
    rows.append(html.Div([html.Dt("In doubt"), html.Dd(doubts, id="results-doubts")]))
    return card(html.Dl(rows, className="results-answer"), id="results-answer")


def _controls(run: StoredRun, step: NextStep) -> list[Any]:
    """A step that only the owner can take is replaced by the way to read on."""
    if step.action in ("permute", "test_elsewhere") and not run.editable:
        return [link_button("See the checks", tab_path(run, "trust")), note("Only the run's owner can do that.")]
    if step.action == "open_sealed" and not access().dataset(run.dataset.id).editable:
        return [link_button("See the checks", tab_path(run, "trust")), note("Only the dataset's owner can do that.")]
    if step.action == "permute":
        return [permute_button(run)]
    if step.action == "adjust":
        return [
            dmc.Button("See what the CpGs add to it", id="results-adjust"),
            dmc.Button("It is not known beforehand", id="results-not-known", variant="subtle", size="xs", px=6),
        ]
    links = {
        "see_check": ("See the evidence", tab_path(run, "trust", check=step.about)),
        "ask_again": ("Ask another question", f"{run.dataset.path}/new-run"),
        "report": ("Get the report", tab_path(run, "share")),
        "name_batch": ("Set up that run", form_path(run, {"study.batch": step.about})),
        "see_sizes": ("Choose the size", tab_path(run, "size")),
        "cap_size": (f"Try at most {USUAL_ASSAYS} CpGs", form_path(run, {"selection.max_cpgs": str(USUAL_ASSAYS)})),
        "open_sealed": ("Go to the sealed hold-out", tab_path(run, "trust", check="tuned")),
        "test_elsewhere": ("Test it on another dataset", tab_path(run, "trust", check="elsewhere")),
        "order": ("Get the order sheet", tab_path(run, "wet-lab")),
    }
    return [link_button(*links[step.action])]


def _next_step(run: StoredRun, step: NextStep) -> Component:
    words = html.P([html.Strong("Next: "), step.text, " ", manual_link(Topic.HEADLINE, "the answer")])
    controls = dmc.Group(_controls(run, step), gap="xs")
    return html.Section([words, controls], id="results-next", className="results-next")


def _glance(run: StoredRun, evidence: Evidence) -> Component:
    names = {"tuned": SEALED, "elsewhere": "Another dataset"}
    outside = {
        names[test.check]: score
        for test in evidence.outside_tests
        if (score := test.validation.score) and not test.validation.one_class
    }
    return card(picture(at_a_glance(ResultView(evidence.result, run.open_dataset()), outside)), id="results-glance")


def layout(run: StoredRun, result: Result) -> list[Any]:
    evidence = evidence_of(run, result)
    given = answer(evidence)
    first_screen = [_sentences(run, given), _next_step(run, given.next_step), _glance(run, evidence)]
    return [
        html.Div(first_screen, className="results-summary" + " long" * given.is_long),
        accuracy.overall(run, result),
    ]


def register(app: Dash) -> None:
    @app.callback(
        Input("results-adjust", "n_clicks"),
        Input("results-not-known", "n_clicks"),
        RUN,
        prevent_initial_call=True,
        running=[(Output("results-adjust", "loading"), True, False)],
    )
    def answer_rival(adjust: int | None, not_known: int | None, run_id: str) -> None:
        run = access().run(run_id)
        if not (adjust or not_known) or not (rival := run.result().findings.rival_to_adjust_for):
            return
        asked = run.settings.study
        if ctx.triggered_id == "results-adjust":
            changes, name = {"study.covariates": [*asked.covariates, *rival.columns]}, f"given {rival.column}"
        else:
            later = [*asked.not_known_beforehand, *rival.columns]
            changes, name = {"study.not_known_beforehand": later}, f"without {rival.column}"
        run_again(run, changes, name=f"{asked.target}, {name}")
