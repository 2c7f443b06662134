"""What a panel has to tell apart, and the noise that stands in its way.

A contrast is a pair of classes, or the trend along a numeric outcome. Its noise is estimated with a caution that fades
as the square root of its samples: with few, a CpG's small variance or its correlations are mostly luck.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from cpgdash.evaluation.splits import bands
from cpgdash.selection.base import Problem
from cpgdash.selection.compact.batches import batch_variances, gaps_within_batches
from cpgdash.values import Scale

HALF_OWN = 15  # the degrees of freedom at which a class's own covariance and the pooled one weigh the same
MOST_CLASSES_APART = 14  # more classes share one covariance, since one per pair would take too much memory
LEAST_VARIANCE = 1e-8
LARGEST_M = 40


@dataclass(frozen=True)
class Caution:
    half_trust: float  # the root of the samples at which correlations count for half of their measured size
    floor: float  # over the root of the samples: the multiple of the median variance added to every CpG's
    # Of thousands of candidates, the one that adds most is often just lucky; being strong alone as well is harder.
    heeds_strength: bool  # whether a CpG's gain is the geometric mean of the two


FOR_CLASSES = Caution(half_trust=8, floor=3, heeds_strength=True)
FOR_NUMBERS = Caution(half_trust=12, floor=1.2, heeds_strength=False)
FOR_NOISY_NUMBERS = Caution(half_trust=30, floor=1.2, heeds_strength=False)


@dataclass(frozen=True)
class Contrasts:
    """Where the contrasts share one covariance, the arrays that describe it have a single row."""

    gaps: NDArray  # (contrasts, CpGs): differences between class means, or slopes
    measured: NDArray  # (contrasts, CpGs): variances
    variances: NDArray  # the same, with the floor, the assay's error and the batches' differences added
    residuals: NDArray  # (samples, CpGs): what the outcome leaves unexplained
    weights: NDArray  # (classes, samples): each sample's weight in its class's covariance
    mixture: NDArray  # (contrasts, classes): each class's weight in a contrast's covariance
    trust: NDArray  # (contrasts, 1): the share of a measured covariance that is believed
    caution: Caution
    samples: NDArray  # (contrasts, 1): a squared distance times this is a squared t

    def noisier(self, added: NDArray) -> "Contrasts":
        """With the variance of an error that is each CpG's own."""
        return replace(self, variances=self.variances + added.astype(np.float32))

    def strengths(self) -> NDArray:
        """The squared distance that each CpG gives each contrast on its own."""
        return np.square(self.gaps) / self.variances

    def covariances(self, cpg: int) -> NDArray:
        """The measured covariance of one CpG with every other, in each contrast."""
        weighted = self.weights * self.residuals[:, cpg]
        return self.mixture @ np.array(
            [own[rows] @ part for own, (rows, part) in zip(weighted, self._by_class, strict=True)]
        )

    @cached_property
    def _by_class(self) -> list[tuple[NDArray, NDArray]]:
        """Each class's samples and their residuals, so that a covariance reads every sample once."""
        return [(rows, self.residuals[rows]) for rows in map(np.flatnonzero, self.weights)]


def measure_contrasts(problem: Problem, columns: NDArray) -> Contrasts:
    training, scale, assay = problem.training.columns(columns), problem.scale, problem.assay
    values, outcome = training.values, training.outcome
    if not training.n_classes or np.ptp(outcome) == 0:  # a lone class is a trend without a slope
        caution = FOR_NOISY_NUMBERS if training.target.mostly_noise else FOR_NUMBERS
        contrasts, strata = _trend(values, outcome, caution), bands(outcome)
        terms, pairs = ((outcome - outcome.mean()) / (outcome.std() or 1))[:, None], np.ones((1, 1))
        if assay and scale:
            contrasts = contrasts.noisier(assay.variance(values, scale).mean(axis=0))
    else:
        values, strata = _arcsine(values, scale) if scale else values, outcome
        contrasts, terms = _class_pairs(values, outcome), (outcome[:, None] == np.unique(outcome)).astype(np.float32)
        pairs = np.subtract(*np.eye(terms.shape[1])[np.array(np.triu_indices(terms.shape[1], 1))])
        if assay and scale:
            means = (terms / terms.sum(axis=0)).T @ values
            contrasts = contrasts.noisier(contrasts.mixture @ assay.arcsine_variance(means))
    if problem.batches is None:
        return contrasts
    gaps = gaps_within_batches(contrasts.gaps, contrasts.residuals, problem.batches, terms, pairs)
    return replace(contrasts, gaps=gaps).noisier(batch_variances(contrasts.residuals, problem.batches, strata))


def _arcsine(values: NDArray, scale: Scale) -> NDArray:
    """arcsin(sqrt(beta)). M-values magnify differences near 0 and 1, which are too small to hold on new samples."""
    if scale == "beta":
        from cpgdash._compiled.elementary import to_arcsines_of_roots  # it loads numba, which the settings do not need

        angles = values.astype(np.float32)
        to_arcsines_of_roots(angles.ravel(order="K"))
        return angles
    root_odds = np.exp(values.clip(-LARGEST_M, LARGEST_M) * np.float32(np.log(2) / 2))
    return np.arctan(root_odds, out=root_odds)


def _trend(values: NDArray, outcome: NDArray, caution: Caution) -> Contrasts:
    samples = len(outcome)
    standard = ((outcome - outcome.mean()) / (outcome.std() or 1)).astype(np.float32)
    residuals = values - values.mean(axis=0)
    slopes = standard[None] @ residuals / samples
    residuals -= standard[:, None] * slopes
    weights = np.full((1, samples), 1 / samples)
    mixture, evidence = np.ones((1, 1)), np.sqrt([samples])
    return _shrunken(caution, slopes, residuals, weights=weights, mixture=mixture, evidence=evidence)


def _class_pairs(values: NDArray, outcome: NDArray) -> Contrasts:
    _, codes, sizes = np.unique(outcome, return_inverse=True, return_counts=True)
    members = codes == np.arange(len(sizes))[:, None]
    means = (members / sizes[:, None]).astype(np.float32) @ values
    first, second = np.triu_indices(len(sizes), 1)
    own = (sizes - 1) / (sizes - 1 + HALF_OWN)
    pooled = own / (own.sum() or 1)
    by_class = np.diag(own) + np.outer(1 - own, pooled)
    mixture = (by_class[first] + by_class[second]) / 2
    evidence = np.sqrt(4 / (1 / sizes[first] + 1 / sizes[second]))  # as many samples, evenly split, would say as much
    if len(sizes) > MOST_CLASSES_APART:
        mixture, evidence = pooled[None], evidence.mean(keepdims=True)
    weights = members / np.maximum(sizes - 1, 1)[:, None]
    gaps, residuals = means[first] - means[second], values - means[codes]
    return _shrunken(FOR_CLASSES, gaps, residuals, weights=weights, mixture=mixture, evidence=evidence)


def _shrunken(
    caution: Caution,
    gaps: NDArray,
    residuals: NDArray,
    *,
    weights: NDArray,
    mixture: NDArray,
    evidence: NDArray,
) -> Contrasts:
    weights, mixture, evidence = (array.astype(np.float32) for array in (weights, mixture, evidence[:, None]))
    measured = mixture @ (weights @ np.square(residuals))
    overall = measured.mean(axis=0)
    varying = overall[overall > LEAST_VARIANCE]
    variances = measured + caution.floor / evidence * (np.median(varying) if len(varying) else LEAST_VARIANCE)
    trust = evidence / (evidence + caution.half_trust)
    samples = np.square(evidence) / (4 if len(weights) > 1 else 1)
    return Contrasts(gaps, measured, variances, residuals, weights, mixture, trust, caution, samples)
