"""Small, awkward studies, and the filter's numbers for every CpG in them."""

import numpy as np

from cpgdash.filtering import Design, FilterSettings, ScaledMatrix, find_candidates, refuse_empty
from cpgdash.filtering.statistics.block_statistics import Wanted
from cpgdash.filtering.statistics.measure import Measurer
from cpgdash.filtering.thresholds.evidence import moderation, weigh
from cpgdash.filtering.thresholds.funnel import Emptied
from cpgdash.outcomes.classes import Classes
from cpgdash.training import unwatched


def awkward(*, cpgs=60, subjects=20, classes=3, missing=0.1, seed=0):
    """Each subject is in each class. Every third row has ties, every second has gaps, and the last is constant."""
    rng = np.random.default_rng(seed)
    size = subjects * classes
    columns = rng.permutation(size + 2)[:size]
    outcome = np.arange(size) % classes
    betas = rng.uniform(0.05, 0.6, (cpgs, size + 2))
    betas[:, columns] += rng.uniform(0, 0.25, (cpgs, classes))[:, outcome]
    betas[::3] = (betas[::3] * 8).round() / 8
    betas[-1] = 0.3
    betas[::2][rng.random(betas[::2].shape) < missing] = np.nan
    return betas.astype(np.float32), Design(
        columns, outcome, Classes("y", tuple("abcdefgh"[:classes])), np.arange(size) // classes
    )


def everyone(design):
    return np.arange(len(design.columns))


def some_trainings(design):
    """All samples; without some subjects; and a bootstrap sample of subjects."""
    drawn = np.random.default_rng(1).choice(np.unique(design.subjects), len(set(design.subjects)))
    bootstrap = np.concatenate([np.flatnonzero(design.subjects == subject) for subject in drawn])
    return [everyone(design), np.flatnonzero(design.subjects % 4 != 1), bootstrap]


def filled(source, design, training):
    """The training values, one CpG a row, with gaps at the median."""
    values = source.values(slice(None), design.columns[training])
    return np.where(np.isnan(values), np.nanmedian(values, axis=1, keepdims=True), values).astype(np.float64)


def measured(source, design, trainings, test, *, resamples=200):
    wanted = Wanted(test, resamples, spread=True, difference=True, scaled_cv=True)
    seeds = [np.random.SeedSequence(5)] * len(trainings)
    return Measurer(source, [design] * len(trainings), trainings, wanted, seeds).whole(1, unwatched)


def p_values(statistics):
    """As (comparisons, CpGs that vary)."""
    return np.array(
        [
            each.p(np.arange(len(each.strength)))
            for each in weigh(statistics, statistics.varies, moderation(statistics, statistics.varies))
        ]
    )


def candidates(betas, design, *, masks=None, **settings):
    found = find_candidates(
        ScaledMatrix(betas, "m"), design, [everyone(design)], FilterSettings(**settings), masks=masks
    )
    refuse_empty(found)
    return found[0]


def rows_kept(betas, design, **settings):
    try:
        return candidates(betas, design, **settings).rows
    except Emptied:
        return []
