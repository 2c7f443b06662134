import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

import cpgdash
from cpgdash.errors import Cancelled
from cpgdash.selection import SELECTORS
from cpgdash.selection.base import Problem
from cpgdash.selection.compact import CompactSettings
from cpgdash.selection.compact.contrasts import measure_contrasts
from cpgdash.selection.compact.search import confusion
from cpgdash.selection.compact.trial import harmless_size
from cpgdash.training import Context, Training, unwatched
from cpgdash.values import to_beta


def cohort(samples, cpgs, classes=2, seed=0):
    """M-values of pure noise, and class codes."""
    values = np.random.default_rng(seed).standard_normal((samples, cpgs), np.float32) * np.float32(0.4)
    return values, np.arange(samples) % classes


def training_of(values, outcome):
    return Training.unnamed(
        values, outcome, np.arange(len(values)), 0 if outcome.dtype.kind == "f" else outcome.max() + 1
    )


def select(values, outcome, cap, *, report=unwatched, **options):
    problem = Problem(training_of(values, outcome), cap, **{"scale": "m", **options})
    return SELECTORS["compact"].select(problem, CompactSettings(), Context(np.random.default_rng(0), report=report))


def test_a_weaker_cpg_with_news_beats_echoes_of_the_strongest():
    values, outcome = cohort(200, 300)
    values[:, 10] += outcome
    values[:, 11:16] = values[:, [10]] + 0.1 * values[:, 11:16]
    values[:, 50] += 0.7 * outcome
    first, second = select(values, outcome, 2).panel
    assert 10 <= first < 16
    assert second == 50


@pytest.mark.parametrize("classes", [4, 13, 20])
def test_every_class_is_told_apart_before_an_easy_one_gets_more(classes):
    values, outcome = cohort(30 * classes, 200, classes)
    values[:, :30] += 4 * (outcome == 0)[:, None]
    for code in range(1, classes):
        values[:, 100 + code] += 2 * (outcome == code)
    panel = select(values, outcome, classes - 1).panel
    marked = {0 if cpg < 30 else cpg - 100 for cpg in panel}
    assert len(marked & set(range(classes))) == classes - 1


def test_a_tiny_difference_with_a_lucky_variance_loses_to_a_large_one():
    values, outcome = cohort(16, 100)
    values[:, 3] = 0.01 * values[:, 3] + 0.1 * outcome
    values[:, 7] += 2 * outcome
    assert select(values, outcome, 1).panel.tolist() == [7]


def test_a_numeric_outcome_gets_its_separate_causes_whatever_its_unit():
    values, _ = cohort(200, 500)
    values[:, 6:9] = values[:, [5]] + 0.4 * values[:, 6:9]
    outcome = (3 * values[:, 5] - 2 * values[:, 40] + 1.5 * values[:, 90]).astype(float)
    for numbers in (outcome, 1e6 - 1000 * outcome):
        assert select(values, numbers, 3).panel.tolist() == [5, 40, 90]


def test_betas_and_m_values_give_one_panel():
    values, outcome = cohort(60, 200, 3)
    values = 3 * values + np.linspace(-4, 4, 200, dtype=np.float32)
    assert (select(to_beta(values), outcome, 8, scale="beta").panel == select(values, outcome, 8).panel).all()


@pytest.mark.parametrize("classes", [0, 2, 4])
def test_the_quick_update_agrees_with_solving_every_trial_panel(classes):
    values, outcome = cohort(80, 25, classes or 5, seed=classes)
    values += values[:, [0]] * np.linspace(0, 2, 25, dtype=np.float32)
    outcome = outcome if classes else outcome.astype(float)
    contrasts = measure_contrasts(Problem(training_of(values, outcome), 6, scale="m"), np.arange(25))
    covariance = np.stack([contrasts.trust * contrasts.covariances(cpg) for cpg in range(25)], axis=1).astype(float)
    spread = np.sqrt(contrasts.measured)
    correlation = covariance / contrasts.trust[:, :, None] / spread[:, :, None] / spread[:, None, :]
    covariance[:, range(25), range(25)] = contrasts.variances

    def distance(panel):
        gaps = contrasts.gaps[:, panel, None]
        return (gaps * np.linalg.solve(covariance[:, panel][:, :, panel], gaps)).sum(axis=(1, 2))

    def gain(panel, cpg):
        added, weight = distance([*panel, cpg]) - distance(panel), contrasts.caution.heeds_strength / 2
        novelty = (1 - correlation[:, panel, cpg] ** 12).prod(axis=1)
        return added ** (1 - weight) * distance([cpg]) ** weight * novelty

    panel, credited = [], 0
    for chosen in select(values, outcome, 6).panel:
        others = sorted(set(range(25)) - set(panel))
        trials = np.stack([credited + gain(panel, cpg) for cpg in others], axis=1)
        assert chosen == others[confusion(trials.astype(np.float32)).argmin()]
        panel, credited = [*panel, chosen], trials[:, others.index(chosen)]


def test_confusion_follows_the_normal_tail_and_still_ranks_where_that_is_zero():
    distances = np.random.default_rng(0).uniform(0, 100, (3, 200)).astype(np.float32)
    ratio = confusion(distances) / norm.sf(np.sqrt(distances) / 2).sum(axis=0)
    assert ratio.max() / ratio.min() < 1.07
    assert confusion(np.array([[9000, 9010, 9005], [20000, 15000, 30000]], np.float32)).argmin() == 1


def test_pinned_cpgs_come_first_and_the_rest_complement_them():
    values, outcome = cohort(200, 100)
    values[:, 10] += outcome
    values[:, 11] = values[:, 10] + 0.1 * values[:, 11]
    values[:, 50] += 0.7 * outcome
    selection = select(values, outcome, 3, pinned=(99, 11))
    assert [panel.tolist() for panel in selection.by_size] == [[99, 11], [99, 11], [99, 11, 50]]


def test_copies_and_constant_cpgs_come_last():
    values, outcome = cohort(20, 6)
    values[:, 1] += 3 * outcome
    values[:, 2], values[:, 0] = values[:, 1], 1.5
    panel = select(values, outcome, 10).panel.tolist()
    assert panel[0] in (1, 2)
    assert set(panel[1:4]) == {3, 4, 5}


@given(
    codes=st.lists(st.integers(0, 5), min_size=2, max_size=12),
    cpgs=st.integers(1, 12),
    cap=st.integers(1, 15),
    levels=st.sampled_from([0, 1, 1000]),
    numeric=st.booleans(),
)
def test_any_small_table_gives_a_full_panel_for_each_cap(codes, cpgs, cap, levels, numeric):
    """Among them: constant and equal columns, absent classes, classes of one sample, and a single class."""
    values = np.round(cohort(len(codes), cpgs)[0] * levels)
    outcome = np.array(codes, float if numeric else int)
    selection = select(values, outcome, cap)
    assert len(set(selection.panel)) == len(selection.panel) == len(selection.by_size) == min(cap, cpgs)
    for size, panel in enumerate(selection.by_size, 1):
        assert panel.tolist() == select(values, outcome, size).panel.tolist()


def test_an_unfiltered_array_is_searched_in_less_memory_than_it_takes():
    values, outcome = cohort(45, 200_000, 3)
    values[:, 7] += 2 * (outcome == 0)
    values[:, 199_990] += 2 * (outcome == 1)
    tracemalloc.start()
    panel = select(values, outcome, 3, pinned=(123_456,)).panel
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert panel[0] == 123_456
    assert set(panel[1:]) == {7, 199_990}
    assert peak < values.nbytes


def test_the_search_can_be_stopped_and_leaves_its_input_alone():
    def stop(share):
        if share > 0.5:
            raise Cancelled

    values, outcome = cohort(20, 50)
    for target in (outcome, outcome.astype(float)):
        with pytest.raises(Cancelled):
            select(values, target, 10, report=stop)
    assert (values == cohort(20, 50)[0]).all()


def test_five_cpgs_tell_ten_cell_types_apart_better_than_the_lasso_does_with_ten(shared):
    dataset = cpgdash.read(shared / "data/cell_types/betas.csv.gz", shared / "data/tasks/cell_types.csv")
    folds, settings = ["fold1", "fold2", "fold3"], {"models.compare": []}
    result = cpgdash.run(dataset, target="label", subject="subject", folds=folds, max_cpgs=5, settings=settings)
    assert result.score["estimate"] > 0.91


@pytest.mark.parametrize(("real", "effect", "kept"), [(10, 0.35, 20), (160, 0.1, 160)])
def test_a_large_panel_is_cut_back_only_if_its_later_cpgs_do_harm(real, effect, kept):
    values, outcome = cohort(200, 160)
    values[:, :real] += effect * outcome[:, None].astype(np.float32)
    size = harmless_size(Problem(training_of(values, outcome), 160), 160, lambda problem: np.arange(160))
    assert kept <= size <= 2 * kept
