"""`cpgdash run`: from files to a validated panel."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from cpgdash.cli.inspect import ReadOptions
from cpgdash.cli.progress import progress_bar

if TYPE_CHECKING:
    from cpgdash.analysis import Result

_MARKS = {"pass": "ok", "warn": "note", "fail": "FAILED", "open": "open"}


def _tell(result: "Result") -> None:
    from cpgdash.analysis.checks import PermutationCheck
    from cpgdash.analysis.results.headline import beside_headline

    typer.echo("\n".join([result.headline, *beside_headline(result.findings)]))
    typer.echo(f"\nOutcome: {result.target.described(result.study.outcome)}")
    typer.echo(f"Panel: {', '.join(result.panel)}\n")
    for check in result.findings.checks:
        typer.echo(f"[{_MARKS[check.status]}] {check.title}: {check.verdict}")
    if not result.findings.check(PermutationCheck).data.permutations:
        typer.echo("\nTo test it against chance, repeat this command with --permutations 99. Only the test is run.")
    typer.echo(f"\nThe files are in {result.folder}")


def run(
    matrix: Annotated[list[Path], Argument(help="The beta matrix; several are joined on their shared CpGs.")],
    out: Annotated[Path, Option(metavar="DIR", help="Where the result goes. An unfinished run there is resumed.")],
    samples: Annotated[list[Path] | None, Option(metavar="SHEET", help="The sample sheet; repeat for several.")] = None,
    target: Annotated[str | None, Option(metavar="COLUMN", help="The outcome to predict.")] = None,
    event: Annotated[
        str | None, Option(metavar="COLUMN", help="Whether the event was seen; the target is a time.")
    ] = None,
    covariates: Annotated[str | None, Option(metavar="COLUMN,...", help="What the clinic already knows.")] = None,
    scores: Annotated[
        list[Path] | None,
        Option("--score", metavar="FILE.csv", help="A published score's CpGs and weights, as a column."),
    ] = None,
    subject: Annotated[str | None, Option(metavar="COLUMN", help="The patient or matched pair.")] = None,
    batch: Annotated[str | None, Option(metavar="COLUMN", help="The plate, slide or centre.")] = None,
    method: Annotated[str | None, Option(help="compact (the default), genetic, forest or ontology.")] = None,
    max_cpgs: Annotated[int | None, Option(metavar="N", help="The largest panel: 10 by default, 0 for no cap.")] = None,
    repeats: Annotated[int | None, Option(metavar="N", help="Repeats of the cross-validation: 5 by default.")] = None,
    folds: Annotated[str | None, Option(metavar="COLUMN,...", help="Ready-made folds, one column a repeat.")] = None,
    permutations: Annotated[int | None, Option(metavar="N", help="Runs on shuffled labels: none by default.")] = None,
    seed: Annotated[int | None, Option(metavar="N", help="0 by default.")] = None,
    positive: Annotated[str | None, Option(metavar="CLASS", help="Of two classes, the one to be found.")] = None,
    specificity: Annotated[float | None, Option(metavar="S", help="Set the cut-off to hold it, such as 0.95.")] = None,
    sensitivity: Annotated[float | None, Option(metavar="S", help="Set the cut-off to hold it, such as 0.9.")] = None,
    prevalence: Annotated[float | None, Option(metavar="P", help="The share of positives among those tested.")] = None,
    threads: Annotated[int | None, Option(metavar="N", min=1, help="Every core by default.")] = None,
    preset: Annotated[
        str | None, Option(metavar="NAME", help="valavanis-genetic, valavanis-ontology or chalkidis-forest.")
    ] = None,
    settings: Annotated[Path | None, Option(metavar="FILE.toml", help="Settings, which beat the preset.")] = None,
    assignments: Annotated[
        list[str] | None, Option("--set", metavar="SECTION.KEY=VALUE", help="One setting, which beats the file.")
    ] = None,
    annotation: Annotated[
        Path | None, Option(metavar="DIR", exists=True, help="A workspace's annotation folder, with added manifests.")
    ] = None,
    read: ReadOptions = None,
) -> None:
    """Choose a CpG panel and measure its accuracy on held-out samples."""
    from cpgdash import analysis, derived, intake
    from cpgdash import annotation as annotations
    from cpgdash.cohort.outcome_column import refuse_forgotten_event
    from cpgdash.filtering.warming import try_filter
    from cpgdash.models.warming import compiling_meanwhile
    from cpgdash.settings import assignment, resolve, shorthand

    flags = shorthand(
        target=target,
        event=event,
        covariates=covariates,
        subject=subject,
        batch=batch,
        method=method,
        max_cpgs=max_cpgs,
        repeats=repeats,
        folds=folds,
        permutations=permutations,
        seed=seed,
        positive=positive,
        specificity=specificity,
        sensitivity=sensitivity,
        prevalence=prevalence,
    )
    resolved = resolve(dict(map(assignment, assignments or [])), flags, preset=preset, file=settings)
    with progress_bar() as show:
        with compiling_meanwhile(lambda stage: show(stage, 0), try_filter):
            known = annotations.load(annotation)
            dataset = intake.read(
                matrix,
                samples,
                options=intake.parse_options(read),
                manifests=known,
                threads=threads,
                report=lambda share, stage="Reading": show(stage, share),
            )
            dataset, overlaps = derived.with_scores(dataset, scores or [], known)
            refuse_forgotten_event(dataset.samples, resolved.study)
            plan = analysis.prepare(dataset, resolved, out, annotation=known)
        for note in [*overlaps, *plan.notes]:
            typer.echo(f"Note: {note}", err=True)
        result = analysis.complete(plan, threads=threads, watch=lambda now: show(now.stage, now.share))
    _tell(result)
