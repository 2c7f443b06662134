"""A finished run's results."""

import dash_mantine_components as dmc
from dash import Dash
from dash.development.base_component import Component

from cpgdash.web.components import card
from cpgdash.workspace import StoredRun


def layout(run: StoredRun) -> Component:
    result = run.result()
    return card(dmc.Text(result.headline, size="xl", id="headline"), dmc.Text(", ".join(result.panel)))


def register(app: Dash) -> None:
    """The headline has no callbacks."""
