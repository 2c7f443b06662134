"""A filter that keeps only the contenders' statistics, against one that ranks every CpG."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from cpgdash.assay import Assay
from cpgdash.filtering import FilterSettings, ScaledMatrix, contenders, find_candidates
from cpgdash.filtering.contenders import Bar
from cpgdash.filtering.statistics.moderation import Moderation
from cpgdash.outcomes.continuous import Continuous
from tests.filtering.studies import awkward, some_trainings

CPGS, PILOT = 12_000, 1000


def both_ways(monkeypatch, source, design, **options):
    """Check that they agree, and return for how many sets the contenders settled it."""
    trainings, settings = some_trainings(design), FilterSettings(top=100, **options.pop("settings", {}))
    whole = find_candidates(source, design, trainings, settings, **options)
    sifted, sift = [], contenders.Sieve.candidates
    monkeypatch.setattr(contenders, "PILOT_PROBES", PILOT)
    monkeypatch.setattr(contenders.Sieve, "candidates", lambda *given: sifted.extend(sift(*given)) or sifted)
    piloted = find_candidates(source, design, trainings, settings, threads=2, **options)
    for one, other in zip(whole, piloted, strict=True):
        assert_array_equal(one.rows, other.rows)
        assert one.funnel == other.funnel
    assert len(sifted) == len(trainings)
    return sum(map(bool, sifted))


@pytest.mark.parametrize("kind", ["two classes", "four classes", "number", "covariates", "m-values", "difference"])
def test_the_candidates_are_those_of_a_full_ranking(monkeypatch, kind):
    betas, design = awkward(cpgs=CPGS, subjects=12, classes=4 if kind == "four classes" else 2)
    rng = np.random.default_rng(0)
    betas *= rng.uniform(0.2, 1, (CPGS, 1)).astype(np.float32)
    if kind == "number":
        design = replace(design, outcome=design.outcome + rng.normal(size=24), target=Continuous("y"))
    if kind == "covariates":
        design = replace(design, covariates=rng.normal(size=(24, 2)))
    source = ScaledMatrix(betas, "m") if kind == "m-values" else ScaledMatrix(betas, "beta", assay=Assay(30))
    settings = {"min_difference": 0.2, "min_spread": 0.05} if kind == "difference" else {}
    settled = both_ways(monkeypatch, source, design, masks={"Masked": rng.random(CPGS) < 0.3}, settings=settings)
    assert settled == 3


def test_a_pilot_that_meets_only_strong_cpgs_is_found_out(monkeypatch):
    betas, design = awkward(cpgs=CPGS, subjects=12, classes=2, missing=0)
    betas[np.ix_(np.arange(0, CPGS, CPGS // PILOT), design.columns[design.outcome == 1])] += 0.15
    assert both_ways(monkeypatch, ScaledMatrix(betas, "beta"), design) == 0


def test_a_pilot_that_is_all_masked_sets_no_bar(monkeypatch):
    betas, design = awkward(cpgs=CPGS, subjects=12, classes=2)
    masks = {"Masked": np.arange(CPGS) % (CPGS // PILOT) == 0}
    assert both_ways(monkeypatch, ScaledMatrix(betas, "beta"), design, masks=masks) == 0


def test_no_cpg_under_the_bar_passes_its_ceiling():
    variances = np.geomspace(1e-6, 1e3, 50)
    bar = Bar(Moderation(20, 0.8, 0.3), np.array([3.0]))
    on_the_bar = 3 * np.sqrt(bar.moderation.posterior(variances))
    for actual in (Moderation(20, 0.6, 0.4), Moderation(20, 0.9, 0.1), Moderation(20, 0.9, 0.5)):
        assert (on_the_bar / np.sqrt(actual.posterior(variances))).max() <= bar.ceiling(actual) < 5.3
    assert bar.ceiling(Moderation(20, 0, 0.3)) == np.inf
