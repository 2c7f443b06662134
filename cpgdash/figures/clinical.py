"""The clinic's questions: what the panel adds, and whether its probabilities can be acted on."""

from collections.abc import Iterator

import numpy as np
import plotly.graph_objects as go

from cpgdash.analysis.results.decision import Decision, Risks, risks
from cpgdash.charts.bars import score_bars
from cpgdash.charts.curves import line
from cpgdash.charts.exhibit import Exhibit
from cpgdash.charts.labels import shortened
from cpgdash.charts.performance import DIAGONAL
from cpgdash.charts.style import ACCENT, MUTED, figure
from cpgdash.errors import joined
from cpgdash.evaluation.decisions import calibration_bins, net_benefit
from cpgdash.figures.view import ResultView

_SHARE = {"range": [-0.02, 1.02], "tickformat": ".0%"}


def added_value(view: ResultView) -> Iterator[Exhibit]:
    findings, metric = view.findings, view.metric
    if added := findings.added_value:
        labels, scores = ["Covariates alone", "CpGs alone", "Both"], [added.covariates, added.panel, added.combined]
        yield Exhibit(
            "added_value",
            "What the CpGs add",
            f"Covariates: {joined(added.columns)}. All three were tested on the same held-out samples. The gain's own "
            "interval, in the headline, is narrower than these, because it compares subject by subject.",
            lambda: score_bars(labels, scores, metric, chance=findings.chance, marked=2),
            wide=True,
            overall=True,
        )
    if rivals := findings.rivals:
        how = "Each column with the run's covariates" if added else "Each column alone"
        yield Exhibit(
            "rivals",
            "Columns that do nearly as well",
            f"{how}, without any CpG, tested on the same held-out samples.{view.without_cut_off}",
            lambda: score_bars(
                ["This panel", *(rival.column for rival in rivals)],
                [
                    findings.robustness.undisturbed if findings.has_cut_off else findings.score,
                    *(rival.score for rival in rivals),
                ],
                metric,
                chance=findings.chance,
                marked=0,
                title=view.axis_without_cut_off,
            ),
            wide=True,
            overall=True,
        )


def calibration_plot(found: Risks, positive: str) -> go.Figure:
    predicted, observed, weights = calibration_bins(*found)
    points = line(
        predicted.tolist(),
        observed.tolist(),
        "",
        mode="lines+markers",
        marker={"size": (7 + 22 * np.sqrt(weights)).tolist(), "color": ACCENT},
        hovertemplate="Predicted %{x:.0%}<br>Observed %{y:.0%}<extra></extra>",
        cliponaxis=False,
    )
    return figure(
        points,
        xaxis={"title": f"Predicted probability of {shortened(positive, 30)}", **_SHARE},
        yaxis={"title": "Observed share", **_SHARE},
        shapes=[{**DIAGONAL, "x0": 0, "y0": 0, "x1": 1, "y1": 1}],
        height=360,
        margin={"t": 20},
    )


def decision_curve(found: Risks, prevalence: float) -> go.Figure:
    """Up to the threshold whose odds are twenty times the prevalence's."""
    odds = 20 * prevalence / (1 - prevalence)
    thresholds = np.linspace(0, min(0.99, odds / (1 + odds)), 100)[1:]
    everyone = net_benefit(found.positive, np.ones(len(found.weights)), found.weights, thresholds)
    at = thresholds.tolist()
    return figure(
        line(at, net_benefit(*found, thresholds).tolist(), "Act on the panel"),
        line(at, everyone.tolist(), "Act on everyone", colour=MUTED, dash="dash"),
        line(at, [0] * len(at), "Act on nobody", colour=MUTED, dash="dot"),
        xaxis={"title": "Risk at which one would act", "tickformat": ".1~%"},
        yaxis={"title": "Net benefit", "range": [-0.15 * prevalence, 1.1 * prevalence]},
        height=360,
    )


def decision_exhibits(view: ResultView, decision: Decision, prevalence: float) -> Iterator[Exhibit]:
    """Calibration is drawn at the study's own prevalence: at a rare one, a few samples would decide most points."""
    own = decision.study_prevalence
    as_studied, found = (
        risks(view.result.out_of_fold, view.result.target.formula.name, decision.positive, share)
        for share in (own, prevalence)
    )
    yield Exhibit(
        "calibration",
        "Can the probabilities be believed?",
        f"At this study's prevalence of {own:.0%}. On the dashed line, a probability of 80% comes true 80% of the "
        f"time. Larger points hold more people. The Brier score is {decision.brier:.3g}: 0 is perfect, and telling "
        f"everyone the prevalence gives {own * (1 - own):.3g}.",
        lambda: calibration_plot(as_studied, decision.positive),
    )
    yield Exhibit(
        "decision_curve",
        "Is the test worth doing?",
        f"At a prevalence of {100 * prevalence:.3g}%. Net benefit is the share of people rightly acted on, less the "
        "false alarms, weighted by the risk at which one would act. The test helps where its line lies above "
        "both others.",
        lambda: decision_curve(found, prevalence),
    )


def decisions(view: ResultView) -> Iterator[Exhibit]:
    if decision := view.findings.decision:
        yield from decision_exhibits(view, decision, decision.prevalence)
