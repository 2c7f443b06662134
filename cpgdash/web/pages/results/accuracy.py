"""Held-out scores: the figures under the answer, and the fold with each model's errors."""

from typing import Any

from dash import Dash, Input, Output, html
from dash.development.base_component import Component

from cpgdash.analysis import Result
from cpgdash.analysis.results.tables import class_table, model_table
from cpgdash.errors import InputError
from cpgdash.figures.catalogue import Exhibit, exhibits
from cpgdash.web.components import Topic, card
from cpgdash.web.context import access
from cpgdash.web.pages.results.parts import RUN, WHOLE_ROW, choice, exhibit_card, frame_table, side_by_side
from cpgdash.workspace import StoredRun

_TERMS = (
    "Sensitivity: the share of a class that is found. Specificity: the share of other samples that are not called this "
    "class. Precision: the share of its calls that are right, which depends on how common the class is. In brackets, "
    "95% intervals."
)
_NEIGHBOURS = " NN stands for nearest neighbours: 6-NN lets the six most similar training samples vote."


def _exhibits(run: StoredRun, result: Result, model: str) -> list[Exhibit]:
    return exhibits(result, run.open_dataset(), topics=["accuracy"], model=model)


def _leading(found: list[Exhibit]) -> list[Exhibit]:
    """Those that are not folded away: the ones that sum up all models, and never the bars of the score alone."""
    return [exhibit for place, exhibit in enumerate(found) if exhibit.overall or place < 2]


def _one_model(run: StoredRun, result: Result, model: str) -> list[Any]:
    """Without the figures that the tab shows already."""
    found = _exhibits(run, result, model)
    above = {exhibit.name for exhibit in _leading(found) if exhibit.overall or model == result.findings.primary}
    cards = [exhibit_card(exhibit) for exhibit in found if exhibit.name not in above]
    if (by_class := class_table(result, model)) is None:
        return cards
    table = frame_table("classes", by_class, name="Scores by class", most_rows=16)
    return [*cards, card(table, title="Scores by class", manual=Topic.ACCURACY, description=_TERMS, style=WHOLE_ROW)]


def overall(run: StoredRun, result: Result) -> Component:
    """The bars of a single model would only repeat the headline."""
    found = _leading(_exhibits(run, result, result.findings.primary))
    several = len(result.findings.models) > 1
    return side_by_side(exhibit_card(exhibit) for exhibit in found if several or exhibit.name != "scores")


def in_detail(run: StoredRun, result: Result) -> list[Any]:
    primary, words = result.findings.primary, result.target.words
    labels = {name: scores.label for name, scores in result.findings.models.items()}
    meaning = words.table_note + _NEIGHBOURS * any(name.startswith("knn") for name in labels)
    title = f"Scores by {words.model}"
    table = frame_table("models", model_table(result), name=title)
    chooser = choice(words.model.capitalize(), labels, primary, id="results-model", w=300, className="results-inline")
    return [
        html.Div(chooser, hidden=len(labels) == 1),
        side_by_side(_one_model(run, result, primary), id="results-one-model"),
        card(table, title=title, manual=Topic.ACCURACY, description=meaning),
    ]


def register(app: Dash) -> None:
    @app.callback(
        Output("results-one-model", "children"), Input("results-model", "value"), RUN, prevent_initial_call=True
    )
    def show_model(model: str, run_id: str) -> list[Any]:
        run = access().run(run_id)
        result = run.result()
        if model not in result.findings.models:
            raise InputError("This run has no such model. Pick one from the list.")
        return _one_model(run, result, model)
