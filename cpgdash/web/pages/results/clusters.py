"""The fold of the heatmap and the principal components."""

from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, html
from dash.development.base_component import Component

from cpgdash import derived
from cpgdash.analysis import Result
from cpgdash.evaluation.clustering import DISTANCES, LINKAGES
from cpgdash.figures.clusters import BASES, Clusters
from cpgdash.figures.view import ResultView
from cpgdash.web.components import Topic, card, graph, note
from cpgdash.web.context import access
from cpgdash.web.pages.results.parts import RUN, choice, side_by_side, waiting
from cpgdash.workspace import StoredRun

_HEIGHT = 560
_HEATMAP = "Samples in columns, joined by likeness."
_WARD = " Ward's linkage is meant for Euclidean distances, so take its heights here as a rough guide."


def _switch(name: str, label: str, choices: dict[str, str], **props: Any) -> Component:
    options: Any = [{"value": key, "label": text} for key, text in choices.items()]
    props["aria-label"] = label
    return dmc.SegmentedControl(id=f"results-{name}", data=options, value=next(iter(choices)), **props)


def _controls(run: StoredRun, result: Result) -> Component:
    samples = derived.extended(run.open_dataset(), access().annotation())
    others = [name for name in samples.columns if name != result.target.name]
    columns = choice(
        "Colour by",
        dict(zip(others, others, strict=True)),
        None,
        id="results-colour",
        w=200,
        clearable=True,
        placeholder="The outcome only",
        clearButtonProps={"aria-label": "Colour by the outcome only"},
    )
    return dmc.Group(
        [
            html.Div([dmc.Text("CpGs", size="sm", fw=500, mb=2), _switch("basis", "CpGs", BASES)]),
            columns,
            choice("Distance", DISTANCES, "euclidean", id="results-distance", w=150),
            choice("Linkage", LINKAGES, "ward", id="results-linkage", w=130),
            choice("Shade by", {"beta": "Beta", "centred": "Beta minus its mean"}, "beta", id="results-shade", w=200),
        ],
        align="flex-end",
    )


def _heatmap(clusters: Clusters, column: str | None, distance: str, linkage: str, shade: str) -> tuple[Any, str]:
    """The figure and its caption."""
    plot = clusters.heatmap(column=column, distance=distance, linkage=linkage, centred=shade == "centred")
    plot["layout"]["height"] = _HEIGHT
    return plot, _HEATMAP + clusters.thinning() + _WARD * (linkage == "ward" and distance != "euclidean")


def _pca(clusters: Clusters, column: str | None, dimensions: str) -> Any:
    plot = clusters.pca(
        column=column, dimensions=3 if dimensions == "3" else 2, wide=ResultView(clusters.result).crowded
    )
    return plot.update_layout(height=_HEIGHT)


def layout(run: StoredRun, result: Result) -> list[Any]:
    clusters = Clusters(result, run.open_dataset(), "panel", run.cache_path)
    plot, caption = _heatmap(clusters, None, "euclidean", "ward", "beta")
    heatmap = card(
        waiting(graph(plot, name="Dendrogram and heatmap", id="results-figure-heatmap", height=_HEIGHT)),
        title="Dendrogram and heatmap",
        manual=Topic.CLUSTERS,
        description=html.Span(caption, id="results-heatmap-caption"),
    )
    pca = card(
        waiting(graph(_pca(clusters, None, "2"), name="Principal components", id="results-figure-pca")),
        title="Principal components",
        manual=Topic.CLUSTERS,
        description="Each point is a sample; close ones are alike.",
        actions=[_switch("dimensions", "Dimensions", {"2": "2D", "3": "3D"}, size="xs")],
    )
    caveat = note(clusters.caveat(), id="results-caveat")
    lead = html.Div([_controls(run, result), caveat], className="results-controls")
    return [
        card(lead),
        *([heatmap, pca] if ResultView(result).crowded else [side_by_side([heatmap, pca], uneven=True)]),
    ]


def _clusters(run_id: str, basis: str, column: str | None) -> Clusters:
    run = access().run(run_id)
    dataset = run.open_dataset()
    if column and column not in dataset.samples:
        dataset = replace(dataset, samples=derived.extended(dataset, access().annotation()))
    return Clusters(run.result(), dataset, basis, run.cache_path)


def register(app: Dash) -> None:
    basis, colour = Input("results-basis", "value"), Input("results-colour", "value")

    @app.callback(
        Output("results-figure-heatmap", "figure"),
        Output("results-heatmap-caption", "children"),
        Output("results-caveat", "children"),
        basis,
        colour,
        Input("results-distance", "value"),
        Input("results-linkage", "value"),
        Input("results-shade", "value"),
        RUN,
        prevent_initial_call=True,
    )
    def show_heatmap(
        basis: str, column: str | None, distance: str, linkage: str, shade: str, run_id: str
    ) -> tuple[Any, str, str]:
        clusters = _clusters(run_id, basis, column)
        return *_heatmap(clusters, column, distance, linkage, shade), clusters.caveat()

    @app.callback(
        Output("results-figure-pca", "figure"),
        basis,
        colour,
        Input("results-dimensions", "value"),
        RUN,
        prevent_initial_call=True,
    )
    def show_pca(basis: str, column: str | None, dimensions: str, run_id: str) -> Any:
        return _pca(_clusters(run_id, basis, column), column, dimensions)
