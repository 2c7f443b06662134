"""`cpgdash simulate`: write a made-up study."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option


def simulate(
    out: Annotated[Path, Argument(help="The folder for betas.csv, samples.csv and truth.csv.", file_okay=False)],
    cpgs: Annotated[int, Option(help="Rows of the matrix.")] = 20_000,
    samples: Annotated[int, Option(help="People. Each chip's control sample comes on top.")] = 120,
    classes: Annotated[int, Option(help="The controls, and the diseases.")] = 3,
    paired: Annotated[bool, Option(help="Match each patient with a control.")] = True,
    chips: Annotated[bool, Option(help="Chips of ten people and a control DNA, each with its own error.")] = True,
    signal: Annotated[str, Option(help="The planted effects: strong, weak or none.")] = "strong",
    markers: Annotated[int, Option(help="CpGs planted for each disease, and for age.")] = 20,
    missing: Annotated[float, Option(help="The share of values that are missing.")] = 0.0,
    seed: Annotated[int, Option(help="One seed gives one study.")] = 0,
) -> None:
    """Write a simulated study of any size, with planted markers."""
    from rich.console import Console
    from rich.progress import Progress

    from cpgdash.simulation import Recipe, write_study

    recipe = Recipe(
        cpgs=cpgs,
        samples=samples,
        classes=classes,
        paired=paired,
        chips=chips,
        signal=signal,
        markers=markers,
        missing=missing,
        seed=seed,
    )
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Simulating", total=1)
        matrix, sheet = write_study(recipe, out, report=lambda share: progress.update(task, completed=share))
    typer.echo(f"Wrote a simulated study: {matrix} and {sheet}. Its outcomes are the columns 'group' and 'age'.")
