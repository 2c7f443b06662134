"""Putting the app behind a port."""

import atexit
import errno
import signal
import sys
import threading
import webbrowser
from contextlib import closing

from dash import Dash
from waitress import create_server

from cpgdash.errors import InputError
from cpgdash.jobs import Dispatcher
from cpgdash.web.app import LARGEST_REQUEST, create_app
from cpgdash.web.guard import refuse_open_server
from cpgdash.workspace import Config, Workspace
from cpgdash.workspace.faults import start_logging

THREADS = 12


def _assemble(config: Config) -> tuple[Dash, Dispatcher]:
    start_logging()
    home = Workspace(config)
    refuse_open_server(home)
    dispatcher = Dispatcher(home)
    atexit.register(dispatcher.close)
    return create_app(home, dispatcher), dispatcher


def wsgi_application(config: Config) -> Dash:
    """For another WSGI server. It must import this in each of its processes, and not fork afterwards."""
    app, dispatcher = _assemble(config)
    dispatcher.start()
    return app


def serve(config: Config, *, browser: bool) -> None:
    """Serve through waitress until stopped."""
    app, dispatcher = _assemble(config)
    try:
        server = create_server(
            app.server,
            host=config.host,
            port=config.port,
            threads=THREADS,
            connection_limit=400,
            max_request_body_size=LARGEST_REQUEST,
            clear_untrusted_proxy_headers=False,  # the guard reads them, and only from a trusted proxy
            ident="cpgdash",
        )
    except (OSError, ValueError) as error:
        taken = getattr(error, "errno", None) == errno.EADDRINUSE
        cause = "it is in use, perhaps by another cpgdash" if taken else str(error)
        raise InputError(
            f"Cannot listen on {config.host}, port {config.port}: {cause}. Choose another with --host or --port."
        ) from error
    host = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(
        config.host, f"[{config.host}]" if ":" in config.host else config.host
    )
    address = f"http://{host}:{getattr(server, 'effective_port', config.port)}{config.prefix}"
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    dispatcher.start()
    print(f"cpgdash is at {address} and keeps its data in {config.home}. Ctrl-C stops it.", flush=True)
    if browser:
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    with closing(dispatcher):
        server.run()
