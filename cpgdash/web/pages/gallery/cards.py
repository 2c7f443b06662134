"""One saved panel in the gallery."""

from typing import Any

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from cpgdash.report.answer import NO_DOUBT, Doubt
from cpgdash.report.presentation import PanelCard
from cpgdash.web.components import Topic, action_button, ago, card, icon, link, link_button, note, ownership, stat
from cpgdash.web.components.checks import doubt_list
from cpgdash.web.components.controls import part_id
from cpgdash.web.context import access, url
from cpgdash.web.pages.gallery.parts import describing_fields, new_tab_button
from cpgdash.workspace import SavedPanel

_SMALL: dict[str, Any] = {"variant": "subtle", "color": "gray", "size": "xs", "px": "xs"}


def _doubts(shown: PanelCard) -> Component:
    """A panel that format 1 saved has no answer, so its checks are named instead."""
    if shown.answer:
        doubts, otherwise = shown.answer.doubts, shown.answer.otherwise
    else:
        troubled = (check for check in shown.checks if check.status in ("warn", "fail"))
        doubts = [Doubt(text=f"The check “{check.title}” did not pass.") for check in troubled]
        otherwise = NO_DOUBT * (not doubts)
    return html.Div([doubt_list(doubts), note(otherwise)])


def _link_button(panel: SavedPanel, text: str, wish: str, **props: Any) -> Component:
    return dmc.Button(text, id=part_id("link", panel) | {"wish": wish}, **_SMALL | props)


def _read_only_link(panel: SavedPanel) -> Component:
    if not panel.token:
        text = "A read-only link shows the presentation, and nothing else, to whoever has it. It names no sample."
        parts = [_link_button(panel, "Make a link", "make", variant="default", leftSection=icon("link", size=14))]
    else:
        text = "Anyone who has the link, and can reach this server, sees the presentation without signing in."
        address = url(f"/shared/{panel.token}")
        copies: dict[str, Any] = {"data-copy": address}
        parts = [
            dmc.Button("Copy the link", leftSection=icon("copy", size=14), **_SMALL | {"variant": "default"} | copies),
            html.A("Open it", href=address, target="_blank"),
            _link_button(panel, "Withdraw it", "withdraw", c="var(--bad)", ml="auto"),
        ]
    return html.Div([note(text), dmc.Group(parts, gap="sm")], className="gallery-link")


def _controls(panel: SavedPanel) -> Component:
    form = [
        *describing_fields(part_id("title", panel), part_id("notes", panel), name=panel.name, notes=panel.notes),
        dmc.Group(dmc.Button("Save", id=part_id("save-notes", panel)), justify="flex-end"),
    ]
    controls = [
        dmc.Button("Edit name and notes", id=part_id("describe", panel), leftSection=icon("edit"), **_SMALL),
        action_button(panel, "unshare" if panel.shared else "share", **_SMALL) if access().user.name else None,
        action_button(panel, "delete", **_SMALL),
        dmc.Modal(dmc.Stack(form), id=part_id("describing", panel), title="Name and notes"),
    ]
    return dmc.Group(controls, gap=2, ml=-10)


def panel_card(panel: SavedPanel, *, run_visible: bool) -> Component:
    shown = panel.card
    origin = [" · ", link("its run", f"/runs/{panel.run_id}", underline="always", className="unbroken")] * run_visible
    numbers = [
        stat(shown.score, f"{shown.measure} ({shown.interval})"),
        stat(f"{shown.size:,}", "CpG" if shown.size == 1 else "CpGs"),
        stat(f"{shown.samples:,}", "samples"),
    ]
    uses = [
        new_tab_button("Present", f"{panel.path}/presentation", icon_name="present", primary=True),
        link_button("Score", f"/score?panel={panel.id}", icon_name="target", primary=False),
        link_button("Panel file", f"{panel.path}/panel.json", icon_name="download", primary=False, file=True),
    ]
    return card(
        html.Div(numbers, className="gallery-numbers"),
        dmc.Text(shown.headline, size="sm"),
        _doubts(shown),
        html.P(panel.notes, className="gallery-notes") if panel.notes else None,
        dmc.Group(uses, gap="xs", mt="auto", pt=4),
        *([_read_only_link(panel), _controls(panel)] if panel.editable else []),
        title=panel.name,
        manual=Topic.GALLERY,
        description=[f"Predicts {shown.target} · saved {ago(panel.created)}", *origin],
        actions=[ownership(panel)],
    )
