"""A threshold is moved in the form, on a whole array: through the real server, and on to the screen in Chromium."""

from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

from benchmarks.speed.finished import imported
from benchmarks.speed.rows import Row
from tests.web.servers import Server, program

# Each way of keeping, with the values that its threshold is moved to.
MOVES = {
    "top": ("top", [5000, 500, 3000, 1000, 4000]),
    "percent": ("percent", [2, 0.5, 3, 1.5, 4]),
    "p": ("max_p", [0.05, 0.001, 0.02, 0.005, 0.03]),
    "q": ("max_q", [0.1, 0.01, 0.2, 0.02, 0.15]),
}
# The seconds that the request takes, and those from the keystroke until both plots have been redrawn.
WATCH = """input => {
    const plot = (id) => document.querySelector(`#${id} .js-plotly-plot`);
    const drawn = (id) => new Promise((done) => plot(id).once("plotly_afterplot", done));
    performance.clearResourceTimings();
    const typed = new Promise((done) => input.addEventListener("input", (event) => done(event.timeStamp)));
    window.timed = Promise.all([typed, drawn("new-run-funnel"), drawn("new-run-volcano")]).then(([start]) => {
        const [request] = performance.getEntriesByType("resource");
        return [request.duration / 1000, (performance.now() - start) / 1000];
    });
}"""


def _move(page: Page, field: str, value: float) -> list[float]:
    box = page.locator(f'[data-field="filter.{field}"] input')
    page.wait_for_timeout(600)
    box.evaluate(WATCH)
    box.fill(str(value))
    return page.evaluate("window.timed")


def _moves(page: Page, address: str, keep: str) -> list[float]:
    field, values = MOVES[keep]
    page.goto(f"{address}?filter.keep={keep}&filter.drop_sex=true&filter.min_difference=0.01")
    page.wait_for_selector("#new-run-preview:not(.waiting) canvas", timeout=600_000)
    return [median(times) for times in zip(*(_move(page, field, value) for value in values), strict=True)]


def measure(quick: bool) -> list[Row]:
    cpgs, samples = (50_000, 60) if quick else (866_000, 200)
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        server = Server(Path(folder) / "home")
        dataset = imported(server, cpgs=cpgs, samples=samples, markers=cpgs // 100)
        chromium = program("chromium", "google-chrome", setting="CPGDASH_BROWSER")
        with (
            server,
            playwright.chromium.launch(executable_path=chromium, args=["--enable-unsafe-swiftshader"]) as browser,
        ):
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            times = [_moves(page, f"{server.url}{dataset.path}/new-run", keep) for keep in MOVES]
    answered, drawn = map(max, zip(*times, strict=True))
    what = f"A threshold is moved, {cpgs:,} x {samples} (median of 5, slowest of {len(MOVES)} kinds)"
    return [Row(f"{what}: keystroke to redrawn plots", drawn, 0.3), Row("Of that, the server's answer", answered, None)]
