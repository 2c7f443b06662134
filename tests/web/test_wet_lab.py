import io

import pandas as pd
from playwright.sync_api import expect
from python_calamine import CalamineWorkbook

from tests.web.browsing import assert_accessible, downloaded, visit
from tests.web.forms import finished, run_shown
from tests.web.plots import column, open_tab, pick, traces
from tests.workspace.helpers import finished_run, imported


def test_from_the_order_sheet_to_a_panel_without_the_failed_assay(page, server):
    run = finished_run(imported(server.home, *server.files), {"models.compare": []}, name="../x")
    result = run.result()
    visit(page, run.path)
    open_tab(page, "Wet lab")
    assert column(page, "order", 0) == result.panel
    expect(page.locator("#results-order")).to_contain_text("For the flanking sequence")
    files = dict(
        downloaded(page, page.get_by_role("button", name=kind, exact=True)) for kind in ("Excel", "CSV", "BED")
    )
    assert [name.rpartition(".")[2] for name in files] == ["xlsx", "csv", "bed"]
    assert not any("/" in name for name in files)
    workbook, table, bed = files.values()
    sheet = CalamineWorkbook.from_filelike(io.BytesIO(workbook)).get_sheet_by_name("Panel", load_merged_cells=False)
    assert [row[0] for row in sheet.to_python()] == ["probe", *result.panel]
    assert pd.read_csv(io.BytesIO(table))["substitute_1"].tolist() == column(page, "substitutes", 2)
    assert all(cpg.encode() in bed for cpg in result.panel)

    measured = result.summary["robustness"]
    assert traces(page, "noise", "x")[0][0][1:] == [level["estimate"] for level in measured["noise"]]
    assert len(traces(page, "lost", "x")[0][0]) == 1 + len(result.panel)
    assert_accessible(page)

    page.get_by_role("button", name="Run again", exact=True).click()
    expect(page.get_by_text("Nothing has changed")).to_be_visible()
    page.get_by_label("Close this message").click()
    failed, substitute = result.panel[0], column(page, "substitutes", 2)[0]
    for field, cpg in (("banned", failed), ("pinned", substitute)):
        pick(page, field, cpg)
        page.keyboard.press("Escape")
    page.get_by_role("button", name="Run again", exact=True).click()
    panel = finished(run_shown(page, server, after=run)).result().panel
    expect(page.locator("#headline")).to_contain_text("so expect worse on new ones")
    assert (substitute in panel, failed in panel) == (True, False)
