import json
from dataclasses import replace

import numpy as np
import pytest

from cpgdash.errors import Cancelled, InputError
from cpgdash.selection import SELECTORS
from cpgdash.selection.base import Problem
from cpgdash.selection.forest import EliminationSettings, EliminationStep, choose, step_sizes
from tests.models.forests import planted, training_of
from tests.models.studies import context


def eliminate(training, cap=None, pinned=(), way=None, **settings):
    settings = EliminationSettings(**{"first_trees": 600, "trees": 300} | settings)
    return SELECTORS["forest"].select(Problem(training, cap, pinned), settings, way or context())


def test_step_sizes():
    assert step_sizes(100, 0.2) == [100, 80, 64, 51, 41, 33, 26, 21, 17, 14, 11, 9, 7, 6, 5, 4, 3, 2]
    assert step_sizes(100, 0.9) == [100, 10, 2]
    assert step_sizes(20, 0.2, 15) == [20, 16, 15]
    assert step_sizes(1, 0.2) == [1]


@pytest.mark.parametrize(
    ("cap", "standard_errors", "expected"),
    [(6, 1, (3, 1, 0.15)), (6, 0, (1, 1, 0.1)), (6, 4, (4, 1, 0.3)), (4, 1, (3, 3, 0.19)), (2, 1, (4, 4, 0.33))],
)
def test_the_fewest_cpgs_within_the_tolerance_are_taken(cap, standard_errors, expected):
    errors = {6: 0.2, 5: 0.1, 4: 0.16, 3: 0.14, 2: 0.28}
    steps = [EliminationStep(np.arange(size), error, 0.05) for size, error in errors.items()]
    assert choose(steps, cap, standard_errors) == pytest.approx(expected)


@pytest.mark.parametrize("rerank", [False, True])
@pytest.mark.parametrize("n_classes", [3, 0])
def test_planted_cpgs_are_found(n_classes, rerank):
    training = planted(120, 60, n_classes)
    training = replace(training.columns(np.arange(60)[::-1]), probes=np.array([f"cg{n}" for n in range(60)]))
    found = eliminate(training, rerank=rerank)
    assert set(found.panel[:3]) <= {57, 58, 59}
    assert 2 <= len(found.panel) <= 9
    drawn = found.diagnostics
    assert json.loads(json.dumps(drawn, allow_nan=False)) == drawn
    assert drawn["sizes"] == step_sizes(60, 0.2)
    assert drawn["sizes"][drawn["chosen"]] == len(found.panel)
    assert drawn["limit"] == min(drawn["error"]) + drawn["standard_error"][drawn["best"]]
    assert set(drawn["importance"]["probes"][:3]) == {"cg57", "cg58", "cg59"}
    if n_classes:
        errors = np.array(drawn["error"])
        assert drawn["standard_error"] == pytest.approx(np.sqrt(errors * (1 - errors) / 120), rel=0.05)


def test_only_ranking_again_can_change_the_order():
    training = planted(40, 100, 2, effect=0.3)
    once, again = (eliminate(training, 10, rerank=rerank, standard_errors=0) for rerank in (False, True))
    assert once.diagnostics["importance"] == again.diagnostics["importance"]
    first_ranking = once.diagnostics["importance"]["columns"]
    assert once.panel.tolist() == first_ranking[: len(once.panel)]
    assert again.panel.tolist() != first_ranking[: len(again.panel)]


@pytest.mark.parametrize("rerank", [False, True])
def test_by_size_holds_the_panel_of_each_smaller_cap(rerank):
    training = planted(40, 30, 2, effect=0.7)
    by_size = eliminate(training, 8, rerank=rerank).by_size
    for cap in range(1, 9):
        assert 1 <= len(by_size[cap - 1]) <= cap
        assert np.array_equal(by_size[cap - 1], eliminate(training, cap, rerank=rerank).panel)


def test_neither_threads_nor_drawing_the_whole_curve_alter_the_panel():
    training = planted(40, 200, 2, effect=0.7)
    fold, final = eliminate(training, 10), eliminate(training, 10, way=context(threads=3, explain=True))
    assert np.array_equal(fold.panel, final.panel)
    assert final.diagnostics["sizes"] == step_sizes(200, 0.2)
    competing = len(fold.diagnostics["sizes"]) - 1
    assert fold.diagnostics["error"][1:] == final.diagnostics["error"][-competing:]


def test_the_curve_leaves_out_costly_steps_only_where_they_cannot_compete():
    training = planted(30, 500, 0)
    capped, whole = (eliminate(training, cap, way=context(explain=True)).diagnostics for cap in (10, None))
    assert whole["sizes"] == step_sizes(500, 0.2)
    assert capped["sizes"] == [500, 205, *step_sizes(164, 0.2)]
    assert capped["error"] == [whole["error"][whole["sizes"].index(size)] for size in capped["sizes"]]


@pytest.mark.parametrize("rerank", [False, True])
@pytest.mark.parametrize(("cap", "pinned"), [(None, (20,)), (5, (20, 11)), (3, (20, 11, 7)), (1, (20,))])
def test_pinned_cpgs_stay_and_count_towards_the_cap(cap, pinned, rerank):
    panel = eliminate(planted(60, 30, 2), cap, pinned, rerank=rerank).panel
    assert set(panel[: len(pinned)]) == set(pinned)
    assert len(set(panel)) == len(panel) <= (cap or 30)


@pytest.mark.parametrize("n_cpgs", [1, 2, 5])
def test_constant_candidates_keep_the_filters_order(n_cpgs):
    panel = eliminate(training_of(np.ones((10, n_cpgs)), np.arange(10) % 2, 2), 10).panel
    assert panel.tolist() == list(range(max(len(panel), 1)))


def test_the_curve_is_reported_as_it_grows():
    reports = []
    found = eliminate(planted(30, 20, 2), way=context(report=lambda share, curve: reports.append((share, curve))))
    shares = [share for share, _ in reports]
    assert shares == sorted(shares)
    assert (shares[0], shares[-1]) == (0, 1)
    assert {len(curve["sizes"]) for _, curve in reports} == set(range(len(found.diagnostics["sizes"]) + 1))
    assert reports[-1][1] == {key: found.diagnostics[key] for key in ("sizes", "error")}


def test_it_can_be_cancelled_within_the_first_forest():
    def report(share, curve):
        assert not curve["sizes"]
        if share > 0:
            raise Cancelled

    with pytest.raises(Cancelled):
        eliminate(planted(30, 20, 2), way=context(report=report), first_trees=5000)


def test_one_subject_is_refused():
    with pytest.raises(InputError, match="more than one subject"):
        eliminate(replace(planted(10, 5, 2), groups=np.zeros(10, int)))
