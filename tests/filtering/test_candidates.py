"""A training set's candidates depend on its own samples and its own seed, and on nothing else."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.random import SeedSequence

from cpgdash.errors import Cancelled
from cpgdash.filtering import Design, FilterSettings, ScaledMatrix, find_candidates, fit_correction
from cpgdash.filtering.settings import BOOTSTRAP_TESTS, TEST_NAMES
from cpgdash.filtering.thresholds.choose import Choice
from cpgdash.outcomes import unnamed
from cpgdash.outcomes.classes import Classes
from cpgdash.simulation import simulate
from tests.filtering.studies import awkward, candidates, everyone, measured, rows_kept, some_trainings


@pytest.fixture(scope="module")
def study():
    return simulate(cpgs=2200, samples=40, missing=0.03)


def prepared(study, test):
    design = study.design()
    replicates = design.replicates.copy()
    replicates[:12] = 1 + np.arange(12) % 4  # groups that lie partly in and partly out of a training set
    design = replace(design, replicates=replicates, reference=0)
    if test == "correlation":
        design = replace(design, target=unnamed(0), outcome=study.cohort.age)
    return design, FilterSettings(
        test=test, top=300, min_spread=0.01, min_difference=0.01, scaled_cv=True, min_scaled_cv=0.9, resamples=50
    )


def plain(found):
    return [(each.rows.tolist(), each.funnel) for each in found]


@pytest.mark.parametrize("test", TEST_NAMES)
def test_held_out_values_and_labels_change_nothing(study, test):
    design, settings = prepared(study, test)
    training = np.flatnonzero(design.subjects % 3 != 0)[:-1]  # the last pair is split
    held_out = np.setdiff1d(everyone(design), training)
    rng = np.random.default_rng(0)

    def run(betas, design):
        correction = fit_correction(replace(study.dataset, betas=betas), design.controls, design.chips)
        return plain(
            find_candidates(ScaledMatrix(betas, "m", correction), design, [training, everyone(design)], settings)
        )

    betas, outcome = study.dataset.betas.copy(), design.outcome.copy()
    betas[:, held_out] = rng.choice([0.01, 0.5, 0.99, np.nan], (len(betas), len(held_out)))
    outcome[held_out] = rng.permutation(outcome[held_out])
    before, after = run(study.dataset.betas, design), run(betas, replace(design, outcome=outcome))
    assert before[0] == after[0]
    assert before[1] != after[1]


@pytest.mark.parametrize("test", TEST_NAMES)
def test_other_sets_threads_and_batches_change_nothing(study, test, monkeypatch):
    design, settings = prepared(study, test)
    source = ScaledMatrix(study.dataset.betas, "m")
    trainings = [*some_trainings(design), np.flatnonzero(study.cohort.outcome != 1)]
    seeds = SeedSequence(3).spawn(len(trainings))
    together = find_candidates(source, design, trainings, settings, seeds=seeds, threads=2)
    monkeypatch.setattr("cpgdash.filtering.candidates.MEMORY", 1)
    shares = []
    alone = find_candidates(source, design, trainings, settings, seeds=seeds, report=shares.append)
    assert plain(together) == plain(alone)
    assert shares == sorted(set(shares))
    assert shares[-1] == 1


@pytest.mark.parametrize("test", TEST_NAMES)
def test_sets_with_labels_of_their_own_share_a_pass(study, test):
    design, settings = prepared(study, test)
    source, trainings = ScaledMatrix(study.dataset.betas, "m"), some_trainings(design)
    outcomes = [np.roll(design.outcome, shift) for shift in (3, 0, 10)]
    alone = [
        find_candidates(source, replace(design, outcome=outcome), [training], settings)[0]
        for outcome, training in zip(outcomes, trainings, strict=True)
    ]
    assert plain(find_candidates(source, design, trainings, settings, outcomes=outcomes)) == plain(alone)


@pytest.mark.parametrize("test", BOOTSTRAP_TESTS)
@pytest.mark.parametrize("samples", [8, 60])  # with few, the cut lies higher than expected, and the pass is repeated
@pytest.mark.parametrize("cut", [{"keep": "percent"}, {"top": 30}, {"keep": "p", "max_p": 0.05}])
@pytest.mark.parametrize("piloted_from", [0, 10_000])
def test_giving_up_on_hopeless_cpgs_changes_no_candidate(test, samples, cut, piloted_from, monkeypatch):
    monkeypatch.setattr("cpgdash.filtering.candidates.PILOTED_PROBES", piloted_from)
    study = simulate(cpgs=1500, samples=samples, classes=2, signal="none", missing=0.01)
    betas, design = study.dataset.betas, study.design()
    settings = FilterSettings(test=test, drop_non_cg=False, resamples=400, **cut)
    source, seeds = ScaledMatrix(betas, "m"), [SeedSequence(5)]
    [in_full] = measured(source, design, [everyone(design)], test, resamples=400)
    [found] = find_candidates(source, design, [everyone(design)], settings, seeds=seeds)
    assert len(found.rows) > 3
    assert found.rows.tolist() == Choice(in_full, settings, {}).candidates.rows.tolist()


def test_planted_markers_lead_the_candidates():
    study = simulate(cpgs=5000, missing=0.05)
    betas, design = study.dataset.betas, study.design()
    assert set(study.planted("marker")) <= set(candidates(betas, design).rows[:80])
    by_age = candidates(betas, replace(design, target=unnamed(0), outcome=study.cohort.age))
    assert set(study.planted("age")) == set(by_age.rows[:20])
    assert by_age.funnel[-1] == ("Correlation: top 2,000", 2000)


def test_pure_noise_rarely_passes_a_q_filter():
    design = Design(np.arange(30), np.arange(30) % 3, Classes("y", ("a", "b", "c")), np.arange(30))
    noise = 1 / (1 + np.exp(np.random.default_rng(0).standard_normal((40, 500, 30), np.float32)))
    assert sum(len(rows_kept(betas, design, keep="q")) > 0 for betas in noise) <= 5


def test_comparisons_follow_the_classes_in_the_set():
    betas, design = awkward(classes=4)
    design = replace(design, reference=2)
    trainings = [np.flatnonzero(np.isin(design.outcome, codes)) for codes in ([0, 2, 3], [0, 1, 3], [1, 3])]
    lone_a = np.append(trainings[2], [0, 2, 6])
    found = measured(ScaledMatrix(betas, "m"), design, [*trainings, lone_a], "welch_t")
    assert [each.comparisons for each in found] == [
        ["a against c", "d against c"],
        ["a against the rest", "b against the rest", "d against the rest"],
        ["d against b"],
        ["b against c", "d against c"],
    ]


def test_cancelling_stops_the_pass():
    calls = []

    def cancel(share):
        calls.append(share)
        raise Cancelled

    betas, design = awkward(cpgs=9000, subjects=3, missing=0)
    with pytest.raises(Cancelled):
        find_candidates(ScaledMatrix(betas, "m"), design, [everyone(design)], FilterSettings(), report=cancel)
    assert len(calls) == 1


def test_the_default_filter_loads_no_slow_library():
    script = """
import sys, numpy as np
from cpgdash.filtering import *
from cpgdash.outcomes.classes import Classes
design = Design(np.arange(8), np.arange(8) % 2, Classes("y", ("a", "b")), np.arange(8))
matrix = ScaledMatrix(np.random.default_rng(0).random((9, 8), "f4"), "m")
find_candidates(matrix, design, [np.arange(8)], FilterSettings())
print({"sklearn", "scipy.stats"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@pytest.mark.parametrize("test", ["paired_t", "welch_t"])
def test_a_real_cohort_with_gaps_and_some_pairs(shared, test):
    from scipy import stats

    sheet = pd.read_csv(shared / "data/colon_paired/samples.csv", index_col=0)
    betas = pd.read_csv(shared / "data/colon_paired/betas.csv.gz", index_col=0)[sheet.index].to_numpy(np.float32)
    outcome, classes = pd.factorize(sheet["tissue"])
    design = Design(np.arange(len(sheet)), outcome, Classes("y", tuple(classes)), pd.factorize(sheet["patient"])[0])
    best = candidates(betas, design, test=test).rows[0]
    assert len(design.pairs(everyone(design), design.comparisons(everyone(design))[0])) == 38
    assert stats.mannwhitneyu(betas[best, outcome == 0], betas[best, outcome == 1], nan_policy="omit").pvalue < 1e-10
