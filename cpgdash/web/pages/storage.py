"""Disk use, uploads that were never added, and the bin."""

import shutil
from typing import Any

import dash_mantine_components as dmc
from dash import MATCH, Dash, Input, Output, State, ctx, dcc, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from cpgdash.web.components import Topic, action_button, ago, alert, bar, card, icon, link, listing, note, page, stat
from cpgdash.web.components.confirmations import erasure_warning
from cpgdash.web.context import access, notify, reload_page, workspace
from cpgdash.workspace import Item, StoredDataset
from cpgdash.workspace.disk import size_in_words
from cpgdash.workspace.uploads import Upload
from cpgdash.workspace.visibility import KINDS

LARGEST_SHOWN = 30
_SHARED_PAGES = {"panels": "/panels", "additions": "/annotation"}  # for the kinds whose items have no page each
_QUIET: dict[str, Any] = {"variant": "subtle", "color": "gray", "size": "compact-sm"}


def _disk(kept: int, binned: int) -> Component:
    disk = shutil.disk_usage(workspace().home)
    share = 1 - disk.free / max(1, disk.total)
    used = [bar(share, "Share of the disk in use", moving=False), note(f"{share:.0%} of the disk is taken.", size="xs")]
    figures = [
        stat(size_in_words(kept), "in your datasets, runs, panels and uploads"),
        stat(size_in_words(binned), "in your bin"),
        stat(size_in_words(disk.free), f"free on the server's {size_in_words(disk.total)} disk"),
    ]
    return card(dmc.SimpleGrid(figures, cols={"base": 1, "sm": 3}), *used)


def _kept(sizes: dict[Item, int]) -> Component:
    largest = sorted(sizes, key=lambda item: -sizes[item])[:LARGEST_SHOWN]
    rows = [
        [
            link(item.name, _SHARED_PAGES.get(item.kind, item.path)),
            item.noun.capitalize(),
            html.Span(size_in_words(sizes[item]), className="unbroken"),
            html.Span(ago(item.created) if item.has_record else "Unknown", className="unbroken"),
            action_button(item, "delete", **_QUIET),
        ]
        for item in largest
    ]
    content = (
        listing(["Name", "Kind", "Size", "Made", ""], rows)
        if rows
        else note(["You keep nothing yet. ", link("Add a dataset", "/"), "."])
    )
    return card(
        content,
        title="What takes the most room",
        manual=Topic.STORAGE,
        description="A dataset's size includes the files that you uploaded.",
    )


def _uploads(uploads: list[Upload]) -> Component | None:
    rows = [
        [
            upload.path.name,
            html.Span(size_in_words(upload.received), className="unbroken"),
            "Whole" if upload.received == upload.size else f"Stopped at {upload.received / upload.size:.0%}",
            dmc.Button("Discard", id={"discard-upload": upload.id}, leftSection=icon("close"), **_QUIET),
        ]
        for upload in uploads
    ]
    about = "These files were sent, but no dataset was made of them. One that stopped partway is cleared after a day."
    title = "Uploads that were never added"
    return (
        card(listing(["File", "Size", "State", ""], rows), title=title, manual=Topic.STORAGE, description=about)
        if rows
        else None
    )


def _runs_along(item: Item) -> list[Item]:
    return list(access().own_runs(item)) if isinstance(item, StoredDataset) else []


def _bin(sizes: dict[Item, int]) -> Component:
    about = "What you delete waits here, and keeps its room, until you remove it for good."
    if not sizes:
        return card(note("The bin is empty."), title="Bin", manual=Topic.STORAGE, description=about)
    rows = [
        [
            item.name,
            "Dataset, with its runs" if _runs_along(item) else item.noun.capitalize(),
            html.Span(size_in_words(size), className="unbroken"),
            dmc.Group(
                [
                    action_button(item, "restore", variant="subtle", size="compact-sm"),
                    action_button(item, "erase", **_QUIET),
                ],
                gap=2,
            ),
        ]
        for item, size in sizes.items()
    ]
    question = [
        dmc.Text(erasure_warning(list(sizes)), size="sm"),
        dmc.Group(
            [
                dmc.Button("Keep them", id="bin-keep", variant="default"),
                dmc.Button("Remove for good", id="bin-erase", color="red"),
            ],
            justify="flex-end",
            mt="lg",
        ),
    ]
    return card(
        listing(["Name", "Kind", "Size", ""], rows),
        dmc.Modal(question, id="bin-question", title="Empty the bin?"),
        dcc.Store(id="bin-shown", data=[item.id for item in sizes]),
        title="Bin",
        manual=Topic.STORAGE,
        description=about,
        actions=[dmc.Button("Empty the bin", id="bin-empty", variant="light", color="red", leftSection=icon("bin"))],
    )


def layout() -> Component:
    mine = access()
    unavailable = [found.item for kind in KINDS for found in mine.unavailable(kind)]
    items = (*mine.datasets(), *mine.runs(), *mine.panels(), *unavailable)
    kept: dict[Item, int] = {item: item.size() for item in items if item.editable}
    binned = {item: sum(part.size() for part in (item, *_runs_along(item))) for item in mine.bin()}
    uploads = mine.uploads.never_added()
    full = alert(
        "Uploads, imports and runs wait until there is room. Everything finished is safe.", title="The disk is full"
    )
    return page(
        "Storage",
        None if workspace().has_room() else full,
        _disk(sum(kept.values()) + sum(upload.received for upload in uploads), sum(binned.values())),
        dmc.SimpleGrid(
            [_kept(kept), dmc.Stack([_bin(binned), _uploads(uploads)], gap="lg")],
            cols={"base": 1, "lg": 2},
            spacing="lg",
            style={"alignItems": "start"},
        ),
    )


def register(app: Dash) -> None:
    @app.callback(
        Output("bin-question", "opened"),
        Input("bin-empty", "n_clicks"),
        Input("bin-keep", "n_clicks"),
        Input("bin-erase", "n_clicks"),
        State("bin-shown", "data"),
        prevent_initial_call=True,
    )
    def empty_bin(_asked: int, _kept: int, confirmed: int | None, shown: list[str]) -> bool:
        if not ctx.triggered_id:
            raise PreventUpdate
        if ctx.triggered_id == "bin-erase" and confirmed:
            access().empty_bin(only=shown)  # spares what another tab has moved to the bin since
            notify("The bin was emptied.")
            reload_page()
        return ctx.triggered_id == "bin-empty"

    discard = {"discard-upload": MATCH}

    @app.callback(Output(discard, "loading"), Input(discard, "n_clicks"), prevent_initial_call=True)
    def discard_upload(clicks: int | None) -> bool:
        if not clicks:
            raise PreventUpdate
        access().uploads.discard(ctx.inputs_list[0]["id"]["discard-upload"])
        reload_page()
        return False
