"""`cpgdash backup`: copy a workspace."""

from pathlib import Path
from typing import Annotated

import typer

from cpgdash.cli.serve import Home


def backup(target: Annotated[Path, typer.Argument(help="A new folder for the copy.")], home: Home = None) -> None:
    """Make a consistent copy of the workspace, also while the server runs."""
    from cpgdash.workspace import Workspace, load_config
    from cpgdash.workspace.backup import back_up

    back_up(Workspace(load_config(home=home), create=False), target)
    typer.echo(f"Copied the workspace to {target}. To use the copy: cpgdash serve --home {target}")
