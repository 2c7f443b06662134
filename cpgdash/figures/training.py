"""How the final panel and its models were trained. None of this is the panel's accuracy."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import plotly.graph_objects as go

from cpgdash.charts.bars import PALE, plain_bars
from cpgdash.charts.curves import line
from cpgdash.charts.exhibit import Exhibit
from cpgdash.charts.style import ACCENT, MUTED, figure
from cpgdash.figures import forest
from cpgdash.figures.view import ResultView

Diagnostics = Mapping[str, Any]
Pictures = Callable[[ResultView, Diagnostics], Iterator[Exhibit]]
_MOST_GENES = 20


def convergence(curve: Diagnostics) -> go.Figure:
    generations = range(len(curve["best"]))
    return figure(
        line(generations, curve["best"], "Best panel"),
        line(generations, curve["mean"], "Population mean", colour=MUTED, dash="dot"),
        xaxis={"title": "Generation"},
        yaxis={"title": "Fitness (training only)"},
    )


def net_loss(losses: list[float]) -> go.Figure:
    return figure(
        line(range(1, len(losses) + 1), losses, "Loss"),
        xaxis={"title": "Passes over the training samples (epochs)", "type": "log", "dtick": 1},
        yaxis={"title": "Training loss (mean squared error)", "rangemode": "tozero"},
    )


def ranked_genes(aspect: Diagnostics) -> go.Figure:
    genes = aspect["genes"][:_MOST_GENES]
    colours = [ACCENT if gene["kept"] else PALE for gene in genes]
    names, terms = [gene["gene"] for gene in genes], [gene["terms_left"] for gene in genes]
    return plain_bars(names, terms, title="Distinct terms shared with other candidate genes", colours=colours)


def _genetic(_view: ResultView, found: Diagnostics) -> Iterator[Exhibit]:
    caption = (
        f"The search scored {found['evaluations']:,} panels on the training samples. If the best is still rising at "
        "the end, more generations may help."
    )
    yield Exhibit("convergence", "Genetic algorithm: convergence", caption, lambda: convergence(found["curve"]))


def _ontology(_view: ResultView, found: Diagnostics) -> Iterator[Exhibit]:
    for aspect in found["aspects"]:
        if aspect["genes"]:
            caption = f"The top of the ranking; pale bars were not kept. {found['note']}"
            title = f"Ranked genes: {aspect['label'].lower()}"
            yield Exhibit(f"genes_{aspect['aspect'].lower()}", title, caption, partial(ranked_genes, aspect))


def _neural_net(_view: ResultView, found: Diagnostics) -> Iterator[Exhibit]:
    caption = (
        f"A net with {found['hidden_units']} hidden units learns the training samples. The loss should fall, then "
        "level off."
    )
    yield Exhibit("net_loss", "Neural net: loss", caption, lambda: net_loss(found["loss"]))


def _leave_one_out(view: ResultView, models: Diagnostics) -> Exhibit:
    labels, kind = [view.findings.models[name].label for name in models], view.result.target.scores_type
    errors, style = [kind.model_validate(scores).error for scores in models.values()], view.metric.format
    top = 1.15 * max(*errors, 0.1 * (style.top or 0))
    return Exhibit(
        "leave_one_out",
        "Leave-one-out with the panel fixed",
        "As in Valavanis et al.: each subject is left out of fitting, but it helped to choose the CpGs, so this error "
        "is lower than that on new samples. Over 200 subjects may be left out a twentieth at a time.",
        lambda: plain_bars(
            labels, errors, title=f"{kind.error_title} (training only)", colours=PALE, style=style.fine_ticks
        ).update_xaxes(range=[0, top]),
    )


# A selector or a model that is not named here has no picture of its own.
SELECTOR_PICTURES: dict[str, Pictures] = {
    "genetic": _genetic,
    "forest": forest.selector_exhibits,
    "ontology": _ontology,
}
MODEL_PICTURES: dict[str, Pictures] = {"random_forest": forest.model_exhibits, "neural_net": _neural_net}


def exhibits(view: ResultView) -> Iterator[Exhibit]:
    found, method = view.findings.training_diagnostics, view.result.settings.selection.method
    if method in SELECTOR_PICTURES and found.selector:
        yield from SELECTOR_PICTURES[method](view, found.selector)
    for name, pictures in MODEL_PICTURES.items():
        if found.models.get(name):
            yield from pictures(view, found.models[name])
    if found.leave_one_out:
        yield _leave_one_out(view, found.leave_one_out)
