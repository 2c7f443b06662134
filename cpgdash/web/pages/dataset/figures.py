"""The overview's plots. They show the open samples only, and each shows its progress until it can be drawn."""

from collections.abc import Callable
from typing import Any

import dash_mantine_components as dmc
import numpy as np
import pandas as pd
from dash import Dash, Input, Output, dcc, html, no_update
from dash.development.base_component import Component

from cpgdash import derived
from cpgdash.charts.style import ACCENT
from cpgdash.cohort.overview import DENSITY_CPGS, MANY_GAPS, Overview
from cpgdash.errors import counted
from cpgdash.figures.colouring import Colouring, by_column
from cpgdash.figures.dataset import MOST_CURVES, beta_densities, class_counts, missing_values
from cpgdash.figures.pca import pca, sample_map
from cpgdash.web.components import Topic, bar, card, graph, note
from cpgdash.web.context import access
from cpgdash.web.pages.dataset import derived_columns
from cpgdash.web.pages.dataset.parts import DATASET, column_select, likely_outcome, pair
from cpgdash.workspace import StoredDataset
from cpgdash.workspace.caches import overviews
from cpgdash.workspace.faults import explain

POLL_MS = 100  # between requests, each of which waits a while for the answer
_LOW, _TALL = 350, 440
_NO_STRUCTURE = 0.4  # the forest's error in telling real samples from synthetic ones


def share_in_words(share: float) -> str:
    """A share as a percentage, never rounded to 0% or 100%.

    >>> [share_in_words(share) for share in (0, 1e-6, 0.0234, 0.99999, 1)]
    ['0%', '<0.1%', '2.3%', '>99.9%', '100%']
    """
    if share in (0, 1):
        return f"{share:.0%}"
    return "<0.1%" if share < 0.001 else ">99.9%" if share > 0.999 else f"{share:.1%}"


def _progress(words: str, share: float) -> Component:
    parts = [bar(share, words, w=240), note(f"{words}: {share:.0%}"), note("This is done only once.", fz="xs")]
    return dmc.Stack(parts, gap=6, align="center")


def _plot(key: str, title: str, caption: Any, height: int, **props: Any) -> Component:
    cover = html.Div(note("Working it out…"), id=f"dataset-{key}-wait", className="dataset-wait")
    plot = html.Div([graph(name=title, id=f"dataset-{key}", height=height), cover], className="dataset-plot")
    return card(plot, title=title, manual=Topic.OVERVIEW, description=caption, **props)


def layout(dataset: StoredDataset) -> list[Any]:
    opened = dataset.open()
    columns, shown = list(opened.samples.columns), len(dataset.unsealed_columns())
    offered = derived.offered(opened, access().annotation())
    colours = list(dict.fromkeys([*columns, *(column.name for column in offered)]))
    colour = column_select("dataset-colour", "Colour by", colours, likely_outcome(dataset), className="dataset-inline")
    named: dict[str, Any] = {"aria-label": "Dimensions"}
    dimensions = dmc.SegmentedControl(id="dataset-dimensions", data=["2D", "3D"], value="2D", size="xs", **named)
    which = f"{MOST_CURVES} samples, among them the most unusual" if shown > MOST_CURVES else "each sample"
    spread = f", over up to {DENSITY_CPGS:,} CpGs spread across the array" if len(opened.probes) > DENSITY_CPGS else ""
    curves = f"A thin curve for {which}{spread}. One that strays far from the rest may have failed."
    close = "Each point is a sample, placed by the most variable CpGs without its labels. Close ones are alike."
    forest = [
        "Samples lie close if a forest that saw no labels often sorts them together.",
        html.Span(id="dataset-forest-note"),
    ]
    return [
        html.Div(colour, className="dataset-colour-bar", hidden=not colours),
        pair(
            _plot(
                "classes", "Class counts", "How the samples divide over that column's values.", _LOW, hidden=not columns
            ),
            _plot("densities", "Beta densities", curves, _LOW),
        ),
        pair(
            _plot("pca", "Principal components", close, _TALL, actions=[dimensions]),
            _plot("forest", "Forest proximity map", forest, _TALL),
        ),
        card(html.Div(note("Counting…"), id="dataset-missing"), title="Missing values", manual=Topic.OVERVIEW),
        derived_columns.layout(dataset, offered),
        *(dcc.Interval(id=f"dataset-{name}-poll", interval=POLL_MS) for name in ("survey", "forest")),
    ]


def _samples(dataset: StoredDataset, column: str | None) -> tuple[Colouring, pd.Index]:
    """The colouring and the ids of the open samples."""
    opened = dataset.open()
    every = (
        derived.extended(opened, access().annotation()) if column and column not in opened.samples else opened.samples
    )
    shown = every.iloc[dataset.unsealed_columns()]
    if column not in shown.columns:
        return Colouring("", np.full(len(shown), "All samples", object), {"All samples": ACCENT}), shown.index
    return by_column(shown[column], every[column]), shown.index


def _missing(found: Overview, ids: pd.Index) -> Any:
    some, many = found.gappy_cpgs.tolist()
    samples = int(np.count_nonzero(found.missing))
    if not some:
        return note("No value is missing.")
    words = (
        f"Values are missing in {counted(samples, 'sample')} and in {counted(some, 'CpG')}. By default a run drops "
        f"the CpGs that are missing in more than {MANY_GAPS:.0%} of the samples ({f'{many:,}' if many else 'none'} "
        "here), and fills the other gaps from its training samples. The samples with the most gaps:"
    )
    return [note(words), graph(missing_values(found.missing, ids.to_numpy()), name="Missing values")]


def _unless_ready(dataset: StoredDataset, ask: Callable[[StoredDataset], Any], words: str) -> tuple[Any, Any, Any]:
    """The result of `ask` (None until ready), the placeholder for its plot, and the poll's `max_intervals`."""
    try:
        found = ask(dataset)
    except Exception as error:  # shown once in place of the plot; polling then stops
        return None, note(explain(error, dataset.workspace.config)), 0
    return (None, _progress(words, found), no_update) if isinstance(found, float) else (found, None, 0)


def _sized(plot: Any, height: int) -> Any:
    return plot.update_layout(height=height)


def register(app: Dash) -> None:
    derived_columns.register(app)
    colour = Input("dataset-colour", "value")

    def drawn(*keys: str) -> list[Output]:
        return [
            Output(f"dataset-{key}{end}", name) for key in keys for end, name in (("", "figure"), ("-wait", "children"))
        ]

    def polled(name: str) -> tuple[Output, Input, list[Any]]:
        poll = f"dataset-{name}-poll"
        return Output(poll, "max_intervals"), Input(poll, "n_intervals"), [(Output(poll, "disabled"), True, False)]

    @app.callback(*drawn("classes"), colour, DATASET)
    def show_classes(column: str | None, dataset_id: str) -> tuple[Any, None]:
        return _sized(class_counts(_samples(access().dataset(dataset_id), column)[0]), _LOW), None

    stop, tick, pause = polled("survey")
    missing = Output("dataset-missing", "children"), Output("dataset-missing-share", "children")
    dimensions = Input("dataset-dimensions", "value")

    @app.callback(*drawn("densities", "pca"), *missing, stop, tick, colour, dimensions, DATASET, running=pause)
    def show_survey(_ticks: int, column: str | None, dimensions: str, dataset_id: str) -> tuple[Any, ...]:
        dataset = access().dataset(dataset_id)
        found, cover, polls = _unless_ready(dataset, overviews.overview, "Reading through the matrix")
        if found is None:
            return no_update, cover, no_update, cover, no_update, no_update, polls
        colouring, ids = _samples(dataset, column)
        curves = _sized(beta_densities(found.densities, colouring, ids.to_numpy()), _LOW)
        points = _sized(
            pca(found.components, colouring, ids=ids.to_numpy(), dimensions=2 + (dimensions == "3D")), _TALL
        )
        return curves, None, points, None, _missing(found, ids), share_in_words(found.missing.mean()), polls

    stop, tick, pause = polled("forest")

    @app.callback(
        *drawn("forest"), Output("dataset-forest-note", "children"), stop, tick, colour, DATASET, running=pause
    )
    def show_forest(_ticks: int, column: str | None, dataset_id: str) -> tuple[Any, ...]:
        dataset = access().dataset(dataset_id)
        found, cover, polls = _unless_ready(dataset, overviews.proximity, "Growing the forest")
        if found is None:
            return no_update, cover, no_update, polls
        colouring, ids = _samples(dataset, column)
        titles = [f"Axis {number} ({share:.0%} of the spread)" for number, share in enumerate(found["explained"], 1)]
        plot = sample_map(np.column_stack([found["x"], found["y"]]), titles, colouring, ids=ids.to_numpy())
        weak = " It found little structure here, so groups may be chance." * ((found["oob_error"] or 0) > _NO_STRUCTURE)
        return _sized(plot, _TALL), None, weak, polls
