"""`cpgdash user`: the accounts that may sign in."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from cpgdash.cli.serve import Home

if TYPE_CHECKING:
    from cpgdash.workspace import Workspace

users = typer.Typer(help="Add, list and remove the accounts that may sign in.", no_args_is_help=True)
Name = Annotated[str, Argument(help="The name to sign in with.")]


def _workspace(home: Path | None) -> "Workspace":
    from cpgdash.workspace import Workspace, load_config

    return Workspace(load_config(home=home))


def _password() -> str:
    """Never an option, which other people could read in the list of processes."""
    if not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n")
    return typer.prompt("Password", hide_input=True, confirmation_prompt=True)


@users.command()
def add(
    name: Name,
    admin: Annotated[bool, Option("--admin", help="May change the annotation. The first account always may.")] = False,
    home: Home = None,
) -> None:
    """Add an account. The first one turns sign-in on. The password is asked for, or read from a pipe."""
    user = _workspace(home).accounts.add(name, _password(), admin=admin)
    typer.echo(f"Added {user.name}{', an administrator' if user.admin else ''}. Everyone has to sign in.")


@users.command()
def password(name: Name, home: Home = None) -> None:
    """Set a new password, which also ends that person's sessions."""
    _workspace(home).accounts.set_password(name, _password())
    typer.echo(f"{name} has a new password.")


@users.command()
def remove(name: Name, home: Home = None) -> None:
    """Remove an account. Its datasets and runs stay, for an account of the same name."""
    _workspace(home).accounts.remove(name)
    typer.echo(f"Removed {name}. Their datasets and runs are kept.")


@users.command("list")
def list_users(home: Home = None) -> None:
    """List the accounts."""
    for user in _workspace(home).accounts.users():
        typer.echo(f"{user.name}{' (administrator)' if user.admin else ''}")
