import json
import re

from playwright.sync_api import expect

from cpgdash import annotation
from tests.annotation.files import ILLUMINA, ZHOU, gaf, obo, write
from tests.web.browsing import assert_accessible, drop, screenshots, visit
from tests.web.client import PASSWORD, Client, spelled
from tests.web.datasets import small_matrix
from tests.web.servers import Server
from tests.workspace.helpers import imported


def test_a_manifest_and_an_ontology_are_added_and_removed(page, server, tmp_path):
    dataset = imported(server.home, small_matrix(tmp_path / "betas.csv"))
    visit(page, "/annotation")
    expect(page.locator("#annotation-built-in")).to_contain_text(
        re.compile(f"{len(annotation.builtin().probes):,}.*hg19")
    )
    expect(page.get_by_text("have not been verified")).to_be_visible()
    added = page.locator("#annotation-added")
    drop(page, "annotation-manifest", write(tmp_path, "notes.csv", "one,two\n1,2\n"))
    page.get_by_role("button", name="Add manifest").click()
    expect(page.get_by_role("alert").filter(has_text="notes.csv is not a manifest")).to_be_visible()
    page.get_by_role("button", name="Discard").click()
    expect(page.locator(".annotation-under-way")).to_have_count(0)
    drop(page, "annotation-manifest", write(tmp_path, "zhou.tsv", ZHOU))
    page.get_by_role("button", name="Add manifest").click()
    page.get_by_role("button", name="hg38").click()
    expect(added).to_contain_text(re.compile("2 probes, hg38.*No island relations"))
    drop(page, "annotation-manifest", write(tmp_path, "array.csv", ILLUMINA))
    page.get_by_role("button", name="Add manifest").click()
    expect(added).to_contain_text("3 probes, hg19, with flanking sequence")
    drop(page, "annotation-obo", write(tmp_path, "go.obo", obo({1: [], 2: [1]})))
    expect(page.get_by_role("button", name="Add ontology")).to_be_disabled()
    drop(page, "annotation-gaf", write(tmp_path, "go.gaf", gaf({"AAA": [2]})))
    page.get_by_role("button", name="Add ontology").click()
    expect(added).to_contain_text("go.obo with go.gaf")
    assert_accessible(page)
    screenshots(page, "annotation")
    visit(page, dataset.path)
    expect(page.locator("#dataset-annotated")).to_have_text("10.0%")
    visit(page, "/annotation")
    for name in ("zhou.tsv", "array.csv", "go.obo with go.gaf"):
        page.get_by_role("button", name=f"Remove {name}").click()
        expect(added).not_to_contain_text(name)
    assert not server.access().annotation().sources


def test_only_an_administrator_can_change_it(tmp_path):
    server = Server(tmp_path / "home")
    for name in ("head", "member"):
        server.home.accounts.add(name, PASSWORD)
    [source] = annotation.add_manifest(server.home.annotation_folder, write(tmp_path, "array.csv", ILLUMINA)).sources
    button = {"annotation-source": source["id"]}
    with server:
        for name, admin in (("member", False), ("head", True)):
            client = Client(server.url)
            client.sign_in(name)
            shown = client.page("/annotation")
            assert "array.csv" in shown and ("Add manifest" in shown) == ("Remove array.csv" in shown) == admin
            [removing] = [found for found in client.callbacks if "annotation-source" in json.dumps(found["inputs"])]
            body = client.body(removing, lambda *_: 1, ids=lambda _: [button])
            client.call(body | {"changedPropIds": [f"{spelled(button)}.n_clicks"]})
            assert bool(annotation.load(server.home.annotation_folder).sources) != admin
