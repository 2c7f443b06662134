"""Single trees, node by node, against scikit-learn and plain arithmetic."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from cpgdash.models.forest import layout
from cpgdash.models.forest.growing import grow
from cpgdash.models.forest.layout import LEAF, ranked
from tests.models.forests import planted, training_of
from tests.models.studies import context


def full_forest(training, trees):
    mtry = training.values.shape[1]
    return grow(ranked(training), context(), trees=trees, mtry=mtry, importance=True, keep=True)


def impurity(training, draws):
    """Gini impurity times the draws, or the residual sum of squares."""
    outcome = np.repeat(training.outcome, draws)
    columns = outcome[:, None] if training.n_classes == 0 else np.eye(training.n_classes)[outcome]
    return ((columns - columns.mean(axis=0)) ** 2).sum()


def best_impurity(training, draws):
    stump = (DecisionTreeRegressor if training.n_classes == 0 else DecisionTreeClassifier)(max_depth=1, random_state=0)
    goes_left = stump.fit(training.values, training.outcome, sample_weight=draws).apply(training.values) == 1
    return impurity(training, draws * goes_left) + impurity(training, draws * ~goes_left)


def nodes(training, tree, draws, at=0):
    """Each node with its samples' draws and, for a split, which samples go left."""
    node = tree[at]
    if node["cpg"] == LEAF:
        yield node, draws, None
        return
    goes_left = training.values[:, node["cpg"]] <= node["threshold"]
    yield node, draws, goes_left
    yield from nodes(training, tree, draws * goes_left, node["left"])
    yield from nodes(training, tree, draws * ~goes_left, node["left"] + 1)


def check_leaf(training, node, draws):
    outcome, values = np.repeat(training.outcome, draws), training.values[draws > 0]
    assert np.ptp(outcome) == 0 or not np.ptp(values, axis=0).any() or (training.n_classes == 0 and len(outcome) <= 5)
    if training.n_classes == 0:
        assert node["prediction"] == pytest.approx(outcome.mean())
    else:
        assert (outcome == node["prediction"]).sum() == np.bincount(outcome).max()


def check_tree(training):
    forest = full_forest(training, 1)
    decreases = np.zeros(training.values.shape[1])
    for node, draws, goes_left in nodes(training, forest.trees[0], forest.draws[0]):
        if goes_left is None:
            check_leaf(training, node, draws)
            continue
        before, after = impurity(training, draws), sum(impurity(training, draws * s) for s in (goes_left, ~goes_left))
        assert before > 0
        assert training.n_classes or draws.sum() > 5
        assert after == pytest.approx(best_impurity(training, draws), abs=1e-5 * before)
        column = training.values[:, node["cpg"]].astype(float)
        assert node["threshold"] == (column[draws * goes_left > 0].max() + column[draws * ~goes_left > 0].min()) / 2
        decreases[node["cpg"]] += before - after
    assert forest.impurity_importance == pytest.approx(decreases, abs=1e-8)


@given(st.integers(2, 70), st.integers(1, 40), st.sampled_from([0, 2, 5]), st.sampled_from([2, 4, 10**6]))
def test_every_split_is_the_best_with_tied_and_constant_values(n_samples, n_cpgs, n_classes, levels):
    rng = np.random.default_rng([n_samples, n_cpgs])
    values = rng.integers(levels, size=(n_samples, n_cpgs)) * (rng.random(n_cpgs) > 0.2) - 1
    outcome = rng.integers(n_classes, size=n_samples) if n_classes else rng.normal(50, 10, n_samples)
    check_tree(training_of(values, outcome, n_classes))


@pytest.mark.parametrize("n_classes", [3, 0])
def test_every_split_is_the_best_when_ranks_need_more_than_a_byte(n_classes):
    check_tree(planted(600, 4, n_classes))


def test_every_split_is_the_best_when_small_nodes_read_the_ranks_by_sample(monkeypatch):
    monkeypatch.setattr(layout, "_CACHED_RANKS", 0)
    check_tree(planted(250, 100, 0))


def test_the_worked_example_of_the_thesis():
    """Its cuts leave sums of squares of 18.67, 40 and 34.67. Each patient is here twice, as 4 are never split."""
    training = training_of(np.repeat([[2], [4], [5], [7]], 2, axis=0), np.repeat([11.0, 3, 5, 9], 2), 0)
    one_bag = replace(training, groups=np.zeros(8, int))
    forest = full_forest(one_bag, 1)
    root, draws, goes_left = next(nodes(training, forest.trees[0], forest.draws[0]))
    assert root["threshold"] == 3
    assert sum(impurity(training, draws * side) for side in (goes_left, ~goes_left)) / 2 == pytest.approx(18.67, 0.001)
    assert forest.predict(np.array([[2.9], [3.1], [6.1]])).ravel().tolist() == [11, 4, 9]


def test_neighbouring_floats_are_told_apart():
    low = np.float32(0.3)
    training = training_of([[low], [np.nextafter(low, np.float32(1))]] * 10, [0, 1] * 10, 2)
    assert full_forest(training, 20).predict(training.values[:2]).tolist() == [[1, 0], [0, 1]]


def test_more_cpgs_are_drawn_while_those_tried_are_constant():
    values = np.zeros((40, 30))
    values[:, 17] = np.arange(40) % 2
    forest = grow(ranked(training_of(values, np.arange(40) % 2, 2)), context(), trees=30, mtry=1, keep=True)
    assert (forest.trees["cpg"][:, 0] == 17).all()


def test_equally_good_cpgs_are_chosen_equally_often_and_only_from_those_in_play():
    training = training_of(np.tile(np.arange(20)[:, None], 50), np.arange(20) // 10, 2)
    forest = grow(ranked(training), context(), trees=8000, mtry=20, cpgs=np.arange(10, 50), keep=True)
    roots = np.bincount(forest.trees["cpg"][:, 0], minlength=50)
    assert not roots[:10].any()
    assert roots[10:] == pytest.approx(200, rel=0.3)


@pytest.mark.parametrize("n_classes", [3, 0])
def test_votes_and_permutation_importance_match_plain_arithmetic(n_classes):
    training = planted(40, 5, n_classes)
    forest = full_forest(training, 8000)  # the tolerance below is then three standard errors or more
    out_of_bag, said = forest.draws == 0, forest.tree_predictions(training.values)
    ballots = [said == code for code in range(n_classes)] or [said, 1]
    assert pytest.approx(np.array([(ballot * out_of_bag).sum(axis=0) for ballot in ballots])) == forest.votes.T

    def loss(predictions):
        return predictions != training.outcome if n_classes else (predictions - training.outcome) ** 2

    weights, expected = out_of_bag / out_of_bag.sum(axis=1, keepdims=True), np.zeros(5)
    for cpg, donor in np.ndindex(5, 40):  # a permutation gives each sample any out-of-bag value with equal chance
        given = np.where(np.arange(5) == cpg, training.values[donor], training.values)
        rise = loss(forest.tree_predictions(given)) * 1.0 - loss(said)
        expected[cpg] += np.mean(weights[:, donor] * (weights * rise).sum(axis=1))
    assert forest.permutation_importance == pytest.approx(expected, rel=0.04, abs=0.004)
