"""Turn a plan's stored units into its result files."""

import platform
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cpgdash import __version__, panels, storage
from cpgdash.analysis.checks import batches, gaps
from cpgdash.analysis.checks.permutation_test import better_than_chance
from cpgdash.analysis.checks.repeated_subjects import not_twice
from cpgdash.analysis.checks.sample_size import enough_samples
from cpgdash.analysis.checks.stability import stable
from cpgdash.analysis.execution.on_assay import on_assay
from cpgdash.analysis.execution.out_of_fold import OutOfFold
from cpgdash.analysis.execution.robustness import Robustness, robustness
from cpgdash.analysis.execution.unit_results import FinalDetails, FoldResult
from cpgdash.analysis.planning.plan import RESULT, Plan
from cpgdash.analysis.results.added_value import added_value, find_rivals
from cpgdash.analysis.results.decision import decision
from cpgdash.analysis.results.exclusions import miscalled_by
from cpgdash.analysis.results.final_panel import final_panel
from cpgdash.analysis.results.fingerprint import fingerprint
from cpgdash.analysis.results.headline import headline
from cpgdash.analysis.results.result import BETAS, PANEL, SOURCE, Result, RunSource, StoredSheet
from cpgdash.analysis.results.summary import SizeCurve, Summary
from cpgdash.errors import InputError, listed
from cpgdash.evaluation.stability import selection_frequencies, stability_index
from cpgdash.intake import to_csv
from cpgdash.models import MODELS
from cpgdash.outcomes import Scores
from cpgdash.panels.predictor import MOST_MISSING_SHARE
from cpgdash.parallel import one_blas_thread
from cpgdash.values import imputed

_LIBRARIES = ("numpy", "scipy", "pandas", "scikit-learn", "numba", "deap")


def _scores(out_of_fold: OutOfFold, model: str, details: FinalDetails) -> Scores:
    refitted = np.array(details.refitted[model]) if details.refitted else None
    scores = out_of_fold.study.target.assess(out_of_fold.held, out_of_fold.scores(model), refitted=refitted)
    return scores.model_copy(update={"label": MODELS[model].label})


def _size_curve(out_of_fold: OutOfFold) -> SizeCurve | None:
    metric, held, folds = out_of_fold.study.target.metric, out_of_fold.held, out_of_fold.results
    if not (sizes := sorted(set.intersection(*(set(fold.by_size) for fold in folds)))):
        return None
    calls = {size: out_of_fold.joined([fold.by_size[size] for fold in folds]) for size in sizes}
    losses = {size: metric.loss(held, calls[size]) for size in sizes}
    best = min(sizes, key=losses.__getitem__)
    limit = losses[best] + metric.standard_error(held, calls[best])
    return SizeCurve(
        points=[{"size": size, **out_of_fold.score(calls[size])} for size in sizes],
        best=best,
        enough=next(size for size in sizes if losses[size] <= limit),
    )


def _robustness(plan: Plan, out_of_fold: OutOfFold, panel: NDArray) -> Robustness:
    rows = np.unique(np.concatenate([panel, *(fold.panel for fold in out_of_fold.results)]))
    values = dict(zip(rows.tolist(), imputed(plan.matrix.values(rows, plan.study.columns).T).T, strict=True))
    named = dict(zip(plan.dataset.probes[panel], panel.tolist(), strict=True))
    return robustness(out_of_fold, plan.settings.models.compare[0], named, values)


def _held_out(plan: Plan, excluded: list[str]) -> bool:
    """CpGs that were pinned or listed after a look at these samples have seen the held-out ones."""
    choice = plan.settings.selection
    return not excluded and (choice.chosen_elsewhere or not (choice.pinned or choice.panel))


def _summary(plan: Plan, out_of_fold: OutOfFold, final: FoldResult, betas: NDArray, excluded: list[str]) -> Summary:
    study, probes, choice, details = plan.study, plan.dataset.probes, plan.settings.selection, final.final
    assert details is not None
    models = {name: _scores(out_of_fold, name, details) for name in plan.settings.models.compare}
    primary, panel = plan.settings.models.compare[0], probes[final.panel].tolist()
    fold_panels = [probes[fold.panel].tolist() for fold in out_of_fold.results]
    frequencies, stability = selection_frequencies(fold_panels), stability_index(fold_panels, len(probes))
    checks = [
        better_than_chance(plan),
        stable(panel, frequencies, stability, given=bool(choice.panel)),
        batches.after_run(plan, out_of_fold.uncalibrated(), panel, betas),
        not_twice(plan),
        enough_samples(out_of_fold, primary, models[primary].headline),
        gaps.after_run(plan, out_of_fold),
    ]
    versions = {"cpgdash": __version__, "python": platform.python_version()}
    return Summary(
        target=study.target,
        panel=panel,
        chance=study.target.metric.chance(out_of_fold.held),
        held_out=_held_out(plan, excluded),
        excluded_miscalls=excluded,
        no_call=study.ids[out_of_fold.no_call].tolist(),
        added_value=added_value(out_of_fold, primary),
        rivals=find_rivals(plan, out_of_fold),
        decision=decision(out_of_fold, models[study.target.formula.name], plan.settings.decision),
        samples=len(study),
        subjects=len(np.unique(study.families)),
        cpgs=len(probes),
        primary=primary,
        notes=plan.notes,
        funnel=details.funnel,
        models=models,
        frequencies=frequencies,
        stability=stability,
        size_curve=_size_curve(out_of_fold),
        robustness=_robustness(plan, out_of_fold.uncalibrated(), final.panel),
        on_assay=on_assay(out_of_fold.uncalibrated(), primary, choice),
        substitutes=details.substitutes,
        training_diagnostics=details.diagnostics,
        inputs=plan.inputs,
        versions=versions | {name: version(name) for name in _LIBRARIES},
        checks=[check for check in checks if check],
    )


def _fold_panels(plan: Plan, out_of_fold: OutOfFold) -> pd.DataFrame:
    rows = [
        (unit.repeat, unit.fold, cpg)
        for unit, result in zip(out_of_fold.units, out_of_fold.results, strict=True)
        for cpg in plan.dataset.probes[result.panel]
    ]
    return pd.DataFrame(rows, columns=["repeat", "fold", "cpg"])


def _source(plan: Plan) -> RunSource:
    return RunSource(
        files=[file.name for file in plan.dataset.report.files],
        options=plan.dataset.report.options.model_dump(mode="json"),
        fingerprint=fingerprint(plan.dataset, plan.study.columns),
        covariates={
            name: [None if pd.isna(value) else value for value in values.tolist()]
            for name, values in plan.study.covariates.items()
        },
        sheet=StoredSheet.of(plan.dataset.samples),
    )


def _save_panel(plan: Plan, out_of_fold: OutOfFold, probes: NDArray, betas: NDArray, held_out: bool) -> None:
    """An existing panel file stays as it is, since it may have been handed out."""
    try:
        panels.load_panel(plan.folder / PANEL)
    except InputError:
        with one_blas_thread():
            final_panel(plan, out_of_fold, probes, betas, held_out=held_out).save(plan.folder / PANEL)


def gather(plan: Plan) -> Result:
    """Write the result files; `result.json` comes last, so a folder that has one has them all."""
    study, folder, final = plan.study, plan.folder, FoldResult.from_json(plan.load(plan.units[0]), plan.units[0])
    out_of_fold = OutOfFold.validated(study, plan.units, plan.load, plan.settings.decision)
    if not out_of_fold.scorable:
        raise InputError(
            f"Too few held-out samples get a call to measure an accuracy: {listed(study.ids[out_of_fold.no_call])} "
            f"lack more than {MOST_MISSING_SHARE:.0%} of the panel's CpGs. Choose among CpGs with fewer gaps.",
            setting="filter.max_missing",
        )
    betas = np.ascontiguousarray(plan.dataset.betas[final.panel][:, study.columns].T)
    probes = plan.dataset.probes[final.panel].to_numpy()
    with one_blas_thread():
        excluded = plan.excluded_miscalls
        if excluded is None:
            excluded = miscalled_by(plan, out_of_fold, probes, betas)
        with ThreadPoolExecutor(1) as beside:  # both spend half their time looking up CpGs, without the GIL
            saved = beside.submit(_save_panel, plan, out_of_fold, probes, betas, _held_out(plan, excluded))
            summary = _summary(plan, out_of_fold, final, betas, excluded)
            saved.result()
    with storage.atomic_file(folder / BETAS) as scratch, scratch.open("wb") as handle:
        np.save(handle, betas)
    storage.write_text(folder / "predictions.csv", to_csv(out_of_fold.table(summary.primary)))
    storage.write_text(folder / "fold_panels.csv", to_csv(_fold_panels(plan, out_of_fold)))
    storage.write_json(folder / SOURCE, _source(plan).model_dump())
    storage.write_json(folder / RESULT, summary.to_json(headline(summary)), indent=1)
    return Result(folder)
