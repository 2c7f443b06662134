"""That the estimate follows what makes a run costly. benchmarks/estimates.py sets it beside the clock."""

import pytest

from cpgdash import analysis
from cpgdash.analysis.execution import cost
from cpgdash.settings import resolve
from tests.studies import made

DATASET = made(["a", "b"] * 30, cpgs=20_000)


def estimate(values, **options):
    draft = analysis.draft(DATASET, resolve({"study.target": "label"} | values))
    return analysis.estimate(draft, **{"threads": 1} | options)


def work(values, **options):
    return estimate(values, **options).seconds - cost.START_SECONDS


@pytest.mark.parametrize(
    ("base", "more"),
    [
        ({}, {"validation.repeats": 25}),
        ({}, {"validation.permutations": 200}),
        ({}, {"filter.test": "bootstrap_t", "filter.resamples": 10_000}),
        ({}, {"neural_net.epochs": 50_000}),
        ({"selection.method": "genetic"}, {"genetic.population": 3000}),
        ({"selection.method": "forest"}, {"forest.trees": 50_000}),
    ],
)
def test_more_work_takes_longer(base, more):
    assert work(base | more) > 3 * work(base)


def test_threads_share_the_time_and_add_to_the_memory(monkeypatch):
    monkeypatch.setattr("cpgdash.parallel.cpu_count", lambda: 8)
    unfiltered = {"filter.test": "none"}
    assert work(unfiltered, threads=4) == pytest.approx(work(unfiltered) / 4)
    assert estimate(unfiltered, threads=4).bytes > estimate(unfiltered).bytes > estimate({}).bytes


def test_counted_candidates_replace_the_guess():
    by_q = {"filter.keep": "q", "selection.method": "forest"}
    assert work(by_q, candidates=20) < work(by_q) < work(by_q, candidates=20_000)


def test_a_method_without_a_hint_is_estimated_too(monkeypatch):
    monkeypatch.setattr(cost, "_HINTS", {})
    assert work({"filter.top": 20_000}) > 2 * work({}) > 0


def test_threads_are_not_expected_to_speed_up_the_small_fits_of_permutations():
    shuffling = [work({"validation.permutations": 200}, threads=count) - work({}, threads=count) for count in (1, 2)]
    assert shuffling[1] > 0.8 * shuffling[0]
