"""The dashboard serves the manual, and each card leads to its part of it."""

import ast
import re
from contextlib import closing
from pathlib import Path
from urllib.parse import urldefrag, urljoin

import pytest
from playwright.sync_api import expect

from cpgdash import web
from cpgdash.jobs import Dispatcher
from cpgdash.web import manual
from cpgdash.web.app import create_app
from cpgdash.web.components import Topic
from tests.web.browsing import assert_accessible, screenshots, visit
from tests.web.client import PASSWORD
from tests.workspace.helpers import open_home

START = "/lab/manual/"


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    """Under a prefix, and with an account that nobody has signed in to."""
    home = open_home(tmp_path_factory.mktemp("home"), prefix="lab")
    home.accounts.add("head", PASSWORD)
    with closing(Dispatcher(home)) as dispatcher:
        yield create_app(home, dispatcher).server


@pytest.fixture(scope="module")
def served(app):
    """Every page and picture that links lead to from the contents, and every address that is linked."""
    guest, bodies, linked, waiting = app.test_client(), {}, set(), {START}
    while waiting:
        address = waiting.pop()
        with guest.get(address) as answer:
            assert answer.status_code == 200, address
            bodies[address] = answer.text if answer.mimetype == "text/html" else ""
        linked |= {urljoin(address, target) for target in re.findall(r'(?:href|src)="([^"]*)"', bodies[address])}
        waiting = {urldefrag(target).url for target in linked if target.startswith(START)} - set(bodies)
    return bodies, linked


def leads_somewhere(address, bodies):
    page, anchor = urldefrag(address)
    return page in bodies and (not anchor or bodies[page].count(f'id="{anchor}"') == 1)


def test_a_guest_reaches_every_page_and_picture_and_no_link_leaves_the_manual(served):
    bodies, linked = served
    pictures = {f"{START}images/{picture.name}" for picture in manual.IMAGES.iterdir()}
    assert set(bodies) == {START + name for name in manual.pages()} | pictures
    frame = {address for address in linked if address == "/lab/" or address.startswith("/lab/assets/")}
    assert [address for address in linked - frame if not leads_somewhere(address, bodies)] == []


def test_every_topic_is_a_page_or_a_heading(served):
    assert [topic for topic in Topic if not leads_somewhere(START + topic.value, served[0])] == []


def test_every_titled_card_names_a_topic():
    cards = {
        f"{source.name}:{node.lineno}": {keyword.arg for keyword in node.keywords}
        for source in Path(web.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(source.read_text("utf-8")))
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "card"
    }
    titled = {place: given for place, given in cards.items() if "title" in given}
    assert titled and [place for place, given in titled.items() if "manual" not in given] == []


def test_a_link_to_a_file_outside_the_manual_is_plain_text(app, tmp_path):
    (tmp_path / "page.md").write_text("# A `title`\n\nSee [the script](../app.py), <b>now</b>.")
    with app.test_request_context():
        article = manual.article(tmp_path / "page.md")
    assert article.title == "A title" and "<p>See the script, &lt;b&gt;now&lt;/b&gt;.</p>" in article.html


def test_an_unknown_address_offers_the_contents(app):
    guest = app.test_client()
    assert guest.get("/lab/manual").location == START
    for name in ("nothing", "take_pictures.py"):
        answer = guest.get(START + name)
        assert answer.status_code == 404 and "See its contents" in answer.text


def test_a_card_opens_its_section_beside_a_half_filled_form(page, server):
    visit(page, f"{server.dataset.path}/new-run")
    page.get_by_label("Name of the run").fill("Half typed")
    with page.context.expect_page() as opening:
        page.get_by_role("link", name="Manual: Filter").click()
    opened = opening.value
    expect(opened.get_by_role("heading", name="Narrow down the CpGs")).to_be_in_viewport()
    expect(page.get_by_label("Name of the run")).to_have_value("Half typed")
    opened.wait_for_load_state()
    assert opened.locator("main img").first.evaluate("picture => picture.naturalWidth")
    assert_accessible(opened)
    screenshots(opened, "manual")

    opened.set_viewport_size({"width": 390, "height": 800})
    settings = opened.get_by_role("navigation").get_by_role("link", name="Settings", exact=True)
    expect(settings).to_be_hidden()
    opened.get_by_text("All pages").click()
    settings.click()
    expect(opened).to_have_title("Settings · cpgdash")
    assert opened.evaluate("document.documentElement.scrollWidth") <= 390
