"""Reading the results page as its user does."""

from playwright.sync_api import expect

from cpgdash.web.pages.results import SECTIONS
from tests.web.browsing import settle


def plot(page, name):
    return page.locator(f"#results-figure-{name} .js-plotly-plot")


def traces(page, name, *fields):
    """Those fields of each trace, as plotly has drawn them."""
    plot(page, name).locator(".main-svg").first.wait_for()
    return plot(page, name).evaluate(
        """(plot, fields) => {
            const plain = (value) => (value?.map ? Array.from(value, plain) : value);
            return plot._fullData.map((trace) => fields.map((field) => plain(trace[field])));
        }""",
        list(fields),
    )


def column(page, table, number):
    """A table's cells in one column, from the top."""
    cells = page.locator(f'#results-table-{table} .ag-row [col-id="c{number}"]')
    expect(cells.first).to_be_visible()
    return [text.strip() for text in cells.all_text_contents()]


def open_tab(page, title):
    """Open a tab, or a fold by way of its tab."""
    name, section = next(entry for entry in SECTIONS.items() if entry[1].title == title)
    if not section.under:
        page.get_by_role("navigation", name="Results").get_by_role("link", name=title).click()
        expect(page.locator('.link-tabs [aria-current="page"]')).to_have_text(title)
    else:
        if not page.locator(f"#results-fold-{name}").count():
            open_tab(page, SECTIONS[section.under].title)
        page.locator(f"#results-fold-{name} .results-fold-head").click()
    expect(page.locator(f"#results-tab-{name}")).to_be_visible()
    settle(page)


def open_check(page, title):
    page.get_by_role("tab", name=title).click()
    settle(page)


def pick(page, field, option):
    page.locator(f"#results-{field}").click()
    page.get_by_role("option", name=option).first.click()
    settle(page)
