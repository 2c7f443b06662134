"""The tab of training diagnostics."""

from typing import Any

import pandas as pd
from dash import Dash, Input, Output, html

from cpgdash.analysis import Result
from cpgdash.errors import counted
from cpgdash.figures.catalogue import exhibits
from cpgdash.selection import SELECTORS
from cpgdash.web.components import alert, card, empty_state, link, link_button
from cpgdash.web.components.tabs import tab_path
from cpgdash.web.context import access
from cpgdash.web.pages.results.parts import (
    RUN,
    choice,
    exhibit_card,
    form_path,
    frame_table,
    note,
    side_by_side,
)
from cpgdash.workspace import StoredRun


def _aspects(result: Result) -> list[dict[str, Any]]:
    ontology = result.settings.selection.method == "ontology"
    return result.summary["training_diagnostics"]["selector"].get("aspects", []) if ontology else []


def _terms(result: Result, gene: str) -> Any:
    rows = [
        (term["name"], term["id"], term["information"], aspect["label"])
        for aspect in _aspects(result)
        for ranked in aspect["genes"]
        if ranked["gene"] == gene
        for term in ranked["terms"]
    ]
    frame = pd.DataFrame(rows, columns=["Term", "Id", "Information", "Part"])
    return frame_table(
        "terms", frame, name=f"Terms of {gene}", most_rows=8, looks={"Term": {"wrapText": True, "autoHeight": True}}
    )


def _ontology(result: Result) -> list[Any]:
    found, aspects = result.summary["training_diagnostics"]["selector"], _aspects(result)
    ranked = pd.DataFrame(
        [
            (
                gene["gene"],
                aspect["label"],
                gene["rank"],
                gene["terms_left"],
                "yes" if gene["kept"] else "no",
                ", ".join(gene["cpgs"]),
            )
            for aspect in aspects
            for gene in aspect["genes"]
        ],
        columns=["Gene", "Part", "Rank", "Distinct terms", "Kept", "Its candidate CpGs"],
    )
    related = pd.DataFrame(
        [(gene["gene"], aspect["label"], gene["links"]) for aspect in aspects for gene in aspect["related"]],
        columns=["Gene", "Part", "Links"],
    )
    genes = {gene: gene for gene in ranked["Gene"]}
    first = next(iter(genes))
    kept = (
        f"{found['kept_genes']} of the candidates' {counted(found['candidate_genes'], 'gene')} were kept. "
        f"{found['note']}"
    )
    terms = card(
        choice("Gene", genes, first, id="results-gene", w=240, className="results-inline"),
        html.Div(_terms(result, first), id="results-terms"),
        title="The terms behind a gene",
        description="A term with more information is rarer, and so says more.",
    )
    outside = card(
        frame_table("related", related, name="Related genes", most_rows=9)
        if len(related)
        else note("None were found."),
        title="Related genes",
        description="Genes outside the candidates that share terms with the kept ones. They were not tested.",
    )
    table = card(frame_table("genes", ranked, name="Ranked genes", most_rows=8), title="Ranked genes", description=kept)
    return [table, side_by_side([terms, outside], uneven=True)]


def layout(run: StoredRun, result: Result) -> list[Any]:
    selector, found = (
        SELECTORS[result.settings.selection.method],
        exhibits(result, run.open_dataset(), topics=["training"]),
    )
    chosen = (
        "The panel was given as a list." if result.settings.selection.panel else f"{selector.label}: {selector.summary}"
    )
    if not found:
        again = link_button("Add other models", form_path(run, {}), icon_name="sliders", primary=False)
        text = f"{chosen} This run has no training pictures; the random forest and the neural net each bring some."
        return [card(empty_state("Nothing to draw", text, again, icon_name="chart"))]
    scores = link("Accuracy", tab_path(run, "accuracy"), underline="always")
    warning = [
        "All below is measured on the samples that chose the panel. For what to expect on new ones, see ",
        scores,
        ".",
    ]
    genes = [exhibit for exhibit in found if exhibit.name.startswith("genes_")]
    return [
        alert(warning, title="Training diagnostics, not accuracy", tone="info"),
        *([side_by_side(map(exhibit_card, genes)), *_ontology(result)] if genes else []),
        side_by_side(map(exhibit_card, found[len(genes) :])),
    ]


def register(app: Dash) -> None:
    @app.callback(Output("results-terms", "children"), Input("results-gene", "value"), RUN, prevent_initial_call=True)
    def show_terms(gene: str, run_id: str) -> Any:
        return _terms(access().run(run_id).result(), gene)
