"""Every dataset that this person may see, newest first."""

from collections import Counter
from typing import Any

import dash_mantine_components as dmc
from dash import Dash
from dash.development.base_component import Component

from cpgdash.errors import counted
from cpgdash.storage import Damaged
from cpgdash.web.components import Topic, ago, card, link, listing, note, ownership, state_badge
from cpgdash.web.components.paged import PagedList
from cpgdash.web.components.progress import brief_error, brief_progress
from cpgdash.web.context import access
from cpgdash.workspace import StoredDataset
from cpgdash.workspace.faults import explain


def _content(dataset: StoredDataset) -> Any:
    if dataset.pending:
        return brief_progress(dataset)
    if not dataset.ready:
        return brief_error(dataset)
    try:
        report = dataset.report()
    except Damaged as error:
        return note(explain(error, dataset.workspace.config))
    sealed = f", {len(dataset.sealed):,} of them sealed" if dataset.sealed else ""
    waiting = ", waiting for its hold-out" * dataset.awaits_seal
    return f"{counted(report.probes, 'CpG')} in {counted(report.samples, 'sample')}{sealed}{waiting}"


def _row(dataset: StoredDataset, runs: int) -> list[Any]:
    return [
        dmc.Group([link(dataset.name, dataset.path, fw=600), ownership(dataset)], gap="xs"),
        state_badge(dataset),
        _content(dataset),
        link(counted(runs, "run"), f"{dataset.path}?tab=runs") if runs else note("None"),
        note(ago(dataset.created)),
    ]


def _listing(datasets: list[StoredDataset]) -> Component:
    runs = Counter(run.dataset.id for run in access().runs())
    rows = [_row(dataset, runs[dataset.id]) for dataset in datasets]
    return listing(["Dataset", "State", "Content", "Runs", "Added"], rows)


_LIST = PagedList[StoredDataset](
    name="home",
    per_page=10,
    items=lambda: access().datasets(),
    searched=lambda dataset: dataset.name,
    draw=_listing,
    no_match="No dataset has those words in its name.",
)


def layout() -> Component:
    if not access().datasets():
        return card(
            title="Your datasets",
            manual=Topic.DATASETS,
            description="None yet. What you add above will be listed here.",
        )
    content, pages = _LIST.first_page()
    search = _LIST.search_box("Find a dataset", display="block" if pages > 1 else "none")
    return card(*content, title="Your datasets", manual=Topic.DATASETS, actions=[search])


def register(app: Dash) -> None:
    _LIST.register(app)
