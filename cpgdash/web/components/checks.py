"""A check's status, in the same word and colour on every page."""

from collections.abc import Sequence
from typing import Any

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from cpgdash.report.answer import Doubt
from cpgdash.report.contents import STATUS_WORDS
from cpgdash.web.components.basics import icon, link
from cpgdash.web.components.tabs import tab_path
from cpgdash.workspace import StoredRun

_COLOURS = {"fail": "red", "warn": "yellow", "pass": "green", "open": "gray"}
_ICONS = {"fail": "close", "warn": "alert", "pass": "check", "open": "clock"}


def status_badge(status: str) -> Component:
    return dmc.Badge(STATUS_WORDS[status], color=_COLOURS[status])


def status_mark(status: str, *, alone: bool = False) -> Component:
    """A mark that stands `alone`, without the status in words beside it, is smaller and has a label."""
    size, word = 18 if alone else 28, STATUS_WORDS[status]
    marks: dict[str, Any] = {"data-status": status, "style": {"width": size, "height": size}}
    marks |= {"role": "img", "aria-label": word, "title": word} if alone else {}
    return html.Span(icon(_ICONS[status], size=round(size * 0.6)), className="results-mark", **marks)


def doubt_list(doubts: Sequence[Doubt], run: StoredRun | None = None) -> Component | None:
    """Given their `run`, the doubts link to its checks."""

    def item(doubt: Doubt) -> Component:
        words: list[Any] = [doubt.text]
        if run and doubt.check:
            words += [" ", link("See why", tab_path(run, "trust", check=doubt.check), className="unbroken")]
        return html.Li([status_mark(doubt.status, alone=True), html.P(words)])

    return html.Ul(list(map(item, doubts)), className="doubts") if doubts else None
