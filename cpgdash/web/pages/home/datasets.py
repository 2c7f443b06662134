"""Every dataset that this person may see, newest first."""

from collections import Counter
from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, dcc, html
from dash.development.base_component import Component

from cpgdash.errors import counted
from cpgdash.web.components import ago, card, link, listing, ownership, state_badge
from cpgdash.web.components.progress import doing, progress_bar
from cpgdash.web.context import access
from cpgdash.workspace import StoredDataset

PER_PAGE = 10
POLL_MS = 1500


def _content(dataset: StoredDataset) -> Any:
    if dataset.pending:
        words = dmc.Text(doing(dataset), size="xs", c="dimmed")
        return dmc.Stack([progress_bar(dataset, size="sm"), words], gap=4, maw=260)
    if not dataset.ready:
        return dmc.Text(dataset.status.error, size="xs", c="dimmed", lineClamp=2, maw=420)
    report = dataset.report()
    sealed = f", {len(dataset.sealed):,} of them sealed" if dataset.sealed else ""
    return f"{counted(report.probes, 'CpG')} in {counted(report.samples, 'sample')}{sealed}"


def _row(dataset: StoredDataset, runs: int) -> list[Any]:
    return [
        dmc.Group([link(dataset.name, dataset.path, fw=600), ownership(dataset)], gap="xs"),
        state_badge(dataset),
        _content(dataset),
        link(counted(runs, "run"), f"{dataset.path}?tab=runs") if runs else dmc.Text("None", size="sm", c="dimmed"),
        dmc.Text(ago(dataset.created), size="sm", c="dimmed"),
    ]


def _shown(wanted: str | None, number: int | None) -> tuple[Component, int, int]:
    """One page of the list, how many pages there are, and the poll's `max_intervals`: 0 once all of it is at rest."""
    words = (wanted or "").casefold().split()
    found = [dataset for dataset in access().datasets() if all(word in dataset.name.casefold() for word in words)]
    pages = max(1, -(-len(found) // PER_PAGE))
    shown = found[PER_PAGE * (min(number or 1, pages) - 1) :][:PER_PAGE]
    runs = Counter(run.dataset.id for run in access().runs())
    rows = [_row(dataset, runs[dataset.id]) for dataset in shown]
    nothing = dmc.Text("No dataset has those words in its name.", c="dimmed")
    content = listing(["Dataset", "State", "Content", "Runs", "Added"], rows) if rows else nothing
    return content, pages, -1 if any(dataset.pending for dataset in shown) else 0


def layout() -> Component:
    if not access().datasets():
        return card(title="Your datasets", description="None yet. What you add above will be listed here.")
    content, pages, polls = _shown(None, 1)
    named: dict[str, Any] = {"aria-label": "Find a dataset", "display": "block" if pages > 1 else "none"}
    return card(
        html.Div(content, id="home-list"),
        dmc.Pagination(id="home-page", total=pages, value=1, hideWithOnePage=True, withControls=False, size="sm"),
        dcc.Interval(id="home-poll", interval=POLL_MS, max_intervals=polls),
        title="Your datasets",
        actions=[dmc.TextInput(id="home-find", placeholder="Find a dataset", debounce=250, w=240, **named)],
    )


def register(app: Dash) -> None:
    @app.callback(
        Output("home-list", "children"),
        Output("home-page", "total"),
        Output("home-poll", "max_intervals"),
        Input("home-find", "value"),
        Input("home-page", "value"),
        Input("home-poll", "n_intervals"),
        running=[(Output("home-poll", "disabled"), True, False)],
        prevent_initial_call=True,
    )
    def refresh(wanted: str | None, number: int | None, _ticks: int) -> tuple[Component, int, int]:
        return _shown(wanted, number)
