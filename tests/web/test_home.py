import re

import pandas as pd
from playwright.sync_api import expect

from tests.web.browsing import assert_accessible, drop, screenshots, visit
from tests.web.datasets import add, open_tab, pick, plotted_samples, small_matrix, traces
from tests.web.forms import finished, run_shown


def test_one_click_leads_from_the_first_screen_to_the_glioma_result(page, server):
    visit(page, "/")
    expect(page.locator("#home-demo-glioma")).to_contain_text(
        re.compile("Cancer Genome Atlas.*accuracy here is higher")
    )
    expect(page.locator("#home-demo-simulated")).to_contain_text("Made-up data, not patients")
    expect(page.locator("#home-list")).to_contain_text(re.compile(r"300 CpGs in \d+ samples"))
    assert_accessible(page)
    screenshots(page, "home")
    page.get_by_role("button", name="Run the glioma demo").click()
    finished(run_shown(page, server))
    expect(page.locator("#headline")).to_contain_text(re.compile(r"expect 9\d% balanced accuracy"))
    result = page.url
    visit(page, "/")
    page.get_by_role("button", name="Run the glioma demo").click()
    expect(page).to_have_url(result)
    assert len([dataset for dataset in server.access().datasets() if dataset.demo == "glioma"]) == 1


def test_an_upload_leads_to_the_overview_coloured_by_any_column(page, server, tmp_path):
    betas, sheet = pd.read_csv(server.files[0], index_col=0), pd.read_csv(server.files[1], dtype=str)
    betas.iloc[:150, 3] = None
    betas.iloc[:, :20].to_csv(first := tmp_path / "first.csv.gz")
    betas.iloc[:, 20:].to_csv(second := tmp_path / "second.tsv", sep="\t")
    dataset = add(page, server, first, second, sheet=server.files[1], name="Two chips")
    expect(page.get_by_role("link", name="New run")).to_have_attribute("href", f"{dataset.path}/new-run")
    expect(page.locator("#dataset-figures")).to_contain_text("Read as beta values from 2 files")
    expect(page.locator("#dataset-missing-share")).to_have_text(f"{150 / betas.size:.1%}")
    expect(page.locator("#dataset-missing .ytick")).to_have_text([betas.columns[3]])
    share = server.access().annotation().coverage(dataset.open().probes)["share"]
    expect(page.locator("#dataset-annotated")).to_have_text(f"{share:.1%}".replace("100.0", "100"))
    assert traces(page, "classes")[0]["x"][:3] == sheet["group"].value_counts().sort_index().tolist()
    for key in ("densities", "pca", "forest"):
        assert plotted_samples(page, key) == set(betas.columns)
    assert_accessible(page)
    screenshots(page, "overview")
    pick(page, "Colour by", "source")
    for key in ("densities", "pca", "forest"):
        expect(page.locator(f"#dataset-{key} .legendtext")).to_have_text([re.compile("first"), re.compile("second")])
    pick(page, "Colour by", "age")
    expect(page.locator("#dataset-pca .colorbar")).to_be_visible()
    expect(page.locator("#dataset-classes .xtitle")).to_have_text("age")
    screenshots(page, "overview-numeric")
    open_tab(page, "Runs")
    expect(page.get_by_role("link", name="Start the first run")).to_be_visible()


def test_a_datasets_page_lists_its_runs(page, server):
    visit(page, server.dataset.path + "?tab=runs")
    page.locator("#dataset-runs").get_by_role("link", name="First run", exact=True).click()
    expect(page).to_have_url(re.compile(server.run.id))


def test_a_sheet_that_has_not_arrived_is_not_silently_left_out(page, tmp_path):
    visit(page, "/")
    button, waiting = page.get_by_role("button", name="Add dataset"), []
    expect(button).to_be_disabled()
    drop(page, "home-matrix", small_matrix(tmp_path / "betas.csv"))
    expect(button).to_be_enabled()
    page.route(re.compile(r"/uploads/\w+\?offset"), lambda route: waiting.append(route))
    (sheet := tmp_path / "slow.csv").write_text("id,group\nS1,a\n")
    with page.expect_request(re.compile("offset")):
        drop(page, "home-sheet", sheet, wait=False)
    expect(button).to_be_disabled()
    page.get_by_role("button", name="Remove slow.csv").click()
    expect(button).to_be_enabled()


def test_a_wrong_file_is_refused_with_its_cause_and_nothing_of_it_is_imported(page, server, tmp_path):
    lines = small_matrix(tmp_path / "betas.csv").read_text().splitlines()
    cells = lines[30].split(",")
    lines[30] = ",".join([*cells[:3], "oops", *cells[4:]])
    (tmp_path / "betas.csv").write_text("\n".join(lines))
    dataset = add(page, server, tmp_path / "betas.csv")
    for part in ("oops", "S3", cells[0]):
        expect(page.get_by_role("alert").filter(has_text="This import failed")).to_contain_text(part)
    assert not list(dataset.folder.glob("readings/*"))
    assert_accessible(page)
    screenshots(page, "failed")
    page.get_by_role("button", name="Delete it and choose another").click()
    expect(page.get_by_text("Add your own data")).to_be_visible()
    assert dataset.id not in [other.id for other in server.access().datasets()]
