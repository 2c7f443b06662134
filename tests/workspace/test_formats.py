"""Every release opens the workspaces and panels of every earlier format."""

import shutil

import pytest

from cpgdash import panels
from cpgdash.storage import FORMAT
from cpgdash.workspace import Access, public_page
from tests.web.client import PASSWORD
from tests.workspace.helpers import latest, open_home, work_off
from tests.workspace.make_fixture import ARCHIVES


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_stored_workspace_opens_scores_and_carries_on(tmp_path, version):
    shutil.unpack_archive(ARCHIVES / f"workspace-{version}.zip", tmp_path)
    home = open_home(tmp_path)
    owner = Access(home, home.accounts.signed_in(home.accounts.sign_in("owner", PASSWORD)))
    [dataset], [half_done, run], [saved] = owner.datasets(), owner.runs(), owner.panels()
    assert dataset.report().probes == len(dataset.open().probes) == 60
    assert len(dataset.sealed) == 6
    assert public_page(home, saved.token)

    panel = panels.load_panel(saved.file("panel.json"))
    assert list(panel.probes) == run.result().panel
    calls, truth = panels.score(panel, dataset.open())["predicted"], dataset.open().samples["group"]
    assert (calls == truth)[truth != ""].mean() > 0.8

    assert half_done.state == "queued"
    work_off(home)
    assert latest(half_done).result().panel == run.result().panel
