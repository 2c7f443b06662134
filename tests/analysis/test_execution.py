import json

import numpy as np
import pytest

from cpgdash import analysis, annotation
from cpgdash.errors import Cancelled, InputError
from cpgdash.settings import resolve
from cpgdash.training import Samples
from tests.annotation.files import ILLUMINA, write
from tests.studies import changed, made, quick_run

VALUES = {
    "study.target": "label",
    "selection.method": "genetic",
    "genetic": {"population": 30, "generations": 4},
    "neural_net.epochs": 20,
    "validation": {"repeats": 2, "permutations": 3},
}
FILES = ("result.json", "predictions.csv", "fold_panels.csv", "panel.json", "settings.toml")


@pytest.fixture(scope="module")
def dataset():
    return made(["a", "b", "c"] * 12, effect=1.5)


@pytest.fixture(scope="module")
def undisturbed(dataset, tmp_path_factory):
    return files(
        analysis.complete(analysis.prepare(dataset, resolve(VALUES), tmp_path_factory.mktemp("run")), threads=1)
    )


def files(result):
    return {name: (result.folder / name).read_text() for name in FILES}


def test_two_threads_give_the_same_files_and_another_seed_does_not(dataset, undisturbed, tmp_path):
    assert files(analysis.run(dataset, settings=VALUES, threads=2)) == undisturbed
    assert files(analysis.run(dataset, settings=VALUES, seed=1))["fold_panels.csv"] != undisturbed["fold_panels.csv"]


def test_a_damaged_unit_is_computed_again(dataset, undisturbed, tmp_path):
    analysis.run(dataset, settings=VALUES, out=tmp_path)
    unit = tmp_path / "units" / "fold-1-2.json"
    unit.write_bytes(unit.read_bytes()[:100])
    assert files(analysis.run(dataset, settings=VALUES, out=tmp_path)) == undisturbed


def test_a_cancelled_run_resumes_to_the_same_files(dataset, undisturbed, tmp_path):
    plan = analysis.prepare(dataset, resolve(VALUES), tmp_path)

    def first_four(name):
        if len(plan.missing()) <= len(plan.all_units) - 4:
            raise Cancelled
        return True

    with pytest.raises(Cancelled):
        analysis.execute(plan, threads=2, claim=first_four)
    assert 0 < len(plan.missing()) < len(plan.all_units)
    heard = []
    assert (
        files(analysis.complete(analysis.prepare(dataset, resolve(VALUES), tmp_path), watch=heard.append))
        == undisturbed
    )
    assert 0 < heard[0].share < heard[-1].share == 1
    assert len(heard[-1].curve["best"]) > 0


def test_workers_that_share_the_units_give_the_same_files(dataset, undisturbed, tmp_path):
    plan = analysis.prepare(dataset, resolve(VALUES), tmp_path)
    analysis.execute(plan, claim=lambda name: name.endswith(("1", "3")))
    assert plan.missing()
    analysis.execute(plan, claim=lambda name: not name.endswith(("1", "3")))
    assert files(analysis.gather(plan)) == undisturbed


def test_permutations_can_be_added_to_a_finished_run(dataset, undisturbed, tmp_path):
    assert "permutation_p" not in analysis.run(dataset, settings=VALUES, permutations=0, out=tmp_path).summary
    assert files(analysis.run(dataset, settings=VALUES, out=tmp_path)) == undisturbed


def test_another_run_in_the_folder_is_refused_and_untouched(dataset, tmp_path):
    before = files(quick_run(dataset, out=tmp_path))
    with pytest.raises(InputError, match=r"differs in 'validation\.seed'"):
        quick_run(dataset, out=tmp_path, seed=1)
    with pytest.raises(InputError, match="differs in 'matrix'"):
        quick_run(changed(dataset, dataset.betas / 2), out=tmp_path)
    with pytest.raises(InputError, match="differs in 'sample sheet'"):
        quick_run(changed(dataset, label=["b", "a", "c"] * 12), out=tmp_path)
    assert files(analysis.Result(tmp_path)) == before


def test_of_two_runs_that_start_in_one_folder_at_once_the_second_is_refused(dataset, tmp_path, monkeypatch):
    def overtaken(*arguments, **options):
        monkeypatch.undo()
        analysis.prepare(dataset, resolve(VALUES, {"validation.seed": 7}), tmp_path)
        return analysis.draft(*arguments, **options)

    monkeypatch.setattr("cpgdash.analysis.planning.plan.draft", overtaken)
    with pytest.raises(InputError, match=r"differs in 'validation\.seed'"):
        analysis.prepare(dataset, resolve(VALUES), tmp_path)
    assert resolve(file=tmp_path / "settings.toml").validation.seed == 7
    assert sorted(path.name for path in tmp_path.iterdir()) == ["plan.json", "settings.toml"]


def test_a_kill_between_the_plan_and_its_settings_file_is_mended(dataset, tmp_path):
    analysis.prepare(dataset, resolve(VALUES), tmp_path)
    stale, more = (tmp_path / "settings.toml").read_bytes(), resolve(VALUES, {"validation.permutations": 9})
    analysis.prepare(dataset, more, tmp_path)
    (tmp_path / "settings.toml").write_bytes(stale)
    assert analysis.prepare(dataset, more, tmp_path).settings.validation.permutations == 9
    assert resolve(file=tmp_path / "settings.toml") == more


def test_a_run_stored_before_a_setting_existed_opens_and_resumes(dataset, tmp_path):
    before = files(quick_run(dataset, out=tmp_path))
    plan = json.loads((tmp_path / "plan.json").read_text())
    for settings in (plan["settings"], plan["requested"]):
        del settings["tree"], settings["filter"]["min_spread"]
    del plan["inputs"]["sealed samples"]
    (tmp_path / "plan.json").write_text(json.dumps(plan))
    assert analysis.Result(tmp_path).settings.filter.min_spread == 0
    assert files(quick_run(dataset, out=tmp_path)) == before


def test_a_run_resumes_after_its_annotation_has_moved_but_not_without_it(dataset, tmp_path):
    annotation.add_manifest(tmp_path / "here", write(tmp_path, "manifest.csv", ILLUMINA))
    first = analysis.prepare(dataset, resolve(VALUES), tmp_path / "run", annotation=annotation.load(tmp_path / "here"))
    moved = annotation.load((tmp_path / "here").rename(tmp_path / "there"))
    assert analysis.prepare(dataset, resolve(VALUES), tmp_path / "run", annotation=moved).units == first.units
    with pytest.raises(InputError, match="differs in 'annotation'"):
        analysis.prepare(dataset, resolve(VALUES), tmp_path / "run")


def test_a_folder_of_other_files_is_refused(dataset, tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(InputError, match="not a cpgdash run"):
        quick_run(dataset, out=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]


def test_a_filter_that_leaves_nothing_leaves_no_folder(dataset, tmp_path):
    with pytest.raises(InputError) as fault:
        quick_run(dataset, {"filter.min_difference": 0.9}, out=tmp_path / "out")
    assert fault.value.setting == "filter.min_difference"
    assert not (tmp_path / "out").exists()


def test_progress_moves_while_subjects_are_left_out_in_turn(dataset, tmp_path, monkeypatch):
    monkeypatch.setattr("cpgdash.analysis.execution.progress._INTERVAL", -1)
    values = VALUES | {"validation.scheme": "hold_out", "validation.training_leave_one_out": True}
    plan, heard = analysis.prepare(dataset, resolve(values, {"validation.permutations": 0}), tmp_path), []
    analysis.execute(plan, threads=1, watch=heard.append)
    shares = [progress.share for progress in heard]
    assert shares == sorted(shares)
    assert np.diff(shares).max() < 0.2


@pytest.mark.parametrize(("subjects", "refits"), [(30, 30), (210, 20)])
def test_the_training_diagnostic_tests_every_sample_once(monkeypatch, subjects, refits):
    left, take = [], Samples.take
    monkeypatch.setattr(Samples, "take", lambda samples, rows: left.append(rows) or take(samples, rows))
    settings = {"validation.training_leave_one_out": True, "models.compare": ["logistic"]}
    result = quick_run(made(["a", "b"] * (subjects // 2), effect=8), settings, max_cpgs=2)
    tested = np.array([rows for rows in left if rows.dtype == bool and rows.mean() < 0.5])
    assert tested.shape == (refits, subjects) and (tested.sum(axis=0) == 1).all()
    assert result.findings.training_diagnostics.leave_one_out["logistic"]["balanced_accuracy"]["estimate"] == 1
