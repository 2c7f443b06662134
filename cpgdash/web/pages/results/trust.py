"""The tab of checks: every verdict in a list, and the evidence for the chosen one beside it."""

from collections.abc import Callable
from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import ALL, Dash, Input, Output, ctx, html
from dash.development.base_component import Component

from cpgdash.analysis import Result
from cpgdash.analysis.checks import BatchCheck, Check, GapsCheck, PermutationCheck, RelativesCheck, SampleSizeCheck
from cpgdash.figures.catalogue import exhibits
from cpgdash.report.contents import STATUS_WORDS
from cpgdash.web.components import Topic, card, empty_state, icon, link_button, note
from cpgdash.web.components.checks import status_mark
from cpgdash.web.context import access, launch, query
from cpgdash.web.pages.results import external_validation, sealed
from cpgdash.web.pages.results.parts import RUN, exhibit_card, form_path, frame_table, show_check
from cpgdash.web.pages.results.verdicts import all_checks
from cpgdash.workspace import StoredRun

PERMUTATIONS = 200


def permute_button(run: StoredRun, **look: Any) -> Component:
    label = f"Run {PERMUTATIONS} permutations"
    return dmc.Button(label, id="results-permute", leftSection=icon("play"), loading=run.pending, **look)


def _chance(run: StoredRun, _result: Result, check: PermutationCheck) -> list[Any]:
    if check.data.permutations >= PERMUTATIONS:
        return []
    if check.status != "open":
        offer = [note("More shuffles give a more exact p-value."), permute_button(run, variant="subtle", size="xs")]
        return [dmc.Group(offer, gap="xs")] * run.editable
    text = (
        f"The whole procedure is repeated {PERMUTATIONS} times with the labels shuffled, or permuted. A real signal "
        "beats nearly all of those runs. The results stay readable meanwhile."
    )
    text += "" if run.editable else " Only the run's owner can start the test."
    buttons = [permute_button(run)] * run.editable
    return [card(empty_state("Could luck explain this result?", text, *buttons, icon_name="chart"))]


def _stable(run: StoredRun, result: Result, _check: Check) -> list[Any]:
    if result.findings.stability is not None:
        return []
    overrides = {"validation.scheme": "cross_validation"}
    again = link_button("Set up another run", form_path(run, overrides), icon_name="sliders", primary=False)
    text = "Stability needs several choices of CpGs, each among more candidates than the panel holds."
    return [card(empty_state("Nothing to compare", text, again, icon_name="chart"))]


def _batch(run: StoredRun, _result: Result, check: BatchCheck) -> list[Any]:
    if check.data.across_batches or run.settings.study.batch:
        return []
    columns = sorted(check.data.columns, key=lambda entry: -entry.share)
    text = "Name the column for plate, slide or centre as the batch, and the run also tests each batch unseen."
    overrides = {"study.batch": columns[0].column} if columns else {}
    again = link_button("Set up that run", form_path(run, overrides), icon_name="sliders", primary=False)
    return [card(title="Test it across batches", manual=Topic.BATCH, description=text, actions=[again])]


def _twins(_run: StoredRun, _result: Result, check: RelativesCheck) -> list[Any]:
    if not (pairs := check.data.described):
        return []
    frame = pd.DataFrame(pairs, columns=["Sample", "Its twin", "Likeness"])
    text = "For possible replicates, r is the correlation left once the patterns shared by many samples are removed."
    table = frame_table("twins", frame, name="Twins", most_rows=8)
    return [card(table, title="Samples that look alike", manual=Topic.SAME_PATIENT, description=text)]


def _samples(_run: StoredRun, _result: Result, check: SampleSizeCheck) -> list[Any]:
    if not check.data.suspects:
        return []
    headings = {"sample": "Sample", "label": "Labelled", "called": "Called", "wrong": "Wrong in"}
    frame = pd.DataFrame(map(dict, check.data.suspects)).rename(columns=headings)
    looks = {"Wrong in": {"valueFormatter": {"function": "percent(params.value)"}}}
    text = (
        "Called wrongly in nearly every repeat, and more clearly than the panel's other errors would explain. Check "
        "their records. A run that leaves them out or relabels them no longer gives a held-out figure."
    )
    table = frame_table("suspects", frame, name="Possibly mislabelled", looks=looks, most_rows=8)
    return [card(table, title="Possibly mislabelled", manual=Topic.ENOUGH_SAMPLES, description=text)]


def _gaps(_run: StoredRun, _result: Result, check: GapsCheck) -> list[Any]:
    if not check.data.no_call:
        return []
    text = "In at least one fold, each lacked too many of the panel's CpGs. The panel file would give no call either."
    table = frame_table("no-call", pd.DataFrame({"Sample": check.data.no_call}), name="No call", most_rows=8)
    return [card(table, title="Samples without a call", manual=Topic.MISSING, description=text)]


_MORE: dict[str, Callable[[StoredRun, Result, Any], list[Any]]] = {
    "chance": _chance,
    "stable": _stable,
    "batch": _batch,
    "twins": _twins,
    "samples": _samples,
    "gaps": _gaps,
    "elsewhere": external_validation.evidence,
    "tuned": sealed.evidence,
}


def _evidence(run: StoredRun, result: Result, check: Check) -> Component:
    found = exhibits(result, run.open_dataset(), topics=["checks"])
    more = _MORE[check.name](run, result, check) if check.name in _MORE else []
    return dmc.Stack([*(exhibit_card(exhibit) for exhibit in found if exhibit.check == check.name), *more], gap="md")


def _entry(check: Check) -> Component:
    status = "" if check.status == "open" else STATUS_WORDS[check.status]  # an open check's verdict says so itself
    title: list[Any] = [html.Strong(check.title), " ", html.Span(status, className="results-status")]
    words = html.Span([html.Span(title), html.Span(check.verdict, className="results-verdict")])
    marks: dict[str, Any] = {"data-check": check.name}
    return dmc.TabsTab(
        html.Span([status_mark(check.status), words], className="results-check", **marks), value=check.name
    )


def layout(run: StoredRun, result: Result) -> list[Any]:
    checks = all_checks(run, result)
    worst = min(checks, key=lambda check: (check.status != "fail", check.status != "warn"))
    current = next((check for check in checks if check.name == query().get("check")), worst)
    panels = [
        dmc.TabsPanel(
            html.Div(
                _evidence(run, result, check) if check is current else None,
                id={"type": "results-evidence", "check": check.name},
            ),
            value=check.name,
        )
        for check in checks
    ]
    entries = dmc.TabsList([_entry(check) for check in checks])
    return [
        dmc.Tabs(
            [entries, *panels],
            value=current.name,
            orientation="vertical",
            variant="pills",
            id="results-check",
            className="results-trust",
        )
    ]


def register(app: Dash) -> None:
    external_validation.register(app)
    sealed.register(app)

    @app.callback(
        Output({"type": "results-evidence", "check": ALL}, "children"),
        Input("results-check", "value"),
        RUN,
        prevent_initial_call=True,
    )
    def show_evidence(name: str, run_id: str) -> list[Any]:
        run = access().run(run_id)
        result = run.result()
        chosen = {check.name: _evidence(run, result, check) for check in all_checks(run, result) if check.name == name}
        return [chosen.get(output["id"]["check"]) for output in ctx.outputs_list]

    @app.callback(Input("results-permute", "n_clicks"), RUN, prevent_initial_call=True)
    def permute(clicks: int | None, run_id: str) -> None:
        if clicks:
            run = access().run(run_id)
            run.add_permutations(PERMUTATIONS)
            launch()
            show_check(run, "chance")
