"""What the tabs share."""

from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import urlencode

import dash_mantine_components as dmc
import pandas as pd
from dash import State, dcc, html
from dash.development.base_component import Component

from cpgdash.figures.catalogue import Exhibit
from cpgdash.web.components import card, graph, table
from cpgdash.web.components.tabs import tab_path
from cpgdash.web.context import go_to, reload_page
from cpgdash.workspace import StoredRun

RUN = State("results-run", "data")


def form_path(run: StoredRun, overrides: Mapping[str, str]) -> str:
    return f"{run.dataset.path}/new-run?{urlencode({'from': run.id, **overrides})}"


def note(text: Any, **props: Any) -> Component:
    return dmc.Text(text, c="dimmed", size="sm", **props)


def picture(exhibit: Exhibit) -> Component:
    return graph(exhibit.figure, name=exhibit.title, id=f"results-figure-{exhibit.name}")


def exhibit_card(exhibit: Exhibit, *more: Any) -> Component:
    look = {"gridColumn": "1 / -1"} if exhibit.wide else None
    return card(picture(exhibit), *more, title=exhibit.title, description=exhibit.caption, style=look)


def side_by_side(cards: Iterable[Any], *, uneven: bool = False, **props: Any) -> Component:
    return html.Div(list(cards), className="results-grid" + " uneven" * uneven, **props)


def waiting(content: Any) -> Component:
    """Keeps `content` in place, dimmed under a spinner, while a callback takes its time over it."""
    spinner = dmc.Loader(size="md")
    return dcc.Loading(
        content, custom_spinner=spinner, delay_show=250, overlay_style={"visibility": "visible", "opacity": 0.35}
    )


def choice(label: str, choices: Mapping[str, str], value: str | None, **props: Any) -> Component:
    options = [{"value": key, "label": text} for key, text in choices.items()]
    return dmc.Select(
        label=label, data=options, value=value, allowDeselect=False, **{"searchable": len(options) > 8, **props}
    )


def _column(number: int, heading: str, cells: pd.Series) -> dict[str, Any]:
    longest = max(
        [
            *map(len, cells.dropna().astype(str)),
            *(len(word) + 1 for word in heading.split()),
            min(14, len(heading) // 2 + 3),
        ]
    )
    width = min(280, max(84, 8 * longest + 44))
    look = {"field": f"c{number}", "headerName": heading, "minWidth": width, "flex": width}
    wrapping = {"wrapHeaderText": True, "autoHeaderHeight": True}
    numbers = {"type": "rightAligned"} if pd.api.types.is_numeric_dtype(cells) else {"tooltipField": f"c{number}"}
    return look | wrapping | numbers


def frame_table(
    key: str, frame: pd.DataFrame, *, name: str, looks: Mapping[str, Mapping[str, Any]] | None = None, **props: Any
) -> Component:
    """`frame` as a table whose fields are `c0`, `c1` and so on. `looks` adds to the columns with these headings."""
    columns = [
        _column(number, str(heading), cells) | dict((looks or {}).get(str(heading), {}))
        for number, (heading, cells) in enumerate(frame.items())
    ]
    cells = frame.astype(object).where(frame.notna(), None).set_axis([column["field"] for column in columns], axis=1)
    rows: Any = cells.to_dict("records")
    return table(f"results-table-{key}", columns, rows, name=name, **props)


def show_check(run: StoredRun, check: str) -> None:
    """Draw the page afresh, open at one of the checks."""
    go_to(tab_path(run, "trust", check=check))
    reload_page()
