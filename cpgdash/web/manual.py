"""The manual: the Markdown pages that ship with cpgdash, served as HTML to anyone who can reach the server."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from os.path import normpath
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from dash import Dash
from flask import redirect, render_template, send_from_directory
from flask.typing import ResponseReturnValue
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode
from markupsafe import escape

from cpgdash.resources import CHANGELOG, DATA, DOCS
from cpgdash.web.context import route, url

CONTENTS = DOCS / "README.md"
IMAGES = DOCS / "images"


@dataclass(frozen=True)
class Link:
    text: str
    address: str


@dataclass(frozen=True)
class Article:
    title: str
    html: str
    sections: list[Link]


def pages() -> dict[str, Path]:
    """Each page's file by its name in an address. A folder's README.md has the folder's name."""
    names = {path: path.relative_to(DOCS).as_posix().removesuffix(".md") for path in DOCS.rglob("*.md")}
    found = {name.removesuffix("README").rstrip("/"): path for path, name in names.items()}
    return found | {"changelog": CHANGELOG, "shipped-data": DATA / "README.md"}


def anchor(heading: str) -> str:
    """A heading's anchor as GitHub makes it, so that one link works there and here."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def _linked_picture(renderer: Any, tokens: list[Token], at: int, *context: Any) -> str:
    """A picture that opens at its full size when it is clicked."""
    return f'<a href="{escape(tokens[at].attrs["src"])}">{renderer.image(tokens, at, *context)}</a>'


def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    parser.add_render_rule("image", _linked_picture)
    return parser


def _text(node: SyntaxTreeNode) -> str:
    return "".join(part.content for part in node.walk() if part.type in ("text", "code_inline"))


def _address(target: str, page: Path, served: dict[Path, str]) -> str | None:
    """Where a link or picture on `page` is served. None for a file that is no part of the manual."""
    parts = urlsplit(target)
    if parts.scheme or not parts.path:
        return target
    path = Path(normpath(page.parent / parts.path))
    if path.parent == IMAGES:
        return url(f"/manual/images/{path.name}")
    return served[path] + f"#{parts.fragment}" * bool(parts.fragment) if path in served else None


def _tokens(page: Path) -> list[Token]:
    """The parsed page, with its links led to the server. A link that has no target there becomes plain text."""
    tokens = _parser().parse(page.read_text("utf-8"))
    served = {path: url(f"/manual/{name}") for name, path in pages().items()}
    for node in SyntaxTreeNode(tokens).walk():
        if node.type == "image":
            node.attrs["src"] = _address(str(node.attrs["src"]), page, served) or ""
        elif node.type == "link" and (address := _address(str(node.attrs["href"]), page, served)):
            node.attrs["href"] = address
        elif node.type == "link" and node.nester_tokens:
            node.nester_tokens.opening.hidden = node.nester_tokens.closing.hidden = True
    return tokens


def _fit_for_narrow_screens(table: SyntaxTreeNode) -> None:
    """Let the keyboard scroll a wide table, and give each cell its column's heading, which a phone shows above it."""
    table.attrs["tabindex"] = 0
    head, *rows = (node for node in table.walk() if node.type == "tr")
    for row in rows:
        for heading, cell in zip(head.children, row.children, strict=True):
            cell.attrs["data-heading"] = _text(heading)


def article(page: Path) -> Article:
    tokens, parser = _tokens(page), _parser()
    tree = SyntaxTreeNode(tokens)
    headings = [node for node in tree.children if node.type == "heading"]
    for heading in headings:
        heading.attrs["id"] = anchor(_text(heading))
    for table in (node for node in tree.walk() if node.type == "table"):
        _fit_for_narrow_screens(table)
    sections = [Link(_text(heading), f"#{heading.attrs['id']}") for heading in headings if heading.tag == "h2"]
    return Article(_text(headings[0]), parser.renderer.render(tokens, parser.options, {}), sections)


def contents() -> Iterator[tuple[str, list[Link]]]:
    """Each heading of the contents page, with the first link of each item of the list under it."""
    for node in SyntaxTreeNode(_tokens(CONTENTS)).children:
        if node.type == "bullet_list" and node.previous_sibling:
            firsts = (next(part for part in item.walk() if part.type == "link") for item in node.children)
            yield _text(node.previous_sibling), [Link(_text(link), str(link.attrs["href"])) for link in firsts]


def show_page(name: str = "") -> ResponseReturnValue:
    page = pages().get(name)
    if page is None:
        return render_template("manual.html", article=None, groups=list(contents())), 404
    return render_template("manual.html", article=article(page), groups=list(contents()), here=url(f"/manual/{name}"))


def show_picture(name: str) -> ResponseReturnValue:
    return send_from_directory(IMAGES, name)


def register(app: Dash) -> None:
    route(app, "/manual", public=True)(lambda: redirect(url("/manual/")))
    route(app, "/manual/", public=True)(show_page)
    route(app, "/manual/<path:name>", public=True)(show_page)
    route(app, "/manual/images/<name>", public=True)(show_picture)
