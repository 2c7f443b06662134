"""How well each model does on held-out samples."""

from collections.abc import Iterator
from dataclasses import replace

from cpgdash.charts.bars import score_bars
from cpgdash.charts.exhibit import Exhibit
from cpgdash.figures.view import ResultView
from cpgdash.outcomes.base import Evaluation


def exhibits(view: ResultView) -> Iterator[Exhibit]:
    findings, models = view.findings, view.findings.models
    model = view.model or findings.primary
    blend = " This is the .632+ estimate, which blends in the training error." * (view.rounds == "resamples")
    caveats = " This is with the covariates, and not the CpGs alone." * bool(findings.added_value)
    caveats += " Only the headline's model uses the cut-off." * (findings.has_cut_off and len(models) > 1)
    yield Exhibit(
        "scores",
        findings.target.words.by_model,
        f"{view.tested_on}{blend} {view.metric.meaning} Lines are 95% intervals; the solid bar is the headline's."
        + caveats,
        lambda: score_bars(
            [scores.label for scores in models.values()],
            [scores.headline for scores in models.values()],
            view.metric,
            chance=findings.chance,
            marked=list(models).index(findings.primary),
        ).update_layout(bargap=max(0.35, 1 - 0.25 * len(models))),
        overall=True,
    )
    own = findings.target.exhibits(
        Evaluation(
            models,
            model,
            findings.primary,
            findings.chance,
            view.colours,
            lambda: view.result.out_of_fold.predictions(model),
        )
    )
    yield from (replace(exhibit, caption=exhibit.caption + caveats) for exhibit in own)
