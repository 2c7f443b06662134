"""`cpgdash predict`: score new samples with a frozen panel."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from cpgdash.cli.inspect import ReadOptions
from cpgdash.errors import InputError, counted


def predict(
    panel: Annotated[Path, Argument(help="The panel.json of a run.")],
    matrix: Annotated[list[Path], Argument(help="The new samples' betas; several files are joined.")],
    out: Annotated[Path | None, Option(metavar="FILE.csv", help="Standard output by default.")] = None,
    read: ReadOptions = None,
) -> None:
    """Give each new sample a call and its probabilities."""
    from cpgdash import intake, panels, storage

    if out and out.resolve() in [path.resolve() for path in (panel, *matrix)]:
        raise InputError(f"--out would overwrite '{out}', which is one of the inputs. Name another file.")
    frozen = panels.load_panel(panel)
    calls = panels.score(frozen, intake.read(matrix, options=intake.parse_options(read), expected=frozen.probes))
    table = intake.to_csv(calls, index=True)
    if out:
        storage.write_text(out, table)
    else:
        typer.echo(table.encode(), nl=False)
    if marked := int((calls["note"] != "").sum()):
        typer.echo(f"Note: read the column 'note' for {marked:,} of {counted(len(calls), 'sample')}.", err=True)
