"""One run: its progress while it is under way, and its results once it has them."""

import dash_mantine_components as dmc
from dash import Dash
from dash.development.base_component import Component

from cpgdash.analysis.results.tables import settings_table
from cpgdash.selection import SELECTORS
from cpgdash.settings import Settings
from cpgdash.web.components import Topic, ago, card, item_controls, job_panel, link_button, note, page
from cpgdash.web.components.words import outcome_in_words
from cpgdash.web.context import access
from cpgdash.web.pages import results
from cpgdash.workspace import StoredRun


def _choices(settings: Settings) -> Component:
    """The settings that are not the defaults."""
    changed = settings_table(settings, changed_only=True)
    cells = [
        dmc.Box([note(title), dmc.Text(value, fw=550, lineClamp=3)])
        for title, value in zip(changed["Setting"], changed["Value"], strict=True)
    ]
    return card(
        dmc.SimpleGrid(cells, cols={"base": 2, "md": 4, "lg": 6}),
        title="Settings",
        manual=Topic.RUNS,
        description="All others are at their defaults.",
    )


def _about(run: StoredRun) -> str:
    settings = run.settings
    method = "Ready-made panel" if settings.selection.panel else SELECTORS[settings.selection.method].label
    return f"{method} · predicts {outcome_in_words(settings.study)} · launched {ago(run.created)}"


def layout(run_id: str) -> Component:
    run = access().run(run_id)
    form = f"{run.dataset.path}/new-run?from={run.id}"
    clone = link_button("Change and run again", form, icon_name="sliders", primary=run.state == "failed")
    reassurance = note("You can close this tab. The run goes on, and you will find it under Runs.")
    body = [results.layout(run)] if run.has_result else [reassurance if run.pending else None, _choices(run.settings)]
    return page(
        run.name,
        job_panel(run),
        *body,
        subtitle=_about(run),
        actions=[item_controls(run), clone if run.dataset.ready else None],
        trail=[("Runs", "/runs"), (run.dataset.name, run.dataset.path)],
    )


def register(app: Dash) -> None:
    results.register(app)
