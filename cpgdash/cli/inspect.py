"""`cpgdash inspect`: how a matrix and its sample sheet are understood."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cpgdash.errors import InputError

if TYPE_CHECKING:
    from cpgdash.intake.report import Preview

ReadOptions = Annotated[
    list[str] | None,
    typer.Option(
        "--read",
        metavar="KEY=VALUE",
        help="Overrule how files are read; repeatable. Keys: orientation (cpgs_in_rows, samples_in_rows), values "
        "(beta, m, percent), id_column, keep_columns, drop_columns, detection_p, table, sheet_id_column, merge_labels.",
    ),
]


def inspect(
    matrix: Annotated[list[Path], typer.Argument(help="Matrix files, archives or folders; several are joined.")],
    samples: Annotated[Path | None, typer.Option(help="The sample sheet.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
    export: Annotated[Path | None, typer.Option(help="Write the betas as understood to this CSV file.")] = None,
    template: Annotated[Path | None, typer.Option(help="Write a sample sheet to fill in to this CSV file.")] = None,
    read: ReadOptions = None,
) -> None:
    """Print the import report: what was understood, and what was dropped, merged or renamed."""
    from cpgdash import intake, storage

    for output in filter(None, (export, template)):
        if output.exists() and any(
            given.exists() and output.samefile(given) for given in filter(None, [*matrix, samples])
        ):
            raise InputError(f"{output} is one of the input files. Write to another name.")
    dataset = intake.read(matrix, samples, options=intake.parse_options(read))
    if export:
        intake.export_betas(dataset, export)
    if template:
        storage.write_text(template, intake.to_csv(intake.sheet_template(dataset)))
    report = dataset.report
    if as_json:
        typer.echo(json.dumps(report.model_dump(mode="json"), indent=2))
    else:
        typer.echo("\n".join([*report.lines(), "", _table(report.preview)]))


def _table(preview: "Preview") -> str:
    import pandas as pd

    corner = pd.DataFrame(preview.betas, preview.probes, preview.samples, dtype=float)
    return str(corner.to_string(na_rep="NA", float_format="{:.4f}".format))
