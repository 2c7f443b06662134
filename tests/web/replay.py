"""The requests that a browser would send for a page, worked out from the page itself."""

import json
import re

from tests.web.client import outputs_of, parsed, spelled

EVENTS = ("n_clicks", "n_submit", "n_intervals")


def components(node):
    if isinstance(node, dict) and "namespace" in node:
        yield node
    for inner in node.values() if isinstance(node, dict) else node if isinstance(node, list) else []:
        yield from components(inner)


class View:
    """One address as `client` sees it, with whatever its callbacks draw when no button is pressed.

    `drawing` has the requests that did so, each tab's included.
    """

    def __init__(self, client, address):
        path, _, search = address.partition("?")
        self.client, self.address, self.links, self.drawing = client, address, [], []
        self.props = {"location": {"pathname": path, "search": search}, "launch": {}}
        self._note(json.loads(client.page(address)))
        tried = set()
        while fresh := {key: body for key, body in self._drawing_requests() if key not in tried}:
            tried |= set(fresh)
            for body in fresh.values():
                self.drawing.append(body)
                if (response := client.call(body)).status_code == 200:
                    self._note(response.json())

    def _note(self, answer):
        for props in (component["props"] for component in components(answer)):
            if "id" in props:
                self.props.setdefault(spelled(props["id"]), {}).update(props)
            if props.get("href", "").startswith("/"):
                self.links.append(props["href"])

    def _drawing_requests(self):
        for callback in self.client.callbacks:
            draws = any(part["property"] in ("children", "figure") for part in outputs_of(callback))
            for body in self.requests(callback, pressed=False) if draws and "..page." not in callback["output"] else []:
                yield json.dumps([body["output"], body["inputs"]]), body

    def _matching(self, pattern):
        if isinstance(pattern, str):
            return [pattern] * (pattern in self.props)
        fixed = {key: value for key, value in pattern.items() if not isinstance(value, list)}
        shaped = (
            found for found in map(parsed, self.props) if isinstance(found, dict) and found.keys() == pattern.keys()
        )
        return [found for found in shaped if fixed.items() <= found.items()]

    def _values(self, target, name):
        """Each tab of a set of tabs; otherwise the value as it stands."""
        props = self.props[spelled(target)]
        tabs = [tab["props"]["value"] for tab in components(props) if tab["type"] == "TabsTab" and name == "value"]
        return tabs or [props.get(name)]

    def _request(self, callback, changed, target, given):
        def ids(pattern):
            if isinstance(pattern, str):
                return pattern
            if ["ALL"] in pattern.values():
                return self._matching(pattern)
            return {
                key: target[key] if value == ["MATCH"] and key in target else value for key, value in pattern.items()
            }

        def value(found, name):
            is_trigger = (found, name) == (target, callback["inputs"][changed]["property"])
            return given if is_trigger else self.props.get(spelled(found), {}).get(name)

        body = self.client.body(callback, value, ids=ids)
        return body | {"changedPropIds": [f"{spelled(target)}.{callback['inputs'][changed]['property']}"]}

    def requests(self, callback, *, pressed):
        """One for each of the callback's inputs that is on this page; of many alike, the first few."""
        for changed, part in enumerate(callback["inputs"]):
            event = part["property"] in EVENTS
            for target in self._matching(parsed(part["id"]))[: None if event else 1]:
                for given in [1 if pressed else None] if event else self._values(target, part["property"]):
                    yield self._request(callback, changed, target, given)


def crawl(client, addresses):
    """A view of each address, and of the tabs that the first page of each kind links to."""
    waiting, tabs = list(addresses), set()
    while waiting:
        view = View(client, waiting.pop(0))
        yield view
        for link in filter(lambda link: "?tab=" in link, view.links):
            if (kind := re.sub(r"[0-9a-f]{12}", "", link)) not in tabs:
                tabs.add(kind)
                waiting.append(link)
