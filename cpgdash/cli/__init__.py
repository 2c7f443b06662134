"""The command line. Each command imports what it needs when it runs, so that `--help` is instant."""

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

import typer

from cpgdash.cli.annotate import annotate
from cpgdash.cli.backup import backup
from cpgdash.cli.bridge import bridge
from cpgdash.cli.inspect import inspect
from cpgdash.cli.predict import predict
from cpgdash.cli.replay import replay
from cpgdash.cli.report import report
from cpgdash.cli.run import run
from cpgdash.cli.serve import serve
from cpgdash.cli.simulate import simulate
from cpgdash.cli.users import users
from cpgdash.cli.validate import validate
from cpgdash.cli.worker import worker
from cpgdash.errors import InputError

app = typer.Typer(
    help="Find a small, honestly validated CpG panel. Without a command, it starts the dashboard.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.callback()
def _commands() -> None:
    pass


app.command()(serve)
app.command()(inspect)
app.command()(run)
app.command()(predict)
app.command()(validate)
app.command()(bridge)
app.command()(report)
app.command()(replay)
app.command()(annotate)
app.command()(simulate)
app.command()(backup)
app.command()(worker)
app.add_typer(users, name="user")


@contextmanager
def _signals_as_exits() -> Iterator[None]:
    """Let SIGTERM and SIGHUP end a command as Ctrl-C does, so that its temporary copy of the data is removed."""
    ending = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    caught = [number for number in ending if signal.getsignal(number) == signal.SIG_DFL]  # nohup ignores SIGHUP

    def leave(received: int, frame: object) -> NoReturn:
        for number in caught:  # a closing terminal signals twice, and must not interrupt the removal
            signal.signal(number, signal.SIG_IGN)
        sys.exit(128 + received)

    for number in caught:
        signal.signal(number, leave)
    try:
        yield
    finally:
        for number in caught:
            if signal.getsignal(number) is leave:
                signal.signal(number, signal.SIG_DFL)


def main() -> None:
    # Collecting garbage during the imports, and again at exit, would take a third of a small command's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # Or each copy of OpenBLAS keeps every other core spinning for a tenth of a second after it is loaded or used.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
    if isinstance(sys.stdout, io.TextIOWrapper):  # on Windows, a pipe or file may lack letters of the user's labels
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = sys.argv[1:]
    if not arguments or (arguments[0].startswith("-") and arguments[0] != "--help"):
        arguments = ["serve", *arguments]
    try:
        with _signals_as_exits():
            app(arguments, prog_name="cpgdash")
    except InputError as fault:
        typer.echo(f"Error: {fault}", err=True)
        sys.exit(2)
    except OSError as fault:
        typer.echo(f"Error: {fault}. Check the path, its permissions and the free disk space.", err=True)
        sys.exit(2)
