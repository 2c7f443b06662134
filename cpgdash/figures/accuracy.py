"""How well each model does on held-out samples."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from cpgdash.evaluation.wording import score_text
from cpgdash.figures.bars import chance_text, guide, score_axis, score_bars, tint, whiskers
from cpgdash.figures.exhibit import Exhibit, View
from cpgdash.figures.labels import named_axis, shortened, wrapped
from cpgdash.figures.pca import point_size
from cpgdash.figures.style import ACCENT, MUTED, figure, plain

Scores = Mapping[str, Any]  # of one model
_SHARE_SCALE = [[0, tint(0.05)], [1, tint(0.62)]]
_DIAGONAL = {"type": "line", "line": {"color": MUTED, "dash": "dash", "width": 1.5}, "layer": "below"}
_DASHES = ("solid", "dot", "dash")


def sensitivity(models: Sequence[Scores], colours: Mapping[str, str], chance: float) -> go.Figure:
    bars = []
    for code, (name, colour) in enumerate(colours.items()):
        if scores := [model["classes"][code]["sensitivity"] for model in models if model["classes"][code]]:
            bars.append(
                go.Bar(
                    y=[score["estimate"] for score in scores],
                    error_y=whiskers(scores, width=2 if len(colours) <= 5 else 0),
                    name=shortened(name),
                    marker={"color": colour},
                    hovertext=[f"{plain(name)}: {score_text(score, numeric=False)}" for score in scores],
                    hoverinfo="text",
                )
            )
    names = named_axis([wrapped(model["label"], 11) for model in models], tickangle=0, tickfont={"size": 12})
    gap = max(0.22, 1 - 0.17 * len(bars) * len(models))  # a few bars do not swell to fill the figure
    plot = figure(*bars, xaxis=names, yaxis=score_axis("Sensitivity", numeric=False), bargap=gap, height=342)
    return guide(plot, chance_text(chance, numeric=False).replace(" ", "<br>"), y=chance)


def confusion(counts: Sequence[Sequence[float]], classes: Sequence[str]) -> go.Figure:
    """True classes in rows, each shaded by its own shares. Repeats are averaged, so counts need not be whole."""
    table, few = np.array(counts), len(classes) <= 5
    shares = table / np.maximum(table.sum(axis=1, keepdims=True), 1e-9)
    cells = go.Heatmap(
        z=shares, colorscale=_SHARE_SCALE, zmin=0, zmax=1, showscale=False, xgap=2, ygap=2,
        hovertemplate="True: %{y}<br>Called: %{x}<br>%{z:.1%} of the true class<extra></extra>",
    )  # fmt: skip
    rows, columns = np.nonzero(table >= (0 if few else 0.05))
    texts = [f"{round(count, 1 if count < 100 else 0):,g}" for count in table[rows, columns]]
    numbers = go.Scatter(
        x=columns, y=rows, text=texts, mode="text", hoverinfo="skip", textfont={"size": 14 if few else 11}
    )
    across = [wrapped(name, 54 // len(classes), lines=3) if few else shortened(name, 18) for name in classes]
    down = [wrapped(name, 20, lines=3) if few else shortened(name, 24) for name in classes]
    return figure(
        cells,
        numbers,
        xaxis=named_axis(across, title="Called", tickangle=0 if few else -45),
        yaxis=named_axis(down, downwards=True, title="True class"),
        height=max(380, 160 + 24 * len(classes)),
        margin={"t": 10},
    )


def roc(scores: Scores, colours: Mapping[str, str]) -> go.Figure:
    curves = [
        go.Scatter(
            x=own["roc"]["false_positive_rate"],
            y=own["roc"]["sensitivity"],
            name=f"{shortened(name, 34)} ({own['roc']['auc']:.3f})",
            mode="lines",
            line={"color": colour, "width": 2, "dash": _DASHES[code // 7 % 3]},
        )
        for code, (own, (name, colour)) in enumerate(zip(scores["classes"], colours.items(), strict=True))
        if own
    ]
    share = {"range": [-0.01, 1.01], "tickformat": ".0%"}
    return figure(
        *curves,
        xaxis={"title": "False alarms (1 - specificity)", **share},
        yaxis={"title": "Sensitivity", **share},
        shapes=[{**_DIAGONAL, "x0": 0, "y0": 0, "x1": 1, "y1": 1}],
        legend={"orientation": "v", "x": 0.99, "xanchor": "right", "y": 0.03, "font": {"size": 12}},
        showlegend=True,
        height=max(380, 160 + 24 * len(colours)),
        margin={"t": 10, "r": 24},
    )


def predicted_against_observed(observed: NDArray, predicted: NDArray, target: str, ids: NDArray | None) -> go.Figure:
    low, high = min(observed.min(), predicted.min()), max(observed.max(), predicted.max())
    points = go.Scatter(
        x=observed,
        y=predicted,
        mode="markers",
        marker={"color": ACCENT, "size": point_size(len(observed)), "opacity": 0.65},
        text=None if ids is None else [plain(name) for name in ids],
        hovertemplate="%{text}<br>" * (ids is not None) + "Observed %{x:.4~g}<br>Predicted %{y:.4~g}<extra></extra>",
    )
    return figure(
        points,
        xaxis={"title": f"Observed {shortened(target)}"},
        yaxis={"title": f"Predicted {shortened(target)}"},
        shapes=[{**_DIAGONAL, "x0": low, "y0": low, "x1": high, "y1": high}],
        height=380,
        margin={"t": 10},
    )


def _predicted(view: View, model: str) -> go.Figure:
    held = view.result.pool.held
    predicted = held.per_sample(view.result.pool.scores(model)[:, 0])
    ids = None if view.ids is None else view.ids[held.samples]
    return predicted_against_observed(held.truth, predicted, view.summary["target"], ids)


def _scores(view: View) -> Exhibit:
    models, primary = view.summary["models"], view.summary["primary"]
    meaning = "Lower is better." if view.numeric else "Each class counts equally, whatever its size."
    blend = " This is the .632+ estimate, which blends in the training error." * (view.rounds == "resamples")
    return Exhibit(
        "scores",
        "Error by model" if view.numeric else "Accuracy by classifier",
        f"{view.tested_on}{blend} {meaning} Lines are 95% intervals; the solid bar is the headline's.",
        lambda: score_bars(
            [scores["label"] for scores in models.values()],
            [scores[view.result.metric] for scores in models.values()],
            title=view.score_title,
            chance=view.summary["chance"],
            numeric=view.numeric,
            marked=list(models).index(primary),
        ).update_layout(bargap=max(0.35, 1 - 0.25 * len(models))),
    )


def exhibits(view: View) -> Iterator[Exhibit]:
    summary = view.summary
    model = view.model or summary["primary"]
    scores, many = summary["models"][model], len(summary["classes"]) * len(summary["models"]) > 30
    yield _scores(view)
    if view.numeric:
        caption = f"{scores['label']}. Each point is a sample, predicted by models that were fitted without it."
        caption += " On the dashed line the prediction is exact."
        yield Exhibit("predicted", "Predicted against observed", caption, lambda: _predicted(view, model))
        return
    yield Exhibit(
        "sensitivity",
        "Sensitivity by class",
        "The share of each class's samples that a classifier calls correctly, with 95% intervals. A class that is "
        "often missed shows here, even when the overall figure is high.",
        lambda: sensitivity(list(summary["models"].values()), view.colours, summary["chance"]),
        wide=many,
    )
    yield Exhibit(
        "confusion",
        "Confusion matrix",
        f"{scores['label']}: what each class's samples were called, averaged over repeats. Right calls lie on the "
        "diagonal.",
        lambda: confusion(scores["confusion"], summary["classes"]),
    )
    yield Exhibit(
        "roc",
        "ROC curves",
        f"{scores['label']}: each class against the rest. In brackets, the area under the curve: 1 is perfect, 0.5 "
        "is chance.",
        lambda: roc(scores, view.colours),
    )
