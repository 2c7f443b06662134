import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from typer.testing import CliRunner

from cpgdash.annotation import builtin
from cpgdash.errors import Cancelled, InputError
from cpgdash.simulation import Recipe, simulate, write_study
from cpgdash.values import to_m


@pytest.fixture(scope="module")
def study():
    return simulate(cpgs=3000)


def test_the_sheet_has_matched_pairs_and_a_control_on_each_chip(study):
    sheet = study.dataset.samples
    people, controls = sheet[sheet["group"] != ""], sheet[sheet["group"] == ""]
    assert [sheet.index.name, *sheet.columns] == ["sample_id", "group", "pair", "chip", "replicate", "sex", "age"]
    assert people["group"].value_counts().to_dict() == {"control": 60, "disease_a": 30, "disease_b": 30}
    assert (people.groupby("pair")[["group", "sex", "age"]].nunique() == [2, 1, 1]).all(axis=None)
    assert sorted(controls["chip"]) == sorted(set(people["chip"]))
    assert set(controls["replicate"]) == {"control_dna"}


def test_betas_are_bimodal_and_correlated():
    betas = simulate(cpgs=3000, chips=False).dataset.betas
    low, middle, high = np.histogram(betas, [0, 0.2, 0.4, 0.6, 0.8, 1])[0][::2]
    assert min(low, high) > 3 * middle
    assert np.mean([np.corrcoef(betas[row], betas[row + 1])[0, 1] for row in range(0, 3000, 4)]) > 0.1
    between_samples = np.corrcoef(stats.zscore(betas, axis=1).T)
    assert between_samples.diagonal(1)[::2].mean() > between_samples.diagonal(1)[1::2].mean() + 0.1


def test_fresh_samples_are_new_people_with_the_same_markers(study):
    fresh = study.fresh(600)
    markers = study.truth.query("role == 'marker' and group == 'disease_b'")
    values = to_m(fresh.dataset.betas[fresh.dataset.probes.get_indexer(markers.index)])
    group = fresh.dataset.samples["group"].to_numpy()
    shifts = values[:, group == "disease_b"].mean(axis=1) - values[:, group == "control"].mean(axis=1)
    assert len(markers) == 20
    assert_allclose(shifts, markers["effect"], atol=0.25)
    assert not set(fresh.dataset.samples.index) & set(study.dataset.samples.index)
    assert len({each.dataset.checksum for each in (study, study.fresh(120), study.fresh(120, draw=2))}) == 3


def test_without_signal_nothing_follows_the_classes():
    study = simulate(cpgs=3000, classes=5, paired=False, chips=False, signal="none")
    groups = [to_m(study.dataset.betas[:, study.design().outcome == code]) for code in range(5)]
    assert stats.f_oneway(*groups, axis=1).pvalue.min() > 0.01 / 3000
    assert set(study.truth["role"]) == {"sex", "technical"}


def test_probes_are_real_ones(study):
    assert study.dataset.probes.is_unique
    assert builtin().coverage(study.dataset.probes)["share"] == 1


@pytest.mark.parametrize(("cpgs", "samples"), [(1, 4), (7, 5), (1025, 11)])
def test_any_size(cpgs, samples):
    betas = simulate(cpgs=cpgs, samples=samples, chips=False).dataset.betas
    assert betas.shape == (cpgs, samples)
    assert ((betas >= 0) & (betas <= 1)).all()


@pytest.mark.parametrize("threads", [1, 2])
def test_the_files_hold_the_study_in_memory(tmp_path, threads):
    fields = {"cpgs": 4500, "samples": 12, "missing": 0.05, "seed": 4}
    study = simulate(**fields)
    matrix, sheet = write_study(Recipe(**fields), tmp_path, threads=threads)
    betas = pd.read_csv(matrix, index_col=0)
    assert_array_equal(betas.to_numpy(np.float32), study.dataset.betas)
    assert betas.index.tolist() == study.dataset.probes.tolist()
    assert betas.columns.tolist() == study.dataset.samples.index.tolist()
    assert betas.isna().to_numpy().mean() == pytest.approx(0.05, abs=0.005)
    assert pd.read_csv(sheet, index_col=0, dtype=str, na_filter=False).equals(study.dataset.samples)
    assert pd.read_csv(tmp_path / "truth.csv", index_col=0).index.tolist() == study.truth.index.tolist()


def test_nothing_is_overwritten_or_left_half_written(tmp_path):
    def cancel(share):
        raise Cancelled

    with pytest.raises(Cancelled):
        write_study(Recipe(cpgs=10), tmp_path, report=cancel)
    assert not list(tmp_path.iterdir())
    (tmp_path / "samples.csv").write_text("real patients")
    with pytest.raises(InputError, match="exists already"):
        write_study(Recipe(cpgs=10), tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["real patients"]


@pytest.mark.parametrize("fault", [{"cpgs": 0}, {"samples": 3}, {"classes": 1}, {"signal": "loud"}, {"missing": 1}])
def test_a_bad_recipe_names_its_field(fault):
    with pytest.raises(InputError, match=next(iter(fault))):
        Recipe(**fault)


def test_the_command(tmp_path):
    from cpgdash.cli import app

    ran = CliRunner().invoke(app, ["simulate", str(tmp_path / "study"), "--cpgs", "50", "--samples", "9", "--no-chips"])
    assert ran.exit_code == 0, ran.output
    assert "simulated" in ran.output
    assert pd.read_csv(tmp_path / "study/betas.csv", index_col=0).shape == (50, 9)
