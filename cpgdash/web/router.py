"""Routing the browser's address to a page's layout."""

from importlib import import_module
from types import ModuleType
from typing import Any
from urllib.parse import parse_qsl

from dash import ClientsideFunction, Dash, Input, Output, State, dcc
from dash.development.base_component import Component
from flask import g
from werkzeug.exceptions import HTTPException
from werkzeug.routing import Map, Rule

from cpgdash.settings.labels import with_labels
from cpgdash.web.components import alert, card, empty_state, icon, link_button, page
from cpgdash.web.context import url, workspace
from cpgdash.web.pages import PAGES, Page
from cpgdash.workspace import NotAllowed
from cpgdash.workspace.faults import explain

_ADDRESSES = Map([Rule(entry.rule, endpoint=entry) for entry in PAGES]).bind("")


def _module(name: str) -> ModuleType:
    return import_module(f"cpgdash.web.pages.{name}")


def _navigation(current: Page | None) -> list[Component]:
    marked = current and (current.under or current.rule)
    return [
        dcc.Link([icon(entry.icon), entry.title], href=url(entry.rule), className="current" * (entry.rule == marked))
        for entry in PAGES
        if entry.icon
    ]


def _not_found(message: str) -> Component:
    return page("Not found", card(empty_state("Nothing to show", message, link_button("See your datasets", "/"))))


def _content(entry: Page, parts: Any) -> Component:
    try:
        return _module(entry.module).layout(**parts)
    except NotAllowed as error:
        return _not_found(str(error))
    except Exception as error:
        message = with_labels(explain(error, workspace().config))
        return page(entry.title, alert(message, title="This page cannot be shown"))


def register(app: Dash) -> None:
    for name in dict.fromkeys(entry.module for entry in PAGES):
        if hasattr(_module(name), "register"):
            _module(name).register(app)

    @app.callback(
        Output("page", "children"),
        Output("nav", "children"),
        Output("page-title", "data"),
        Output("page-person", "data"),
        Input("location", "pathname"),
        Input("location", "search"),
        Input("page-version", "data"),
    )
    def show_page(
        pathname: str | None, search: str | None, _version: str
    ) -> tuple[Component, list[Component], str, str]:
        g.query = dict(parse_qsl((search or "").lstrip("?"), keep_blank_values=True))
        try:
            entry, parts = _ADDRESSES.match("/" + f"{pathname}/".removeprefix(url("/")).strip("/"))
        except HTTPException:
            return _not_found("No page has this address."), _navigation(None), "Not found · cpgdash", g.user.name
        return _content(entry, parts), _navigation(entry), f"{entry.title} · cpgdash", g.user.name

    app.clientside_callback(ClientsideFunction("shell", "setTitle"), Input("page-title", "data"))
    app.clientside_callback(ClientsideFunction("shell", "arrive"), Input("location", "pathname"))
    app.clientside_callback(
        ClientsideFunction("account", "follow"), Input("page-person", "data"), State("frame-person", "data")
    )
