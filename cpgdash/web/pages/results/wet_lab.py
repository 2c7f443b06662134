"""The tab for whoever builds the assays."""

from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Dash, Input, Output, State, ctx, html
from dash.development.base_component import Component

from cpgdash.analysis import Result
from cpgdash.analysis.results.tables import result_order_sheet, substitute_table
from cpgdash.errors import InputError
from cpgdash.figures.catalogue import exhibits
from cpgdash.panels import OrderSheet
from cpgdash.panels.ordering import NO_SEQUENCE, substitute_cost
from cpgdash.report.contents import panel_annotation
from cpgdash.web.components import Topic, card, icon, link, note
from cpgdash.web.components.form import fold
from cpgdash.web.context import access, download
from cpgdash.web.pages.results import bridging
from cpgdash.web.pages.results.parts import (
    LAZY_OPTIONS,
    RUN,
    WRAPPED,
    exhibit_card,
    form_path,
    frame_table,
    side_by_side,
)
from cpgdash.web.pages.results.rerun import run_again
from cpgdash.workspace import StoredRun

_FORMATS = {"xlsx": "Excel", "csv": "CSV", "bed": "BED"}
_PREVIEW = {
    "probe": "CpG",
    "gene": "Gene",
    "chromosome": "Chromosome",
    "position": "Position",
    "build": "Build",
    "snp": "SNP",
    "cross_reactive": "Cross-reactive",
    "direction": "Direction",
}


def _sheet(result: Result) -> OrderSheet:
    return result_order_sheet(result, panel_annotation(result, access().annotation()))


def _order(result: Result) -> Component:
    sheet = _sheet(result)
    buttons = [
        dmc.Button(
            label,
            id={"type": "results-order", "format": kind},
            leftSection=icon("download"),
            variant="filled" if kind == "xlsx" else "default",
        )
        for kind, label in _FORMATS.items()
    ]
    manifest = note([NO_SEQUENCE, " ", link("Add a manifest", "/annotation", underline="always")])
    notes = html.Ul([html.Li(text) for text in sheet.notes if text != NO_SEQUENCE], className="results-notes")
    preview = sheet.table[list(_PREVIEW)].rename(columns=_PREVIEW).replace({"Gene": {";": ", "}}, regex=True)
    return card(
        frame_table(
            "order",
            preview,
            name="Order sheet preview",
            most_rows=10,
            looks={
                "Gene": {"minWidth": 160, "flex": 200, **WRAPPED},
                "Direction": {"minWidth": 200, "flex": 500, **WRAPPED},
            },
        ),
        manifest if NO_SEQUENCE in sheet.notes else None,
        fold("How to read the files", notes),
        title="Order sheet",
        manual=Topic.ORDER_SHEET,
        description="Excel and CSV add each class's beta range, the island relation, substitutes and sequences.",
        actions=buttons,
        id="results-order",
    )


def _substitutes(result: Result) -> Component:
    frame, kept = substitute_table(result), f"the {result.findings.metric.name}"
    costs, cost = frame.filter(like="Cost"), f"Cost: {substitute_cost(result.target)}."
    if not costs.any(axis=None):
        frame = frame.drop(columns=costs.columns)
        cost = "On the training samples, no swap here adds any error." * (not costs.empty)
    description = f"If an assay fails, use another CpG, best first. {cost} “If it is lost” is {kept} without it."
    none = note("This run had no candidates outside its panel, so it has none to offer.")
    return card(
        frame_table("substitutes", frame, name="Substitutes", most_rows=10),
        None if "Substitute 1" in frame else none,
        title="Substitutes",
        manual=Topic.SUBSTITUTES,
        description=description,
    )


def _pin_and_ban(run: StoredRun, result: Result) -> Component:
    asked = run.settings.selection
    spares = [swap.probe for swaps in result.findings.substitutes.values() for swap in swaps]
    options = list(dict.fromkeys([*result.panel, *asked.pinned, *asked.banned, *spares]))

    def picker(name: str, label: str, hint: str, value: list[str]) -> Component:
        return dmc.MultiSelect(
            id=f"results-{name}",
            label=label,
            description=hint,
            data=options,
            value=value,
            searchable=True,
            placeholder="Pick CpGs",
            limit=60,
            comboboxProps=LAZY_OPTIONS,
        )

    pickers = [
        picker("pinned", "Pin", "Keep these, such as assays that already work.", asked.pinned),
        picker("banned", "Ban", "Never use these, such as assays that failed.", asked.banned),
    ]
    caveat = [
        "The method fills the rest of the panel. Pinned CpGs were chosen on these same samples, so the new run "
        "will not call its figure held-out. To test a pasted list, such as a published panel, ",
        link("open the form", form_path(run, {})),
        ".",
    ]
    again = dmc.Button("Run again", id="results-again", leftSection=icon("play"), flex="none")
    return card(
        dmc.SimpleGrid(pickers, cols={"base": 1, "sm": 2}),
        dmc.Group([note(caveat), again], wrap="nowrap", justify="space-between"),
        title="Pin or ban, and run again",
        manual=Topic.SUBSTITUTES,
    )


def layout(run: StoredRun, result: Result) -> list[Any]:
    robustness = side_by_side(map(exhibit_card, exhibits(result, topics=["wet_lab"])))
    return [_order(result), robustness, bridging.bridge_card(run), _substitutes(result), _pin_and_ban(run, result)]


def _changes(run: StoredRun, pinned: list[str], banned: list[str]) -> dict[str, Any]:
    before = run.settings.selection
    if (set(pinned), set(banned)) == (set(before.pinned), set(before.banned)):
        raise InputError("Nothing has changed. Pick a CpG to pin or to ban first.")
    unseen = before.chosen_elsewhere and set(pinned) <= {*before.pinned, *before.panel}
    changes = {"pinned": pinned, "banned": banned, "chosen_elsewhere": unseen, "panel": []}
    changes |= {"max_cpgs": len(before.panel)} if before.panel else {}
    return {f"selection.{key}": value for key, value in changes.items()}


def register(app: Dash) -> None:
    bridging.register(app)

    @app.callback(Input({"type": "results-order", "format": ALL}, "n_clicks"), RUN, prevent_initial_call=True)
    def save_order(clicks: list[int | None], run_id: str) -> None:
        if any(clicks) and ctx.triggered_id:
            run, kind = access().run(run_id), ctx.triggered_id["format"]
            sheet = _sheet(run.result())
            content = sheet.xlsx() if kind == "xlsx" else sheet.bed() if kind == "bed" else sheet.csv()
            download(content, f"{run.name} order sheet.{kind}")

    @app.callback(
        Input("results-again", "n_clicks"),
        State("results-pinned", "value"),
        State("results-banned", "value"),
        RUN,
        prevent_initial_call=True,
        running=[(Output("results-again", "loading"), True, False)],
    )
    def again(clicks: int | None, pinned: list[str], banned: list[str], run_id: str) -> None:
        if clicks:
            run = access().run(run_id)
            name = f"{run.settings.study.target}, {len(pinned)} pinned, {len(banned)} banned"
            run_again(run, _changes(run, pinned, banned), name=name)
