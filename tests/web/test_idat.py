import re

import numpy as np
from playwright.sync_api import expect
from typer.testing import CliRunner

from cpgdash import annotation, panels
from cpgdash.cli import app
from cpgdash.report.bundle import bundle
from cpgdash.report.contents import standalone
from tests.intake.idat_files import chip, write_study
from tests.web.browsing import assert_accessible, drop, screenshots, visit
from tests.web.datasets import open_tab
from tests.web.forms import enter, expect_classes, launched
from tests.web.test_score import calls


def drag_in(page, box_id, *paths):
    """Drop files or folders of the disk on an upload box, as from a file manager."""
    box = page.locator(f'[data-store="{box_id}"]')
    place, browser = box.locator(".upload-target").bounding_box(), page.context.new_cdp_session(page)
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        browser.send(
            "Input.dispatchDragEvent", {"type": step, "x": place["x"] + 30, "y": place["y"] + 30, "data": data}
        )
    return box.locator("li").last


def test_from_a_dropped_folder_of_idat_files_to_a_result_a_new_pairs_call_and_a_replay(page, server, tmp_path):
    array = chip(300, seed=7)
    folder = write_study(tmp_path / "Plaque nº 1", array)
    (empty := tmp_path / "empty").mkdir()
    visit(page, "/")
    expect(drag_in(page, "home-matrix", empty)).to_contain_text("This folder is empty")
    page.get_by_role("button", name="Remove empty").click()
    expect(drag_in(page, "home-matrix", *folder.glob("*1/*R0[12]*"))).to_contain_text(re.compile(r"IDAT files.*kB"))
    page.get_by_role("button", name="Remove IDAT files").click()
    expect(drag_in(page, "home-matrix", folder)).to_have_attribute("data-state", "done")
    screenshots(page, "idat-dropped")
    page.get_by_role("button", name="Add dataset").click()
    expect(page.get_by_role("alert").filter(has_text="needs Illumina's manifest")).to_be_visible()
    assert_accessible(page)
    screenshots(page, "idat-manifest-wanted")

    page.get_by_role("link", name="Go to Annotation").click()
    drop(page, "annotation-manifest", array.write_manifest(tmp_path / "simulated array.csv"))
    page.get_by_role("button", name="Add manifest").click()
    expect(page.locator("#annotation-added")).to_contain_text("with addresses for IDAT files")
    try:
        page.get_by_role("button", name="Import Plaque nº 1", exact=True).click()
        expect(page.locator("#dataset-figures")).to_contain_text("24 IDAT pairs")
        run = analysed(page, server, array)
        assert_a_pair_is_scored(page, run, sorted(folder.glob("*1/*R02*")))
        assert_it_replays(run, folder, tmp_path / "bundle.zip")
    finally:  # the server is shared with other tests
        annotation.remove(server.home.annotation_folder, server.access().annotation().sources[-1]["id"])


def analysed(page, server, array):
    open_tab(page, "Import report")
    expect(page.locator("#dataset-matrix-report")).to_contain_text(re.compile("SampleSheet.csv.*noob", re.S))
    screenshots(page, "idat-report")

    page.get_by_role("link", name="New run").first.click()
    expect_classes(page, {"normal": 12, "tumour": 12})
    enter(page, "validation.repeats", 1)
    run = launched(page, server)
    expect(page.locator("#headline")).to_contain_text("balanced accuracy")
    result = run.result()
    assert result.panel[0] in list(array.probes["id"][:5])
    assert result.summary["balanced_accuracy"]["estimate"] > 0.9
    return run


def assert_a_pair_is_scored(page, run, pair):
    """Alone, a pair gets the probabilities that it has in the study's matrix. Half a pair is sent back."""
    visit(page, f"/score?run={run.id}")
    for files, shown in ((pair[:1], "lacks its red partner.*Give the right files"), (pair, "called tumour")):
        page.get_by_role("tab", name="Upload files").click()
        expect(page.get_by_role("button", name="Import and score")).to_be_disabled()
        drop(page, "score-matrix", *files)
        page.get_by_role("button", name="Import and score").click()
        expect(page.locator("#score-calls")).to_contain_text(re.compile(shown))
    shown, expected = calls(page), panels.score(run.result().frozen, run.open_dataset())
    assert list(shown.index) == [pair[0].name.removesuffix("_Grn.idat")]
    np.testing.assert_allclose(
        shown.filter(like="Probability"), expected.loc[shown.index].filter(like="probability_"), atol=1e-5
    )


def assert_it_replays(run, folder, path):
    path.write_bytes(bundle(standalone(run.result(), run.annotation()), {}))
    command = ["replay", str(path), str(folder)]
    assert "needs Illumina's manifest" in str(CliRunner().invoke(app, command).exception)
    replayed = CliRunner().invoke(app, [*command, "--annotation", str(run.workspace.annotation_folder)])
    assert replayed.exit_code == 0 and "It is identical" in replayed.output, replayed.output
