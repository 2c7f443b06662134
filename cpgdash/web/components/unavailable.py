"""The datasets, runs or panels that cannot be opened, each with its reason."""

import dash_mantine_components as dmc
from dash.development.base_component import Component

from cpgdash.web.components.basics import card, listing, note
from cpgdash.web.components.controls import action_button
from cpgdash.web.components.topics import Topic
from cpgdash.web.context import access
from cpgdash.workspace import Item


def _badge(item: Item) -> Component:
    label, colour = ("Locked", "gray") if item.has_record else ("Damaged", "red")
    return dmc.Badge(label, color=colour, styles={"label": {"overflow": "visible"}})


def unavailable_card(kind: str) -> Component | None:
    """A card that lists the items of this kind that cannot be opened, or None if there are none."""
    rows = [
        [
            dmc.Text(found.item.name, size="sm", fw=600),
            _badge(found.item),
            note(found.reason),
            action_button(found.item, "delete", variant="subtle", color="gray", size="compact-sm")
            if found.item.editable
            else None,
        ]
        for found in access().unavailable(kind)
    ]
    title = f"{kind.capitalize()} that cannot be opened"
    return card(listing(["Name", "State", "Reason", ""], rows), title=title, manual=Topic.UNAVAILABLE) if rows else None
