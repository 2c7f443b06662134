"""The genes and terms behind an ontology selection, in the fold of training diagnostics."""

from typing import Any

import pandas as pd
from dash import Dash, Input, Output, html

from cpgdash.analysis import Result
from cpgdash.errors import counted
from cpgdash.web.components import Topic, card, note
from cpgdash.web.context import access
from cpgdash.web.pages.results.parts import RUN, WRAPPED, choice, frame_table, side_by_side


def _aspects(result: Result) -> list[dict[str, Any]]:
    ontology = result.settings.selection.method == "ontology"
    return result.findings.training_diagnostics.selector.get("aspects", []) if ontology else []


def _terms(result: Result, gene: str) -> Any:
    rows = [
        (term["name"], term["id"], term["information"], aspect["label"])
        for aspect in _aspects(result)
        for ranked in aspect["genes"]
        if ranked["gene"] == gene
        for term in ranked["terms"]
    ]
    frame = pd.DataFrame(rows, columns=["Term", "Id", "Information", "Part"])
    return frame_table("terms", frame, name=f"Terms of {gene}", most_rows=8, looks={"Term": WRAPPED})


def cards(result: Result) -> list[Any]:
    found, aspects = result.findings.training_diagnostics.selector, _aspects(result)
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
        manual=Topic.TRAINING,
        description="A term with more information is rarer, and so says more.",
    )
    outside = card(
        frame_table("related", related, name="Related genes", most_rows=9)
        if len(related)
        else note("None were found."),
        title="Related genes",
        manual=Topic.TRAINING,
        description="Genes outside the candidates that share terms with the kept ones. They were not tested.",
    )
    table = card(
        frame_table("genes", ranked, name="Ranked genes", most_rows=8),
        title="Ranked genes",
        manual=Topic.TRAINING,
        description=kept,
    )
    return [table, side_by_side([terms, outside], uneven=True)]


def register(app: Dash) -> None:
    @app.callback(Output("results-terms", "children"), Input("results-gene", "value"), RUN, prevent_initial_call=True)
    def show_terms(gene: str, run_id: str) -> Any:
        return _terms(access().run(run_id).result(), gene)
