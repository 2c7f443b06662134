"""The headline beside all that it is compared with, in one figure."""

from collections.abc import Mapping

import plotly.graph_objects as go

from cpgdash.analysis.checks import BatchCheck
from cpgdash.analysis.results.summary import Summary
from cpgdash.charts.bars import PALE, score_bars
from cpgdash.charts.exhibit import Exhibit
from cpgdash.charts.style import ACCENT
from cpgdash.evaluation.intervals import Interval
from cpgdash.figures.view import ResultView

_MOST_RIVALS = 2
_MOST_CLASSES = 5
_LABEL_WIDTH = 20  # letters, so that a phone leaves room for the bars

Row = tuple[str, Interval]


def _comparisons(summary: Summary) -> list[Row]:
    """Those that were measured as the headline was. With a cut-off, that leaves only the covariates."""
    rows = []
    if added := summary.added_value:
        rows += [("Covariates alone", added.covariates), ("CpGs alone", added.panel)]
    if summary.has_cut_off:
        return rows
    how = "and covariates" if added else "alone"
    rows += [(f"{rival.column} {how}", rival.score) for rival in summary.rivals[:_MOST_RIVALS]]
    if across := summary.check(BatchCheck).data.across_batches:
        rows.append(("On a batch left out", across))
    if (found := summary.on_assay) and found.score and summary.beats_chance:
        rows.append((f"Simulated, {found.reads:,} reads" if found.reads else "Simulated pyrosequencing", found.score))
    return rows


def at_a_glance(view: ResultView, outside: Mapping[str, Interval]) -> Exhibit:
    """`outside` has the scores of tests on samples that the run never saw, by name."""
    summary, metric = view.findings, view.metric
    rows = [("CpGs and covariates" if summary.added_value else "This panel", summary.score)]
    rows += [*outside.items(), *_comparisons(summary)]
    classes = summary.sensitivities if len(summary.sensitivities) <= _MOST_CLASSES else {}

    def draw() -> go.Figure:
        shown = [*rows, *((f"Finds '{name}'", share) for name, share in classes.items())]
        colours = [ACCENT, *[PALE] * (len(rows) - 1), *(view.colours[name] for name in classes)]
        title = metric.title + ", and sensitivity" * bool(classes)
        labels, scores = zip(*shown, strict=True)
        plot = score_bars(labels, scores, metric, chance=summary.chance, title=title, width=_LABEL_WIDTH)
        plot.update_traces(marker_color=colours, selector={"type": "bar"})
        two_lines = any("<br>" in label for label in plot.layout.yaxis.ticktext)
        return plot.update_layout(height=88 + (31 if two_lines else 24) * max(3, len(shown)), xaxis_tickangle=0)

    return Exhibit("glance", "At a glance", "", draw)
