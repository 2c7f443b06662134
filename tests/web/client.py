"""The dashboard without a browser: the requests that Dash's front end would send."""

import json
from functools import cached_property

import requests

PASSWORD = "a long test password"


def spelled(component_id):
    return (
        component_id
        if isinstance(component_id, str)
        else json.dumps(component_id, sort_keys=True, separators=(",", ":"))
    )


def parsed(component_id):
    return json.loads(component_id) if component_id.startswith("{") else component_id


def outputs_of(callback):
    """Its outputs in the form of its inputs."""
    names = [] if callback.get("no_output") else callback["output"].strip(".").split("...")
    return [dict(zip(("id", "property"), name.rsplit(".", 1), strict=True)) for name in names]


class Client(requests.Session):
    def __init__(self, url):
        super().__init__()
        self.url, self.trust_env = url, False
        self.headers["Connection"] = "close"

    def request(self, method, path, **options):
        return super().request(method, self.url + path, **options | {"allow_redirects": False})

    def sign_in(self, name, password=PASSWORD, **options):
        return self.post("/sign-in", data={"name": name, "password": password}, **options)

    @cached_property
    def callbacks(self):
        return [entry for entry in self.get("/_dash-dependencies").json() if not entry["clientside_function"]]

    def body(self, callback, value, *, ids=lambda pattern: pattern):
        """`value(id, property)` gives each input and state; `ids(pattern)` what a pattern stands for."""

        def filled(part, with_value):
            found, name = ids(parsed(part["id"])), part["property"]
            each = [
                {"id": one, "property": name} | ({"value": value(one, name)} if with_value else {})
                for one in (found if isinstance(found, list) else [found])
            ]
            return each if isinstance(found, list) else each[0]

        inputs, state = ([filled(part, True) for part in callback[role]] for role in ("inputs", "state"))
        outputs = [filled(part, False) for part in outputs_of(callback)]
        return {
            "output": callback["output"],
            "outputs": outputs if callback["output"].startswith("..") or not outputs else outputs[0],
            "inputs": inputs,
            "state": state,
            "changedPropIds": [f"{spelled(part['id'])}.{part['property']}" for part in inputs[:1] if "id" in part],
        }

    def call(self, body):
        return self.post("/_dash-update-component", json=body)

    def _answer(self, output, value, **options):
        [callback] = [entry for entry in self.callbacks if output in entry["output"]]
        response = self.call(self.body(callback, value, **options))
        response.raise_for_status()
        return json.dumps(response.json(), ensure_ascii=False)

    def page(self, address):
        """The layout at this address, as JSON."""
        path, _, search = address.partition("?")
        return self._answer("..page.children", lambda _, name: {"pathname": path, "search": search}.get(name))

    def act(self, item, action):
        """Press one of an item's buttons."""
        button = {"part": "action", "kind": item.kind, "item": item.id, "action": action}
        values = {"n_clicks": 1, "pathname": "/storage"}
        return self._answer(
            '"part":"action"', lambda _, name: values[name], ids=lambda found: found if found == "location" else button
        )
