"""The form: each stage's fields, beside the places where their effect is shown."""

import secrets
from collections.abc import Mapping, Sequence
from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import dcc, html
from dash.development.base_component import Component

from cpgdash.annotation.platforms import ARRAYS
from cpgdash.models import MODELS
from cpgdash.selection import SELECTORS
from cpgdash.settings import SECTIONS
from cpgdash.web.components import Topic, card, graph, icon, note
from cpgdash.web.components.form import Form, fold, grid
from cpgdash.web.pages.new_run import choosers
from cpgdash.web.pages.new_run.entries import DEFAULTS, FIELDS, FORM, MERGE, Filled, values_of
from cpgdash.workspace.items.base import LONGEST_NAME

NAME = "name"


def _section(form: Form, name: str, **own: Component) -> list[Component]:
    return form.section(SECTIONS[name], prefix=f"{name}.", own=own)


def _unfolded(form: Form, name: str) -> Component:
    return grid(*(form.field(f"{name}.{key}", info) for key, info in SECTIONS[name].model_fields.items()))


def _beside(fields: list[Component], *shown: Any, **props: Any) -> Component:
    return html.Div([dmc.Stack(fields, gap="md"), html.Div(list(shown), className="effect", **props)], className="tune")


def _study(form: Form, samples: pd.DataFrame) -> Component:
    classes = choosers.values_in(samples, form.entries["study.target"])
    fields = _section(form, "study", include=choosers.include(form, samples), merge=choosers.merge(form, classes))
    keys = SECTIONS["decision"].model_fields
    opened, hint = any(f"decision.{key}" in form.changed for key in keys), "For two classes: specificity, prevalence"
    fields.append(form.box("decision", fold("Cut-off", _unfolded(form, "decision"), hint=hint, opened=opened)))
    return card(
        _beside(fields, note("Looking over the samples…"), id="new-run-study"),
        title="Outcome and samples",
        manual=Topic.FORM_STUDY,
        description="What the panel should predict, and from whom it learns.",
    )


def _filter(form: Form) -> Component:
    named: dict[str, Any] = {"aria-label": "Comparison shown in the volcano plot"}
    comparison = dmc.Select(id="new-run-comparison", data=[], allowDeselect=False, size="xs", **named)
    figures = [
        graph(name="filter funnel", id="new-run-funnel", height=210),
        html.Div([comparison, graph(name="volcano", id="new-run-volcano", height=290)], id="new-run-volcano-box"),
    ]
    preview = [html.Div(id="new-run-caption", role="status"), html.Div(figures, className="preview-figures")]
    content = _beside(_section(form, "filter"), html.Div(preview, id="new-run-preview", className="waiting"))
    description = "Narrows the array to the candidates, from which the panel is chosen."
    return form.box("filter", card(content, title="Filter", manual=Topic.FORM_FILTER, description=description))


def _tunable(methods: Mapping[str, Any]) -> dict[str, str]:
    return {name: method.label for name, method in methods.items() if name in SECTIONS and SECTIONS[name].model_fields}


def _selection(form: Form) -> Component:
    tuning = [
        form.box(name, dmc.Stack([dmc.Title(label, order=3, fz=15), *_section(form, name)], gap="sm"), look="tuning")
        for name, label in _tunable(SELECTORS).items()
    ]
    basic, advanced = _section(form, "selection", method=choosers.method(form))
    return card(
        basic, advanced, *tuning, title="Panel", manual=Topic.FORM_PANEL, description="How the few CpGs are chosen."
    )


def _models(form: Form) -> Component:
    def tuning(name: str, label: str) -> Component:
        keys = SECTIONS[name].model_fields
        hint = ", ".join(str(info.title) for info in keys.values())
        opened = any(f"{name}.{key}" in form.changed for key in keys)
        return form.box(name, fold(label, _unfolded(form, name), hint=hint, opened=opened))

    folds = [tuning(name, label) for name, label in _tunable(MODELS).items()]
    description = "They turn the panel's values into a prediction."
    return card(
        _unfolded(form, "models"), *folds, title="Classifiers", manual=Topic.FORM_CLASSIFIERS, description=description
    )


def _bar(form: Form) -> Component:
    named: dict[str, Any] = {"aria-label": "Name of the run", "inputProps": {"maxLength": LONGEST_NAME}}
    entry = form.entries.setdefault(NAME, "")
    parts = [
        html.Div("Checking the settings…", id="new-run-verdict", className="launch-verdict", role="status"),
        dmc.TextInput(id=form.input_id(NAME), value=entry, placeholder="Name (optional)", w=170, **named),
        dmc.Button("Run all methods", id="new-run-all", variant="default", leftSection=icon("compare")),
        dmc.Button("Launch run", id="new-run-launch", leftSection=icon("play")),
    ]
    return html.Div(parts, className="launch-bar")


def hidden_parts(filled: Filled) -> set[str]:
    """The fields without effect, and the sections that hold nothing else."""
    whole = {name for name in SECTIONS if all(f"{name}.{key}" in filled.hidden for key in SECTIONS[name].model_fields)}
    return filled.hidden | whole


def whole_form(
    entries: Mapping[str, Any], samples: pd.DataFrame, derived: Sequence[str] = (), platforms: Sequence[str] = ARRAYS
) -> Component:
    """`derived` names the columns that the betas give besides the sheet's; `platforms`, where else CpGs can be."""
    values, hidden = values_of(entries), hidden_parts(Filled.read(entries, samples))
    changed = {name for name in FIELDS if values[name] != DEFAULTS[name]}
    columns = list(dict.fromkeys([*samples, *derived]))
    known = {"study.covariates": columns, "study.not_known_beforehand": columns, "filter.also_on": list(platforms)}
    form = Form(FORM, dict(entries), choosers.offers(samples, values) | known, hidden, changed)
    description = "How the accuracy figure is measured."
    validation = card(
        *_section(form, "validation"), title="Validation", manual=Topic.FORM_VALIDATION, description=description
    )
    rest = html.Div([_selection(form), dmc.Stack([validation, _models(form)], gap="lg")], className="halves")
    cards = [html.Div(id="new-run-adjusted"), _study(form, samples), _filter(form), rest, _bar(form)]
    form.entries[MERGE] = None  # as the browser reports the frame around its rows
    plumbing = [
        *form.stores(),
        dcc.Store(id="new-run-asked", data=form.entries),
        dcc.Store(id="new-run-shown", data={}),
        *(dcc.Store(id=f"new-run-{name}") for name in ("sent", "meant", "behind", "refusal")),
        dcc.Interval(id="new-run-poll", interval=150, max_intervals=0),
    ]
    return html.Div([*cards, *plumbing], className="new-run", key=secrets.token_hex(4))
