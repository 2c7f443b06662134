"""Every run that this person may see, newest first."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, dcc, html
from dash.development.base_component import Component

from cpgdash.analysis import Result
from cpgdash.errors import counted
from cpgdash.evaluation.wording import ends, figure
from cpgdash.web.components import ago, card, empty_state, link, link_button, listing, ownership, page, state_badge
from cpgdash.web.components.progress import doing, progress_bar
from cpgdash.web.context import access
from cpgdash.workspace import StoredRun

PER_PAGE = 25
POLL_MS = 1500


@lru_cache(maxsize=4096)
def _score(folder: Path) -> tuple[str, str]:
    """Cached, since a result's score never changes, and its file is large."""
    result = Result(folder)
    numeric = result.metric == "mean_absolute_error"
    score = f"{figure(result.score['estimate'], numeric=numeric)} ({ends(result.score, numeric=numeric)})"
    meaning = "mean error" if numeric else "balanced accuracy"
    caveat = "" if result.summary["held_out"] else ", not held out"
    return score, f"{meaning} with {counted(len(result.panel), 'CpG')}{caveat}"


def run_outcome(run: StoredRun) -> Any:
    if run.pending:
        return dmc.Stack([progress_bar(run, size="sm"), dmc.Text(doing(run), size="xs", c="dimmed")], gap=4, maw=260)
    if run.has_result:
        score, meaning = _score(run.analysis_folder)
        return [dmc.Text(score, size="sm", fw=600), dmc.Text(meaning, size="xs", c="dimmed")]
    return dmc.Text(run.status.error, size="xs", c="dimmed", lineClamp=2, maw=320)


def run_listing(runs: list[StoredRun], *, with_dataset: bool = True) -> Component:
    columns = {
        "Run": lambda run: dmc.Group([link(run.name, run.path, fw=600), ownership(run)], gap="xs"),
        "Dataset": lambda run: link(run.dataset.name, run.dataset.path),
        "State": state_badge,
        "Result": run_outcome,
        "Launched": lambda run: dmc.Text(ago(run.created), size="sm", c="dimmed"),
    }
    headings = [heading for heading in columns if with_dataset or heading != "Dataset"]
    return listing(headings, [[columns[heading](run) for heading in headings] for run in runs])


def _shown(wanted: str | None, number: int | None) -> tuple[Component, int, int]:
    """One page of the list, how many pages there are, and the poll's `max_intervals`: 0 once all of it is at rest."""
    words = (wanted or "").casefold().split()
    runs = [
        run for run in access().runs() if all(word in f"{run.name} {run.dataset.name}".casefold() for word in words)
    ]
    pages = max(1, -(-len(runs) // PER_PAGE))
    shown = runs[PER_PAGE * (min(number or 1, pages) - 1) :][:PER_PAGE]
    content = (
        run_listing(shown) if shown else dmc.Text("No run has those words in its name or its dataset's.", c="dimmed")
    )
    return content, pages, -1 if any(run.pending for run in shown) else 0


def layout() -> Component:
    if not access().runs():
        text = "A run looks for a small panel of CpGs in one of your datasets, and tests it on samples it has not seen."
        return page(
            "Runs", card(empty_state("No runs yet", text, link_button("Choose a dataset", "/"), icon_name="play"))
        )
    content, pages, polls = _shown(None, 1)
    named: dict[str, Any] = {"aria-label": "Find a run"}
    return page(
        "Runs",
        card(
            html.Div(content, id="runs-list"),
            dmc.Pagination(id="runs-page", total=pages, value=1, hideWithOnePage=True, withControls=False, size="sm"),
            dcc.Interval(id="runs-poll", interval=POLL_MS, max_intervals=polls),
        ),
        subtitle="Runs go on when you close the tab. To start one, open its dataset.",
        actions=[dmc.TextInput(id="runs-find", placeholder="Find a run", debounce=250, w=240, **named)],
    )


def register(app: Dash) -> None:
    @app.callback(
        Output("runs-list", "children"),
        Output("runs-page", "total"),
        Output("runs-poll", "max_intervals"),
        Input("runs-find", "value"),
        Input("runs-page", "value"),
        Input("runs-poll", "n_intervals"),
        running=[(Output("runs-poll", "disabled"), True, False)],
        prevent_initial_call=True,
    )
    def refresh(wanted: str | None, number: int | None, _ticks: int) -> tuple[Component, int, int]:
        return _shown(wanted, number)
