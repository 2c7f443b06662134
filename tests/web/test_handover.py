"""The reviewer's and the audience's journeys, on a study whose every name looks like markup, a formula or a path."""

import csv
import io
import json
from urllib.parse import urljoin
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
import pytest
from playwright.sync_api import expect

from cpgdash import annotation, intake
from cpgdash.analysis.external.records import keep_validation
from cpgdash.analysis.external.validation import validate_on, validate_sealed
from cpgdash.annotation import builtin
from cpgdash.report.presentation import deck, presentation_page
from cpgdash.report.replay import open_bundle, replay
from tests.report.studies import HOSTILE, TARGET, ages, contents_for, hostile_dataset
from tests.studies import write_files
from tests.web.browsing import assert_accessible, downloaded, screenshots, settle, visit
from tests.workspace.helpers import finished_run, imported

NAME = " ".join(HOSTILE)
NOTES = f"For Thursday: {NAME}"


@pytest.fixture(scope="module")
def hostile(server, tmp_path_factory):
    files = write_files(hostile_dataset(), tmp_path_factory.mktemp("hostile"))
    dataset = imported(server.home, *files, name=NAME)
    dataset.seal(dataset.open().samples.index[::8])
    run = finished_run(dataset, {"study.target": TARGET, "models.compare": ["knn6"]}, name=NAME)
    result, own = run.result(), run.open_dataset()
    server.access().dataset(dataset.id).record_opening(run, validate_sealed(result, own, run.sealed).model_dump())
    other = hostile_dataset(seed=1)
    validation = validate_on(result, own, other, TARGET, np.arange(32))
    keep_validation(run.folder, result, validation, dataset=NAME, dataset_id="other", by="")
    yield run, files[0]
    for panel in server.access().panels():
        panel.erase()
    dataset.delete()


def assert_no_markup(page):
    assert page.locator('img[src="x"], b:text-is("kind")').count() == 0


def assert_tame(file_name):
    assert not set(file_name) & set("<>/\\") and not file_name.startswith(".")


def test_the_report_opens_offline_and_keeps_text_as_text(page, hostile, tmp_path):
    run, _ = hostile
    visit(page, f"{run.path}?tab=share")
    assert_accessible(page)
    screenshots(page, "share")
    for standalone in ("Open the report", "Present"):
        served = page.request.get(page.get_by_role("link", name=standalone).get_attribute("href"))
        assert served.headers["content-security-policy"].startswith("sandbox") and "These 4 CpGs" in served.text()
    name, content = downloaded(page, page.get_by_role("link", name="Download it"))
    assert_tame(name)
    (tmp_path / name).write_bytes(content)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.context.set_offline(True)
    page.goto((tmp_path / name).as_uri())
    page.wait_for_selector("body[data-drawn]")
    assert [url for url in requests if not url.startswith("data:")] == [(tmp_path / name).as_uri()]
    expect(page.locator("h1")).to_have_text(NAME)
    expect(page.locator("#headline")).to_have_text(run.result().headline)
    expect(page.locator(".checks tr")).to_have_count(7)
    expect(page.locator(".checks")).to_contain_text("in the sealed hold-out, on 4 samples")
    expect(page.locator(".checks")).to_contain_text(f"In '{NAME}', on 32 samples")
    expect(page.locator("#methods")).to_contain_text("hold-out was then opened")
    expect(page.get_by_role("img", name="Promised and found")).to_have_count(2)
    assert page.locator("figure").count() == page.locator("figure .main-svg:first-child").count() > 10
    assert sorted(page.locator('[data-figure="pca"] .legendtext').all_text_contents()) == sorted(HOSTILE)
    assert all(cpg in page.locator("#panel table").first.inner_text() for cpg in run.result().panel)
    assert_no_markup(page)
    for media, scheme, dark in [("screen", "light", False), ("print", "dark", False), ("screen", "dark", True)]:
        page.emulate_media(media=media, color_scheme=scheme)
        expect(page.locator("body")).to_have_css(
            "background-color", "rgb(18, 21, 28)" if dark else "rgb(255, 255, 255)"
        )
        expect(page.locator(".xtick text").first).to_have_css(
            "fill", "rgb(228, 231, 238)" if dark else "rgb(52, 58, 64)"
        )
    assert_accessible(page)


def test_the_bundle_has_its_figures_as_svg_and_replays(page, server, hostile, tmp_path):
    run, matrix = hostile
    manifest = tmp_path / "later.csv"
    rows = (f"{cpg},38,7,{1000 + row},LATEGENE,AT[CG]TA\n" for row, cpg in enumerate(run.result().panel))
    manifest.write_text("IlmnID,Genome_Build,CHR,MAPINFO,UCSC_RefGene_Name,Forward_Sequence\n" + "".join(rows))
    added = annotation.add_manifest(server.home.annotation_folder, manifest).sources[-1]
    try:
        visit(page, f"{run.path}?tab=panel")
        expect(page.get_by_role("gridcell", name="LATEGENE")).to_have_count(4)
        screenshots(page, "panel-later-manifest")
        visit(page, f"{run.path}?tab=share")
        name, content = downloaded(page, page.get_by_role("button", name="Download the bundle"))
    finally:
        annotation.remove(server.home.annotation_folder, added["id"])
    assert_tame(name)
    with ZipFile(io.BytesIO(content)) as archive:
        files = {name: archive.read(name).decode() for name in archive.namelist()}
    assert files["tables/order_sheet.csv"].count("AT[CG]TA") == 4
    drawings = {name: ElementTree.fromstring(text) for name, text in files.items() if name.endswith(".svg")}
    assert len(drawings) == files["report.html"].count("<figure ") > 10
    assert set(HOSTILE) <= set(drawings["figures/pca.svg"].itertext())
    tables = [text for name, text in files.items() if name.endswith(".csv")]
    cells = {cell for text in tables for row in csv.reader(io.StringIO(text)) for cell in row}
    assert "'=1+1" in cells and not any(cell.startswith("=") for cell in cells)
    assert not any(server.home.home.parent.name in text for text in files.values())
    (tmp_path / name).write_bytes(content)
    verdict = replay(open_bundle(tmp_path / name), intake.read(matrix), builtin(), threads=1)
    assert verdict.matches, verdict.lines


def assert_sliders_predict(page, panel):
    sliders, rng = page.get_by_role("slider").all(), np.random.default_rng(0)
    for percents in (np.resize([0, 100], len(sliders)), rng.integers(5, 95, len(sliders))):
        for slider, percent in zip(sliders, percents, strict=True):
            slider.fill(str(percent))
        expected = panel.predictor.scores(percents[None] / 100)[0]
        np.testing.assert_allclose(json.loads(page.locator("#call").get_attribute("data-outputs")), expected, rtol=1e-9)
        called = page.locator("#call").inner_text()
        if not panel.classes:
            assert float(called) == pytest.approx(expected[0], abs=0.06)
        else:
            assert called == panel.classes[expected.argmax()]
    return sliders


def walk_through_the_slides(page, run):
    expect(page.locator("h1")).to_have_text(NAME)
    expect(page.locator("#notes")).to_have_text(NOTES)
    assert_accessible(page)
    page.keyboard.press("ArrowRight")
    expect(page.get_by_role("heading", name="In short")).to_be_visible()
    for title in ("Accuracy by classifier", "Sensitivity by class", "Dendrogram and heatmap", "Principal components"):
        page.keyboard.press("ArrowRight")
        expect(page.get_by_role("img", name=title)).to_have_attribute("data-drawn", "")
    assert sorted(page.locator("section:visible .legendtext").all_text_contents()) == sorted(HOSTILE)
    page.keyboard.press("PageDown")
    expect(page.locator("article:visible")).to_have_count(len(run.result().panel))
    page.keyboard.press("End")
    slider, *_ = assert_sliders_predict(page, run.result().frozen)
    before = int(slider.input_value())
    slider.press("ArrowLeft")
    expect(slider).to_be_visible()
    assert int(slider.input_value()) == before - 1
    assert_no_markup(page)
    assert_accessible(page)


def test_a_panel_is_saved_presented_through_a_link_and_withdrawn(page, hostile):
    run, _ = hostile
    visit(page, f"{run.path}?tab=share")
    page.get_by_role("button", name="Save to the gallery").click()
    page.get_by_role("textbox", name="Notes").fill(NOTES)
    page.get_by_role("button", name="Save", exact=True).click()
    card = page.locator(".gallery .card", has_text="For Thursday")
    expect(card.get_by_role("heading")).to_have_text(NAME)
    expect(card.locator(".gallery-notes")).to_have_text(NOTES)
    card.get_by_role("button", name="Make a link").click()
    link = card.get_by_role("link", name="Open it").get_attribute("href")
    settle(page)
    assert_no_markup(page)
    assert_accessible(page)
    screenshots(page, "gallery")
    assert_tame(downloaded(page, card.get_by_role("link", name="Panel file"))[0])
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    card.get_by_role("button", name="Copy the link").click()
    expect(page.get_by_text("The link is copied.")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == urljoin(page.url, link)

    guest, requests = page.context.new_page(), []
    guest.on("request", lambda request: requests.append(request.url))
    received = guest.goto(link).text()
    walk_through_the_slides(guest, run)
    assert len([url for url in requests if not url.startswith("data:")]) == 1
    assert not any(secret in received for secret in ("patient1", "patient2", "Northwood", "Southmere", run.id))
    guest.get_by_role("link", name="Glossary").click()
    expect(guest.get_by_role("heading", level=1)).to_have_text("Glossary")
    guest.close()

    card.get_by_role("button", name="Edit name and notes").click()
    page.get_by_role("textbox", name="Notes").fill("For Thursday, on second thoughts")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(card.locator(".gallery-notes")).to_contain_text("second thoughts")
    assert "second thoughts" in page.request.get(link).text()
    card.get_by_role("button", name="Withdraw it").click()
    expect(card.get_by_role("button", name="Make a link")).to_be_visible()
    assert page.request.get(link).status == 404

    card.get_by_role("link", name="Score").click()
    page.locator("#score-text").fill(page.locator("#score-text").input_value().replace(",\n", ",35\n"))
    page.get_by_role("button", name="Score these").click()
    for name in HOSTILE:
        expect(page.locator("#score-table")).to_contain_text(f"Probability of {name}")
    assert_no_markup(page)


def test_the_sliders_predict_a_number_from_betas(page, tmp_path):
    contents = contents_for(ages(), {"selection.scale": "beta"})
    (tmp_path / "slides.html").write_bytes(presentation_page(deck(contents), name="Age").encode())
    page.goto((tmp_path / "slides.html").as_uri())
    page.get_by_role("button", name="Try it").click()
    expect(page.locator("#far")).to_be_hidden()
    young = float(page.locator("#call").inner_text())
    page.get_by_role("button", name="highest third").click()
    assert float(page.locator("#call").inner_text()) > young + 10
    for slider in assert_sliders_predict(page, contents.result.frozen):
        slider.fill("100")
    expect(page.locator("#far")).to_be_visible()
