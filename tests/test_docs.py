"""The manual's commands and examples run, and its links lead somewhere."""

import gzip
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import rdata

import cpgdash
from cpgdash.cli import app
from cpgdash.simulation import Recipe, write_study
from cpgdash.values import to_m
from cpgdash.web import manual
from tests.annotation import files
from tests.intake import idat_files
from tests.intake.sequencing_files import with_beta, written

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("data/*.md")])
COMMAND = re.compile(
    r"^(?: {4}|uv run )?cpgdash ((?:inspect|run|predict|validate|bridge|report|replay|annotate|simulate) [^#\n]*)", re.M
)
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.M | re.S)
# Its examples change the registries, and have a test of their own; the hosting page's run with the server's tests.
WITH_EXAMPLES = [
    page
    for page in PAGES
    if page.name != "architecture.md" and any(kind.search(page.read_text("utf-8")) for kind in (COMMAND, EXAMPLE))
]


def name_of(page):
    return page.relative_to(ROOT).as_posix()


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """A folder with the files that the manual speaks of, and the variables that its examples take for granted."""
    folder = tmp_path_factory.mktemp("desk")
    matrix, sheet = write_study(Recipe(cpgs=300, samples=36), folder)
    betas = pd.read_csv(matrix, index_col=0)
    (folder / "betas.csv.gz").write_bytes(gzip.compress(matrix.read_bytes()))
    pd.read_csv(sheet).to_excel(folder / "samples.xlsx", index=False)
    betas.iloc[:, :3].to_csv(folder / "new_betas.csv")
    betas.iloc[:, :20].to_csv(folder / "leeds.csv")
    (90 * betas.iloc[:, :16]).to_csv(folder / "pyro.csv")
    rest = betas.iloc[:, 20:]
    rdata.write_rds(folder / "oslo.rds", pd.DataFrame(rest.to_numpy(), *(axis.astype(object) for axis in rest.axes)))
    files.write(folder, "humanmethylation450_15017482_v1-2.csv", files.ILLUMINA)
    idat_files.write_study(folder / "idat-folder", array := idat_files.chip(), 4)
    array.write_manifest(folder / "EPIC-8v2-0_A1.csv")
    files.write(folder, "go-basic.obo", files.obo({1: [], 2: [1], 3: [1]}))
    (folder / "HUMAN-uniprot.gaf.gz").write_bytes(gzip.compress(files.gaf({"AAA": [2], "BBB": [3]}).encode()))
    dataset = cpgdash.read(matrix, samples=sheet)
    result = cpgdash.run(dataset, target="group", repeats=1, out=folder / "result")
    order = np.arange(len(betas.columns))
    known = {
        "age": 30 + order * 7 % 41,
        "sex": np.where(order % 4 < 2, "f", "m"),
        "months": 1 + order,
        "dead": order % 2,
    }
    patients = pd.DataFrame({"sample": betas.columns, "disease": np.where(order < 14, "case", "control"), **known})
    patients.to_csv(folder / "patients.csv", index=False)
    patients[:3].to_csv(folder / "new_patients.csv", index=False)
    (folder / "bismark_output").mkdir()
    cpgs = [with_beta(site.chromosome, site.position, 0.5, 100) for site in result.frozen.sites]
    (folder / "bismark_output/one.cov").write_text(written(cpgs))
    m_values = to_m(dataset.betas[:, result.study.columns].T)
    return folder, {"dataset": dataset, "result": result, "m_values": m_values, "labels": result.study.outcome}


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=name_of)
def test_commands_and_examples_run(page, desk, monkeypatch):
    folder, variables = desk
    monkeypatch.chdir(folder)
    text = page.read_text("utf-8")
    for command in COMMAND.findall(text):
        assert not app(shlex.split(command), standalone_mode=False), command
    for example in EXAMPLE.findall(text):
        exec(example, dict(variables))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return set(map(manual.anchor, headings))


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), anchor
