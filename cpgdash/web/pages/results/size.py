"""The fold of accuracy against panel size."""

from typing import Any

import dash_mantine_components as dmc
from dash import ClientsideFunction, Dash, Input, Output, State

from cpgdash.analysis import Result
from cpgdash.analysis.results.summary import SizeCurve
from cpgdash.errors import counted
from cpgdash.figures.catalogue import exhibits
from cpgdash.web.components import Topic, card, empty_state, link_button, note
from cpgdash.web.context import access
from cpgdash.web.pages.results.parts import RUN, choice, form_path, picture
from cpgdash.web.pages.results.rerun import run_again
from cpgdash.workspace import StoredRun


def _no_curve(run: StoredRun) -> Any:
    overrides = {"selection.method": "compact", "selection.panel": ""}
    return empty_state(
        "This run tested one panel size",
        "The compact method tests every size from 1 to 20 CpGs in a single run, and marks the smallest that is enough.",
        link_button("Set up a compact run", form_path(run, overrides), icon_name="sliders"),
        icon_name="chart",
    )


def _advice(curve: SizeCurve, scores: dict[int, str]) -> str:
    enough, best = curve.enough, curve.best
    advice = f"{counted(enough, 'CpG')} {'is' if enough == 1 else 'are'} enough: {scores[enough]}"
    if scores[enough] == scores[best]:
        return f"{advice}, as good as any size tested."
    return f"{advice}. The best, with {best}, is {scores[best]}."


def layout(run: StoredRun, result: Result) -> list[Any]:
    curve = result.findings.size_curve
    if not curve:
        return [card(_no_curve(run))]
    (exhibit,) = exhibits(result, topics=["size"])
    scores = {point["size"]: result.findings.metric.format.text(point) for point in curve.points}
    sizes = {str(size): f"{counted(size, 'CpG')}: {score}" for size, score in scores.items()}
    adopt = [
        choice(
            "Size", sizes, str(curve.enough), id="results-size", w=290, searchable=False, className="results-inline"
        ),
        dmc.Button("Use this size", id="results-adopt"),
    ]
    caveat = " These figures are without the cut-off." * result.findings.has_cut_off
    advice = dmc.Text(_advice(curve, scores) + caveat, fw=600, id="results-enough")
    how = note(
        "Click a point for another size. “Use this size” opens the run with at most that many CpGs, and launches it "
        "first if need be. A size picked from this curve was picked on these samples, so its figure is slightly "
        "optimistic."
    )
    lead = dmc.Group([advice, dmc.Group(adopt, gap="xs")], justify="space-between")
    return [card(lead, picture(exhibit), how, title=exhibit.title, manual=Topic.SIZE, description=exhibit.caption)]


def register(app: Dash) -> None:
    app.clientside_callback(
        ClientsideFunction("results", "clickedSize"),
        Output("results-size", "value"),
        Input("results-figure-size_curve", "clickData"),
        prevent_initial_call=True,
    )

    @app.callback(
        Input("results-adopt", "n_clicks"),
        State("results-size", "value"),
        RUN,
        prevent_initial_call=True,
        running=[(Output("results-adopt", "loading"), True, False)],
    )
    def adopt(clicks: int | None, size: str, run_id: str) -> None:
        if clicks:
            run = access().run(run_id)
            name = f"{run.settings.study.target}, up to {size} CpG{'s' * (size != '1')}"
            run_again(run, {"selection.max_cpgs": size}, name=name)
