"""The form's estimate of a run's time beside the CPU time that it takes: `python -m benchmarks.estimates`."""

import time
from typing import Any

from cpgdash import analysis
from cpgdash.analysis.execution.cost import START_SECONDS
from cpgdash.settings import PRESETS, resolve
from cpgdash.simulation import simulate

ONCE = {"validation.repeats": 1}
RUNS: list[tuple[str, int, int, dict[str, Any]]] = [
    ("Defaults", 2_000, 36, {}),
    ("Defaults", 200_000, 120, {}),
    ("Defaults, one repeat", 10_000, 900, ONCE),
    ("30 permutations", 50_000, 90, ONCE | {"validation.permutations": 30}),
    ("19 permutations, a whole array", 800_000, 200, ONCE | {"validation.permutations": 19}),
    ("19 permutations, a number", 400_000, 300, ONCE | {"validation.permutations": 19, "study.target": "age"}),
    ("99 permutations", 2_000, 600, ONCE | {"validation.permutations": 99}),
    ("Leave one subject out", 20_000, 90, {"validation.scheme": "leave_one_out"}),
    ("A number", 50_000, 240, {"study.target": "age"}),
    ("Rank-sum test", 100_000, 120, ONCE | {"filter.test": "rank_sum"}),
    ("Genetic", 10_000, 300, ONCE | {"selection.method": "genetic"}),
    ("Forest elimination", 10_000, 120, ONCE | {"selection.method": "forest"}),
    ("valavanis-genetic", 50_000, 120, PRESETS["valavanis-genetic"].values),
    ("valavanis-ontology", 100_000, 60, PRESETS["valavanis-ontology"].values),
    ("chalkidis-forest, one repeat", 50_000, 48, PRESETS["chalkidis-forest"].values | ONCE),
]


def main() -> None:
    analysis.warm_up()
    print("| Run | CpGs x samples | Estimate, s | CPU time, s | Ratio |\n|---|---|---|---|---|")
    for name, cpgs, samples, values in RUNS:
        dataset = simulate(cpgs=cpgs, samples=samples, signal="weak").dataset
        values = {"study.target": "group", "study.subject": "pair"} | values
        estimate = analysis.estimate(analysis.draft(dataset, resolve(values)), threads=1).seconds - START_SECONDS
        start = time.process_time()
        analysis.run(dataset, settings=values, threads=1)
        taken = time.process_time() - start
        print(f"| {name} | {cpgs:,} x {samples} | {estimate:.1f} | {taken:.1f} | {estimate / taken:.2f} |", flush=True)


if __name__ == "__main__":
    main()
