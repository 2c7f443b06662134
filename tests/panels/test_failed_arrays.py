from dataclasses import replace

import numpy as np
import pytest

from benchmarks.assay_safeguards import FAILURES
from cpgdash import intake, panels
from cpgdash.panels.external_validation import compare_calls
from cpgdash.panels.pool import Pool
from cpgdash.panels.scoring import array_checks, checked_with
from cpgdash.panels.second_opinion import choose_markers
from cpgdash.panels.sentinels import choose_sentinels
from cpgdash.values import to_beta
from tests.studies import dataset_of, made, quick_run


def arrays(samples, seed):
    """Most CpGs lie near 0 or 1, and the first 80 tell the classes apart."""
    ill = np.arange(samples) % 2 == 1
    m_values = np.tile([-4.5, 3.5, 0], 200)[:, None] + np.random.default_rng(seed).normal(0, 0.4, (600, samples))
    m_values[:80] += np.where(ill, 1.5, -1.5) - np.tile([-4.5, 3.5, 0], 200)[:80, None]
    return dataset_of(to_beta(m_values), label=np.where(ill, "tumour", "normal"))


@pytest.fixture(scope="module")
def panel():
    return quick_run(arrays(40, 0), max_cpgs=5).frozen


def test_good_arrays_pass_though_another_lab_shifts_both_ends(panel):
    fresh = arrays(100, 1)
    for betas in (fresh.betas, 0.05 + 0.87 * fresh.betas):
        calls = panels.score(panel, replace(fresh, betas=betas))
        assert list(calls["predicted"]) == list(fresh.samples["label"])
        assert set(calls["note"]) == {""}
    assert checked_with(panel, array_checks(panel, fresh)) is None


@pytest.mark.parametrize("failure", FAILURES)
def test_failed_arrays_are_marked_even_where_the_panel_looks_fine(panel, failure):
    fresh = arrays(40, 1)
    betas, own = FAILURES[failure](fresh.betas, np.random.default_rng(0)), fresh.probes.isin(panel.probes)
    betas[own] = fresh.betas[own]
    calls = panels.score(panel, replace(fresh, betas=betas))
    assert calls["far_from_training"].all()
    assert calls["note"].str.contains("failed").all()
    scrambled = failure in ("noise", "inverted", "shuffled")
    assert set(calls["predicted"] == "") == set(calls["probability_tumour"].isna()) == {scrambled}


def test_the_test_on_another_dataset_leaves_out_and_names_failed_arrays(panel):
    fresh = arrays(20, 1)
    fresh.betas[:, :3] = 1 - fresh.betas[:, :3]
    found = compare_calls(panel, fresh, "label", columns=np.arange(1, 20))
    assert (found.scored, found.no_call, found.score["estimate"]) == (17, 2, 1)
    assert found.remarks() == ["No call, as the array looks failed: 2 samples."]


def test_the_panel_alone_is_scored_and_said_to_be_less_checked(panel):
    fresh = arrays(6, 1)
    alone = intake.from_arrays(fresh.rows(panel.probes), panel.probes, fresh.samples)
    assert list(panels.score(panel, alone)["predicted"]) == list(fresh.samples["label"])
    assert "own CpGs alone, as the data lack its sentinels" in checked_with(panel, array_checks(panel, alone))
    fresh.betas[~fresh.probes.isin(panel.probes), 0] = np.nan
    assert checked_with(panel, array_checks(panel, fresh)).startswith("1 of 6 samples")


def test_other_cpgs_dispute_a_call_that_the_panel_gets_wrong(panel):
    fresh = arrays(4, 1)
    own = fresh.probes.isin(panel.probes)
    fresh.betas[own, 0] = fresh.betas[own, 1]
    calls = panels.score(panel, fresh)
    assert list(calls["second_opinion"]) == ["normal", "", "", ""]
    assert (calls["predicted"].iloc[0], "Doubt this call" in calls["note"].iloc[0]) == ("tumour", True)


def test_sentinels_that_only_chance_set_apart_fail_no_array():
    few, fresh = made(["a", "b"] * 4), made(["a", "b"] * 100, seed=1)
    sentinels = choose_sentinels(Pool.of(few, np.arange(8), np.arange(8), without=np.array([])))
    assert sentinels.least_correlation is None
    assert set(sentinels.check(fresh.rows(sentinels.probes).T)) == {1}


def test_no_sentinel_or_marker_rests_on_fewer_than_three_subjects():
    dataset = arrays(8, 0)
    assert choose_sentinels(Pool.of(dataset, np.arange(8), np.arange(8) % 2, without=np.array([]))) is None
    pool = Pool.of(dataset, np.arange(8), np.arange(8), without=np.array([]))
    markers = choose_markers(pool, ["a", "b", "rare"], np.array([0, 1, 0, 1, 0, 1, 2, 2]))
    assert list(markers.centres) == ["a", "b"]
