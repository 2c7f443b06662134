"""The main job in Firefox: upload, launch, read each tab, and download."""

import io
from zipfile import ZipFile

from cpgdash.web.pages.results import SECTIONS
from tests.web.firefox import firefox
from tests.web.forms import finished
from tests.workspace.helpers import wait_for

# What shows once a section has been drawn.
DRAWN = {
    "accuracy": "#results-figure-sensitivity .barlayer .point",
    "scores": "#results-figure-roc .scatterlayer path",
    "panel": "#results-table-panel .ag-row",
    "clusters": "#results-figure-heatmap .hm image",
    "size": "#results-figure-size_curve .point",
    "trust": "[data-check=chance]",
    "training": "#results-figure-forest_trees .scatterlayer path",
    "details": "#results-table-settings .ag-row",
    "wet-lab": "#results-figure-lost .barlayer .point",
    "share": "#handover-bundle",
}


def test_from_an_upload_through_every_tab_to_the_bundle(server, tmp_path):
    with firefox(tmp_path) as browser:
        browser.visit(server.url)
        for box, file in zip(("home-matrix", "home-sheet"), server.files, strict=True):
            browser.upload(box, file)
        browser.click("button", "Add dataset")
        browser.find(".js-plotly-plot .scatterlayer")
        browser.click("a", "New run")
        browser.find(".class-bars li", "disease_a")
        browser.find("#new-run-volcano-box .js-plotly-plot:not(:has(.no-webgl)) .scatterlayer .point")
        repeats = browser.find('[data-field="validation.repeats"] input')
        browser.run("arguments[0].select()", repeats)
        repeats.send_keys("1")
        browser.click("button", "Launch run")

        run = finished(server.access().run(wait_for(lambda: browser.driver.get_url().partition("/runs/")[2])))
        assert browser.find("#headline").text == run.result().headline and run.settings.validation.repeats == 1
        picture = browser.downloaded("At a glance.png", "#results-glance [data-save=png]")
        assert picture.startswith(b"\x89PNG")
        for name, drawn in DRAWN.items():
            browser.click(".results-fold-head" if SECTIONS[name].under else ".link-tabs a", SECTIONS[name].title)
            browser.find(f"#results-tab-{name} :is({drawn})")
        with ZipFile(io.BytesIO(browser.downloaded(f"{run.name} bundle.zip", "#handover-bundle"))) as bundle:
            assert b"disease_a" in bundle.read("figures/pca.svg")
        assert browser.problems == []
