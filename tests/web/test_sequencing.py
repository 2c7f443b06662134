"""From Bismark files to calls, and to a dataset."""

import gzip

import numpy as np
from playwright.sync_api import expect

from cpgdash import panels
from cpgdash.web.components.tabs import tab_path
from tests.intake.sequencing_files import with_beta, written
from tests.panels.studies import CLASSES, draw, freeze
from tests.web.browsing import assert_accessible, drop, screenshots, visit
from tests.web.test_score import calls
from tests.workspace.helpers import wait_for

PROBES = ["cg00028870", "cg01287476", "cg02587866", "cg03889263", "cg05205824"]


def test_bismark_files_are_scored_and_read_again_for_another_panel_and_depth(page, server, tmp_path):
    panel, other = server.run.result().frozen, freeze(PROBES, *draw(), CLASSES, "m")
    other.save(tmp_path / "panel.json")
    places = server.access().annotation().describe([*panel.probes, *PROBES])
    betas = np.hstack([server.run.result().betas.iloc[:3], draw(3)[0]]).round(2)
    files = [tmp_path / f"P{number}_bismark_bt2_pe.deduplicated.bismark.cov.gz" for number in (1, 2, 3)]
    for file, own, depth in zip(files, betas, (100, 100, 8), strict=True):
        cpgs = map(with_beta, places["chromosome"], places["position"], own, [depth] * len(own))
        file.write_bytes(gzip.compress(written(cpgs).encode()))
    visit(page, f"/score?run={server.run.id}")
    page.get_by_role("tab", name="Upload files").click()
    drop(page, "score-matrix", *files)
    page.get_by_role("button", name="Import and score").click()
    expect(page.locator("#score-calls")).to_contain_text("2 samples matched by position on hg19")
    expect(page.locator("#score-sequenced")).to_contain_text("To change the least depth")
    shown, expected = calls(page), panels.score_betas(panel, betas[:2, :4], ["P1", "P2"])
    assert shown["Missing CpGs"].to_dict() == {"P1": 0, "P2": 0, "P3": 4}
    np.testing.assert_allclose(shown.filter(like="Probability")[:2], expected.filter(like="probability_"), atol=1e-5)
    assert_accessible(page)
    screenshots(page, "score-sequencing")

    drop(page, "score-panel-file", tmp_path / "panel.json", wait=False)
    expect(page.locator("#score-calls")).to_contain_text("This panel needs other sites")
    screenshots(page, "score-other-sites")
    page.get_by_role("button", name="Read them again").click()
    assert list(calls(page)["Call"][:2]) == list(CLASSES[:2])

    dataset = next(found for found in server.access().datasets() if found.name == files[0].name)
    visit(page, tab_path(dataset, "import"))
    page.get_by_label("Least depth").first.fill("8")
    screenshots(page, "sequencing-import")
    page.get_by_role("button", name="Read again").click()
    wait_for(lambda: server.access().dataset(dataset.id).report().missing == 0)
    dataset.delete()
