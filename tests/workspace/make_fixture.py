"""`python -m tests.workspace.make_fixture` stores a small workspace of the current format, for later releases to open.

Once a format has been released, its archive is never made again.
"""

import shutil
import tempfile
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd

from cpgdash import annotation, intake, panels
from cpgdash.analysis.external.records import keep_validation
from cpgdash.analysis.external.validation import validate_on, validate_sealed
from cpgdash.report.bundle import bundle
from cpgdash.report.contents import standalone
from cpgdash.storage import FORMAT
from cpgdash.web.pages.results.handouts import keep_panel
from cpgdash.workspace import Access, User
from cpgdash.workspace.backup import back_up
from tests.intake import idat_files
from tests.intake.sequencing_files import with_beta, written
from tests.web.client import PASSWORD
from tests.workspace.helpers import finished_run, imported, open_home, queued_run, study_files

ARCHIVES = Path(__file__).parent / "formats"
OWNER = User("owner", admin=True)
CLINICIAN = User("clinician")
HANDED_ON = "handed-on"  # beside the workspace: panel files, the calls that they gave, and a bundle
CUT_OFF = {
    "study.target": "Sample_Group",
    "study.batch": "centre",
    "decision.positive": "tumour",
    "decision.specificity": 0.8,
    "decision.prevalence": 0.05,
    "selection.assay": "sequencing",
    "filter.also_on": ["Other lab"],
    "validation.permutations": 2,
}
SURVIVAL = {"study.target": "months", "study.event": "dead"}


def fill(home, files):
    dataset = imported(home, *files, user=OWNER)
    dataset.seal(dataset.open().samples.index[-6:])
    run = finished_run(dataset, user=OWNER, name="Finished")
    panel = keep_panel(Access(home, OWNER), run, standalone(run.result(), run.annotation()), name="Saved", notes="")
    panel.publish("<p>Shared</p>")
    half_done = queued_run(dataset, user=OWNER, name="Half done")
    shutil.copytree(run.analysis_folder, half_done.analysis_folder, ignore=shutil.ignore_patterns("result.json"))
    max((half_done.analysis_folder / "units").iterdir()).unlink()


def raw_study(home, folder, array, name, *, samples, seed):
    """A dataset from IDAT files, whose sheet has two classes, a covariate, a batch and a time to an event."""
    idat_files.write_study(folder / name, array, samples, seed=seed)
    rng, order = np.random.default_rng(seed), np.arange(samples)
    [found] = (folder / name).glob("*.csv")
    clinical = pd.read_csv(found, skiprows=3).assign(
        age=40 + 10 * (order % 2) + rng.integers(20, size=samples),
        centre=np.where(order < samples / 2, "north", "south"),
        months=rng.exponential(np.where(order % 2, 10, 40)).round(1) + 1,
        dead=(order % 5 > 0).astype(int),
        tissue=np.where(order % 2, "T", "N"),
    )
    clinical.to_csv(sheet := folder / f"{name}.csv", index=False)
    return imported(
        home, Path(shutil.make_archive(folder / name, "zip", folder / name)), sheet, user=CLINICIAN, name=name
    )


def fill_clinic(home, folder):
    """Add what format 1 could not hold, under a second account. Returns the runs by name."""
    array = idat_files.chip(120)
    array.write_manifest(manifest := folder / "manifest.csv")
    annotation.add_manifest(home.annotation_folder, manifest)
    dataset = raw_study(home, folder, array, "Arrays", samples=36, seed=0)
    other = raw_study(home, folder, array, "Other lab", samples=8, seed=1)
    annotation.add_cpg_list(home.annotation_folder, other.name, other.open().probes)
    (calls := folder / "one.cov").write_text(written([with_beta("1", 1000 + 50 * at, 0.5) for at in range(20)]))
    imported(home, calls, user=CLINICIAN, name="Sequenced")
    dataset.seal(dataset.open().samples.index[-4:])

    shared = {"study.covariates": ["age"], "models.compare": []}
    wanted = {"Cut-off": CUT_OFF | shared, "Survival": SURVIVAL | shared, "Age": {"study.target": "age"}}
    runs = {name: finished_run(dataset, settings, user=CLINICIAN, name=name) for name, settings in wanted.items()}
    for name, run in runs.items():
        keep_panel(Access(home, CLINICIAN), run, standalone(run.result(), run.annotation()), name=name, notes="")

    run = runs["Cut-off"]
    result = run.result()
    for mapping in ({"T": "normal", "N": "tumour"}, {"T": "tumour", "N": "normal"}):  # the second withdraws the first
        test = validate_on(result, dataset.open(), other.open(), "tissue", other.unsealed_columns(), mapping=mapping)
        keep_validation(run.folder, result, test, dataset=other.name, dataset_id=other.id, by=CLINICIAN.name)
    dataset.record_opening(run, validate_sealed(result, dataset.open(), run.sealed).model_dump())
    return runs


def hand_on(runs, folder):
    folder.mkdir()
    run = runs["Cut-off"]
    whole = ZipFile(BytesIO(bundle(standalone(run.result(), run.annotation()), {})))
    with whole, ZipFile(folder / "bundle.zip", "w") as kept:
        for name in whole.namelist():
            if name != "report.html":  # megabytes of plotly.js, which no release reads back
                kept.writestr(name, whole.read(name))
    arrays, frozen = run.open_dataset(), {name: run.result().frozen for name, run in runs.items()}
    assay = intake.from_arrays(arrays.betas[:, :12] ** 1.3, arrays.probes, arrays.samples.index[:12])
    frozen["Bridged"] = panels.bridge(frozen["Cut-off"], arrays, assay).panel
    for name, panel in frozen.items():
        panel.save(folder / f"{name}.json")
        panels.score(panel, arrays).to_parquet(folder / f"{name}.parquet")


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        home = open_home(folder / "home", permutation_seconds=0)
        for user in (OWNER, CLINICIAN):  # the first account is the administrator
            home.accounts.add(user.name, PASSWORD)
        runs = fill_clinic(home, folder)
        fill(home, study_files(folder / "files", cpgs=60, samples=36, markers=3))  # last: it queues a run
        back_up(home, folder / "copy")
        hand_on(runs, folder / "copy" / HANDED_ON)
        print(shutil.make_archive(ARCHIVES / f"workspace-{FORMAT}", "zip", folder / "copy"))


if __name__ == "__main__":
    main()
