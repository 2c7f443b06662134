"""Working the first screen and a dataset's page as a user does."""

import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.web.browsing import drop, settle, visit
from tests.workspace.helpers import settled


def small_matrix(path, samples=8, *, cpgs=40, scale=1):
    """`samples` is their ids, or their number."""
    ids = [f"S{number}" for number in range(1, samples + 1)] if isinstance(samples, int) else samples
    values = scale * np.random.default_rng(len(ids)).beta(0.5, 0.5, (cpgs, len(ids)))
    betas = pd.DataFrame(values.round(4), [f"cg{90000001 + number}" for number in range(cpgs)], ids)
    betas.to_csv(path, index_label="probe")
    return path


def add(page, server, *matrices, sheet=None, name="", seal=False):
    """Upload on the first screen, and give the dataset once its import has ended."""
    visit(page, "/")
    drop(page, "home-matrix", *matrices)
    if sheet:
        drop(page, "home-sheet", sheet)
    page.get_by_label("Name", exact=True).fill(name)
    page.get_by_label("Set some samples aside").set_checked(seal)
    page.get_by_role("button", name="Add dataset").click()
    page.wait_for_url(re.compile("/datasets/"))
    return settled(server.access().dataset(re.search(r"/datasets/(\w+)", page.url)[1]))


def open_tab(page, title):
    page.get_by_role("navigation", name="Dataset").get_by_role("link", name=title).click()
    expect(page.locator('.link-tabs [aria-current="page"]')).to_have_text(title)
    settle(page)


def pick(page, label, *options):
    page.get_by_role("textbox", name=label, exact=True).focus()
    page.keyboard.press("ArrowDown")
    for option in options:
        page.get_by_role("option", name=option, exact=True).click()
    page.keyboard.press("Escape")


def traces(page, key):
    """A plot's traces, once it is drawn, with their numbers as lists."""
    expect(page.locator(f"#dataset-{key}-wait")).to_be_hidden()
    plot = f"document.querySelector('#dataset-{key} .js-plotly-plot')"
    page.wait_for_function(f"() => {plot}?._fullData?.length")
    return page.evaluate(
        f"() => {plot}._fullData.map(({{name, type, text, x}}) => ({{name, type, text, x: Array.from(x ?? [])}}))"
    )


def plotted_samples(page, key):
    texts = (text for trace in traces(page, key) if isinstance(trace["text"], list) for text in trace["text"])
    return {text.partition("<br>")[0] for text in texts}
