"""Scores as bars, with their intervals and the line of chance."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from cpgdash.charts.labels import named_axis, wrapped
from cpgdash.charts.style import ACCENT, MUTED, figure, plain
from cpgdash.evaluation.formats import ScoreFormat
from cpgdash.evaluation.intervals import Interval
from cpgdash.evaluation.metric import Metric


def tint(opacity: float) -> str:
    """The accent colour, thinned so that the page shows through, light or dark."""
    return "rgba({}, {}, {}, {})".format(*bytes.fromhex(ACCENT[1:]), opacity)


PALE = tint(0.4)


def whiskers(scores: Sequence[Interval], *, width: int = 4) -> dict[str, Any]:
    return {
        "array": [score["high"] - score["estimate"] for score in scores],
        "arrayminus": [score["estimate"] - score["low"] for score in scores],
        "color": "#343a40",
        "thickness": 1.3,
        "width": width,
    }


def score_axis(title: str, style: ScoreFormat) -> dict[str, Any]:
    ends = {"rangemode": "tozero"} if style.top is None else {"range": [0, 1.02 * style.top]}
    return {"title": plain(title), "tickformat": style.ticks, **ends}


def guide(plot: go.Figure, text: str, *, x: float | None = None, y: float | None = None) -> go.Figure:
    """Add a dashed line across `plot`, named in the margin, where it covers nothing."""
    if x is not None:
        span: dict[str, Any] = {"x0": x, "x1": x, "y0": 0, "y1": 1, "yref": "paper"}
        place: dict[str, Any] = {"x": x, "y": 1, "yref": "paper", "yanchor": "bottom"}
    else:
        span = {"y0": y, "y1": y, "x0": 0, "x1": 1, "xref": "paper"}
        place = {"y": y, "x": 1, "xref": "paper", "xanchor": "left", "align": "left"}
        plot.layout.margin.r = 76
    plot.add_shape(type="line", line={"color": MUTED, "dash": "dash", "width": 1.5}, **span)
    return plot.add_annotation(text=text, showarrow=False, font={"size": 12}, **place)


def chance_text(metric: Metric, chance: float) -> str:
    return f"{metric.chance_name} {metric.format.figure(chance)}"


def rows_height(labels: Sequence[str]) -> int:
    """For a figure with one row per label."""
    roomy = len(labels) <= 7 or any("<br>" in label for label in labels)
    return 104 + len(labels) * (36 if roomy else 26 if len(labels) <= 14 else 20)


def figure_rows(trace: Any, names: Sequence[str], texts: Sequence[str], **layout: Any) -> go.Figure:
    """A row per name, with its figure from `texts` written on the right."""
    return figure(
        trace,
        go.Scatter(x=[None], y=[None], yaxis="y2"),  # an axis is drawn only if a trace uses it
        yaxis=named_axis(names, downwards=True, fixedrange=True),
        yaxis2=named_axis(texts, downwards=True, overlaying="y", side="right", fixedrange=True),
        height=rows_height(names),
        showlegend=False,
        **layout,
    )


def score_bars(
    labels: Sequence[str],
    scores: Sequence[Interval],
    metric: Metric,
    *,
    chance: float | None = None,
    marked: int | None = None,
    title: str | None = None,
    width: int = 30,
) -> go.Figure:
    """A bar per label, with its figure written beside it. With `marked`, all bars but that one are paler.

    `title` is the axis's, by default the metric's. Labels wrap at `width` letters.
    """
    names, texts = [wrapped(label, width) for label in labels], [metric.format.text(score) for score in scores]
    bars = go.Bar(
        x=[score["estimate"] for score in scores],
        y=list(range(len(names))),
        orientation="h",
        error_x=whiskers(scores),
        marker={"color": [ACCENT if marked in (None, number) else PALE for number in range(len(names))]},
        hovertext=[f"{plain(label)}: {text}" for label, text in zip(labels, texts, strict=True)],
        hoverinfo="text",
    )
    plot = figure_rows(bars, names, texts, xaxis=score_axis(title or metric.title, metric.format), bargap=0.35)
    return plot if chance is None else guide(plot, chance_text(metric, chance), x=chance)


def plain_bars(
    labels: Sequence[str],
    values: Sequence[float],
    *,
    title: str,
    colours: Sequence[str] | str = ACCENT,
    style: str = "",
) -> go.Figure:
    """A bar per label, without intervals. `style` is the format of the values, such as `.0%`."""
    names = [wrapped(label, 30) for label in labels]
    bars = go.Bar(
        x=list(values),
        y=list(range(len(names))),
        orientation="h",
        marker={"color": colours},
        hovertemplate="%{y}: %{x}<extra></extra>",
    )
    return figure(
        bars,
        xaxis={"title": plain(title), "tickformat": style, "hoverformat": style or ".3~g"},
        yaxis=named_axis(names, downwards=True, fixedrange=True),
        height=rows_height(names) - 34,
        margin={"t": 10},
        bargap=0.3,
    )


def histogram(values: Sequence[float], *, title: str, count: str, style: str = "", colour: str = ACCENT) -> go.Figure:
    span = None if np.ptp(values) else (values[0] - 0.01, values[0] + 0.01)
    counts, edges = np.histogram(values, min(25, max(5, len(values) // 3)), span)
    bars = go.Bar(
        x=(edges[1:] + edges[:-1]) / 2, y=counts, width=0.92 * (edges[1] - edges[0]), marker={"color": colour}, name=""
    )
    whole = {"title": count, "dtick": 1 if counts.max() < 6 else None}
    return figure(bars, xaxis={"title": plain(title), "tickformat": style}, yaxis=whole, height=340)
