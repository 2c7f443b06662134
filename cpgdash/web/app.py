"""The app factory."""

import mimetypes

from dash import Dash
from flask import Flask

from cpgdash import jobs
from cpgdash.resources import ASSETS
from cpgdash.settings.labels import with_labels
from cpgdash.web import guard, idempotency, manual, router, routes, sign_in
from cpgdash.web.components import controls, form, progress
from cpgdash.web.context import notify, url, workspace
from cpgdash.web.frame import INDEX, frame
from cpgdash.workspace import Workspace
from cpgdash.workspace.faults import explain

LARGEST_REQUEST = 32 << 20  # uploads come in chunks of a quarter of this
# The Windows registry may name other types, which browsers refuse under nosniff.
MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".png": "image/png"}


def _show_error(error: Exception) -> None:
    notify(with_labels(explain(error, workspace().config)), error=True)


def create_app(home: Workspace, dispatcher: jobs.Dispatcher) -> Dash:
    """The dashboard over one workspace. `app.server` is its WSGI application."""
    for suffix, media_type in MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    server = Flask(__name__, static_folder=None)
    server.config["MAX_CONTENT_LENGTH"] = LARGEST_REQUEST
    server.jinja_env.globals["url"] = url
    app = Dash(
        __name__,
        server=server,  # type: ignore[arg-type]  # Dash takes a server here, but its annotation omits that
        title="cpgdash",
        update_title="",
        index_string=INDEX.replace("LOGO", f"{home.config.prefix}assets/logo.svg"),
        assets_folder=str(ASSETS),
        url_base_pathname=home.config.prefix,
        suppress_callback_exceptions=True,
        background_callback_manager=dispatcher.manager,
        on_error=_show_error,
        add_log_handler=False,
        use_async=False,
        enable_mcp=False,
        shared_storage=None,
    )
    server.extensions.update(workspace=home, dash=app)
    app.layout = frame
    dispatcher.register(app)
    sign_in.register(app, home)
    idempotency.register(app, home)
    for part in (routes, manual, controls, form, progress, router, guard):
        part.register(app)
    return app
