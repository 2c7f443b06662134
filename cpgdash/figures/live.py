"""The curve of a search that is still under way."""

from collections.abc import Mapping, Sequence

import plotly.graph_objects as go

from cpgdash.figures.style import ACCENT, MUTED, figure

_SIZES = [step * 10**power for power in range(7) for step in (1, 2, 5)]


def live_curve(curve: Mapping[str, Sequence[float]]) -> go.Figure:
    """A genetic search's fitness by generation, or a forest elimination's error by panel size."""
    if "sizes" in curve:
        error = go.Scatter(x=curve["sizes"], y=curve["error"], mode="lines+markers", line={"color": ACCENT})
        return figure(
            error,
            xaxis={
                "title": "CpGs left in the current fold",
                "type": "log",
                "autorange": "reversed",
                "tickvals": _SIZES,
            },
            yaxis={"title": "Out-of-bag error (training only)", "rangemode": "tozero"},
        )
    return figure(
        go.Scatter(y=curve["best"], name="Best panel", mode="lines", line={"color": ACCENT}),
        go.Scatter(y=curve["mean"], name="Population mean", mode="lines", line={"color": MUTED, "dash": "dot"}),
        xaxis={"title": "Generation of the current fold"},
        yaxis={"title": "Fitness (training only)"},
    )
