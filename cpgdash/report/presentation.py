"""The presentation: slides that can be shown to anyone.

A deck holds no sample id and no value of the sheet but the outcome, and its samples are in a random order. Of the
checks it holds title and status, because a verdict may name a sample or a batch, and its answer names no other dataset.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from pydantic import BaseModel

from cpgdash.analysis.checks.base import Status
from cpgdash.analysis.results import tables
from cpgdash.charts.labels import Legend
from cpgdash.evaluation.structure import principal_components
from cpgdash.figures.colouring import Colouring, by_outcome
from cpgdash.figures.heatmap import heatmap, thinning
from cpgdash.figures.panel import POINTS, panel_caveat
from cpgdash.figures.pca import pca
from cpgdash.outcomes import restored
from cpgdash.panels.scoring import scored_with
from cpgdash.report.answer import Answer, answer
from cpgdash.report.contents import ReportContents
from cpgdash.report.pages import portable, render
from cpgdash.values import BETA_FLOOR

Deck = dict[str, Any]
MANY_CLASSES = 5
_ROOMY_ROWS = 16


def _for_projector(plot: go.Figure, classes: Legend) -> dict[str, Any]:
    """Larger type, and a long legend beside the figure, because a slide has more width than height to spare."""
    plot = go.Figure(plot).update_layout(font_size=15, legend_font_size=15)
    if plot.layout.showlegend is not False:
        plot.update_layout(classes.layout(gap=0.12))
    rows = plot.layout.yaxis.ticktext or ()
    if len(rows) > _ROOMY_ROWS and plot.layout.yaxis.showticklabels is not False:
        plot.update_layout(yaxis_tickfont_size=15 * _ROOMY_ROWS // len(rows))
    if 0 < len(rows) < 4:
        plot.update_traces(width=0.12 * len(rows) + 0.08, selector={"type": "bar"})
    return portable(plot)


def _figure_slides(contents: ReportContents, outcome: Colouring) -> list[dict[str, Any]]:
    result = contents.result
    order = np.random.default_rng().permutation(len(result.study))  # unseeded: nobody may be able to undo it
    betas, outcome = result.betas.to_numpy()[order].round(2), outcome.of(order)
    slides = [
        (each.name, each.title, each.caption, each.draw_slide() if each.draw_slide else each.figure)
        for each in contents.exhibits
        if each.overall and each.name != "rivals"
    ]
    caveat, legend = panel_caveat(result), Legend(outcome.legend_entries, wide=True)
    columns = f"Each column is a sample, and the tree joins similar ones.{thinning(*betas.shape)} {caveat}"
    slides += [
        ("heatmap", "Dendrogram and heatmap", columns, heatmap(betas, result.panel, [outcome])),
        ("pca", "Principal components", f"{POINTS} {caveat}", pca(principal_components(betas), outcome, wide=True)),
    ]
    return [
        {"name": name, "title": title, "caption": caption, "figure": _for_projector(plot, legend)}
        for name, title, caption, plot in slides
    ]


def _groups(betas: pd.DataFrame, groups: Colouring) -> list[dict[str, Any]]:
    """Per class, and in it per CpG: the quartiles of beta, or None where nothing was measured."""
    found = []
    for name, colour in (groups.colours or {}).items():
        if (members := groups.values == name).any():
            quartiles = betas[members].astype(float).quantile([0.25, 0.5, 0.75]).round(2).to_numpy().T
            levels = [None if np.isnan(own).any() else own.tolist() for own in quartiles]
            found.append({"name": name, "colour": colour, "samples": int(members.sum()), "levels": levels})
    return found


def _cpgs(contents: ReportContents) -> list[dict[str, Any]]:
    table = tables.panel_table(contents.result, contents.annotation)
    keys = {"CpG": "probe", "Gene": "gene", "Position": "position", "CpG island": "island", "Flags": "flags"}
    return table.filter([*keys, tables.CHOSEN]).rename(columns=keys | {tables.CHOSEN: "chosen"}).to_dict("records")


class CheckStatus(BaseModel, frozen=True):
    title: str
    status: Status


class PanelCard(BaseModel, frozen=True):
    """The result in a few words and numbers: the first slide, and a card in the gallery."""

    headline: str
    target: str
    samples: int
    subjects: int
    held_out: bool
    size: int
    score: str
    interval: str
    measure: str
    checks: list[CheckStatus]
    credit: str
    answer: Answer | None = None  # None in a panel that format 1 saved


def overview(contents: ReportContents) -> PanelCard:
    findings, metric = contents.result.findings, contents.result.findings.metric
    return PanelCard(
        headline=contents.result.headline,
        target=findings.target.name,
        samples=findings.samples,
        subjects=findings.subjects,
        held_out=findings.held_out,
        size=len(findings.panel),
        score=metric.format.figure(findings.score["estimate"]),
        interval=metric.format.ends(findings.score),
        measure=metric.full_name
        + ", with the covariates" * bool(findings.added_value)
        + ", not held out" * (not findings.held_out),
        checks=[CheckStatus(title=check.title, status=check.status) for check in contents.checks],
        credit=contents.credit,
        answer=answer(replace(contents.evidence, named=False)),
    )


def deck(contents: ReportContents) -> Deck:
    """All that the presentation shows, as JSON. It outlives the run."""
    result, study = contents.result, contents.result.study
    outcome = by_outcome(study, contents.without_matrix)
    gauge = study.target.gauge(study.outcome)
    return {
        "overview": overview(contents).model_dump(),
        "slides": _figure_slides(contents, outcome),
        "cpgs": _cpgs(contents),
        "groups": _groups(result.betas, outcome.in_classes()),
        "panel": result.frozen.model_dump(mode="json", exclude={"formula", "adjusted"}),
        "alone": scored_with(result.frozen, ()),
        "range": gauge and [gauge.low, gauge.high],
        "gauge": gauge and gauge.caption,
        "beta_floor": BETA_FLOOR,
    }


def presentation_page(shown: Deck, *, name: str, notes: str = "") -> str:
    many = len(shown["groups"]) > MANY_CLASSES
    outcome = restored(shown["panel"])
    said = PanelCard.model_validate(shown["overview"]).answer
    return render(
        "presentation.html", title=name, notes=notes, deck=shown, many=many, outcome=outcome, answer=said, **shown
    )
