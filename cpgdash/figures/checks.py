"""The picture behind each answer to "can I trust it?"."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import plotly.graph_objects as go

from cpgdash.analysis.checks import BatchCheck, GapsCheck, PermutationCheck, SampleSizeCheck
from cpgdash.analysis.checks.batches import Batches, CpgVariance
from cpgdash.charts.bars import PALE, guide, histogram, plain_bars, rows_height, score_bars
from cpgdash.charts.exhibit import Exhibit
from cpgdash.charts.labels import Legend, named_axis, shortened
from cpgdash.charts.style import ACCENT, MUTED, figure
from cpgdash.errors import counted
from cpgdash.evaluation.metric import Metric
from cpgdash.figures.colouring import BLANK
from cpgdash.figures.view import MOST_CPGS, ResultView, first_of

_RUNNERS_UP = 8
_MOST_BATCHES = 30
_OTHERS = ("#d55e00", "#009e73", "#aa4499", "#999933")  # for batch and sex, beside the outcome's blue


def permutations(observed: float, null: Sequence[float], metric: Metric, *, of_gain: bool) -> go.Figure:
    title = f"Gain in {metric.name} over the covariates" if of_gain else metric.title
    plot = histogram(null, title=title, count="Runs on shuffled labels", style=metric.format.ticks, colour=MUTED)
    guide(plot, f"True labels {metric.format.figure(observed)}", x=observed)
    low, high = min(observed, *null), max(observed, *null)
    margin = 0.12 * (high - low) or 0.1
    plot.update_shapes(line={"color": ACCENT, "dash": "solid", "width": 3})
    return plot.update_xaxes(range=[low - margin, high + margin])


def frequencies(shares: Mapping[str, float], panel: Sequence[str], rounds: str) -> go.Figure:
    """The panel's CpGs, and those outside it that were chosen most."""
    others = [cpg for cpg in shares if cpg not in set(panel)][:_RUNNERS_UP]
    cpgs = sorted([*panel[:MOST_CPGS], *others], key=lambda cpg: -shares.get(cpg, 0))
    colours = [PALE if cpg in others else ACCENT for cpg in cpgs]
    values = [shares.get(cpg, 0) for cpg in cpgs]
    plot = plain_bars(cpgs, values, title=f"Share of {rounds} that chose it", colours=colours, style=".0%")
    return plot.update_xaxes(range=[0, 1.02])


def batch_counts(column: str, by_batch: Mapping[str, list[int]], colours: Mapping[str, str]) -> go.Figure:
    """The classes in each batch of one column."""
    counts, legend = np.array(list(by_batch.values())), Legend(colours)
    names = [shortened(name or BLANK, 16) for name in by_batch]
    bars = [
        go.Bar(y=counts[:, code], name=legend.label(name), marker={"color": colour})
        for code, (name, colour) in enumerate(colours.items())
    ]
    batches = named_axis(names, title=shortened(column), showticklabels=len(names) <= _MOST_BATCHES)
    batches["tickfont"] = {"size": 11 if len(names) > 12 else 13}
    return figure(
        *bars, barmode="stack", xaxis=batches, yaxis={"title": "Samples"}, height=legend.height(320), **legend.layout()
    )


def followers(cpgs: Sequence[CpgVariance], target: str) -> go.Figure:
    """Flagged CpGs come first, so that a long panel cannot hide them."""
    shown = sorted(cpgs, key=lambda entry: not entry.follows)[:MOST_CPGS]
    names = [shortened(entry.cpg, 24) + " (flagged)" * bool(entry.follows) for entry in shown]
    place = {"y": list(range(len(shown))), "hovertemplate": "%{y}: %{x}"}
    own = go.Bar(
        x=[entry.outcome for entry in shown],
        orientation="h",
        name=shortened(target),
        marker={"color": PALE},
        **place,
    )
    others = [
        go.Scatter(
            x=[entry.others[name] for entry in shown],
            mode="markers",
            name=shortened(name),
            marker={"color": _OTHERS[number % len(_OTHERS)], "symbol": number + 1, "size": 9},
            cliponaxis=False,
            **place,
        )
        for number, name in enumerate(shown[0].others)
    ]
    share = {"title": "Share of the CpG's variance explained", "tickformat": ".0%", "range": [0, 1.02]}
    rows = named_axis(names, downwards=True, ticklabelstandoff=10)
    return figure(own, *others, xaxis=share, yaxis=rows, height=rows_height(names))


def explained_shares(data: Batches) -> go.Figure:
    """How much of the outcome each batch column explains."""
    names, shares = [entry.column for entry in data.columns], [entry.share for entry in data.columns]
    return plain_bars(names, shares, title="Share of the outcome explained", style=".0%").update_xaxes(range=[0, 1])


def _by_batch(data: Batches, colours: Mapping[str, str]) -> go.Figure:
    """The classes in the most entangled column's batches, if there are classes."""
    return batch_counts(data.worst.column, data.worst.counts, colours) if data.worst.counts else explained_shares(data)


def _batch(view: ResultView, data: Batches) -> Iterator[Exhibit]:
    if data.columns:
        yield Exhibit(
            "batch",
            "Outcome by batch",
            "Where a batch says much about the outcome, a CpG that marks the batch can pass for a marker of the "
            "outcome.",
            lambda: _by_batch(data, view.colours),
            wide=view.crowded,
            check="batch",
        )
    if across := data.across_batches:
        labels, scores = ["Batches mixed", "Whole batch left out"], [view.findings.robustness.undisturbed, across]
        yield Exhibit(
            "across_batches",
            "On a batch that it has not seen",
            "Each batch in turn was left out of choosing and training, then tested." + view.without_cut_off,
            lambda: score_bars(
                labels, scores, view.metric, chance=view.findings.chance, title=view.axis_without_cut_off
            ),
            check="batch",
        )
    if data.cpgs[0].others:
        yield Exhibit(
            "batch_cpgs",
            "What each CpG follows",
            "A CpG is flagged if batch or sex (points) explains more of it than the outcome "
            f"(bars). Flagged ones come first.{first_of(len(data.cpgs))}",
            lambda: followers(data.cpgs, view.result.target.name),
            check="batch",
        )


def _groups(view: ResultView) -> go.Figure:
    sizes = dict(sorted(Counter(Counter(view.result.study.families.tolist()).values()).items()))
    return plain_bars([counted(size, "sample") for size in sizes], list(sizes.values()), title="Subjects")


def exhibits(view: ResultView) -> Iterator[Exhibit]:
    findings, panel, shuffled = view.findings, view.result.panel, view.findings.check(PermutationCheck).data
    if shuffled.null and (observed := shuffled.observed) is not None:
        yield Exhibit(
            "chance",
            "True labels against shuffled ones",
            "The filter, the selection and the model were all redone on each shuffle. The true labels went through the "
            "same shorter validation, so their score can differ a little from the headline." + view.without_cut_off,
            lambda: permutations(observed, shuffled.null, view.metric, of_gain=shuffled.of_gain),
            check="chance",
        )
    if findings.stability is not None:
        yield Exhibit(
            "stable",
            "Selection frequencies",
            f"The panel was chosen afresh in each of the {view.rounds}. Solid bars are the final panel's CpGs; pale "
            f"ones were chosen often but are not in it.{first_of(len(panel))}",
            lambda: frequencies(findings.frequencies, panel, view.rounds),
            check="stable",
        )
    yield from _batch(view, findings.check(BatchCheck).data)
    if missing := next((check.data.missing for check in findings.checks_of(GapsCheck)), {}):
        yield Exhibit(
            "gaps",
            "Missing values by outcome",
            "The filter drops each CpG whose gaps follow the outcome among the training samples.",
            lambda: plain_bars(list(missing), list(missing.values()), title="Share of values missing", style=".1%"),
            check="gaps",
        )
    caption = "A subject's samples, with any duplicates and possible replicates joined to them, are set aside together."
    yield Exhibit("twins", "Samples per subject", caption, lambda: _groups(view), check="twins")
    subjects = findings.check(SampleSizeCheck).data.subjects
    yield replace(findings.target.size_exhibit(view.result.study.outcome, subjects, view.colours), check="samples")
