import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA

from cpgdash.evaluation.clustering import DISTANCES, LINKAGES, cluster
from cpgdash.evaluation.structure import most_variable, principal_components


def betas(*shape):
    rng = np.random.default_rng(0)
    return (rng.random(shape) * rng.random(shape[1])).astype(np.float32)


def test_most_variable_ranks_on_the_given_samples_and_puts_gappy_cpgs_last():
    matrix, columns = betas(600, 4000).T.copy(), np.arange(0, 600, 2)
    matrix[0, 1::2], matrix[0, ::2] = np.arange(300) % 2, 0.5  # varies only among the other samples
    matrix[1, ::2] = np.resize([0, 1, np.nan], 300)
    matrix[2, ::2] = np.resize([0, 1] * 5 + [np.nan], 300)
    found = most_variable(matrix, columns, count=4000, threads=2)
    assert (found[0], *found[-2:]) == (2, 0, 1)
    assert np.diff(np.nanvar(matrix[found[:-1]][:, columns], axis=1)).max() < 1e-6


@pytest.mark.parametrize("shape", [(40, 6), (90, 200)])
def test_components_agree_with_scikit_learn(shape):
    values, theirs = betas(*shape), PCA(3, svd_solver="full")
    ours, scores = principal_components(values), theirs.fit_transform(values.astype(float))
    assert np.abs(ours.scores) == pytest.approx(np.abs(scores), abs=1e-6)
    assert ours.explained == pytest.approx(theirs.explained_variance_ratio_)


def test_one_cpg_with_a_gap_has_one_component_and_a_constant_has_none():
    assert principal_components(np.array([[0.1], [np.nan], [0.9]])).explained == pytest.approx([1, 0, 0])
    assert not principal_components(np.full((70, 70), 0.5)).scores.any()


@pytest.mark.parametrize("linkage", LINKAGES)
@pytest.mark.parametrize("distance", DISTANCES)
def test_the_tree_is_scipys_dendrogram(distance, linkage):
    values = betas(30, 12)
    merges = hierarchy.linkage(pdist(values, {"manhattan": "cityblock"}.get(distance, distance)), linkage)
    theirs, ours = hierarchy.dendrogram(merges, no_plot=True), cluster(values, distance=distance, linkage=linkage)
    by_height = np.argsort(np.array(theirs["dcoord"])[:, 1])
    assert ours.order.tolist() == theirs["leaves"]
    assert ours.heights == pytest.approx(np.array(theirs["dcoord"])[by_height][:, [0, 1, 3]])
    assert ours.positions == pytest.approx((np.array(theirs["icoord"])[by_height][:, [0, 3]] - 5) / 10)


def test_a_long_chain_and_constant_rows_cluster():
    assert len(cluster(np.arange(1500.0)[:, None] ** 2, linkage="single").heights) == 1499
    assert np.isfinite(cluster(np.full((4, 1), 0.5), distance="correlation").heights).all()
