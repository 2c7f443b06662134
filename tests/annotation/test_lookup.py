import numpy as np
import pandas as pd
import pytest

from cpgdash import InputError, annotation
from cpgdash.resources import DATA

BUILTIN = annotation.builtin()


def test_a_known_marker_is_described():
    smoking = BUILTIN.describe(["cg05575921"]).iloc[0]
    assert list(smoking[["gene", "chromosome", "position", "build", "island"]]) == [
        "AHRR",
        "chr5",
        373378,
        "hg19",
        "shore",
    ]
    assert not smoking["sex"]


def test_an_unknown_probe_is_kept_and_its_flags_are_not_called_clean():
    described = BUILTIN.describe(["mine", "cg05575921", "mine"])
    assert list(described.index) == ["mine", "cg05575921", "mine"]
    assert described.iloc[0][["position", *annotation.MASKS]].isna().all()
    assert described.iloc[0]["gene"] == ""
    assert not any(BUILTIN.mask(name, ["mine"])[0] for name in annotation.MASKS)


def test_coordinate_ids_give_their_own_chromosome():
    ids = ["chrX:123", "chr2_456", "chrY.7"]
    described = BUILTIN.describe(ids)
    assert list(described["position"]) == [123, 456, 7]
    assert list(described["build"]) == ["", "", ""]
    assert list(BUILTIN.mask("sex", ids)) == list(described["sex"]) == [True, False, True]
    assert BUILTIN.mask_note("sex", ids) is None
    assert "3 of 3 probes" in BUILTIN.mask_note("snp", ids)


@pytest.mark.parametrize("name", annotation.MASKS)
def test_masks_agree_with_the_described_flags(name):
    probes = BUILTIN.probes[::200]
    dropped = BUILTIN.mask(name, probes)
    assert 0 < dropped.mean() < 0.2
    assert list(dropped) == list(BUILTIN.describe(probes)[name])


def test_an_unknown_mask_is_refused():
    with pytest.raises(InputError, match=r"'repeats'.*'sex'"):
        BUILTIN.mask("repeats", ["cg05575921"])


def test_coverage_counts_the_annotated():
    coverage = BUILTIN.coverage(pd.Index(["cg05575921", "a", "b", "c"]))
    assert coverage == {"array": None, "probes": 4, "annotated": 1, "share": 0.25, "with_gene": 1}


def array_of(known, unknown):
    return BUILTIN.probes[:known].append(pd.Index(np.arange(unknown).astype(str)))


@pytest.mark.parametrize(
    ("known", "unknown", "array"),
    [
        (26_000, 1_578, "27K"),
        (470_000, 15_000, "450K"),
        (770_000, 20_000, "EPIC"),
        (730_000, 200_000, "EPIC v2"),
        (5_000, 0, None),
        (0, 27_000, None),
    ],
)
def test_the_array_is_guessed_and_a_mask_says_when_it_cannot_cover_it(known, unknown, array):
    probes = array_of(known, unknown)
    assert annotation.guess_array(probes) == array
    note = BUILTIN.mask_note("snp", probes)
    if array in ("450K", "EPIC") or not unknown:
        assert note is None
    else:
        assert f"{unknown:,} of" in note
        assert (array or "not known") in note


def test_the_built_in_table_agrees_with_illumina(shared, tmp_path):
    path = shared / "formats" / "illumina_manifest_excerpt.csv"
    probes = pd.read_csv(path, skiprows=7, nrows=200)["Name"]
    ours = BUILTIN.describe(probes).dropna(subset="position")
    theirs = annotation.add_manifest(tmp_path, path).describe(ours.index)
    assert len(ours) > 160
    pd.testing.assert_frame_equal(*(table[["chromosome", "position", "build", "island"]] for table in (ours, theirs)))
    assert (theirs["sequence"].str.len() == 124).all()


def test_the_shipped_data_is_small():
    assert sum(file.stat().st_size for file in DATA.rglob("*") if file.is_file()) < 20e6
