"""The frame around every page."""

from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html
from dash.development.base_component import Component
from flask import g, has_request_context

from cpgdash.jobs import LAUNCH
from cpgdash.web.components import icon
from cpgdash.web.context import url, workspace

INDEX = """<!DOCTYPE html>
<html lang="en">
<head>{%metas%}<title>{%title%}</title><link rel="icon" href="LOGO">{%css%}</head>
<body>{%app_entry%}{%config%}{%scripts%}{%renderer%}</body>
</html>"""

THEME: Any = {
    "primaryColor": "indigo",
    "primaryShade": 8,
    "defaultRadius": "md",
    "cursorType": "pointer",
    "respectReducedMotion": True,
    "fontFamily": "var(--font)",
    "headings": {"fontFamily": "var(--font)", "fontWeight": "650"},
    "colors": {
        "dark": [
            *("#e4e7ee", "#c3c9d6", "#a3acbe", "#6b7489", "#3d4558"),
            *("#323949", "#252a37", "#1b1f29", "#161a22", "#12151c"),
        ]
    },
    "components": {
        "Badge": {"defaultProps": {"variant": "light", "tt": "none", "fw": 600}},
        "Modal": {"defaultProps": {"centered": True, "closeButtonProps": {"aria-label": "Close"}}},
        "Tooltip": {"defaultProps": {"events": {"hover": True, "focus": True, "touch": True}}},
    },
}


def _account() -> list[Component]:
    user = g.get("user")
    if not user or not user.name:
        return []
    name = dmc.Text(user.name, size="sm", c="dimmed", maw=200, truncate="end")
    if workspace().config.user_header:
        return [name]
    password = html.A(
        [icon("lock"), name],
        href=url("/password"),
        title="Change your password",
        className="sign-out",
        style={"textDecoration": "none"},
    )
    sign_out = html.Button([icon("sign-out"), "Sign out"], type="submit", className="sign-out")
    return [password, html.Form(sign_out, action=url("/sign-out"), method="post")]


def _header() -> Component:
    brand: list[Any] = [html.Img(src=url("/assets/logo.svg"), alt="", width=28, height=28), "cpgdash"]
    label: dict[str, Any] = {"aria-label": "Switch between light and dark"}
    toggle = dmc.ColorSchemeToggle(
        lightIcon=icon("sun", size=18),
        darkIcon=icon("moon", size=18),
        variant="subtle",
        color="gray",
        size="lg",
        **label,
    )
    manual = html.A(
        [icon("help", size=18), html.Span("Manual")],
        href=url("/manual/"),
        target="_blank",
        title="Manual (opens a new tab)",
        className="frame-manual",
    )
    bar: list[Any] = [
        dcc.Link(brand, href=url("/"), className="brand"),
        html.Nav(id="nav", className="frame-nav"),
        manual,
        toggle,
    ]
    offline = html.Div(
        "The server is not answering. This page keeps trying, and carries on by itself.",
        className="offline",
        role="alert",
    )
    return html.Header([html.Div(bar + _account(), className="frame-bar"), offline], className="frame-header")


def frame() -> Component:
    if not has_request_context():  # Dash looks at the layout once when it is set
        return html.Div()
    return dmc.MantineProvider(
        [
            html.A("Skip to the page", href="#page", className="skip"),
            _header(),
            html.Main(id="page", className="frame-main", tabIndex=-1),
            dmc.NotificationContainer(id="notifications", position="bottom-right", limit=3),
            dcc.Location(id="location", refresh="callback-nav"),
            dcc.Download(id="download"),
            *(dcc.Store(id=name) for name in ("page-version", "page-title", "page-person", LAUNCH)),
            dcc.Store(id="frame-person", data=g.user.name if g.get("user") else None),
            dmc.Modal(id="question"),
        ],
        theme=THEME,
        defaultColorScheme="auto",
    )
