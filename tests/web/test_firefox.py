"""The main job in Firefox: upload, launch, read each tab, and download."""

import io
from zipfile import ZipFile

from cpgdash.web.pages.results import SECTIONS
from cpgdash.workspace import Config
from tests.web.firefox import firefox
from tests.web.forms import finished
from tests.web.servers import Server
from tests.workspace.helpers import study_files, wait_for

# What shows once a tab, or the fold with the most to draw, is ready.
DRAWN = {
    "accuracy": "#results-figure-sensitivity .barlayer .point",
    "panel": "#results-table-panel .ag-row",
    "clusters": "#results-figure-heatmap .hm image",
    "trust": "[data-check=chance]",
    "wet-lab": "#results-figure-lost .barlayer .point",
    "share": "#handover-bundle",
}


def test_from_an_upload_through_every_tab_to_the_bundle(tmp_path):
    """On a server of its own, which tests against chance unasked, as users' servers do."""
    files, seconds = study_files(tmp_path / "files"), Config.model_fields["permutation_seconds"].default
    with firefox(tmp_path) as browser, Server(tmp_path / "home", permutation_seconds=seconds) as server:
        browser.visit(server.url)
        for box, file in zip(("home-matrix", "home-sheet"), files, strict=True):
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
        browser.find("#results-answer", "on shuffled labels show that the result is unlikely to be luck")
        picture = browser.downloaded("At a glance.png", "#results-glance [data-save=png]")
        assert picture.startswith(b"\x89PNG")
        for name, drawn in DRAWN.items():
            browser.click(".results-fold-head" if SECTIONS[name].under else ".link-tabs a", SECTIONS[name].title)
            browser.find(f"#results-tab-{name} :is({drawn})")
        with ZipFile(io.BytesIO(browser.downloaded(f"{run.name} bundle.zip", "#handover-bundle"))) as bundle:
            assert b"disease_a" in bundle.read("figures/pca.svg")
        assert browser.problems == []
