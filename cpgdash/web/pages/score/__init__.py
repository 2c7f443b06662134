"""Score new samples with a frozen panel. The address names the panel, and may name a dataset and a model."""

from typing import Any
from urllib.parse import urlencode

import dash_mantine_components as dmc
from dash import ALL, ClientsideFunction, Dash, Input, Output, State, ctx, dcc, html
from dash.development.base_component import Component

from cpgdash.errors import InputError
from cpgdash.panels.new_samples import options_for
from cpgdash.settings.labels import with_labels
from cpgdash.web.components import Topic, alert, card, empty_state, note, page, tokens
from cpgdash.web.context import access, go_to, launch, query, reload_page
from cpgdash.web.pages.score.calls import dataset_calls, typed_calls
from cpgdash.web.pages.score.choosing import Scorer, key_in, panel_card, scorer_for
from cpgdash.web.pages.score.samples import COVARIATE, blank_table, other_sites, samples_card


def _address(key: str, **more: str | None) -> str:
    kind, _, identifier = key.partition("=")
    return "/score?" + urlencode({name: value for name, value in {kind: identifier, **more}.items() if value})


def _found(key: str) -> Scorer | InputError:
    try:
        return scorer_for(key)
    except InputError as fault:
        return fault


def layout() -> Component:
    key, dataset_id = key_in(query()), query().get("dataset")
    found = _found(key) if key else None
    if isinstance(found, Scorer):
        samples = samples_card(found.panel, dataset_id)
    else:
        text = "Then type the new samples' percentages, upload their files, or use a dataset."
        samples = card(
            empty_state("Pick a panel first", text, icon_name="target"),
            title="2. The samples",
            manual=Topic.SCORE_SAMPLES,
        )
    spinner = dmc.Loader(**{"aria-label": "Scoring"})
    watched: Any = {"score-calls": "children"}
    calls = dcc.Loading(html.Div(id="score-calls"), custom_spinner=spinner, delay_show=250, target_components=watched)
    return page(
        "Score",
        dcc.Store(id="score-asked", data={"key": key, "dataset": dataset_id}),
        html.Div([panel_card(key, found, query().get("model")), samples], className="score-steps"),
        dcc.Store(id="score-answered"),
        html.Div(note("The values have changed. Press “Score these” for their calls."), id="score-stale", hidden=True),
        calls,
        subtitle="A call and its probabilities for each new sample.",
    )


def register(app: Dash) -> None:
    asked = State("score-asked", "data")
    app.clientside_callback(ClientsideFunction("scoring", "showCalls"), Input("score-calls", "children"))
    app.clientside_callback(
        ClientsideFunction("scoring", "hideStaleCalls"),
        Output("score-calls", "hidden"),
        Output("score-stale", "hidden"),
        Input("score-answered", "data"),
        *(Input(f"score-{field}", "value") for field in ("way", "model", "dataset", "unit", "text")),
        Input({"type": COVARIATE, "at": ALL}, "value"),
    )
    app.clientside_callback(
        ClientsideFunction("scoring", "restoreTyped"),
        Output("score-text", "value"),
        Output("score-unit", "value"),
        Input("score-blank", "data"),
    )
    app.clientside_callback(
        ClientsideFunction("scoring", "rememberTyped"),
        Input("score-text", "value"),
        Input("score-unit", "value"),
        State("score-blank", "data"),
        prevent_initial_call=True,
    )

    app.clientside_callback(
        ClientsideFunction("datasets", "anyEmpty"), Output("score-import", "disabled"), Input("score-matrix", "data")
    )

    @app.callback(Input("score-panel", "value"), Input("score-panel-file", "data"), asked, prevent_initial_call=True)
    def change_panel(picked: str | None, files: Any, before: dict[str, Any]) -> None:
        uploaded = next((f"file={token}" for token in tokens(files)), None)
        key = picked if ctx.triggered_id == "score-panel" else uploaded
        if key and key != before["key"]:
            go_to(_address(key, dataset=before["dataset"]))

    @app.callback(
        Input("score-import", "n_clicks"),
        State("score-matrix", "data"),
        State("score-model", "value"),
        asked,
        prevent_initial_call=True,
    )
    def import_matrix(clicks: int | None, files: Any, model: str, before: dict[str, Any]) -> None:
        if clicks:
            options = options_for(scorer_for(before["key"]).panel, access().annotation())
            dataset = access().add_dataset("", tokens(files), options=options)
            launch()
            go_to(_address(before["key"], dataset=dataset.id, model=model))

    @app.callback(
        Input({"score": "again", "dataset": ALL}, "n_clicks"),
        State("score-model", "value", allow_optional=True),
        asked,
        prevent_initial_call=True,
    )
    def read_again(clicks: list[int | None], model: str, before: dict[str, Any]) -> None:
        if any(clicks) and isinstance(pressed := ctx.triggered_id, dict):
            dataset = access().dataset(pressed["dataset"])
            dataset.read_again(options_for(scorer_for(before["key"]).panel, access().annotation(), dataset.options))
            launch()
            go_to(_address(before["key"], dataset=dataset.id, model=model))
            reload_page()  # the address may be the one that is open

    @app.callback(
        Output("score-calls", "children"),
        Output("score-answered", "data"),
        Input("score-way", "value"),
        Input("score-model", "value"),
        Input("score-dataset", "value"),
        Input("score-unit", "value"),
        Input("score-typed", "n_clicks"),
        State("score-text", "value"),
        State({"type": COVARIATE, "at": ALL}, "value"),
        asked,
        running=[(Output("score-typed", "loading"), True, False)],
    )
    def score(
        way: str,
        model: str,
        dataset_id: str | None,
        unit: str,
        clicks: int | None,
        text: str,
        known: list[str],
        before: dict[str, Any],
    ) -> tuple[Component | None, dict[str, Any] | None]:
        """The calls, and the fields that they answer: the browser shows them only while the fields are the same."""
        answered = {"way": way, "model": model, "dataset": dataset_id, "unit": unit, "text": text, "known": known}
        try:
            scorer = scorer_for(before["key"])
            if way == "dataset" and dataset_id:
                dataset = access().dataset(dataset_id)
                return other_sites(scorer.panel, dataset) or dataset_calls(scorer, model, dataset), answered
            if way != "typed" or not clicks:
                return None, None
            if text.strip() in ("", blank_table(scorer.panel).strip()):
                raise InputError("There are no numbers yet. Type one after each CpG's comma, or paste a table.")
            return typed_calls(scorer, model, text, unit, known), answered
        except InputError as fault:
            return alert(with_labels(fault), title="These samples cannot be scored"), answered
