"""The samples that the settings leave, and the checks on them."""

from typing import Any

import dash_mantine_components as dmc
import numpy as np
from dash import html
from dash.development.base_component import Component

from cpgdash.analysis import Check, Study
from cpgdash.analysis.checks import BatchCheck, RelativesCheck
from cpgdash.analysis.checks.batches import Batches
from cpgdash.charts.style import ACCENT
from cpgdash.cohort.duplicates import Relatives
from cpgdash.errors import counted
from cpgdash.figures.checks import batch_counts, explained_shares
from cpgdash.figures.colouring import class_colours
from cpgdash.intake import Dataset
from cpgdash.settings.labels import with_labels
from cpgdash.web.components import graph, listing, note
from cpgdash.web.components.checks import status_badge
from cpgdash.web.components.form import fold
from cpgdash.workspace.caches.reviews import Review

_MOST_PAIRS = 200


def _bars(counts: dict[str, int], colours: dict[str, str]) -> Component:
    def row(name: str, count: int) -> Component:
        style = {"width": f"{100 * count / max(counts.values()):.1f}%", "background": colours.get(name, ACCENT)}
        return html.Li([html.Span(name), html.Span(html.I(style=style)), html.B(f"{count:,}")])

    return html.Ul([row(*entry) for entry in counts.items()], className="class-bars")


def _outcome(study: Study, colours: dict[str, str]) -> list[Component]:
    people = len(np.unique(study.families))
    who = counted(len(study), "sample") + f" from {counted(people, 'subject')}" * (people < len(study))
    who += " (replicates joined)" * (people < len(np.unique(study.subjects)))
    counts = study.target.distribution(study.outcome)
    return [dmc.Title(who + study.target.in_brief, order=3, fz=15), _bars(counts, colours)]


def _batch_pictures(data: Batches, colours: dict[str, str]) -> list[Component]:
    pictures = [
        graph(batch_counts(entry.column, entry.counts, colours), name=f"outcome by {entry.column}")
        for entry in sorted(data.columns, key=lambda entry: (not entry.total, -entry.share))
        if entry.counts
    ]
    return pictures or ([graph(explained_shares(data), name="outcome by batch")] if data.columns else [])


def _pairs(data: Relatives) -> list[Component]:
    rows = [list(pair) for pair in data.described]
    more = dmc.Text(f"And {len(rows) - _MOST_PAIRS:,} more.", size="sm") if len(rows) > _MOST_PAIRS else None
    table = listing(["Sample", "Sample", "Likeness"], rows[:_MOST_PAIRS])
    return [html.Div([table, more], className="pairs", tabIndex=0)] if rows else []


def _check(check: Check, colours: dict[str, str]) -> Component:
    batch, evidence = isinstance(check, BatchCheck), []
    if isinstance(check, BatchCheck):
        evidence = _batch_pictures(check.data, colours)
    elif isinstance(check, RelativesCheck):
        evidence = _pairs(check.data)
    opened = check.status in ("warn", "fail") or not batch
    parts = [
        dmc.Group([dmc.Text(check.title, fw=600, size="sm"), status_badge(check.status)], gap="xs"),
        note(with_labels(check.verdict)),
        fold("The outcome in each batch" if batch else "The samples", *evidence, opened=opened) if evidence else None,
    ]
    named: dict[str, Any] = {"data-field": f"check-{check.name}"}
    return html.Div(parts, className="early-check", **named)


def overview(review: Review, dataset: Dataset) -> list[Any]:
    if review.study is None:
        return [note("The classes and the checks appear once the marked field is mended.")]
    colours = class_colours(review.study, dataset)
    notes = [with_labels(line) for line in review.notes if line not in review.adjustments]
    return [
        *_outcome(review.study, colours),
        html.Ul([html.Li(line) for line in notes], className="notes", tabIndex=0) if notes else None,
        *(_check(check, colours) for check in review.checks),
    ]
