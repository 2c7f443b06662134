"""Held-out accuracy by panel size: balanced accuracy, or the mean absolute error of a numeric outcome.

python -m benchmarks.accuracy [SUITE ...] [--sizes 5 10] [--method NAME] [--set SECTION.KEY=VALUE] [--lasso]
"""

import argparse
import os
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

import cpgdash
from benchmarks.accuracy.lasso import lasso_scores
from benchmarks.accuracy.suites import Suites, Task
from cpgdash.settings import assignment

SUITES = ("given", "fresh", "other", "small", "numeric", "simulated")
SHARED = Path(os.environ.get("CPGDASH_SHARED", Path(__file__).parents[3] / "shared"))
COLUMNS = ["task", "selector", "cpgs", "score"]


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suites", nargs="*", choices=SUITES, default="given")
    parser.add_argument("--sizes", nargs="+", type=int, default=[5, 10])
    parser.add_argument("--method", default="compact")
    parser.add_argument("--preset")
    parser.add_argument("--set", action="append", default=[], metavar="SECTION.KEY=VALUE")
    parser.add_argument("--tasks", nargs="+", help="only these tasks")
    parser.add_argument("--lasso", action="store_true", help="also score scikit-learn's lasso on the same splits")
    parser.add_argument("--seed", type=int, default=0, help="of the runs, and so of the folds that they draw")
    parser.add_argument("--draws", type=int, default=6, help="per task, in the small and simulated suites")
    parser.add_argument("--cpgs", type=int, default=450_000, help="of a simulated array")
    parser.add_argument("--cohorts", type=Path, default=SHARED / "data")
    parser.add_argument("--threads", type=int)
    return parser.parse_args()


def measure(task: Task, options: argparse.Namespace) -> Iterator[tuple[str, str, int, float]]:
    """One whole run per size, with the headline model alone."""
    overrides = dict(map(assignment, options.set))
    for size in options.sizes:
        result = cpgdash.run(
            task.dataset,
            method=options.method,
            max_cpgs=size,
            seed=options.seed,
            preset=options.preset,
            settings={"models.compare": []} | task.settings | overrides,
            threads=options.threads,
        )
        yield task.name, options.method, size, result.score["estimate"]
    if options.lasso:
        for size, score in lasso_scores(task.dataset, result, options.sizes).items():
            yield task.name, "scikit-learn lasso", size, score


def stored_peers(cohorts: Path, measured: pd.DataFrame) -> pd.DataFrame:
    peers = pd.read_csv(cohorts / "peer_scores.csv").rename(columns={"balanced_accuracy": "score"})
    return peers.loc[(peers["classifier"] == "logistic") & peers["task"].isin(measured["task"]), COLUMNS]


def table(scores: pd.DataFrame, *, with_mean: bool) -> str:
    """Markdown, with a row per selector and size, and a column per task."""
    wide = scores.pivot_table("score", ["cpgs", "selector"], "task", sort=False)
    wide = wide.sort_index(level="cpgs", sort_remaining=False, kind="stable")
    if with_mean:
        wide["mean"] = wide.mean(axis=1)
    rows = [["CpGs", "Selector", *wide.columns], ["---"] * (wide.shape[1] + 2)]
    rows += [[str(size), name, *(f"{score:.3f}" for score in row)] for (size, name), row in wide.iterrows()]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def main() -> None:
    options = parse()
    suites = Suites(options.cohorts, options.draws, options.cpgs)
    for name in [options.suites] if isinstance(options.suites, str) else options.suites:
        tasks = (task for task in getattr(suites, name)() if not options.tasks or task.name in options.tasks)
        scores = pd.DataFrame([row for task in tasks for row in measure(task, options)], columns=COLUMNS)
        if name == "given":
            scores = pd.concat([scores, stored_peers(options.cohorts, scores)])
        print(f"\n{name}\n\n{table(scores, with_mean=name != 'numeric')}", flush=True)


if __name__ == "__main__":
    main()
