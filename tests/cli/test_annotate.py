import pytest
from typer.testing import CliRunner

from cpgdash import InputError
from cpgdash.cli import app
from tests.annotation.files import ILLUMINA, gaf, obo, write


def annotate(*arguments):
    return CliRunner().invoke(app, ["annotate", *map(str, arguments)], catch_exceptions=False).stdout


def test_files_are_added_listed_and_removed(tmp_path):
    folder = tmp_path / "added"
    assert "built-in" in annotate(folder)
    annotate(folder, "--manifest", write(tmp_path, "450k.csv", ILLUMINA))
    terms, genes = write(tmp_path, "go.obo", obo({1: [], 2: [1]})), write(tmp_path, "human.gaf", gaf({"A": [2]}))
    manifest, ontology = annotate(folder, "--obo", terms, "--gaf", genes).splitlines()
    assert "450k.csv: 3 probes" in manifest
    assert annotate(folder, "--remove", manifest.split()[0]).splitlines() == [ontology]
    with pytest.raises(InputError, match="No added file has the id 'x'"):
        annotate(folder, "--remove", "x")
    with pytest.raises(InputError, match="together"):
        annotate(folder, "--obo", terms)
