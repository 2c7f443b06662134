"""A run's last tab: what to give a reviewer, an audience, or someone with new samples."""

from typing import Any

import dash_mantine_components as dmc
from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html
from dash.development.base_component import Component

from cpgdash.analysis import Result
from cpgdash.web.components import Topic, card, icon, link, link_button, note
from cpgdash.web.context import access, go_to, notify, url
from cpgdash.web.pages.gallery.parts import describing_fields, new_tab_button
from cpgdash.web.pages.results.handouts import contents_of, keep_panel
from cpgdash.workspace import StoredRun, safe_name


def _offer(title: str, text: Any, *buttons: Any) -> Component:
    words = [dmc.Text(title, fw=600), note(text)]
    return html.Div([html.Div(words), dmc.Group(list(buttons), gap="xs")], className="handover-offer")


def _file_button(text: str, path: str) -> Component:
    return link_button(text, path, icon_name="download", primary=False, file=True)


def _for_reviewer(run: StoredRun) -> Component:
    addresses = {
        "figures": url(f"{run.path}/figures.json"),
        "bundle": url(f"{run.path}/bundle.zip"),
        "name": safe_name(f"{run.name} bundle.zip"),
    }
    return card(
        _offer(
            "The report",
            "One file that opens offline and prints: the headline, checks, methods, figures and panel. Its notes and "
            "figures can name samples.",
            new_tab_button("Open the report", f"{run.path}/report", icon_name="file", primary=True),
            _file_button("Download it", f"{run.path}/report.html"),
        ),
        _offer(
            "The bundle",
            "A zip with the report, the figures as SVG, tables, folds, predictions and settings. With it and the "
            "matrix, anyone can compute this run again. It holds only the samples and columns that the run used, and "
            "not the matrix.",
            dmc.Button("Download the bundle", id="handover-bundle", variant="default", leftSection=icon("download")),
        ),
        dcc.Store(id="handover-addresses", data=addresses),
        title="For a reviewer",
        manual=Topic.REPORT,
    )


def _saving(run: StoredRun) -> Component:
    title = "The gallery"
    if not access().dataset(run.dataset.id).editable:
        return _offer(title, "A saved panel can be shown outside the lab, so only the dataset's owner can save one.")
    saved = any(panel.run_id == run.id for panel in access().panels())
    text = "Keep this panel under a name, with notes. From there you can make a read-only link to its presentation. "
    form = [
        *describing_fields("handover-name", "handover-notes", name=run.name),
        dmc.Group(dmc.Button("Save", id="handover-save"), justify="flex-end"),
    ]
    return _offer(
        title,
        [text, *[link("It has been saved before.", "/panels")] * saved],
        dmc.Button("Save to the gallery", id="handover-keep", variant="default", leftSection=icon("star")),
        dmc.Modal(dmc.Stack(form), id="handover-saving", title="Save to the gallery"),
    )


def layout(run: StoredRun, _result: Result) -> list[Any]:
    present = _offer(
        "The presentation",
        "Slides for a projector, with sliders that move the prediction live. They name no sample.",
        new_tab_button("Present", f"{run.path}/presentation", icon_name="present", primary=True),
    )
    score = _offer(
        "Scoring",
        "Get a call for each new sample, from a matrix or from typed percentages.",
        link_button("Score new samples", f"/score?run={run.id}", icon_name="target"),
    )
    file = _offer(
        "The panel file",
        "A small file with the formula written out. It holds no patient's values, and any cpgdash can score with it.",
        _file_button("Download the panel", f"{run.path}/panel.json"),
    )
    cards = [
        _for_reviewer(run),
        card(present, _saving(run), title="For an audience", manual=Topic.PRESENTATION),
        card(score, file, title="For new samples", manual=Topic.SCORING),
    ]
    return [dcc.Store(id="handover-run", data=run.id), html.Div(cards, className="handover-cards")]


def register(app: Dash) -> None:
    app.clientside_callback(
        ClientsideFunction("handover", "saveBundle"),
        Input("handover-bundle", "n_clicks"),
        State("handover-addresses", "data"),
        prevent_initial_call=True,
    )
    app.clientside_callback(
        ClientsideFunction("handover", "pressed"),
        Output("handover-saving", "opened"),
        Input("handover-keep", "n_clicks"),
        prevent_initial_call=True,
    )

    @app.callback(
        Input("handover-save", "n_clicks"),
        Input("handover-name", "n_submit"),
        State("handover-name", "value"),
        State("handover-notes", "value"),
        State("handover-run", "data"),
        prevent_initial_call=True,
        running=[(Output("handover-save", "loading"), True, False)],
    )
    def save(clicks: int | None, entered: int | None, name: str, notes: str, run_id: str) -> None:
        if clicks or entered:
            run = access().run(run_id)
            panel = keep_panel(access(), run, contents_of(run), name=name, notes=notes)
            notify(f"'{panel.name}' is in the gallery.")
            go_to("/panels")
