"""Tabs that are links, so that each has an address and only the open one is drawn."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from cpgdash.web.context import url
from cpgdash.workspace import Item


def link_tabs(label: str, path: str, titles: Mapping[str, Any], current: str) -> Component:
    """A row of tabs. `titles` maps each tab's name to its title, and each tab links to `path?tab=NAME`."""

    def tab(name: str) -> Component:
        state: dict[str, Any] = {"aria-current": "page" if name == current else "false"}
        return dmc.Anchor(titles[name], href=url(f"{path}?tab={name}"), underline="never", **state)

    named: dict[str, Any] = {"aria-label": label}
    return html.Nav(list(map(tab, titles)), className="link-tabs", **named)


def tab_path(item: Item, tab: str, **more: str) -> str:
    return f"{item.path}?{urlencode({'tab': tab, **more})}"
