"""`cpgdash serve`: the dashboard."""

from pathlib import Path
from typing import Annotated

from typer import Option

Home = Annotated[Path | None, Option(help="The folder that holds the datasets, runs and accounts.", file_okay=False)]


def serve(
    host: Annotated[str | None, Option(help="The address to listen on.", show_default="127.0.0.1")] = None,
    port: Annotated[int | None, Option(help="The port to listen on; 0 for any free one.", show_default="8050")] = None,
    home: Home = None,
    browser: Annotated[bool, Option(help="Open the dashboard in a browser.")] = True,
) -> None:
    """Start the dashboard."""
    from cpgdash.web import serving
    from cpgdash.workspace import load_config

    serving.serve(load_config(host=host, port=port, home=home), browser=browser)
