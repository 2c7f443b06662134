"""What the tabs share."""

from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import urlencode

import dash_mantine_components as dmc
import pandas as pd
from dash import State, dcc, html
from dash.development.base_component import Component

from cpgdash.figures.catalogue import Exhibit
from cpgdash.web.components import Topic, card, graph, table
from cpgdash.web.components.tabs import tab_path
from cpgdash.web.context import go_to, reload_page
from cpgdash.workspace import StoredRun

RUN = State("results-run", "data")
LAZY_OPTIONS: Any = {"keepMounted": False}  # for a list to pick from: hundreds of hidden options are slow to draw
WHOLE_ROW = {"minWidth": "100%"}  # the style of a card that shares its row with no other
WRAPPED = {"wrapText": True, "autoHeight": True}  # for a table's column of long texts
WRAPPED_HEADING = {"wrapHeaderText": True, "autoHeaderHeight": True}
# The part of the manual that explains an exhibit, by its name, its check or its topic.
_MANUAL: dict[str | None, Topic] = {
    **dict.fromkeys(("kaplan_meier", "hazard_ratios", "survival_calibration"), Topic.SURVIVAL),
    **dict.fromkeys(("calibration", "decision_curve"), Topic.CUT_OFF),
    "chance": Topic.CHANCE,
    "stable": Topic.STABLE,
    "batch": Topic.BATCH,
    "twins": Topic.SAME_PATIENT,
    "samples": Topic.ENOUGH_SAMPLES,
    "gaps": Topic.MISSING,
    "elsewhere": Topic.ELSEWHERE,
    "tuned": Topic.TUNED,
    "accuracy": Topic.ACCURACY,
    "panel": Topic.PANEL,
    "training": Topic.TRAINING,
    "wet_lab": Topic.ROBUSTNESS,
    "filter": Topic.DETAILS,
}


def form_path(run: StoredRun, overrides: Mapping[str, str]) -> str:
    return f"{run.dataset.path}/new-run?{urlencode({'from': run.id, **overrides})}"


def picture(exhibit: Exhibit) -> Component:
    return graph(exhibit.figure, name=exhibit.title, id=f"results-figure-{exhibit.name}")


def exhibit_card(exhibit: Exhibit) -> Component:
    look = WHOLE_ROW if exhibit.wide else None
    manual = next(_MANUAL[key] for key in (exhibit.name, exhibit.check, exhibit.topic) if key in _MANUAL)
    return card(picture(exhibit), title=exhibit.title, manual=manual, description=exhibit.caption, style=look)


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
    usual: dict[str, Any] = {"searchable": len(options) > 8, "allowDeselect": False}
    return dmc.Select(label=label, data=options, value=value, comboboxProps=LAZY_OPTIONS, **usual | props)


def column_width(heading: str, cells: Iterable[str] = ()) -> int:
    """In pixels, for the longest cell and for the heading, which wraps between words."""
    words = (len(word) + 1 for word in heading.split())
    return max(84, 8 * max([min(14, len(heading) // 2 + 3), *words, *map(len, cells)]) + 44)


def _column(number: int, heading: str, cells: pd.Series) -> dict[str, Any]:
    width = column_width(heading, cells.dropna().astype(str))
    look = {"field": f"c{number}", "headerName": heading, "minWidth": min(width, 280), "flex": min(width, 500)}
    numbers = {"type": "rightAligned"} if pd.api.types.is_numeric_dtype(cells) else {"tooltipField": f"c{number}"}
    return look | WRAPPED_HEADING | numbers


def table_rows(frame: pd.DataFrame) -> list[Any]:
    """For a table whose fields are `c0`, `c1` and so on."""
    fields = [f"c{number}" for number in range(frame.shape[1])]
    return frame.astype(object).where(frame.notna(), None).set_axis(fields, axis=1).to_dict("records")


def frame_table(
    key: str, frame: pd.DataFrame, *, name: str, looks: Mapping[str, Mapping[str, Any]] | None = None, **props: Any
) -> Component:
    """`frame` as a table. `looks` adds to the columns with these headings."""
    columns = [
        _column(number, str(heading), cells) | dict((looks or {}).get(str(heading), {}))
        for number, (heading, cells) in enumerate(frame.items())
    ]
    return table(f"results-table-{key}", columns, table_rows(frame), name=name, **props)


def show_check(run: StoredRun, check: str) -> None:
    """Draw the page afresh, open at one of the checks."""
    go_to(tab_path(run, "trust", check=check))
    reload_page()
