"""Retake the pictures in docs/images by following the tutorial: `python -m docs.take_pictures`."""

import io
import tempfile
from pathlib import Path

import pandas as pd
from PIL import Image
from playwright.sync_api import Page, sync_playwright

from cpgdash.intake.demo import glioma_files
from tests.web.browsing import chromium, settle, tab, visit
from tests.web.plots import open_check
from tests.web.servers import Server

IMAGES = Path(__file__).parent / "images"
UNSTUCK = ".frame-header, .dataset-colour-bar { position: static !important }"
WINDOW = {"width": 1180, "height": 800}  # narrow, so that the text stays legible in the manual's column


def take(page: Page, name: str, part: str | None = None) -> None:
    """Save the window, or the `part` of the page that this selector finds."""
    settle(page)
    page.mouse.move(0, 0)
    page.evaluate("document.activeElement.blur()")
    page.wait_for_timeout(1000)
    shot = page.locator(part).screenshot(style=UNSTUCK) if part else page.screenshot()
    picture = Image.open(io.BytesIO(shot)).convert("RGB")
    picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=3, dither=Image.Dither.NONE).save(
        IMAGES / f"{name}.png", optimize=True
    )
    page.evaluate("scrollTo(0, 0)")


def follow(page: Page, name: str) -> None:
    page.get_by_role("main").get_by_role("link", name=name).first.click()
    settle(page)


def run_by(page: Page, button: str) -> None:
    """Press a button that starts a run, and wait for that run's result."""
    before = page.url
    page.get_by_role("button", name=button).click()
    page.wait_for_url(lambda address: address != before)
    settle(page)
    page.wait_for_selector("#headline")


def tutorial(page: Page) -> None:
    visit(page, "/")
    take(page, "start")
    page.locator("#home-demo-glioma").get_by_role("button", name="See its data").click()
    page.wait_for_selector("#dataset-pca .scatterlayer .point")
    take(page, "dataset", ".card:has(#dataset-pca)")
    follow(page, "New run")
    page.wait_for_selector("#new-run-volcano canvas")
    take(page, "new-run")
    run_by(page, "Launch run")
    take(page, "results")
    run_by(page, "It is not known beforehand")
    follow(page, "Can I trust it?")
    open_check(page, "Not a batch effect")
    page.locator(".link-tabs").evaluate("tabs => (tabs.scrollIntoView(), scrollBy(0, 10))")
    take(page, "checks")
    follow(page, "Set up that run")
    page.wait_for_selector("#new-run-volcano canvas")
    run_by(page, "Launch run")
    follow(page, "Panel")
    follow(page, "How many CpGs?")
    take(page, "panel-size", ".card:has(#results-enough)")
    follow(page, "Wet lab")
    take(page, "order-sheet", "section#results-order")


def scoring(page: Page) -> None:
    follow(page, "Share")
    follow(page, "Score new samples")
    table = page.locator("#score-text")
    probes = [line.partition(",")[0] for line in table.input_value().splitlines()[1:]]
    percentages = (100 * pd.read_csv(glioma_files()[0], index_col=0).loc[probes].iloc[:, [0, 5]]).round().astype(int)
    table.fill(percentages.set_axis(["Patient 1", "Patient 2"], axis=1).to_csv(index_label="CpG").strip())
    page.get_by_role("button", name="Score these").click()
    page.wait_for_selector("#score-table .ag-row")
    take(page, "score", "main")


def survival(page: Page) -> None:
    visit(page, "/")
    run_by(page, "Predict survival")
    take(page, "survival", ".card:has(#results-figure-kaplan_meier)")


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder) / "home") as server,
        sync_playwright() as playwright,
        tab(chromium(playwright), server) as opened,
    ):
        opened.set_viewport_size(WINDOW)
        for walk in (tutorial, scoring, survival):
            walk(opened)
