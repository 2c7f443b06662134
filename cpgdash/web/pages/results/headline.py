"""The result in one sentence, which stands over every tab."""

from functools import partial
from typing import Any

from dash import html
from dash.development.base_component import Component

from cpgdash.analysis import Result
from cpgdash.analysis.results.headline import phrases
from cpgdash.web.components import note
from cpgdash.workspace import DEMOS, StoredRun


def layout(run: StoredRun, result: Result) -> Component:
    looks: dict[str, Any] = {"lead": html.Strong, "interval": partial(html.Span, className="unbroken"), "plain": str}
    words: list[Any] = [looks[phrase.role](phrase.text) for phrase in phrases(result.findings)]
    small = f"{result.findings.metric.meaning} In brackets is the 95% interval, where the true figure probably lies."
    credit = f" {DEMOS[run.dataset.demo].note}" if run.dataset.demo else ""
    sentence = html.P(words, id="headline", className="results-headline")
    return html.Div([sentence, note(small + credit, fz=13, id="results-small-print")])
