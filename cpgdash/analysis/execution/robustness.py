"""Held-out accuracy when the assay is noisier than the array, or one of its CpGs fails."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from cpgdash.analysis.execution.out_of_fold import OutOfFold
from cpgdash.evaluation.association import standardised
from cpgdash.evaluation.intervals import Interval
from cpgdash.panels.predictor import Predictor
from cpgdash.parallel import thread_map
from cpgdash.training import Covariates, covariate_rows

NOISE_POINTS = (2, 5, 10)
DRAWS = 4


class UnderNoise(Interval):
    points: int


class WithoutCpg(Interval):
    cpg: str


class Robustness(BaseModel, frozen=True):
    noise: list[UnderNoise]
    lost: list[WithoutCpg]
    undisturbed: Interval


def calls_under_noise(
    predictor: Predictor, betas: NDArray, covariates: Covariates, rng: np.random.Generator
) -> NDArray:
    """As (levels, draws, samples)."""
    noise = rng.standard_normal((DRAWS, *betas.shape))
    noisy = np.stack([(betas + points / 100 * noise).clip(0, 1) for points in NOISE_POINTS])
    return calls_on_copies(predictor, noisy, covariates)


def calls_on_copies(predictor: Predictor, noisy: NDArray, covariates: Covariates) -> NDArray:
    """From betas as (levels, draws, samples, CpGs)."""
    repeated = covariate_rows(covariates, np.indices(noisy.shape[:3])[2].ravel())
    return predictor.calls(noisy.reshape(-1, noisy.shape[-1]), repeated).reshape(noisy.shape[:3])


def calls_without_each(predictor: Predictor, betas: NDArray, covariates: Covariates, threads: int) -> NDArray:
    """With each CpG missing in turn, as (CpGs, samples)."""
    inputs = predictor.inputs(betas, covariates)
    columns, fill = np.arange(inputs.shape[1]), predictor.fill.astype(inputs.dtype)

    def calls_without(cpg: int) -> NDArray:
        return predictor.target.call(predictor.model.predict(np.where(columns == cpg, fill[cpg], inputs)))

    return np.array(thread_map(calls_without, range(len(fill)), threads))


def mean_score(out_of_fold: OutOfFold, draws: NDArray) -> Interval:
    """Over the draws of the noise, each of which is a row of calls."""
    intervals = [out_of_fold.score(draw) for draw in draws]
    estimate, low, high = np.mean(
        [[each["estimate"], each["low"], each["high"]] for each in intervals], axis=0
    ).tolist()
    return Interval(estimate=estimate, low=low, high=high)


def _stand_ins(correlation: NDArray) -> NDArray:
    """For each row its most correlated column, the closest pairs first, and no column twice while others are free."""
    chosen, free = correlation.argmax(axis=1), correlation.copy()
    for _ in range(min(free.shape)):
        row, column = np.unravel_index(free.argmax(), free.shape)
        chosen[row] = column
        free[row] = free[:, column] = -1
    return chosen


def robustness(
    out_of_fold: OutOfFold, model: str, panel: Mapping[str, int], values: Mapping[int, NDArray]
) -> Robustness:
    """The headline under each noise level, and without each CpG of the final `panel`, which gives their matrix rows.

    A fold that did not choose that CpG loses the one of its own that is most correlated with it. `values` has the
    values of every chosen matrix row.
    """

    def profile(rows: Sequence[int] | NDArray) -> NDArray:
        return standardised(np.column_stack([values[row] for row in rows]))

    folds, final = out_of_fold.results, profile(list(panel.values()))
    noise = out_of_fold.joined([fold.noise for fold in folds])
    lost = out_of_fold.joined(
        [np.asarray(fold.lost)[_stand_ins(np.abs(final.T @ profile(fold.panel)))] for fold in folds]
    )
    return Robustness(
        noise=[
            {"points": points, **mean_score(out_of_fold, draws)}
            for points, draws in zip(NOISE_POINTS, noise, strict=True)
        ],
        lost=[{"cpg": cpg, **out_of_fold.score(calls)} for cpg, calls in zip(panel, lost, strict=True)],
        undisturbed=out_of_fold.score(out_of_fold.calls(model)),
    )
