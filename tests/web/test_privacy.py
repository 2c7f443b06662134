"""Every route and every callback, found by asking the app, tried by people who should get nothing.

The requests are those that the owner's browser would send: ids and values are gathered from the owner's own pages.
"""

import json
import re
from contextlib import ExitStack, closing
from itertools import product

import pytest

from cpgdash.jobs import Dispatcher
from cpgdash.web.app import create_app
from cpgdash.web.pages import PAGES
from cpgdash.web.pages.results.handouts import contents_of, keep_panel
from cpgdash.workspace import User
from tests.web.client import PASSWORD, Client
from tests.web.replay import EVENTS, crawl
from tests.web.servers import Server
from tests.workspace.helpers import finished_run, imported, queued_run, study_files, upload

OWNER, SECRET, PREFIX = User("owner"), "Confidential", "/lab"
PUBLIC = {"/sign-in", "/sign-out", "/health", "/manual", "/shared/<token>", "/assets/<path:filename>"}


def belongings(server, files):
    """One of everything, by the name that it has in an address."""
    access = server.access(OWNER)
    dataset = imported(server.home, *files, user=OWNER, name=f"{SECRET} dataset")
    dataset.seal(dataset.open().samples.index[-12:])
    run, other = (
        finished_run(dataset, {"selection.max_cpgs": size}, user=OWNER, name=f"{SECRET} {size}") for size in (3, 4)
    )
    waiting, stopped, binned = (queued_run(dataset, user=OWNER, name=f"{SECRET} later") for _ in range(3))
    stopped.cancel()
    binned.delete()
    panel = keep_panel(access, run, contents_of(run), name=f"{SECRET} panel", notes=SECRET)
    return {
        "dataset_id": [dataset.id],
        "run_id": [run.id, other.id, waiting.id, stopped.id, binned.id],
        "panel_id": [panel.id],
        "upload_id": [upload(access, files[1])],
        "token": [panel.publish("<p>For anyone with the link</p>")],
    }


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    server = Server(folder / "home", slots=1, prefix=PREFIX)
    for name in ("head", "owner", "stranger", "colleague"):
        server.home.accounts.add(name, PASSWORD)
    server.ids = belongings(server, study_files(folder / "files"))
    with closing(Dispatcher(server.home)) as dispatcher:
        server.rules = list(create_app(server.home, dispatcher).server.url_map.iter_rules())
    with ExitStack() as stack:
        for kind in ("datasets", "runs"):  # so that nothing changes by itself
            stack.enter_context(server.home.leases.exclusive(f"slot-{kind}-0"))
        stack.enter_context(server)
        owner = signed_in(server, "owner")
        views = list(crawl(owner, page_addresses(server.ids)))
        server.links = {link for view in views for link in view.links}
        server.requests = callback_requests(owner, views, server.ids)
        yield server


def signed_in(lab, name):
    client = Client(lab.url)
    assert client.sign_in(name).status_code == 303
    return client


def addresses(rule, ids):
    names = re.findall(r"<(?:\w+:)?(\w+)>", rule)
    for values in product(*(ids.get(name, ["logo.svg"]) for name in names)):
        yield re.sub(r"<[^>]+>", "{}", rule).format(*values)


def route_requests(lab):
    """(rule, method, path) for the app's rules, then for the links on the owner's pages."""
    for methods, rule in ((rule.methods, rule.rule.removeprefix(PREFIX)) for rule in lab.rules):
        for method, path in product(methods - {"HEAD", "OPTIONS"}, addresses(rule, lab.ids)):
            yield rule, method, path
    paths = {link.removeprefix(PREFIX).partition("?")[0] for link in lab.links}
    yield from (("", "GET", path) for path in sorted(paths) if not path.startswith("/shared/"))


def page_addresses(ids):
    [dataset], (run, other, *_) = ids["dataset_id"], ids["run_id"]
    search = f"?from={run}&run={run}&runs={run},{other}&dataset={dataset}&panel={ids['panel_id'][0]}"
    return [address + search for page in PAGES for address in addresses(page.rule, ids)]


def callback_requests(owner, views, ids):
    found = {
        json.dumps(body): body
        for view in views
        for callback in owner.callbacks
        for body in view.requests(callback, pressed=True)
    }
    for callback in owner.callbacks:  # those of components that no gathered page had, given each id in turn
        if not any(body["output"] == callback["output"] for body in found.values()):
            for item in (ids[kind][0] for kind in ("dataset_id", "run_id", "panel_id")):
                body = owner.body(callback, lambda _, name, item=item: 1 if name in EVENTS else item)
                found[json.dumps(body)] = body
    return list(found.values())


def on_disk(lab):
    """Every file of the owner's, apart from caches and the tallies of everyone's runs and looks."""
    ids = [item for items in lab.ids.values() for item in items]
    shared = {"cache", "private", "tried", "shown"}
    files = (path for path in lab.folder.rglob("*") if path.is_file() and not shared & set(path.parts))
    return {path: path.stat().st_mtime_ns for path in files if any(item in str(path) for item in ids)}


def unknown(text, ids):
    """The same request, about things that do not exist."""
    for item in (item for items in ids.values() for item in items):
        text = text.replace(item, item[::-1])
    return text


def gist(response):
    """An answer without what is random in it."""
    return response.status_code, re.sub(
        r"[0-9a-f]{6,}|\"end_id\":\"[^\"]+\"|[\d.]+ [kMGT]B|\d+\.\d\b|just now|\d+ \w+ ago", "", response.text
    )


def telling(client, lab):
    """The requests whose answer depends on whether the owner's things exist."""
    told = []
    for _, method, path in route_requests(lab):
        if not path.startswith(("/shared/", "/sign-out")) and (twin := unknown(path, lab.ids)) != path:
            told += [path] * (gist(client.request(method, path)) != gist(client.request(method, twin)))
    for body in lab.requests:
        answer, twin = client.call(body), json.loads(unknown(json.dumps(body), lab.ids))
        leaked = SECRET in answer.text and SECRET not in json.dumps(body)
        told += [body["output"]] * (leaked or (twin != body and gist(answer) != gist(client.call(twin))))
    return told


def test_every_route_and_link_keeps_to_the_prefix(lab):
    assert lab.links
    assert [path for path in (*lab.links, *map(str, lab.rules)) if not path.startswith(f"{PREFIX}/")] == []


@pytest.mark.parametrize("with_link", [False, True])
def test_signed_out_or_with_a_link_every_route_and_callback_is_refused(lab, with_link):
    client, before = Client(lab.url), on_disk(lab)
    if with_link:
        link = f"/shared/{lab.ids['token'][0]}"
        page = client.get(link)
        assert page.text == "<p>For anyone with the link</p>" and not page.cookies
        assert page.headers["Content-Security-Policy"].startswith("sandbox allow-scripts")
        client.headers["Referer"] = lab.url + link
    for rule, method, path in route_requests(lab):
        response = client.request(method, path)
        assert SECRET not in response.text
        assert rule in PUBLIC or path.startswith("/manual/") or response.status_code == 401, (method, path)
    assert {client.call(body).status_code for body in lab.requests} == {401}
    assert on_disk(lab) == before


def test_another_user_learns_nothing_and_changes_nothing(lab):
    stranger, before = signed_in(lab, "stranger"), on_disk(lab)
    assert {body["output"] for body in lab.requests} == {callback["output"] for callback in stranger.callbacks}
    assert telling(stranger, lab) == []
    assert on_disk(lab) == before


def test_a_colleague_with_whom_all_is_shared_sees_it_and_changes_nothing(lab):
    owner, colleague = lab.access(OWNER), signed_in(lab, "colleague")
    for item in (*owner.datasets(), *owner.runs(), *owner.panels()):
        item.share(True)
    before = on_disk(lab)
    answers = [colleague.call(body).text for body in lab.requests]
    assert any(SECRET in answer for answer in answers)
    assert not any(lab.ids["token"][0] in answer for answer in answers)
    assert on_disk(lab) == before


def test_the_same_requests_do_tell_and_change_things_for_the_owner(lab):
    """So the tests above can fail. It spoils the workspace, and therefore comes last."""
    before = on_disk(lab)
    assert telling(signed_in(lab, "owner"), lab)
    assert on_disk(lab) != before
