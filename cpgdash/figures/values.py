"""The betas of the panel's CpGs against the outcome."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import NDArray

from cpgdash.figures.bars import rows_height
from cpgdash.figures.colouring import Colouring, colour_bar
from cpgdash.figures.labels import named_axis, shortened, wrapped
from cpgdash.figures.pca import hover_texts, point_size
from cpgdash.figures.style import ACCENT, BETA_SCALE, figure, plain
from cpgdash.panels.ordering import THIRDS

_BETA_AXIS = {"title": "Beta", "range": [-0.02, 1.02]}


def values_by_class(betas: NDArray, colouring: Colouring, *, ids: Sequence[str] | NDArray | None = None) -> go.Figure:
    """One CpG, with a point per sample: in a box per class, or against a numeric outcome."""
    texts, marker = hover_texts(colouring, ids), {"size": point_size(len(betas)) - 1, "opacity": 0.7}
    if colouring.colours is None:
        points = go.Scatter(x=colouring.values, y=betas, mode="markers", marker=marker | {"color": ACCENT}, text=texts)
        points.hovertemplate = "%{text}<br>Beta %{y:.2f}<extra></extra>"
        return figure(points, xaxis={"title": shortened(colouring.name, 60)}, yaxis=_BETA_AXIS, margin={"t": 10})
    boxes = [
        go.Box(
            x=betas[colouring.values == name],
            y0=number,
            name=plain(name),
            orientation="h",
            boxpoints="all",
            pointpos=0,
            jitter=0.8,
            marker=marker | {"color": colour},
            line={"width": 1.3},
            fillcolor="rgba(134, 142, 150, 0.1)",
            text=texts[colouring.values == name],
            hoveron="points",
            hovertemplate="%{text}<br>Beta %{x:.2f}<extra></extra>",
        )
        for number, (name, colour) in enumerate(colouring.colours.items())
    ]
    classes = named_axis(
        [wrapped(name, lines=2 if len(boxes) > 4 else 3) for name in colouring.colours], downwards=True
    )
    height = max(300, 60 + 36 * len(boxes))
    return figure(*boxes, xaxis=_BETA_AXIS, yaxis=classes, height=height, showlegend=False, margin={"t": 10})


def class_levels(betas: pd.DataFrame, colouring: Colouring) -> go.Figure:
    """Every CpG at once: each class's median beta, on a line that spans its middle half."""
    palette, traces = colouring.colours or {}, []
    shifts = np.linspace(-0.5, 0.5, len(palette) + 4)[2:-2]
    for shift, (name, colour) in zip(shifts, palette.items(), strict=True):
        low, median, high = betas[colouring.values == name].quantile([0.25, 0.5, 0.75]).to_numpy()
        rows, look = np.arange(len(median)) + shift, {"name": shortened(name), "legendgroup": plain(name)}
        spans = {
            "x": np.c_[low, high, high * np.nan].ravel(),
            "y": rows.repeat(3),
            "line": {"color": colour, "width": 1.5},
        }
        points = {
            "x": median,
            "y": rows,
            "marker": {"color": colour, "size": 9},
            "hovertemplate": "Median beta %{x:.2f}",
        }
        traces.append(go.Scatter(mode="lines", showlegend=False, hoverinfo="skip", **spans, **look))
        traces.append(go.Scatter(mode="markers", **points, **look))
    names = [shortened(cpg, 24) for cpg in betas]
    cpgs, legend = named_axis(names, downwards=True), {"traceorder": "normal"}
    return figure(*traces, xaxis=_BETA_AXIS, yaxis=cpgs, legend=legend, height=rows_height(names) + 30)


def class_medians(betas: pd.DataFrame, colouring: Colouring) -> go.Figure:
    """Every CpG at once, where the classes are too many to share a row."""
    classes = list(colouring.colours or {})
    cells = go.Heatmap(
        z=betas.groupby(colouring.values).median().loc[classes].to_numpy().T,
        zmin=0,
        zmax=1,
        colorscale=BETA_SCALE,
        colorbar=colour_bar("Median beta"),
        xgap=1,
        ygap=1,
        hovertemplate="%{y}<br>%{x}<br>Median beta %{z:.2f}<extra></extra>",
    )
    names = [shortened(cpg, 24) for cpg in betas]
    across = named_axis([shortened(name, 20) for name in classes], tickangle=-45)
    height = rows_height(names) + 40
    return figure(cells, xaxis=across, yaxis=named_axis(names, downwards=True), height=height, margin={"t": 10})


def in_thirds(colouring: Colouring) -> Colouring:
    """A numeric colouring as its lowest, middle and highest third."""
    thirds = np.searchsorted(np.quantile(colouring.values, [1 / 3, 2 / 3]), colouring.values)
    palette = dict(zip(THIRDS, ("#7766cc", "#44aa99", "#e69f00"), strict=True))
    return Colouring(colouring.name, np.array(THIRDS, dtype=object)[thirds], palette)
