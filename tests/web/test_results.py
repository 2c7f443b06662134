import csv
import io

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.web.browsing import assert_accessible, downloaded, settle, visit
from tests.web.plots import column, open_check, open_tab, pick, plot, traces
from tests.workspace.helpers import finished_run, imported

HOSTILE = {"control": "../x", "disease_a": "<img src=x>", "disease_b": "=1+1"}
LIGHT = {"models.compare": [], "random_forest.trees": 30}


@pytest.fixture(scope="module")
def dataset(server, tmp_path_factory):
    sheet = tmp_path_factory.mktemp("hostile") / "samples.csv"
    table = pd.read_csv(server.files[1], dtype=str).replace({"group": HOSTILE})
    table.rename(columns={"sex": "<b>sex"}).to_csv(sheet, index=False)
    return imported(server.home, server.files[0], sheet, name="Odd names")


@pytest.fixture(scope="module")
def run(dataset):
    settings = {"selection.method": "genetic", "genetic.generations": 5, "neural_net.epochs": 20}
    return finished_run(dataset, LIGHT | settings | {"models.compare": ["neural_net", "random_forest"]})


def saved(page, name, kind):
    return downloaded(page, page.get_by_label(f"Download {name} as {kind}"))


def test_accuracy_is_read_for_each_classifier_and_saved(page, run):
    result = run.result()
    models = result.summary["models"]
    visit(page, run.path)
    expect(page.locator("#headline")).to_have_text(result.headline)
    assert traces(page, "scores", "x")[0] == [[model["balanced_accuracy"]["estimate"] for model in models.values()]]
    expect(plot(page, "scores")).to_contain_text("Chance 33%")
    assert plot(page, "sensitivity").locator(".legendtext").all_text_contents() == list(HOSTILE.values())
    expect(plot(page, "glance")).to_contain_text("Finds '<img src=x>'")
    expect(page.locator("#results-answer")).to_contain_text("of '<img src=x>'")
    for part in ("#results-answer", "#results-next", "#results-figure-glance"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    expect(plot(page, "confusion")).to_have_count(0)
    page.locator(".results-shortcuts").get_by_role("link", name="Accuracy in detail").click()
    expect(plot(page, "confusion")).to_be_in_viewport()
    assert column(page, "classes", 0) == list(HOSTILE.values())

    pick(page, "model", "Random forest")
    expect(page.locator("#results-one-model")).to_contain_text("Random forest: each class")
    forest = models["random_forest"]
    assert traces(page, "confusion", "text")[1] == [[f"{count:g}" for row in forest["confusion"] for count in row]]
    assert traces(page, "roc", "y") == [[scores["roc"]["sensitivity"]] for scores in forest["classes"]]

    assert b"&lt;img src=x&gt;" in saved(page, "Confusion matrix", "SVG")[1].replace(b"&#60;", b"&lt;").replace(
        b"&#62;", b"&gt;"
    )
    assert saved(page, "ROC curves", "PNG")[1].startswith(b"\x89PNG")
    rows = list(csv.reader(io.StringIO(saved(page, "Scores by class", "CSV")[1].decode("utf-8-sig"))))
    assert [row[0] for row in rows] == ["Class", "../x", "<img src=x>", "'=1+1"]
    assert_accessible(page)


def test_the_panel_sorts_and_a_click_shows_a_cpgs_values(page, run):
    result = run.result()
    visit(page, f"{run.path}?tab=panel")
    assert column(page, "panel", 0) == result.panel
    page.get_by_text("Beta in <img src=x>").click()
    means = result.betas[result.study.outcome == 1].mean().round(2)
    expect(page.locator('#results-table-panel .ag-row [col-id="c0"]')).to_have_text(
        list(means.sort_values(kind="stable").index)
    )

    cpg = result.panel[-1]
    page.get_by_role("gridcell", name=cpg).click()
    expect(plot(page, "values")).to_contain_text(f"Beta at {cpg}")
    assert traces(page, "values", "x")[2][0] == pytest.approx(result.betas[cpg][result.study.outcome == 2].tolist())
    assert len(traces(page, "levels", "x")[1][0]) == len(result.panel)
    page.keyboard.press("Tab")
    expect(page.locator(".saves button").first).to_be_focused()
    assert_accessible(page)


def test_the_heatmap_and_pca_follow_their_controls(page, run):
    visit(page, f"{run.path}?tab=clusters")
    expect(plot(page, "pca").locator(".scatterlayer .point")).to_have_count(48)
    expect(page.locator("#results-caveat")).to_contain_text("even random labels")
    expect(plot(page, "heatmap")).to_contain_text(run.result().panel[0])
    tree = plot(page, "heatmap").locator(".shapelayer path")
    ward = tree.get_attribute("d")
    assert ward.count("M") == 47
    pick(page, "linkage", "Single")
    expect(tree).not_to_have_attribute("d", ward)

    page.get_by_text("The most variable", exact=True).click()
    expect(page.locator("#results-caveat")).to_contain_text("picked without the outcome")
    pick(page, "colour", "<b>sex")
    expect(plot(page, "heatmap")).to_contain_text("<b>sex")
    assert len(traces(page, "heatmap", "z")[0][0]) == 150  # 300 CpGs, two a row
    page.get_by_text("3D", exact=True).click()
    plot(page, "pca").locator(".gl-container canvas").wait_for()
    assert [kind for (kind,) in traces(page, "pca", "type")] == ["scatter3d"] * 2
    assert_accessible(page)


def test_tabs_are_links_that_work_by_keyboard_and_keep_their_place(page, run):
    kept = run.result().summary["training_diagnostics"]
    visit(page, f"{run.path}?tab=size")
    expect(page.get_by_role("link", name="Set up a compact run")).to_be_visible()
    page.get_by_role("link", name="Can I trust it?").press("Enter")
    expect(page.locator("#results-tab-trust")).to_be_visible()
    expect(page.get_by_role("link", name="Can I trust it?")).to_be_focused()
    page.get_by_role("link", name="Training", exact=True).press("Enter")
    expect(page.get_by_text("Training diagnostics, not accuracy")).to_be_visible()
    expect(page.locator("#results-fold-training .results-fold-head")).to_be_focused()
    assert traces(page, "convergence", "y")[0] == [kept["selector"]["curve"]["best"]]
    assert traces(page, "net_loss", "y") == [[kept["models"]["neural_net"]["loss"]]]
    assert traces(page, "forest_trees", "y")[0] == [kept["models"]["random_forest"]["by_trees"]["error"]]
    assert traces(page, "forest_mtry", "x")[0] == [kept["models"]["random_forest"]["by_mtry"]["mtry"]]
    for kind, values in kept["models"]["random_forest"]["importance"].items():
        assert traces(page, f"forest_{kind}", "x") == [[sorted(values, reverse=True)]]
    expect(plot(page, "forest_proximity").locator(".scatterlayer .point")).to_have_count(48)

    open_tab(page, "Run details")
    expect(plot(page, "funnel")).to_contain_text("In the panel")
    expect(page.locator("#results-notes")).to_contain_text("control DNA")
    expect(page.locator(".results-facts")).to_contain_text("built-in table")
    assert "Genetic algorithm" in column(page, "settings", 2)
    name, content = downloaded(page, page.get_by_role("link", name="Predictions per sample"))
    assert (name, content.count(b"\n")) == ("predictions.csv", 49)
    assert_accessible(page)
    page.go_back()
    expect(plot(page, "convergence")).to_be_visible()


def test_a_numeric_outcome_has_every_tab(page, dataset):
    forest = {"selection.method": "forest", "forest.first_trees": 100, "forest.trees": 100}
    run = finished_run(dataset, LIGHT | forest | {"study.target": "age"})
    visit(page, run.path)
    assert traces(page, "predicted", "x") == [[run.result().study.outcome.tolist()]]
    seen = {
        "Panel": ("levels", "highest third"),
        "Heatmap and PCA": ("heatmap", "age"),
        "Training": ("elimination", f"Chosen: {len(run.result().panel)} CpGs"),
        "Wet lab": ("noise", "Average error in age"),
    }
    for title, (name, words) in seen.items():
        open_tab(page, title)
        expect(plot(page, name)).to_contain_text(words)
    open_tab(page, "Can I trust it?")
    open_check(page, "Enough samples")
    assert sum(traces(page, "samples", "y")[0][0]) == 48


def test_ontology_shows_its_genes_their_terms_and_its_caveat(page, dataset):
    run = finished_run(dataset, LIGHT | {"selection.method": "ontology"})
    found = run.result().summary["training_diagnostics"]["selector"]
    aspect = found["aspects"][0]
    visit(page, f"{run.path}?tab=training")
    expect(page.get_by_text(found["note"]).first).to_be_visible()
    expect(plot(page, "genes_bp")).to_contain_text(aspect["genes"][0]["gene"])
    assert column(page, "related", 0)[0] == aspect["related"][0]["gene"]
    pick(page, "gene", aspect["genes"][1]["gene"])
    settle(page)
    assert column(page, "terms", 0)[0] == aspect["genes"][1]["terms"][0]["name"]


def test_the_next_step_is_a_smaller_panel_and_the_headline_names_a_classifier_that_is_not_the_formula(page, server):
    settings = {"study.subject": "pair", "selection.max_cpgs": 40, "models.primary": "knn6"}
    run = finished_run(server.dataset, LIGHT | settings)
    visit(page, run.path)
    expect(page.locator("#headline")).to_contain_text("That is with Weighted 6-NN; the panel file's formula has")
    expect(page.locator("#results-next")).to_contain_text(f"{run.result().findings.size_curve.enough} CpGs may be")
    page.get_by_role("link", name="Choose the size").click()
    expect(page.get_by_role("button", name="Use this size")).to_be_visible()

    run = finished_run(
        server.dataset, LIGHT | {"selection.method": "ontology", "selection.max_cpgs": 0, "ontology.top_percent": 100}
    )
    visit(page, run.path)
    expect(page.locator("#headline")).not_to_contain_text("formula")
    page.get_by_role("link", name="Try at most 10 CpGs").click()
    expect(page.get_by_label("Maximum panel size")).to_have_value("10")
