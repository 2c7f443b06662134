"""The run's own tables and settings, as files."""

import flask
from dash import Dash

from cpgdash.errors import InputError, listed
from cpgdash.web.context import access, route

FILES = {
    "predictions.csv": "Predictions per sample",
    "fold_panels.csv": "Each fold's panel",
    "settings.toml": "Settings file",
}


def register(app: Dash) -> None:
    @route(app, "/runs/<run_id>/files/<name>")
    def result_file(run_id: str, name: str) -> flask.Response:
        result = access().run(run_id).result()
        if name not in FILES:
            raise InputError(f"A run has no such file. It has {listed(FILES)}.")
        return flask.send_file(result.folder / name, as_attachment=True)
