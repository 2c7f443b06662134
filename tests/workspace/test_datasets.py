import pandas as pd
import pytest

from cpgdash.errors import InputError
from cpgdash.workspace import LOCAL_USER, Access
from tests.workspace.helpers import finished_run, imported, latest, open_home, queued_run, upload, work_off


def test_overruling_an_option_needs_no_upload_and_leaves_earlier_runs_alone(home, owner):
    [dataset], [run] = owner.datasets(), owner.runs()
    ids = list(dataset.open().samples.index)
    for dropped in (1, 2):
        latest(dataset).read_again(dataset.options.model_copy(update={"drop_columns": tuple(ids[:dropped])}))
        assert latest(dataset).ready
        work_off(home)
    assert list(latest(dataset).open().samples.index) == ids[2:]
    assert "group" in latest(dataset).open().samples
    assert list(run.open_dataset().samples.index) == ids
    assert sorted(folder.name for folder in (dataset.folder / "readings").iterdir()) == ["1", "3"]


def test_a_new_sheet_leaves_earlier_runs_alone(owner):
    [dataset], [run] = owner.datasets(), owner.runs()
    cached = dataset.cache_path("pca.npy")
    dataset.add_sheet(pd.DataFrame({"sample": dataset.open().samples.index, "site": "north"}))
    assert set(latest(dataset).open().samples["site"]) == {"north"}
    assert "site" not in run.open_dataset().samples
    assert latest(dataset).cache_path("pca.npy") != cached


def test_a_sheet_that_does_not_fit_keeps_the_matrix(tmp_path, files):
    (tmp_path / "other.csv").write_text("id,group\nx,a\ny,b\n")
    dataset = imported(open_home(tmp_path / "home"), files[0], tmp_path / "other.csv")
    assert dataset.ready and dataset.sheet_problem["error"]
    kept = set(dataset.folder.rglob("*"))
    with pytest.raises(InputError):
        dataset.add_sheet(tmp_path / "other.csv")
    assert set(dataset.folder.rglob("*")) == kept
    dataset.add_sheet(files[1])
    assert latest(dataset).sheet_problem is None and "group" in dataset.open().samples


def test_a_wrong_file_fails_with_its_cause_and_so_does_the_run_that_waited(tmp_path):
    (tmp_path / "notes.csv").write_text("name,remark\nfirst,fine\nsecond,late\n")
    home = open_home(tmp_path / "home")
    access = Access(home, LOCAL_USER)
    dataset = access.add_dataset("", [upload(access, tmp_path / "notes.csv")])
    run = queued_run(dataset)
    assert not run.startable
    work_off(home)
    assert latest(dataset).state == latest(run).state == "failed"
    assert "notes.csv" in latest(dataset).status.error and "not been imported" in latest(run).status.error
    assert not list(dataset.folder.glob("readings/*"))


def test_no_run_sees_sealed_samples_and_the_seal_is_final_once_one_has_run(tmp_path, files):
    dataset = imported(open_home(tmp_path), *files)
    ids = dataset.open().samples.index
    with pytest.raises(InputError, match="'nobody'"):
        dataset.seal(["nobody"])
    dataset.seal(ids[:9])
    assert list(ids[dataset.unsealed_columns()]) == list(ids[9:])
    run = finished_run(dataset)
    assert not set(run.result().study.ids) & set(ids[:9])
    dataset.record_opening(run, {"score": 0.5})
    run.erase()
    with pytest.raises(InputError, match="no longer"):
        dataset.seal([])
    assert [opening["run"] for opening in latest(dataset).openings] == [run.id]


def test_permutations_extend_a_run_whose_result_stays_readable(home, owner):
    [run] = owner.runs()
    score = run.result().score
    run.add_permutations(3)
    assert latest(run).pending and latest(run).result().score == score
    work_off(home)
    assert latest(run).result().summary["permutation_p"] == pytest.approx(1 / 4)


def test_a_demo_is_imported_and_run_once(tmp_path):
    access = Access(open_home(tmp_path), LOCAL_USER)
    run = access.run_demo("glioma")
    assert access.run_demo("glioma").id == run.id
    work_off(run.workspace)
    assert [dataset.demo for dataset in access.datasets()] == ["glioma"]
    assert latest(run).result().score["estimate"] > 0.9


def test_the_simulated_demo_has_the_size_asked_for(tmp_path):
    access = Access(open_home(tmp_path, max_probes=1000), LOCAL_USER)
    with pytest.raises(InputError, match="1,000 probes"):
        access.add_demo("simulated", recipe={"cpgs": 1001})
    dataset = access.add_demo("simulated", recipe={"cpgs": 200, "samples": 20, "chips": False})
    work_off(dataset.workspace)
    assert latest(dataset).open().betas.shape == (200, 20)
