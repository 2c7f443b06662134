"""The permutation test that a workspace adds to a run where that is quick."""

import pytest

from cpgdash import analysis
from cpgdash.analysis.checks import PermutationCheck
from cpgdash.settings import resolve
from cpgdash.workspace import LOCAL_USER, Access, Config
from cpgdash.workspace.items.runs import with_chance_test
from tests.workspace.helpers import QUICK, finished_run, imported, open_home, settled, study_files, work_off


def dataset_on_a_server(folder, seconds):
    return imported(open_home(folder / "home", threads=1, permutation_seconds=seconds), *study_files(folder))


@pytest.fixture
def dataset(tmp_path):
    """With an allowance that any machine meets."""
    return dataset_on_a_server(tmp_path, 1000)


def chance(run):
    return run.result().findings.check(PermutationCheck)


def test_a_quick_run_is_tested_against_chance_unasked_and_can_be_tested_further(dataset):
    run = finished_run(dataset)
    first = chance(run)
    assert (first.status, first.data.permutations, first.data.p) == ("pass", 99, 0.01)
    assert run.settings.validation.permutations == run.result().settings.validation.permutations == 99

    run.add_permutations(104)
    work_off(dataset.workspace)
    assert chance(settled(run)).data.null[:99] == first.data.null
    assert chance(run).data.permutations == 104


def test_a_demo_that_gained_the_test_is_not_run_again(dataset):
    access = Access(dataset.workspace, LOCAL_USER)
    (run := access.run_demo("glioma")).ask_for_permutations(99)
    assert access.run_demo("glioma").id == run.id


def test_a_number_that_was_asked_for_stands(dataset):
    assert chance(finished_run(dataset, {"validation.permutations": 2})).data.permutations == 2


@pytest.mark.parametrize(("estimated", "permutations"), [(0, 19), (1, 0)])
def test_the_estimate_decides_whether_to_start_and_the_clock_how_far_to_go(
    tmp_path, monkeypatch, estimated, permutations
):
    monkeypatch.setattr(analysis, "permutation_seconds", lambda draft, threads: estimated)
    assert chance(finished_run(dataset_on_a_server(tmp_path, 1e-6))).data.permutations == permutations


def test_a_slower_run_is_expected_to_get_fewer_or_none_and_the_estimate_counts_them(dataset):
    def drafted(**more):
        return analysis.draft(dataset.open(), resolve(QUICK, more))

    def expected(draft, seconds):
        return with_chance_test(draft, Config(threads=1, permutation_seconds=seconds)).settings.validation.permutations

    assert list(dict.fromkeys(expected(drafted(), 0.01 * 1.5**step) for step in range(20))) == [0, 19, 39, 99]
    slow = drafted(**{"selection.method": "genetic", "genetic.generations": 1000})
    assert expected(slow, Config.model_fields["permutation_seconds"].default) == 0
    tested = analysis.estimate(drafted(**{"validation.permutations": 99}), threads=1)
    assert Access(dataset.workspace, LOCAL_USER).estimate(drafted()) == tested
