"""The two demos, each one click from a result."""

import dash_mantine_components as dmc
from dash import MATCH, Dash, Input, Output, ctx, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from cpgdash.web.components import Topic, card, icon
from cpgdash.web.context import access, go_to, launch
from cpgdash.workspace import DEMOS

# Each demo's badge with a colour, and its button.
_WORDS = {
    "glioma": (("Real patients", "green"), "Run the glioma demo"),
    "simulated": (("Simulated", "yellow"), "Run the simulated demo"),
}
_OTHERS = {"survival": "Predict survival"}


def _demo(key: str) -> Component:
    (badge, colour), action = _WORDS[key]
    buttons = [
        dmc.Button(
            action,
            id={"demo": key, "wanted": "run"},
            leftSection=icon("play", size=14),
            variant="filled" if key == "glioma" else "default",
            size="xs",
            fz=13,
        ),
        *(
            dmc.Button(_OTHERS[other], id={"demo": key, "wanted": other}, variant="default", size="xs", fz=13)
            for other in DEMOS[key].others
        ),
        dmc.Button("See its data", id={"demo": key, "wanted": "data"}, variant="subtle", size="xs", fz=13),
    ]
    parts = [
        dmc.Group([dmc.Title(DEMOS[key].run_name, order=3, fz=15), dmc.Badge(badge, color=colour)], gap="xs"),
        dmc.Text(DEMOS[key].note, c="dimmed", fz=13),
        dmc.Group(buttons, gap="xs"),
    ]
    return html.Div(parts, className="home-demo", id=f"home-demo-{key}")


def layout() -> Component:
    return card(*map(_demo, DEMOS), title="Or try a demo", manual=Topic.DEMOS)


def register(app: Dash) -> None:
    button = {"demo": MATCH, "wanted": MATCH}

    @app.callback(
        Input(button, "n_clicks"), running=[(Output(button, "loading"), True, False)], prevent_initial_call=True
    )
    def start(clicks: int | None) -> None:
        pressed = ctx.triggered_id
        if not clicks or not isinstance(pressed, dict) or pressed["demo"] not in DEMOS:
            raise PreventUpdate
        demo, wanted = pressed["demo"], pressed["wanted"]
        item = access().demo(demo) if wanted == "data" else access().run_demo(demo, wanted)
        launch()
        go_to(item.path)
