import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from cpgdash import CompactSelector, ForestEliminationSelector, GeneticSelector, InputError
from tests.models.studies import planted

COMPACT = CompactSelector(3, random_state=0)
GENETIC = GeneticSelector(3, population=40, generations=15, random_state=0)
FOREST = ForestEliminationSelector(3, settings={"first_trees": 300, "trees": 100}, random_state=0)
every_selector = pytest.mark.parametrize("selector", [COMPACT, GENETIC, FOREST], ids=["compact", "genetic", "forest"])
STUDY = planted()


@every_selector
def test_scikit_learn_accepts_it(selector):
    check_estimator(selector, on_skip=None)


@every_selector
def test_it_works_in_a_pipeline_on_a_table_with_named_classes(selector):
    table, labels = pd.DataFrame(STUDY.values).add_prefix("cg"), np.array(list("abcd"))[STUDY.outcome]
    pipeline = make_pipeline(clone(selector), LogisticRegression())
    assert cross_val_score(pipeline, table, labels, cv=3).mean() > 0.8
    assert pipeline.fit(table, labels)[0].get_feature_names_out().tolist() == ["cg17", "cg40", "cg71"]


@every_selector
def test_threads_do_not_change_the_result(selector):
    one, two = (clone(selector).set_params(n_jobs=n).fit(STUDY.values[:, :15], STUDY.outcome) for n in (1, 2))
    assert (one.panel_.tolist(), one.diagnostics_) == (two.panel_.tolist(), two.diagnostics_)


@pytest.mark.parametrize("selector", [COMPACT, FOREST], ids=["compact", "forest"])
@pytest.mark.parametrize("kind", [float, int])
def test_ages_are_taken_as_numbers(selector, kind):
    ages = (50 + 10 * STUDY.values[:, 3]).astype(kind)
    assert clone(selector).fit(STUDY.values, ages).panel_[0] == 3


@pytest.mark.parametrize(("numeric", "measure"), [(None, "error"), (True, "mse")])
def test_many_class_codes_are_classes_unless_said_otherwise(numeric, measure):
    fitted = clone(FOREST).set_params(numeric=numeric).fit(STUDY.values, np.arange(96) % 13)
    assert fitted.diagnostics_["measure"] == measure


def test_forest_elimination_has_no_cap_unless_given_one():
    assert ForestEliminationSelector().max_cpgs is None


def test_evaluations_are_the_different_panels_scored():
    assert GeneticSelector(3, random_state=0).fit(STUDY.values[:, :3], STUDY.outcome).n_evaluations_ == 7


def test_groups_reach_the_selector():
    with pytest.raises(InputError, match="one subject"):
        clone(GENETIC).fit(STUDY.values, STUDY.outcome, groups=["the same"] * 96)


@pytest.mark.parametrize(
    ("selector", "outcome", "message"),
    [
        (CompactSelector(0), STUDY.outcome, "max_cpgs is 0"),
        (CompactSelector(), np.zeros(96, int), "one class"),
        (GeneticSelector(), STUDY.values[:, 0], "continuous"),
        (GeneticSelector(population=1), STUDY.outcome, "population"),
        (GeneticSelector(settings={"mutants": 2}), STUDY.outcome, "mutants"),
    ],
)
def test_bad_input_is_named(selector, outcome, message):
    with pytest.raises(ValueError, match=message):
        selector.fit(STUDY.values, outcome)


def test_values_are_used_as_given_unless_their_scale_is_named():
    plain = CompactSelector(3).fit(STUDY.values, STUDY.outcome).panel_.tolist()
    assert CompactSelector(3).fit(STUDY.values * 64 + 512, STUDY.outcome).panel_.tolist() == plain
    betas = 1 / (1 + 2.0**-STUDY.values)
    on_m, on_beta = (
        CompactSelector(8, scale=scale).fit(values, STUDY.outcome).panel_.tolist()
        for scale, values in (("m", STUDY.values), ("beta", betas))
    )
    assert on_m == on_beta
