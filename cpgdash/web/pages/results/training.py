"""The fold of training diagnostics."""

from typing import Any

from cpgdash.analysis import Result
from cpgdash.figures.catalogue import exhibits
from cpgdash.selection import SELECTORS
from cpgdash.web.components import alert, card, empty_state, link, link_button
from cpgdash.web.components.tabs import tab_path
from cpgdash.web.pages.results import ontology
from cpgdash.web.pages.results.parts import exhibit_card, form_path, side_by_side
from cpgdash.workspace import StoredRun


def layout(run: StoredRun, result: Result) -> list[Any]:
    found = exhibits(result, run.open_dataset(), topics=["training"])
    if not found:
        choice = result.settings.selection
        selector = SELECTORS[choice.method]
        chosen = "The panel was given as a list." if choice.panel else f"{selector.label}: {selector.summary}"
        again = link_button("Add other models", form_path(run, {}), icon_name="sliders", primary=False)
        text = f"{chosen} This run has no training pictures; the random forest and the neural net each bring some."
        return [card(empty_state("Nothing to draw", text, again, icon_name="chart"))]
    scores = link("the summary", tab_path(run, "accuracy"), underline="always")
    warning = [
        "All below is measured on the samples that chose the panel. For what to expect on new ones, see ",
        scores,
        ".",
    ]
    genes = [exhibit for exhibit in found if exhibit.name.startswith("genes_")]
    return [
        alert(warning, title="Training diagnostics, not accuracy", tone="info"),
        *([side_by_side(map(exhibit_card, genes)), *ontology.cards(result)] if genes else []),
        side_by_side(map(exhibit_card, found[len(genes) :])),
    ]
