"""A finished run's results: the headline over five tabs, with what few need folded away at their foot.

Tabs and folds are links. Each has its own address, and only what is open is drawn.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import dash_mantine_components as dmc
from dash import ClientsideFunction, Dash, Input, Output, dcc, html
from dash.development.base_component import Component

from cpgdash.analysis import Result
from cpgdash.web.components import link
from cpgdash.web.components.checks import status_mark
from cpgdash.web.components.tabs import link_tabs, tab_path
from cpgdash.web.context import query
from cpgdash.web.pages.results import (
    accuracy,
    clusters,
    cut_off,
    details,
    downloads,
    handouts,
    headline,
    ontology,
    panel,
    share,
    size,
    summary,
    training,
    trust,
    wet_lab,
)
from cpgdash.web.pages.results.verdicts import all_checks
from cpgdash.workspace import StoredRun


class Section(NamedTuple):
    title: str
    layout: Callable[[StoredRun, Result], list[Any]]
    under: str | None = None  # for a fold, its tab
    hint: str = ""  # what a fold holds
    applies: Callable[[Result], object] = lambda _: True


# By the value of `?tab=`. Users have bookmarked these.
SECTIONS = {
    "accuracy": Section("Summary", summary.layout),
    "scores": Section("Accuracy in detail", accuracy.in_detail, "accuracy", "More figures and tables, for each model"),
    "cut-off": Section(
        "Cut-off",
        cut_off.layout,
        "accuracy",
        "Trade misses against false alarms, and count them in your own population",
        lambda result: result.findings.decision,
    ),
    "panel": Section("Panel", panel.layout),
    "clusters": Section("Heatmap and PCA", clusters.layout, "panel", "How the samples group on these CpGs"),
    "size": Section("How many CpGs?", size.layout, "panel", "What a smaller or a larger panel would reach"),
    "trust": Section("Can I trust it?", trust.layout),
    "training": Section("Training", training.layout, "trust", "How the CpGs were chosen and the models fitted"),
    "details": Section("Run details", details.layout, "trust", "Samples left out, settings, software and files"),
    "wet-lab": Section("Wet lab", wet_lab.layout),
    "share": Section("Share", share.layout),
}


def _content(run: StoredRun, result: Result, name: str) -> Component:
    return dmc.Stack(SECTIONS[name].layout(run, result), gap="md", id=f"results-tab-{name}")


def _fold(run: StoredRun, result: Result, name: str, *, opened: bool) -> Component:
    section = SECTIONS[name]
    words = [html.Strong(section.title), " ", html.Span(section.hint)]
    state: dict[str, Any] = {"aria-expanded": str(opened).lower()}
    target = section.under if opened and section.under else name
    head = link(words, tab_path(run, target), underline="never", className="results-fold-head", **state)
    return dmc.Stack([head, _content(run, result, name) if opened else None], gap="md", id=f"results-fold-{name}")


def _navigation(run: StoredRun, result: Result, tab: str, folds: list[str]) -> Component:
    """The tab of checks shows their worst status, since the headline stands over every tab and the doubts do not."""
    titles: dict[str, Any] = {name: section.title for name, section in SECTIONS.items() if not section.under}
    statuses = {check.status for check in all_checks(run, result)}
    if worst := next((status for status in ("fail", "warn") if status in statuses), None):
        titles["trust"] = [titles["trust"], status_mark(worst, alone=True)]
    below = [link(SECTIONS[name].title, tab_path(run, name), underline="always") for name in folds]
    shortcuts = html.Div(["Further down:", *below], className="results-shortcuts") if below else None
    return html.Div([link_tabs("Results", run.path, titles, tab), shortcuts], className="results-tabs")


def layout(run: StoredRun) -> Component:
    result, asked = run.result(), query().get("tab", "")
    offered = [name for name, section in SECTIONS.items() if section.applies(result)]
    current = asked if asked in offered else "accuracy"
    tab = SECTIONS[current].under or current
    folds = [name for name in offered if SECTIONS[name].under == tab]
    parts = [
        dcc.Store(id="results-run", data=run.id),
        dcc.Store(id="results-opened", data=f"results-fold-{current}" if current in folds else None),
        headline.layout(run, result),
        _navigation(run, result, tab, folds),
        _content(run, result, tab),
        *(_fold(run, result, name, opened=name == current) for name in folds),
    ]
    return dmc.Stack(parts, gap="md")


def register(app: Dash) -> None:
    app.clientside_callback(
        ClientsideFunction("results", "showFold"),
        Output("results-opened", "clear_data"),
        Input("results-opened", "data"),
    )
    for part in (
        summary,
        accuracy,
        cut_off,
        panel,
        clusters,
        size,
        trust,
        ontology,
        wet_lab,
        downloads,
        share,
        handouts,
    ):
        part.register(app)
