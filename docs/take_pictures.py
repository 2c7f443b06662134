"""Retake the pictures in docs/images, on the glioma demo: `python -m docs.take_pictures`."""

import io
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from tests.web.browsing import chromium, settle, tab, visit
from tests.web.plots import open_check, open_tab
from tests.web.servers import Server

IMAGES = Path(__file__).parent / "images"
TABS = ".link-tabs"


def take(page: Page, name: str, *, top: str | None = None) -> None:
    settle(page)
    page.mouse.move(0, 0)
    page.evaluate("document.activeElement.blur()")
    if top:
        page.locator(top).evaluate("part => part.scrollIntoView()")
    page.wait_for_timeout(1000)
    picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=3, dither=Image.Dither.NONE).save(
        IMAGES / f"{name}.png", optimize=True
    )
    page.evaluate("scrollTo(0, 0)")


def walk(page: Page) -> None:
    visit(page, "/")
    take(page, "start")
    page.locator("#home-demo-glioma").get_by_role("button", name="See its data").click()
    page.wait_for_selector("#dataset-pca .scatterlayer .point")
    take(page, "dataset", top=TABS)
    page.get_by_role("link", name="New run").first.click()
    page.wait_for_selector("#new-run-volcano canvas")
    take(page, "new-run")
    page.get_by_role("button", name="Launch run").click()
    page.wait_for_selector("#headline")
    take(page, "results", top=".card:has(#headline)")
    open_tab(page, "How many CpGs?")
    take(page, "panel-size", top=TABS)
    open_tab(page, "Can I trust it?")
    open_check(page, "Stable")
    take(page, "checks", top=TABS)
    open_tab(page, "Wet lab")
    take(page, "order-sheet", top=TABS)


if __name__ == "__main__":
    IMAGES.mkdir(exist_ok=True)
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder) / "home") as server,
        sync_playwright() as playwright,
        tab(chromium(playwright), server) as opened,
    ):
        walk(opened)
