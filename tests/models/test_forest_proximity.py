import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from cpgdash.models.forest.proximity import proximity_map, unsupervised_map
from tests.models.studies import context


@pytest.mark.parametrize("n_samples", [3, 4, 25, 200])
def test_the_map_is_classical_scaling_of_the_share_of_leaves_in_common(n_samples):
    leaves = np.random.default_rng(0).integers(4, size=(40, n_samples))
    squared_distances = 1 - (leaves[:, :, None] == leaves[:, None, :]).mean(axis=0)
    centring = np.eye(n_samples) - 1 / n_samples
    variances, directions = np.linalg.eigh(-centring @ squared_distances @ centring / 2)
    expected = directions[:, -2:] * np.sqrt(variances[-2:])
    found = proximity_map(leaves)
    points = np.array([found["x"], found["y"]]).T
    assert points @ points.T == pytest.approx(expected @ expected.T, abs=1e-5)
    assert found["explained"] == pytest.approx(variances[:-3:-1] / variances.sum(), abs=1e-5)


def test_samples_that_share_every_leaf_lie_on_one_point():
    assert proximity_map(np.zeros((5, 3), int)) == {"x": [0, 0, 0], "y": [0, 0, 0], "explained": [0, 0]}


def test_two_groups_that_never_mix_need_one_axis():
    found = proximity_map(np.tile(np.arange(30) % 2, (10, 1)))
    assert found["explained"] == [1, 0]
    assert found["x"] == [0.5, -0.5] * 15


def test_the_unsupervised_map_finds_hidden_groups_on_any_number_of_threads():
    groups = np.arange(80) % 2
    values = np.random.default_rng(1).normal(size=(80, 30)) + 3 * groups[:, None]
    found = unsupervised_map(values, context())
    assert roc_auc_score(groups, found["x"]) in (0, 1)
    assert found["oob_error"] < 0.25
    assert found == unsupervised_map(values, context(threads=2))


def test_independent_cpgs_cannot_be_told_from_synthetic_ones():
    assert unsupervised_map(np.random.default_rng(1).normal(size=(150, 10)), context())["oob_error"] > 0.42
