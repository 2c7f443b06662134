"""The permutation test that a workspace adds to a run where that is quick."""

import pytest

from cpgdash import analysis
from cpgdash.analysis.checks import PermutationCheck
from cpgdash.jobs.worker import do_next
from cpgdash.settings import resolve
from cpgdash.workspace import LOCAL_USER, Access
from tests.workspace.helpers import QUICK, finished_run, imported, open_home, settled, study_files, work_off


@pytest.fixture
def dataset(tmp_path, monkeypatch):
    monkeypatch.delenv("CPGDASH_PERMUTATION_SECONDS")
    return imported(open_home(tmp_path / "home", threads=1), *study_files(tmp_path))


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
    run = access.run_demo("glioma")
    do_next(dataset.workspace, run.dataset.kind)
    assert access.run(run.id).plan().settings.validation.permutations
    assert access.run_demo("glioma").id == run.id


def test_a_number_that_was_asked_for_stands(dataset):
    assert chance(finished_run(dataset, {"validation.permutations": 2})).data.permutations == 2


def test_a_slower_run_gets_fewer_or_none_and_the_estimate_counts_them(dataset):
    def drafted(**more):
        return analysis.draft(dataset.open(), resolve(QUICK, more))

    counts = [analysis.quick_permutations(drafted(), 0.01 * 1.5**step, threads=1) for step in range(20)]
    assert list(dict.fromkeys(counts)) == [0, 19, 39, 99]
    slow = drafted(**{"selection.method": "genetic", "genetic.generations": 1000})
    assert analysis.quick_permutations(slow, dataset.workspace.config.permutation_seconds, threads=1) == 0
    tested = analysis.estimate(drafted(**{"validation.permutations": 99}), threads=1)
    assert Access(dataset.workspace, LOCAL_USER).estimate(drafted()) == tested
