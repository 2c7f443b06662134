import gzip
import json
import shutil
import zipfile

import pandas as pd
import pytest

from cpgdash import InputError, annotation
from tests.annotation.files import ILLUMINA, ZHOU, write

PROBES = ["cg90000001", "cg90000002", "cg90000003", "rs9000004"]
FACTS = ["gene", "chromosome", "position", "build", "island", "sequence"]


def added(tmp_path, text, name="manifest.csv", **options):
    return annotation.add_manifest(tmp_path / "added", write(tmp_path, name, text), **options)


def test_illumina_manifest(tmp_path):
    known = added(tmp_path, ILLUMINA)
    described = known.describe(PROBES)
    assert list(described.iloc[0][FACTS]) == ["AAA;BBB", "chr16", 1001, "hg19", "shore", "ACCGTC[CG]CAT"]
    assert list(described["island"]) == ["shore", "open sea", "island", ""]
    assert described["position"].isna().tolist() == [False, False, False, True]
    assert described["snp"].isna().all()
    assert list(known.mask("sex", PROBES)) == [False, True, False, False]
    assert known.mask_note("sex", PROBES[:3]) is None
    assert known.sources[0]["detail"] == "3 probes, hg19, with flanking sequence"
    assert known.describe(["cg05575921"])["gene"].item() == "AHRR"
    assert len(known.probes) == len(annotation.builtin().probes) + 3


def test_a_zipped_or_resaved_manifest_reads_the_same(tmp_path):
    expected = added(tmp_path, ILLUMINA).describe(PROBES)
    with zipfile.ZipFile(tmp_path / "manifest.zip", "w") as archive:
        archive.writestr("manifest.csv", ILLUMINA.replace("\n", "\r\n"))
    bare = ILLUMINA.split("[Assay],,,,\n")[1].split("[Controls]")[0].replace(",", "\t").replace("MAPINFO", "mapinfo")
    for path in (tmp_path / "manifest.zip", write(tmp_path, "bare.tsv", bare)):
        pd.testing.assert_frame_equal(annotation.add_manifest(tmp_path / path.stem, path).describe(PROBES), expected)


@pytest.mark.parametrize("header", ["Probe_ID", "probeID"])
def test_zhou_manifest_counts_from_zero_and_drops_replicate_suffixes(tmp_path, header):
    path = tmp_path / "EPICv2.hg38.manifest.tsv.gz"
    path.write_bytes(gzip.compress(ZHOU.replace("Probe_ID", header).encode()))
    described = annotation.add_manifest(tmp_path, path).describe(["cg90000001", "cg90000005"])
    assert list(described.iloc[0][FACTS]) == ["AAA;DDD", "chr16", 5001, "hg38", "", ""]
    assert list(described.iloc[1][["gene", "sex"]]) == ["", True]


def test_a_build_is_never_assumed(tmp_path):
    with pytest.raises(InputError, match="which genome build"):
        added(tmp_path, ZHOU, "zhou.tsv")
    assert added(tmp_path, ZHOU, "zhou.tsv", build="GRCh38").describe(PROBES[:1])["build"].item() == "hg38"
    on_hg19 = added(tmp_path, ZHOU + "chr5\t373377\t373379\t+\tcg05575921\tAHRR\n", "zhou.tsv")
    assert on_hg19.describe(PROBES[:1])["build"].item() == "hg19"


def test_the_newest_manifest_wins_and_older_ones_fill_its_gaps(tmp_path):
    added(tmp_path, ILLUMINA)
    described = added(tmp_path, ZHOU, "zhou.hg38.tsv").describe(PROBES[:2])
    assert list(described.iloc[0][FACTS]) == ["AAA;DDD", "chr16", 5001, "hg38", "shore", "ACCGTC[CG]CAT"]
    assert list(described.iloc[1][["position", "build"]]) == [2001, "hg19"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("probe,a,b\ncg1,0.1,0.2\n", "MAPINFO"),
        (ILLUMINA.replace("CHR", "Place"), "not a manifest"),
        (ILLUMINA.replace("2001", "here"), "'here' as the position of cg90000002"),
        (ILLUMINA.replace("2001", "5.35E+07"), "5.35E"),
        (ILLUMINA[: ILLUMINA.index("3001") + 2], "cut short: it has 3 of its 4"),
        (ILLUMINA.replace(",X,", ",X or Y,"), "as the chromosome of cg90000002"),
        (ILLUMINA.replace(",37,X", ",n/a,X"), "which genome build"),
        ("IlmnID,CHR,MAPINFO\ncg1,0,0\n", "no probe a position"),
    ],
)
def test_a_wrong_file_is_refused_and_leaves_nothing(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        added(tmp_path, text)
    assert not (tmp_path / "added").exists()


def test_a_record_reopens_the_same_annotation_whatever_happened_since(tmp_path):
    folder = tmp_path / "added"
    before = annotation.load(folder).record()
    added(tmp_path, ILLUMINA)
    first = added(tmp_path, ILLUMINA)
    assert len(first.sources) == 1
    record = json.loads(json.dumps(first.record()))
    assert "manifest.csv" in record["summary"]
    added(tmp_path, ZHOU, "zhou.hg38.tsv")
    assert annotation.remove(folder, first.sources[0]["id"]).describe(PROBES[:1])["sequence"].item() == ""
    assert annotation.reopen(record).describe(PROBES[:1])["position"].item() == 1001
    assert annotation.reopen(before) == annotation.builtin()

    shutil.move(folder, tmp_path / "moved")
    assert annotation.reopen(record, tmp_path / "moved").describe(PROBES[:1])["position"].item() == 1001
    with pytest.raises(InputError, match=r"manifest\.csv.*Add that file again"):
        annotation.reopen(record)
    with pytest.raises(InputError, match="another release"):
        annotation.reopen({**before, "builtin": 0})
