"""Maps on which each point is a sample."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from cpgdash.evaluation.structure import Components
from cpgdash.figures.colouring import BLANK, MOST_IN_LEGEND, NUMBER_SCALE, Colouring, colour_bar
from cpgdash.figures.labels import legend_for, shortened
from cpgdash.figures.style import MUTED, figure, plain

WEBGL_FROM = 2500  # below this the points stay vectors in a downloaded SVG
_SYMBOLS = ("circle", "diamond", "square")  # a new one every seven classes, where colours alone grow hard to tell


def point_size(samples: int) -> int:
    return 9 if samples <= 100 else 7 if samples <= 500 else 5


def hover_texts(colouring: Colouring, ids: Sequence[str] | NDArray | None) -> NDArray:
    labels = colouring.labels()
    texts = labels if ids is None else [f"{plain(name)}<br>{label}" for name, label in zip(ids, labels, strict=True)]
    return np.array(texts, dtype=object)


def _groups(colouring: Colouring) -> Iterator[tuple[NDArray, str | None, dict[str, Any]]]:
    """Per trace: its samples, its name in the legend, and its marker."""
    values, palette = colouring.values, colouring.colours
    if palette is None:
        known = ~np.isnan(values)
        yield known, None, {"color": values[known], "colorscale": NUMBER_SCALE, "colorbar": colour_bar(colouring.name)}
        yield ~known, BLANK, {"color": MUTED}
    elif len(palette) > MOST_IN_LEGEND:
        yield np.ones(len(values), bool), None, {"color": [palette[value] for value in values]}
    else:
        for number, (name, colour) in enumerate(palette.items()):
            yield (
                values == name,
                shortened(name or BLANK, legend_for(palette)[1]),
                {"color": colour, "symbol": _SYMBOLS[number // 7 % 3]},
            )


def _scene(titles: Sequence[str]) -> dict[str, Any]:
    look = {
        "showbackground": False,
        "gridcolor": "#adb5bd",
        "color": MUTED,
        "nticks": 5,
        "zeroline": False,
        "tickfont": {"size": 11},
    }
    axes = {
        f"{axis}axis": {"title": {"text": title, "font": {"size": 13}}, **look}
        for axis, title in zip("xyz", titles, strict=True)
    }
    return {
        **axes,
        "aspectmode": "cube",
        "camera": {"eye": {"x": 1.8, "y": 1.8, "z": 0.8}, "center": {"x": 0.13, "y": -0.13, "z": -0.1}},
    }


def sample_map(
    points: NDArray, titles: Sequence[str], colouring: Colouring, *, ids: Sequence[str] | NDArray | None = None
) -> go.Figure:
    """`points` has a row per sample, and two or three columns."""
    solid, texts = points.shape[1] == 3, hover_texts(colouring, ids)
    kind = go.Scatter3d if solid else go.Scattergl if len(points) >= WEBGL_FROM else go.Scatter
    look = {"size": point_size(len(points)) * (0.6 if solid else 1), "opacity": 0.85}
    traces = [
        kind(
            **dict(zip("xyz", points[chosen].T.astype(np.float32), strict=False)),
            mode="markers",
            name=name,
            showlegend=name is not None,
            marker=look | marker,
            text=texts[chosen],
            hovertemplate="%{text}<extra></extra>",
        )
        for chosen, name, marker in _groups(colouring)
        if chosen.any()
    ]
    axes = {"scene": _scene(titles)} if solid else {"xaxis": {"title": titles[0]}, "yaxis": {"title": titles[1]}}
    legend = {"itemsizing": "constant"} | legend_for(colouring.colours or ())[0]
    return figure(*traces, height=460, legend=legend, **axes)


def pca(
    components: Components, colouring: Colouring, *, ids: Sequence[str] | NDArray | None = None, dimensions: int = 2
) -> go.Figure:
    of = " of the variance" if dimensions == 2 else ""
    titles = [f"PC{number} ({share:.0%}{of})" for number, share in enumerate(components.explained[:dimensions], 1)]
    return sample_map(components.scores[:, :dimensions], titles, colouring, ids=ids)
