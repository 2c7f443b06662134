"""Sealing a hold-out, and the record of its openings. No methylation value is shown here."""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, State, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from cpgdash.cohort import sealing
from cpgdash.cohort.related_samples import likely_subject_column
from cpgdash.errors import InputError, counted, listed
from cpgdash.settings.labels import with_labels
from cpgdash.web.components import Topic, alert, card, empty_state, icon, link_button, note
from cpgdash.web.components.numbers import number_input, read_number
from cpgdash.web.components.tabs import tab_path
from cpgdash.web.context import access, go_to, reload_page
from cpgdash.web.pages.dataset.parts import DATASET, column_select, facts, likely_outcome, names, needs_sheet, pair
from cpgdash.web.pages.results.sealed import openings
from cpgdash.workspace import StoredDataset

_WHY = (
    "Whoever tries many settings and reports the best has tuned on their test. Sealed samples take no part in any run, "
    "plot or preview until you open them for the one run that you mean to report, and each opening is recorded."
)
_COST = (
    "It is optional: every run is tested on held-out samples anyway. With fewer than about 100 samples, a sealed "
    "hold-out costs the panel samples to learn from and gives only a rough figure."
)
_SHOWN = (
    "These samples have already been shown in {}. A seal still keeps them out of every run, and the results will say "
    "that they had been seen."
)
_WAYS = {"share": "A share of each class, at random", "values": "One group, such as a hospital or a batch"}


def _decline() -> Component:
    return dmc.Button("Go on without a hold-out", id="dataset-decline-seal", variant="subtle", color="gray")


def _form(dataset: StoredDataset) -> Component:
    samples, target = dataset.open().samples, likely_outcome(dataset)
    columns = list(samples.columns)
    ways = dmc.Stack([dmc.Radio(label=label, value=way) for way, label in _WAYS.items()], gap="xs", mt=6)
    group = pair(
        column_select("dataset-seal-column", "Column", columns, None),
        dmc.MultiSelect(id="dataset-seal-values", label="Values to seal", searchable=True, limit=200),
    )
    subject = column_select(
        "dataset-seal-subject",
        "Subject",
        [*columns, *filter(None, [samples.index.name])],
        likely_subject_column(samples, {target}),
        description="A patient's samples are sealed together.",
        placeholder="Work it out",
        clearable=True,
        clearButtonProps={"aria-label": "Clear the patient column"},
    )
    shown = dataset.shown_in(list(samples.index))
    return card(
        alert(_SHOWN.format(shown), tone="warning") if shown else None,
        pair(
            column_select(
                "dataset-seal-target", "Outcome", columns, target, description="What the panel will predict."
            ),
            subject,
        ),
        dmc.RadioGroup(ways, id="dataset-seal-way", label="Which samples", value="share"),
        html.Div(
            number_input(25, id="dataset-seal-share", label="Share to seal", rightSection="%", w=160),
            id="dataset-by-share",
        ),
        html.Div(group, id="dataset-by-values", hidden=True),
        html.Div(id="dataset-seal-problem"),
        dmc.Group(
            [
                dmc.Button("Seal these samples", id="dataset-seal", leftSection=icon("lock")),
                _decline(),
            ]
        ),
        title="Seal a hold-out",
        manual=Topic.HOLD_OUT,
        description="Duplicates and possible replicates of a sealed sample are sealed with it.",
    )


def _sealed(dataset: StoredDataset) -> Component:
    samples = dataset.open().samples
    split = sealing.split_subjects(samples, dataset.sealed)
    found = {
        "Picked as": [html.Div(line) for line in dataset.seal_notes],
        "Sealed": names(dataset.sealed),
        "Left for runs": counted(len(dataset.unsealed_columns()), "sample"),
    }
    undo = [
        link_button("See the other samples", tab_path(dataset, "overview"), primary=False),
        dmc.Button("Remove the seal", id="dataset-unseal", variant="subtle", color="gray"),
        note("From the first run on, the seal cannot be removed."),
    ]
    return card(
        split and alert(split, tone="warning"),
        (caveat := dataset.seal_caveat) and alert(caveat, tone="warning"),
        facts(found),
        dmc.Group(undo, gap="xs") if dataset.editable and dataset.sealable else None,
        title=f"{counted(len(dataset.sealed), 'sample')} sealed",
        manual=Topic.HOLD_OUT,
        description="While they are sealed, no run, plot or preview sees their values.",
        id="dataset-sealed",
    )


def _openings(dataset: StoredDataset) -> Component:
    how = "To open it, go to the run that you mean to report, then to “Can I trust it?” and “Not tuned into existence”."
    times = f"Opened {counted(len(dataset.openings), 'time')}. Only the first opening is a fair test."
    return card(
        openings(dataset) if dataset.openings else note(how),
        title="Record of openings",
        manual=Topic.HOLD_OUT,
        description=times if dataset.openings else "It has never been opened.",
        id="dataset-openings",
    )


def _why_unsealable(dataset: StoredDataset) -> str:
    if dataset.sealable:
        return "Only its owner can seal one."
    colleagues = [name for name in dataset.tried_by() if name != dataset.owner] if dataset.editable else []
    whose = f" by {listed(colleagues)}" if colleagues else ""
    return (
        f"A run{whose} has seen these samples, so none of them can stand for new patients any more. Private and "
        "deleted runs count too. To seal some, add the files as a new dataset; or try a run's panel on another "
        "dataset, under “Can I trust it?”."
    )


def layout(dataset: StoredDataset) -> list[Any]:
    if dataset.sealed:
        return [pair(_sealed(dataset), _openings(dataset))]
    if not (dataset.sealable and dataset.editable):
        return [card(empty_state("This dataset has no sealed hold-out", _why_unsealable(dataset), icon_name="lock"))]
    waiting = " Plots, previews and runs wait until you seal one or go on without." * dataset.awaits_seal
    if dataset.open().samples.columns.empty:
        text = f"A hold-out takes its share of each class, so it needs the samples' labels.{waiting}"
        return [needs_sheet(dataset, text, *([_decline()] if waiting else []))]
    why_card = card(
        dmc.Text(_WHY, size="sm"),
        dmc.Text(_COST, size="sm"),
        note(f"A seal is possible until the first run, yours or a colleague's.{waiting}"),
        title="Why seal samples?",
        manual=Topic.HOLD_OUT,
    )
    return [html.Div([_form(dataset), why_card], className="dataset-pair uneven")]


def _picked(
    dataset: StoredDataset, way: str, target: str, subject: str | None, share: Any, column: str | None, values: Any
) -> sealing.Seal:
    if way == "share":
        if not (typed := str(share or "").strip().removesuffix("%")):
            raise InputError("Give the share to seal, such as 25%.")
        return sealing.seal_share(dataset.open(), target, read_number(typed) / 100, subject=subject)
    if not column or not values:
        raise InputError("Choose a column, and which of its values to seal.")
    return sealing.seal_values(dataset.open(), target, column, values, subject=subject)


def register(app: Dash) -> None:
    @app.callback(
        Output("dataset-by-share", "hidden"),
        Output("dataset-by-values", "hidden"),
        Input("dataset-seal-way", "value"),
        prevent_initial_call=True,
    )
    def show_way(way: str) -> tuple[bool, bool]:
        return way != "share", way == "share"

    @app.callback(
        Output("dataset-seal-values", "data"),
        Output("dataset-seal-values", "value"),
        Input("dataset-seal-column", "value"),
        DATASET,
        prevent_initial_call=True,
    )
    def offer_values(column: str | None, dataset_id: str) -> tuple[list[dict[str, str]], list[str]]:
        samples = access().dataset(dataset_id).open().samples
        counts = samples[column].value_counts().sort_index().items() if column in samples.columns else []
        return [{"value": str(value), "label": f"{value} ({count:,})"} for value, count in counts if value], []

    @app.callback(
        Output("dataset-seal-problem", "children"),
        Input("dataset-seal", "n_clicks"),
        DATASET,
        *(State(f"dataset-seal-{name}", "value") for name in ("way", "target", "subject", "share", "column", "values")),
        running=[(Output("dataset-seal", "loading"), True, False)],
        prevent_initial_call=True,
    )
    def seal(clicks: int | None, dataset_id: str, *choices: Any) -> Component | None:
        if not clicks:
            raise PreventUpdate
        dataset = access().dataset(dataset_id)
        dataset.require_editable()
        try:
            picked = _picked(dataset, *choices)
        except InputError as error:
            return alert(with_labels(error))
        dataset.seal(picked.ids, notes=picked.notes)
        reload_page()
        return None

    @app.callback(Input("dataset-decline-seal", "n_clicks"), DATASET, prevent_initial_call=True)
    def decline(clicks: int | None, dataset_id: str) -> None:
        if clicks:
            dataset = access().dataset(dataset_id)
            dataset.decline_seal()
            go_to(tab_path(dataset, "overview"))

    @app.callback(Input("dataset-unseal", "n_clicks"), DATASET, prevent_initial_call=True)
    def unseal(clicks: int | None, dataset_id: str) -> None:
        if clicks:
            access().dataset(dataset_id).seal([])
            reload_page()
