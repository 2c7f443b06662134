"""What a bundle gives away of a sealed hold-out."""

from dataclasses import replace
from io import BytesIO
from zipfile import ZipFile

from cpgdash import analysis
from cpgdash.annotation import builtin
from cpgdash.report.bundle import bundle
from cpgdash.report.dossier import standalone
from cpgdash.settings import resolve
from tests.report.studies import two_classes

QUICK = {"study.target": "label", "validation.repeats": 1, "selection.max_cpgs": 3, "models.compare": []}


def files_of(dataset, folder):
    plan = analysis.prepare(dataset, resolve(QUICK), folder, sealed=list(dataset.samples.index[::5]))
    with ZipFile(BytesIO(bundle(standalone(analysis.complete(plan, threads=1), builtin()), {}))) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_nothing_in_it_depends_on_a_sealed_samples_values(tmp_path):
    dataset = two_classes()
    betas = dataset.betas.copy()
    betas[:, ::5] = 1 - betas[:, ::5]
    before, after = files_of(dataset, tmp_path / "one"), files_of(replace(dataset, betas=betas), tmp_path / "other")
    assert [name for name in before if before[name] != after[name]] == []
    assert b"s005" in before["tables/samples.csv"] and b"s005" not in before["predictions.csv"]
