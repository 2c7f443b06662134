"""How many CpGs are needed, and what the panel's score survives."""

from collections.abc import Iterator, Sequence

import plotly.graph_objects as go

from cpgdash.analysis.results.summary import SizeCurve
from cpgdash.charts.bars import chance_text, guide, score_bars
from cpgdash.charts.curves import band, count_axis, line, mark
from cpgdash.charts.exhibit import Exhibit
from cpgdash.charts.style import MUTED, figure, plain
from cpgdash.errors import counted
from cpgdash.evaluation.intervals import Interval
from cpgdash.evaluation.metric import Metric
from cpgdash.figures.view import MOST_CPGS, ResultView, first_of


def size_curve(curve: SizeCurve, metric: Metric, *, size: int, chance: float, title: str) -> go.Figure:
    """`size` is that of the run's own panel, and `title` that of the axis."""
    points = curve.points
    sizes, scores = [point["size"] for point in points], [point["estimate"] for point in points]
    low, high = [point["low"] for point in points], [point["high"] for point in points]
    at, enough = dict(zip(sizes, scores, strict=True)), curve.enough
    texts = [f"{counted(point['size'], 'CpG')}: {metric.format.text(point)}" for point in points]
    plot = figure(
        band(sizes, low, high, "95% interval"),
        line(sizes, scores, plain(title), mode="lines+markers", marker={"size": 8}, hovertext=texts, hoverinfo="text"),
        mark(enough, at[enough], f"Enough: {counted(enough, 'CpG')}"),
        *([mark(size, at[size], f"This run: {size}", symbol="circle-open", colour=MUTED)] if size in at else []),
        xaxis=count_axis("CpGs in the panel", sizes),
        yaxis={"title": plain(title), "tickformat": metric.format.ticks},
        legend={"traceorder": "normal"},
        hovermode="x",
        height=400,
    )
    # Far from the curve, the line of chance would only flatten it.
    near = min(low) - 0.5 * (max(high) - min(low)) <= chance <= max(high) + 0.5 * (max(high) - min(low))
    return guide(plot, chance_text(metric, chance).replace(" ", "<br>"), y=chance) if near else plot


def by_size(view: ResultView) -> Iterator[Exhibit]:
    if curve := view.findings.size_curve:
        size, chance = len(view.result.panel), view.findings.chance
        yield Exhibit(
            "size_curve",
            "How many CpGs do I need?",
            f"{view.tested_on} The star is the smallest panel that is about as good as the best (within one standard "
            "error)." + view.without_cut_off,
            lambda: size_curve(curve, view.metric, size=size, chance=chance, title=view.axis_without_cut_off),
            wide=True,
        )


def robustness(view: ResultView) -> Iterator[Exhibit]:
    measured = view.findings.robustness
    lost = sorted(measured.lost, key=lambda score: view.metric.sign * score["estimate"])[:MOST_CPGS]

    def bars(labels: list[str], scores: Sequence[Interval]) -> go.Figure:
        return score_bars(
            labels,
            [measured.undisturbed, *scores],
            view.metric,
            chance=view.findings.chance,
            marked=0,
            title=view.axis_without_cut_off,
        )

    yield Exhibit(
        "noise",
        "If the assay is noisier than the array",
        "Random error was added to each tested beta, with a standard deviation of 2, 5 or 10 percentage points."
        + view.without_cut_off,
        lambda: bars(
            ["As measured", *(f"{level['points']} points of noise" for level in measured.noise)], measured.noise
        ),
    )
    yield Exhibit(
        "lost",
        "If one CpG fails",
        "The model is not refitted: in each fold the lost CpG, or that fold's most correlated one, takes a typical "
        f"value.{first_of(len(measured.lost), 'costliest')}{view.without_cut_off}",
        lambda: bars(["Whole panel", *(f"Without {score['cpg']}" for score in lost)], lost),
    )
