"""The tab of the panel's CpGs."""

from typing import Any

import plotly.graph_objects as go
from dash import ClientsideFunction, Dash, Input, Output
from dash.development.base_component import Component

from cpgdash.analysis import Result
from cpgdash.analysis.results.tables import BETA, CHOSEN, panel_table
from cpgdash.errors import InputError
from cpgdash.figures.catalogue import exhibits
from cpgdash.figures.colouring import by_outcome
from cpgdash.figures.values import values_by_class
from cpgdash.figures.view import ResultView
from cpgdash.report.contents import panel_annotation
from cpgdash.web.components import Topic, card, graph, link_button, note
from cpgdash.web.components.tabs import tab_path
from cpgdash.web.context import access
from cpgdash.web.pages.results.parts import RUN, WRAPPED, choice, exhibit_card, frame_table, side_by_side
from cpgdash.workspace import StoredRun


def _values(run: StoredRun, result: Result, cpg: str) -> go.Figure:
    colouring = by_outcome(result.study, run.open_dataset())
    return values_by_class(result.betas[cpg].to_numpy(), colouring, cpg=cpg, ids=result.study.ids)


def _table(run: StoredRun, result: Result) -> Component:
    known = panel_annotation(result, access().annotation())
    frame = panel_table(result, known)
    beta = {
        "cellStyle": {"function": "betaShade(params.value)"},
        "valueFormatter": {"function": "twoDecimals(params.value)"},
    }
    looks: dict[str, Any] = {heading: beta for heading in frame if str(heading).startswith(BETA)}
    looks[CHOSEN] = {"valueFormatter": {"function": "percent(params.value)"}}
    looks["Position"] = {"comparator": {"function": "naturalOrder"}}
    looks["Flags"] = {"minWidth": 90, "flex": 90, **WRAPPED}
    looks["Gene"] = {"minWidth": 130, "flex": 150}
    looks["CpG"] = {"pinned": "left", "width": 130, "cellClass": "results-cpg"}
    selecting = {"rowSelection": {"mode": "singleRow", "checkboxes": False, "enableClickSelection": True}}
    table = frame_table("panel", frame, name="Panel", looks=looks, most_rows=10, options=selecting)
    chosen = f" “{CHOSEN}” is the share of {ResultView(result).rounds} that also chose it." * (CHOSEN in frame)
    description = f"Click a CpG to see its values.{chosen} Betas are means, from 0 (unmethylated) to 1."
    description += " Scroll sideways for more classes." * (len(result.target.classes) > 3)
    flags = "A flag marks a probe on a sex chromosome, one that also binds elsewhere, or one with a common SNP nearby. "
    return card(
        table,
        note(flags + known.record()["summary"]),
        title="The panel",
        manual=Topic.PANEL,
        description=description,
        actions=[link_button("Order sheet", tab_path(run, "wet-lab"), icon_name="flask", primary=False)],
    )


def layout(run: StoredRun, result: Result) -> list[Any]:
    first = result.panel[0]
    values = card(
        choice("CpG", {cpg: cpg for cpg in result.panel}, first, id="results-cpg", w=240, className="results-inline"),
        graph(_values(run, result, first), name="Values of one CpG", id="results-figure-values"),
        title="One CpG, sample by sample",
        manual=Topic.PANEL,
        id="results-values",
    )
    glance = map(exhibit_card, exhibits(result, run.open_dataset(), topics=["panel"]))
    return [_table(run, result), side_by_side([values, *glance])]


def register(app: Dash) -> None:
    app.clientside_callback(
        ClientsideFunction("results", "showCpG"),
        Output("results-cpg", "value"),
        Input("results-table-panel", "selectedRows"),
        prevent_initial_call=True,
    )

    @app.callback(
        Output("results-figure-values", "figure"), Input("results-cpg", "value"), RUN, prevent_initial_call=True
    )
    def show_values(cpg: str, run_id: str) -> go.Figure:
        run = access().run(run_id)
        result = run.result()
        if cpg not in result.panel:
            raise InputError("That CpG is not in this panel. Pick one from the list.")
        return _values(run, result, cpg)
