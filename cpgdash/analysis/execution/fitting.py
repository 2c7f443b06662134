"""Execute units: filter their training samples together, fit each, and only then look at the held-out ones."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from cpgdash import filtering
from cpgdash.analysis.execution.diagnostics import refitted_calls, training_diagnostics
from cpgdash.analysis.execution.fold import CURVE_SIZES, Fold
from cpgdash.analysis.execution.on_assay import calls_on_assays
from cpgdash.analysis.execution.progress import CHOOSING, FITTING, unit_weight
from cpgdash.analysis.execution.robustness import calls_under_noise, calls_without_each
from cpgdash.analysis.execution.unit_results import BASELINE, PANEL_ALONE, FinalDetails, FoldResult
from cpgdash.analysis.planning.drafting import Draft
from cpgdash.analysis.planning.units import Unit, rng_for, seed_for
from cpgdash.cohort.study import Study
from cpgdash.evaluation.association import adjusted_for
from cpgdash.evaluation.gaps import disguised
from cpgdash.panels import find_substitutes
from cpgdash.parallel import thread_count
from cpgdash.selection.base import Selection
from cpgdash.training import Context, Training, covariate_rows, unwatched
from cpgdash.values import imputed


def find_candidates(
    draft: Draft, fits: Sequence[tuple[Study, Unit]], threads: int, report: Callable[..., None]
) -> list[filtering.Candidates]:
    """The candidates of each unit in its study. The studies differ at most in their labels."""
    if given := draft.settings.selection.panel:
        rows = draft.rows_of(given)
        funnel = [("All CpGs", len(draft.dataset.probes)), ("On the list", len(rows))]
        return [filtering.Candidates(rows, funnel)] * len(fits)
    trainings = [unit.training(study) for study, unit in fits]
    designs = [study.design(training) for (study, _), training in zip(fits, trainings, strict=True)]
    return filtering.find_candidates(
        draft.matrix,
        designs[0],
        trainings,
        draft.settings.filter,
        outcomes=[design.outcome for design in designs],
        covariates=[design.covariates for design in designs],
        masks=draft.masking[0],
        seeds=[seed_for(draft.settings.validation.seed, unit.id, "filter") for _, unit in fits],
        threads=threads,
        report=report,
    )


def refuse_empty_folds(draft: Draft, *, threads: int | None = None) -> None:
    """Raise an InputError if the filter leaves a training set no CpG. It names a threshold that suits every set.

    It takes the run's own passes over the matrix, so a filter that only keeps the top of a ranking is not tried.
    """
    filters = draft.settings.filter
    by_significance = filters.test != "none" and filters.keep in ("p", "q")
    if by_significance or filters.min_difference or filters.min_spread or filters.scaled_cv:
        fits = [(draft.study, unit) for unit in draft.units]
        filtering.refuse_empty(find_candidates(draft, fits, thread_count(threads), unwatched))


def _with_pinned(rows: NDArray, pinned: NDArray) -> tuple[NDArray, tuple[int, ...]]:
    rows = np.concatenate([rows, pinned[~np.isin(pinned, rows)]])
    return rows, tuple(int(np.argmax(rows == row)) for row in pinned)


def _for_selector(draft: Draft, study: Study, own: NDArray, rows: NDArray) -> Training:
    """The samples `own` on the matrix `rows`, with their response. The values lose what the covariates explain."""
    seen, probes = draft.matrix.values(rows, study.columns[own]).T, draft.dataset.probes[rows].to_numpy()
    values = imputed(disguised(seen, study.target.terms(study.outcome[own]), probes), seen)
    design = study.design(own)
    if design.covariates is not None:
        values = adjusted_for(values, design.covariates[own])
    return Training(values, design.outcome[own], study.families[own], design.target, probes)


def _curve_panels(selection: Selection, pinned: int) -> dict[int, NDArray]:
    """The panel of each size up to 20, and of a ladder of sizes above."""
    largest = len(selection.by_size)
    ladder = np.geomspace(CURVE_SIZES, max(largest, CURVE_SIZES), 8).round().astype(int)
    sizes = sorted(size for size in {*range(1, CURVE_SIZES), *ladder.tolist()} if max(1, pinned) <= size <= largest)
    return {size: selection.by_size[size - 1] for size in sizes}


def execute_unit(
    draft: Draft,
    study: Study,
    unit: Unit,
    candidates: filtering.Candidates,
    threads: int,
    report: Callable[..., None],
) -> FoldResult:
    settings, own = draft.settings, unit.training(study)
    context = Context(rng_for(settings.validation.seed, unit.id), threads, report, explain=unit.kind == "final")
    fold, weight = Fold(settings, unit.id, context), unit_weight(draft, unit)
    chosen, fitted = CHOOSING / weight, (CHOOSING + FITTING) / weight
    scored = unit.validates

    rows, pinned = _with_pinned(candidates.rows, draft.rows_of(settings.selection.pinned))
    training = _for_selector(draft, study, own, rows)
    batches, screened = None if study.batches is None else study.batches[own], len(draft.dataset.probes)
    selection = fold.during(0, chosen).select(
        training, pinned, draft.annotation, batches=batches, screened=screened, curve=scored
    )
    curve = _curve_panels(selection, len(pinned))
    used = np.unique(np.concatenate([selection.panel, *curve.values()]))
    panel, betas = np.searchsorted(used, selection.panel), np.asarray(draft.dataset.betas)[rows[used]]

    samples = study.samples(own, betas[:, study.columns[own]].T, draft.dataset.probes[rows[used]].to_numpy())
    prepared = fold.prepare(samples)
    names = settings.models.compare if scored or context.explain else settings.models.compare[:1]
    names = [study.target.formula.name] if unit.kind == "inner" else names
    stretches = zip(names, pairwise(np.linspace(chosen, fitted, len(names) + 1).tolist()), strict=True)
    predictors = {name: fold.during(*stretch).fit(name, prepared.columns(panel)) for name, stretch in stretches}
    fold, result = fold.during(fitted, CHOOSING + FITTING), FoldResult(rows[selection.panel])
    if context.explain:
        details = FinalDetails(
            candidates=rows.tolist(),
            funnel=candidates.funnel,
            diagnostics=training_diagnostics(fold, samples.columns(panel), selection, predictors),
            substitutes=find_substitutes(training, selection.panel),
            refitted=refitted_calls(settings, samples.columns(panel), predictors),
        )
        result = replace(result, final=details)
    if not unit.test:
        return result

    held_out, known = betas[:, study.columns[list(unit.test)]].T, covariate_rows(study.covariates, np.array(unit.test))
    plain, primary, on_panel = (
        replace(fold, context=replace(context, explain=False)),
        predictors[names[0]],
        held_out[:, panel],
    )
    scores = {name: predictor.scores(on_panel, known) for name, predictor in predictors.items()}
    if study.covariates:
        scores[PANEL_ALONE] = prepared.columns(panel).without_covariates().formula().scores(on_panel)
        scores[BASELINE] = plain.fit(names[0], prepared.without_cpgs()).scores(on_panel[:, :0], known)
    rounded = {name: own.astype(float).round(8) for name, own in scores.items()}
    result = replace(result, called=primary.called(on_panel), scores=rounded)
    if not scored:
        return result
    places = {size: np.searchsorted(used, columns) for size, columns in curve.items()}
    smaller = {size: plain.fit(names[0], prepared.columns(at)) for size, at in places.items()}
    return replace(
        result,
        by_size={size: smaller[size].calls(held_out[:, at], known) for size, at in places.items()},
        noise=calls_under_noise(primary, on_panel, known, plain.context_for("noise").rng),
        on_assays=calls_on_assays(
            primary, on_panel, known, settings.selection.simulated_assay, plain.context_for("assay").rng
        ),
        lost=calls_without_each(primary, on_panel, known, threads),
    )
