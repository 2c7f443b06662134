"""A finished run's results: the headline over tabs. A tab is a link, and only the open one is drawn."""

import re
from collections import Counter
from collections.abc import Callable
from typing import Any

import dash_mantine_components as dmc
from dash import Dash, dcc, html
from dash.development.base_component import Component

from cpgdash.analysis import Result
from cpgdash.web.components import card, link
from cpgdash.web.components.tabs import link_tabs
from cpgdash.web.context import query
from cpgdash.web.pages.results import (
    accuracy,
    clusters,
    details,
    downloads,
    handouts,
    panel,
    share,
    size,
    training,
    trust,
    wet_lab,
)
from cpgdash.web.pages.results.parts import note, tab_path
from cpgdash.web.pages.results.verdicts import LOOKS, all_checks, status_mark
from cpgdash.workspace import DEMOS, StoredRun

TABS: dict[str, tuple[str, Callable[[StoredRun, Result], Any]]] = {
    "accuracy": ("Accuracy", accuracy.layout),
    "panel": ("Panel", panel.layout),
    "clusters": ("Heatmap and PCA", clusters.layout),
    "size": ("How many CpGs?", size.layout),
    "trust": ("Can I trust it?", trust.layout),
    "training": ("Training", training.layout),
    "wet-lab": ("Wet lab", wet_lab.layout),
    "details": ("Run details", details.layout),
    "share": ("Share", share.layout),
}


def tally(run: StoredRun, result: Result) -> Component:
    counts = Counter[str](check.status for check in all_checks(run, result))
    marks = [
        html.Span([status_mark(status, size=18), f"{counts[status]} {look.words.lower()}"])
        for status, look in LOOKS.items()
        if counts[status]
    ]
    return link([html.Strong("Checks"), *marks], tab_path(run, "trust"), className="results-tally", underline="never")


def _headline(run: StoredRun, result: Result) -> Component:
    lead, colon, rest = result.headline.partition(": ")
    pieces = re.split(r"(\([^()]+ to [^()]+\))", rest)  # every second is an interval, which stays on one line
    words: list[Any] = [html.Span(piece) if number % 2 else piece for number, piece in enumerate(pieces)]
    sentence = html.P([html.Strong(lead + colon), *words], id="headline", className="results-headline")
    demo = run.dataset.demo and note(DEMOS[run.dataset.demo].note, mt=4)
    return card(html.Div([html.Div([sentence, demo]), tally(run, result)], className="results-lead"))


def layout(run: StoredRun) -> Component:
    result, asked = run.result(), query().get("tab", "")
    current = asked if asked in TABS else "accuracy"
    content = dmc.Stack(TABS[current][1](run, result), gap="md", id=f"results-tab-{current}")
    store = dcc.Store(id="results-run", data=run.id)
    tabs = link_tabs("Results", run.path, {name: title for name, (title, _) in TABS.items()}, current)
    return dmc.Stack([store, _headline(run, result), tabs, content], gap="md")


def register(app: Dash) -> None:
    for tab in (accuracy, panel, clusters, size, trust, training, wet_lab, downloads, share, handouts):
        tab.register(app)
