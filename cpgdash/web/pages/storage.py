"""Disk use, and the bin."""

import shutil

import dash_mantine_components as dmc
from dash import Dash, Input, Output, State, ctx, dcc, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from cpgdash.errors import counted
from cpgdash.web.components import action_button, ago, alert, bar, card, icon, link, listing, note, page, stat
from cpgdash.web.context import access, notify, reload_page, workspace
from cpgdash.workspace import Item, StoredDataset, StoredRun
from cpgdash.workspace.disk import size_in_words

LARGEST_SHOWN = 30


def _disk(kept: int, binned: int) -> Component:
    disk = shutil.disk_usage(workspace().home)
    share = 1 - disk.free / max(1, disk.total)
    used = [bar(share, "Share of the disk in use", moving=False), note(f"{share:.0%} of the disk is taken.", size="xs")]
    figures = [
        stat(size_in_words(kept), "in your datasets, runs and panels"),
        stat(size_in_words(binned), "in your bin"),
        stat(size_in_words(disk.free), f"free on the server's {size_in_words(disk.total)} disk"),
    ]
    return card(dmc.SimpleGrid(figures, cols={"base": 1, "sm": 3}), *used)


def _kept(sizes: dict[Item, int]) -> Component:
    largest = sorted(sizes, key=lambda item: -sizes[item])[:LARGEST_SHOWN]
    rows = [
        [
            link(item.name, "/panels" if item.kind == "panels" else item.path),
            item.noun.capitalize(),
            html.Span(size_in_words(sizes[item]), className="unbroken"),
            html.Span(ago(item.created), className="unbroken"),
            action_button(item, "delete", variant="subtle", color="gray", size="compact-sm"),
        ]
        for item in largest
    ]
    content = (
        listing(["Name", "Kind", "Size", "Made", ""], rows)
        if rows
        else note(["You keep nothing yet. ", link("Add a dataset", "/"), "."])
    )
    return card(
        content, title="What takes the most room", description="A dataset's size includes the files that you uploaded."
    )


def _described(item: Item) -> str:
    with_runs = isinstance(item, StoredDataset) and item.run_ids()
    return "Dataset, with its runs" if with_runs else item.noun.capitalize()


def _size_of_runs(item: Item) -> int:
    run_ids = item.run_ids() if isinstance(item, StoredDataset) else []
    return sum(StoredRun(item.workspace, run_id).size() for run_id in run_ids)


def _bin(sizes: dict[Item, int]) -> Component:
    about = "What you delete waits here, and keeps its room, until you empty the bin."
    if not sizes:
        return card(note("The bin is empty."), title="Bin", description=about)
    rows = [
        [
            item.name,
            _described(item),
            size_in_words(size),
            action_button(item, "restore", variant="subtle", size="compact-sm"),
        ]
        for item, size in sizes.items()
    ]
    question = [
        dmc.Text(
            f"This removes {counted(len(sizes), 'item')} for good. A dataset takes its runs along, "
            "including any that colleagues launched on it.",
            size="sm",
        ),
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
        description=about,
        actions=[dmc.Button("Empty the bin", id="bin-empty", variant="light", color="red", leftSection=icon("bin"))],
    )


def layout() -> Component:
    mine = access()
    kept: dict[Item, int] = {
        item: item.size() for item in (*mine.datasets(), *mine.runs(), *mine.panels()) if item.editable
    }
    binned = {item: item.size() + _size_of_runs(item) for item in mine.bin()}
    full = alert(
        "Uploads, imports and runs wait until there is room. Everything finished is safe.", title="The disk is full"
    )
    return page(
        "Storage",
        None if workspace().has_room() else full,
        _disk(sum(kept.values()), sum(binned.values())),
        dmc.SimpleGrid(
            [_kept(kept), _bin(binned)], cols={"base": 1, "lg": 2}, spacing="lg", style={"alignItems": "start"}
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
            access().empty_bin(only=shown)  # not what another tab has deleted since
            notify("The bin was emptied.")
            reload_page()
        return ctx.triggered_id == "bin-empty"
