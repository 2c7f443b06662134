"""Basic page elements. Every string passed to them is shown as plain text."""

from collections.abc import Sequence
from typing import Any, Literal

import dash_mantine_components as dmc
from dash import dcc, html
from dash.development.base_component import Component

from cpgdash.web.components.topics import Topic
from cpgdash.web.context import url

_TONES = {
    "error": ("red", "alert"),
    "warning": ("yellow", "alert"),
    "info": ("indigo", "info"),
    "good": ("green", "check"),
}


def icon(name: str, *, size: int = 16) -> Component:
    """A drawing from assets/icons, in the colour of the text around it."""
    picture = f"url({url(f'/assets/icons/{name}.svg')})"
    return html.Span(className="icon", style={"maskImage": picture, "width": size, "height": size})


def note(text: Any, **props: Any) -> Component:
    """Small, quiet text."""
    return dmc.Text(text, **{"c": "dimmed", "size": "sm"} | props)


def link(text: Any, path: str, **props: Any) -> Component:
    return dmc.Anchor(text, href=url(path), **{"inherit": True} | props)


def link_button(
    text: str, path: str, *, icon_name: str | None = None, primary: bool = True, file: bool = False
) -> Component:
    """A link that looks like a button. With `file` it leads to a route, such as a download, and not to a page."""
    children: Any = [icon(icon_name), text] if icon_name else text
    look = "link-button primary" if primary else "link-button"
    return (html.A if file else dcc.Link)(children, href=url(path), className=look)


def page(
    title: str,
    *content: Any,
    subtitle: Any = None,
    actions: Sequence[Any] = (),
    trail: Sequence[tuple[str, str]] = (),
) -> Component:
    """A page: its header over its content. `trail` is the (name, path) of each page above this one."""
    heading = [
        (trail and html.Div([dcc.Link(name, href=url(path)) for name, path in trail], className="trail")) or None,
        dmc.Title(title, order=1, fz=26),
        subtitle and dmc.Box(subtitle, c="dimmed", fz="sm", mt=4),
    ]
    header = html.Div([html.Div(heading), dmc.Group(list(actions), gap="xs")], className="page-header")
    return dmc.Stack([header, *content], gap="lg")


def manual_link(topic: Topic, about: str) -> Component:
    """A question mark that opens the manual at `topic`. It opens a new tab, so that nothing typed here is lost."""
    words = f"Manual: {about} (opens a new tab)"
    named: dict[str, Any] = {"aria-label": words}
    address = url(f"/manual/{topic.value}")
    return html.A(icon("help"), href=address, target="_blank", title=words, className="manual-link", **named)


def card(
    *content: Any,
    title: str | None = None,
    manual: Topic | None = None,
    description: Any = None,
    actions: Sequence[Any] = (),
    **props: Any,
) -> Component:
    """One section of a page. A card with a `title` also names the part of the `manual` that explains it."""
    name = [dmc.Title(title, order=2, fz=17), manual_link(manual, title) if manual and title else None]
    heading = [html.Div(name, className="card-title"), description and dmc.Box(description, c="dimmed", fz="sm", mt=2)]
    buttons = dmc.Group(list(actions), gap="xs", flex="none")
    head = [html.Div([html.Div(heading), buttons], className="card-head")] if title else []
    return html.Section([*head, dmc.Stack(list(content), gap="sm")], className="card", **props)


def empty_state(title: str, text: Any, *actions: Any, icon_name: str = "info") -> Component:
    """A placeholder for an empty list or page, which says what to do next."""
    parts = [
        html.Div(icon(icon_name, size=26), className="icon-disc"),
        dmc.Text(title, fw=600, size="lg"),
        dmc.Box(text, c="dimmed", fz="sm", maw=480),
    ]
    return html.Div([*parts, dmc.Group(list(actions), mt="xs") if actions else None], className="empty")


def alert(
    message: Any, *, title: str | None = None, tone: Literal["error", "warning", "info", "good"] = "error"
) -> Component:
    colour, picture = _TONES[tone]
    styles = {"message": {"whiteSpace": "pre-line", "overflowWrap": "anywhere"}}
    return dmc.Alert(message, title=title, color=colour, icon=icon(picture, size=20), styles=styles)


def bar(share: float, label: str, *, moving: bool = True, colour: str = "indigo", **props: Any) -> Component:
    """A progress bar. `label` is for screen readers."""
    named: dict[str, Any] = {"aria-label": label}
    return dmc.ProgressRoot(
        dmc.ProgressSection(value=round(100 * share, 1), color=colour, animated=moving, **named), **props
    )


def stat(value: Any, label: str) -> Component:
    return html.Div([html.Div(value, className="stat-value"), note(label)])


def listing(headings: Sequence[str], rows: Sequence[Sequence[Any]]) -> Component:
    """A short table whose cells may be links, badges and buttons."""
    head = dmc.TableThead(dmc.TableTr([dmc.TableTh(text or dmc.VisuallyHidden("Actions")) for text in headings]))
    labels: list[dict[str, Any]] = [{"data-heading": text} for text in headings]  # shown in each cell on a phone
    cells = [[dmc.TableTd(cell, **label) for cell, label in zip(row, labels, strict=False)] for row in rows]
    body = dmc.TableTbody([dmc.TableTr(row) for row in cells])
    return html.Div(dmc.Table([head, body], className="listing", verticalSpacing="xs"), className="listing-frame")
