"""A dendrogram of the samples, over their colour bars, over a heatmap of their betas."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import NDArray

from cpgdash.evaluation.clustering import Tree, cluster
from cpgdash.figures.colouring import BLANK, MOST_IN_LEGEND, NUMBER_SCALE, Colouring, colour_bar
from cpgdash.figures.labels import named_axis, shortened
from cpgdash.figures.pca import hover_texts
from cpgdash.figures.style import BETA_SCALE, MUTED, figure, plain
from cpgdash.values import imputed

MOST_SAMPLES = 2000
MOST_ROWS = 200
_MOST_NAMED = 26
_MOST_TICKS = 300  # hidden ticks name a cell's sample, but many are slow to draw; the colour bars always name it
_TREE, _BAR, _GAP = 110, 18, 4  # heights in pixels


def thinning(samples: int, cpgs: int) -> str:
    """What a caption has to add about a matrix that is too large to draw cell by cell."""
    fewer = f" It shows {MOST_SAMPLES:,} of the {samples:,} samples, taken at even steps." * (samples > MOST_SAMPLES)
    return fewer + " Each row averages a few similar CpGs." * (cpgs > MOST_ROWS)


def _rows(values: NDArray, probes: NDArray) -> tuple[NDArray, list[str]]:
    """The heatmap's rows and their names. Where there are too many, neighbours are averaged."""
    if len(probes) <= MOST_ROWS:
        return values.T, [shortened(probe, 24) for probe in probes]
    bands = np.arange(len(probes)) * MOST_ROWS // len(probes)
    names = [f"mean of {count} CpGs" for count in np.bincount(bands)]
    return pd.DataFrame(values.T).groupby(bands).mean().to_numpy(), names


def _cells(cells: NDArray, *, centred: bool, named: bool, length: float) -> go.Heatmap:
    name, (low, high) = "Beta", (0.0, 1.0)
    if centred:
        cells = cells - pd.DataFrame(cells).mean(axis=1).to_numpy()[:, None]
        reach = max(0.01, float(np.quantile(np.abs(np.nan_to_num(cells)), 0.99)))
        name, (low, high) = "Beta minus its mean", (-reach, reach)
    return go.Heatmap(
        z=cells.astype(np.float32),
        name=name,
        zmin=low,
        zmax=high,
        colorscale=BETA_SCALE,
        colorbar=colour_bar(name, y=0, yanchor="bottom", len=length, ypad=0, tickvals=[low, high], tickformat=".2~f"),
        hovertemplate="%{x}<br>" * named + "%{y}<br>" + name + ": %{z:.2f}<extra></extra>",
    )


def _dendrogram(tree: Tree) -> go.Scatter:
    x, y = (np.c_[part, np.full(len(part), np.nan)].ravel().astype("f4") for part in (tree.positions, tree.heights))
    line = {"color": MUTED, "width": 1, "simplify": False}
    return go.Scatter(x=x, y=y, yaxis="y3", mode="lines", line=line, name="Tree", hoverinfo="skip", showlegend=False)


def _bar(colouring: Colouring, ids: NDArray | None, number: int, foot: float) -> go.Heatmap:
    if colouring.colours is None:
        place = colour_bar(colouring.name, y=1, yanchor="top", len=1 - foot, x=1.02 + 0.08 * number, ypad=0)
        paint: dict[str, Any] = {"z": colouring.values[None], "colorscale": NUMBER_SCALE, "colorbar": place}
    else:
        palette, count = colouring.colours, len(colouring.colours)
        steps = [[(code + end) / count, colour] for code, colour in enumerate(palette.values()) for end in (0, 1)]
        codes = pd.Index(list(palette)).get_indexer(colouring.values).astype(np.int32)
        paint = {"z": codes[None], "colorscale": steps, "zmin": -0.5, "zmax": count - 0.5, "showscale": False}
    hover = {"text": [hover_texts(colouring, ids).tolist()], "hovertemplate": "%{text}<extra></extra>"}
    return go.Heatmap(y=[number - 0.5, number + 0.5], yaxis="y2", name=plain(colouring.name), **paint, **hover)


def _key(colouring: Colouring, legend: str) -> list[go.Scatter]:
    """A heatmap has no legend of its own, so each class gets a trace without points."""
    palette = colouring.colours or {}
    square = {"symbol": "square", "size": 12}
    return [
        go.Scatter(
            x=[None],
            y=[None],
            mode="markers",
            marker=square | {"color": colour},
            name=shortened(name or BLANK),
            legend=legend,
        )
        for name, colour in (palette.items() if len(palette) <= MOST_IN_LEGEND else ())
    ]


def _legends(bars: Sequence[Colouring]) -> dict[str, Any]:
    fixed = {"itemclick": False, "itemdoubleclick": False, "orientation": "h", "x": 0}
    below = {"y": -0.02, "yanchor": "top", "title": {"text": f"{shortened(bars[-1].name, 24)}:", "font": {"size": 13}}}
    return {"legend": fixed, "legend2": fixed | below}


def heatmap(
    values: NDArray,
    probes: Sequence[str] | pd.Index,
    bars: Sequence[Colouring],
    *,
    ids: Sequence[str] | NDArray | None = None,
    distance: str = "euclidean",
    linkage: str = "ward",
    centred: bool = False,
) -> go.Figure:
    """`values` has samples in rows, and `bars` one or two colourings. A gap is filled to cluster, and drawn empty.

    `centred` shades each row by its distance from its own mean, which shows small differences.
    """
    shown = np.linspace(0, len(values) - 1, min(len(values), MOST_SAMPLES)).round().astype(np.intp)
    filled = imputed(values[shown])
    tree, cpgs = (
        cluster(filled, distance=distance, linkage=linkage),
        cluster((filled - centred * filled.mean(axis=0)).T).order,
    )
    order = shown[tree.order]
    cells, names = _rows(values[order][:, cpgs], np.asarray(probes)[cpgs])
    body = int(np.clip(24 * len(names), 160, 600 if len(names) <= _MOST_NAMED else 440))
    top, foot, total = np.cumsum([body, _BAR * len(bars) + 2 * _GAP, _TREE]).tolist()
    samples = None if ids is None else np.asarray(ids)[order]
    ticks = [] if samples is None or len(samples) > _MOST_TICKS else [plain(name) for name in samples]
    betas = _cells(cells, centred=centred, named=bool(ticks), length=min(top - 20, 200) / total)
    return figure(
        betas,
        _dendrogram(tree),
        *(_bar(bar.of(order), samples, number, foot / total) for number, bar in enumerate(bars)),
        *(entry for bar, legend in zip(bars, ("legend", "legend2"), strict=False) for entry in _key(bar, legend)),
        height=total + 50 + 30 * len(bars),
        xaxis=named_axis(ticks, showticklabels=False, range=[-0.5, len(order) - 0.5]),
        yaxis=named_axis(names, downwards=True, domain=[0, top / total], showticklabels=len(names) <= _MOST_NAMED),
        yaxis2=named_axis(
            [shortened(bar.name, 20) for bar in bars],
            downwards=True,
            domain=[(top + _GAP) / total, (foot - _GAP) / total],
            fixedrange=True,
        ),
        yaxis3={"domain": [foot / total, 1], "visible": False, "range": [0, 1.02 * tree.heights.max(initial=1e-9)]},
        showlegend=True,
        **_legends(bars),
    )
