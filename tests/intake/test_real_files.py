import numpy as np
import pandas as pd
import pytest

from cpgdash import intake
from cpgdash.errors import InputError


def test_every_real_matrix_reads_as_expected(shared):
    expected = pd.read_csv(shared / "formats/expected.csv", dtype={"first_sample": str})
    assert len(expected) >= 18
    for row in expected.itertuples():
        dataset = intake.read(shared / "formats" / row.file)
        found = (*dataset.betas.shape, dataset.probes[0], dataset.samples.index[0])
        assert found == (row.probes, row.samples, row.first_probe, row.first_sample), row.file
        assert dataset.betas[0, 0] == pytest.approx(row.first_beta, abs=1e-4), row.file


@pytest.mark.parametrize("cohort", ["brain_27k", "colon_paired", "glioma", "prostate_tiny"])
def test_real_cohorts_read_as_pandas_reads_them(shared, cohort):
    folder = shared / "data" / cohort
    dataset = intake.read(folder / "betas.csv.gz", folder / "samples.csv")
    oracle = pd.read_csv(folder / "betas.csv.gz", index_col=0)
    np.testing.assert_array_equal(dataset.betas, oracle.to_numpy(np.float32).clip(0, 1))
    assert dataset.report.sheet.matched == oracle.shape[1]


def test_real_sheets_given_as_the_matrix_are_called_sheets(shared):
    for path in [shared / "formats/illumina_sample_sheet.csv", *shared.glob("data/*/samples.csv")]:
        with pytest.raises(InputError, match="looks like a sample sheet"):
            intake.read(path)


def test_illumina_sheet_pairs_with_its_report(shared):
    dataset = intake.read(shared / "formats/genomestudio_report.txt", shared / "formats/illumina_sample_sheet.csv")
    assert list(dataset.samples["Sample_Group"]) == ["Group1", "Group2", "Group3"]


def test_geo_characteristics_are_the_sheet(shared):
    samples = intake.read(shared / "formats/geo_series_epic.txt").samples
    assert samples.loc["GSM4790703", "developmental stage"] == "iPSC"


def test_real_epic_v2_ids_lose_their_suffixes(shared):
    ids = (shared / "formats/epicv2_probe_ids.txt").read_text().split()[1:]
    dataset = intake.read_text("id,A\n" + "".join(f"{name},0.5\n" for name in ids))
    assert list(dataset.probes) == list(dict.fromkeys(name.rpartition("_")[0] for name in ids))
    assert set(dataset.original_ids()["original"]) == set(ids)
