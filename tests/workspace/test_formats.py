"""Every release opens the workspaces and panels of every earlier format."""

import shutil
from contextlib import closing
from itertools import product

import numpy as np
import pandas as pd
import pytest
from flask import g

from cpgdash import annotation, panels
from cpgdash.analysis.external.records import read_validations
from cpgdash.jobs import Dispatcher
from cpgdash.report.contents import standalone
from cpgdash.report.document import report_page
from cpgdash.report.replay import open_bundle
from cpgdash.storage import FORMAT
from cpgdash.web.app import create_app
from cpgdash.web.pages import dataset as dataset_page
from cpgdash.web.pages import gallery, results
from cpgdash.web.pages import run as run_page
from cpgdash.web.pages.results.verdicts import sealed_validation
from cpgdash.workspace import Access, public_page
from tests.web.client import PASSWORD
from tests.workspace.helpers import latest, open_home, work_off
from tests.workspace.make_fixture import ARCHIVES, HANDED_ON


def signed_in(folder, version, name):
    shutil.unpack_archive(ARCHIVES / f"workspace-{version}.zip", folder)
    home = open_home(folder)
    return home, Access(home, home.accounts.signed_in(home.accounts.sign_in(name, PASSWORD)))


def assert_pages_open(home, person, runs):
    with closing(Dispatcher(home)) as dispatcher, create_app(home, dispatcher).server.test_request_context():
        g.user = person.user
        for page, tabs, items in (
            (run_page, results.SECTIONS, runs),
            (dataset_page, dataset_page.TABS, person.datasets()),
        ):
            for item, tab in product(items, tabs):
                g.query = {"tab": tab}
                assert item.name in str(page.layout(item.id))
        shown = str(gallery.layout())
        assert all(saved.name in shown for saved in person.panels())


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_stored_workspace_opens_scores_and_carries_on(tmp_path, version):
    home, owner = signed_in(tmp_path, version, "owner")
    [dataset], [half_done, run], [saved] = owner.datasets(), owner.runs(), owner.panels()
    assert dataset.report().probes == len(dataset.open().probes) == 60
    assert len(dataset.sealed) == 6
    assert public_page(home, saved.token)

    assert run.result().headline in saved.presentation()
    assert run.result().headline in report_page(standalone(run.result(), run.annotation()))

    panel = saved.frozen()
    assert list(panel.probes) == run.result().panel
    calls, truth = panels.score(panel, dataset.open())["predicted"], dataset.open().samples["group"]
    assert (calls == truth)[truth != ""].mean() > 0.8

    assert_pages_open(home, owner, [run])

    assert half_done.state == "queued"
    work_off(home)
    assert latest(half_done).result().panel == run.result().panel


def test_a_format_1_panel_gives_the_calls_that_its_release_gave(tmp_path):
    shutil.unpack_archive(ARCHIVES / "workspace-1.zip", tmp_path)
    panel = panels.load_panel(next(tmp_path.glob("panels/*/files/panel.json")))
    betas = np.random.default_rng(0).random((2, 4))
    betas[1, 0] = np.nan
    calls = panels.score_betas(panel, betas, ["whole", "gappy"])
    assert list(calls["predicted"]) == ["disease_a", ""]
    assert calls.filter(like="probability").iloc[0].tolist() == pytest.approx([0.1569799049, 0.8429485084, 7.158671e-5])


@pytest.mark.parametrize("version", range(2, FORMAT + 1))
def test_what_format_2_added_opens_whole(tmp_path, version):
    home, clinician = signed_in(tmp_path, version, "clinician")
    runs, datasets = ({item.name: item for item in items} for items in (clinician.runs(), clinician.datasets()))
    assert datasets["Sequenced"].report().sequenced

    run = runs["Cut-off"]
    findings, panel = run.result().findings, run.result().frozen
    assert findings.added_value and findings.decision and run.result().summary["permutation_p"]
    assert panel.threshold and panel.adjusted and panel.prevalence == 0.05
    assert panel.preprocessing and panel.sentinels and panel.markers and all(panel.sites)
    assert runs["Survival"].result().frozen.follow_up and runs["Age"].result().frozen.bounds
    assert run.annotation().record() == clinician.annotation().record() != annotation.builtin().record()

    kept, withdrawn = read_validations(run.folder, run.result())
    assert kept.mapping == {"T": "tumour", "N": "normal"} and not kept.withdrawn
    assert withdrawn.withdrawn.by == "clinician"
    assert sealed_validation(run).scored == len(run.sealed) == 4

    for saved in clinician.panels():
        result = runs[saved.name].result()
        assert saved.frozen() == result.frozen and "Try it" in saved.presentation()
        assert result.panel[0] in report_page(standalone(result, run.annotation()))
    assert_pages_open(home, clinician, runs.values())

    handed_on = tmp_path / HANDED_ON
    assert open_bundle(handed_on / "bundle.zip").summary.panel == run.result().panel
    assert panels.load_panel(handed_on / "Bridged.json").bridge
    for name in (*runs, "Bridged"):
        calls = panels.score(panels.load_panel(handed_on / f"{name}.json"), run.open_dataset())
        then = pd.read_parquet(handed_on / f"{name}.parquet").drop(columns="note")  # its wording is free
        pd.testing.assert_frame_equal(calls[then.columns], then, check_dtype=False, atol=1e-6)
