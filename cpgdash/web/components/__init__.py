"""The parts that pages are made of."""

from cpgdash.web.components.basics import (
    alert,
    bar,
    card,
    empty_state,
    icon,
    link,
    link_button,
    listing,
    manual_link,
    note,
    page,
    stat,
)
from cpgdash.web.components.controls import action_button, item_controls, ownership
from cpgdash.web.components.graph import graph
from cpgdash.web.components.progress import job_panel, state_badge
from cpgdash.web.components.table import table
from cpgdash.web.components.topics import Topic
from cpgdash.web.components.upload import Files, tokens, upload_box
from cpgdash.web.components.words import ago, duration

__all__ = [
    "Files",
    "Topic",
    "action_button",
    "ago",
    "alert",
    "bar",
    "card",
    "duration",
    "empty_state",
    "graph",
    "icon",
    "item_controls",
    "job_panel",
    "link",
    "link_button",
    "listing",
    "manual_link",
    "note",
    "ownership",
    "page",
    "stat",
    "state_badge",
    "table",
    "tokens",
    "upload_box",
]
