"""Do the gain's interval, its test and a threshold keep their promises? `python -m benchmarks.clinical`

Each study is simulated afresh, and the truth is the frozen panel's score on 4,000 more samples.
"""

import argparse
from itertools import product

import numpy as np
import pandas as pd

import cpgdash
from cpgdash import panels
from cpgdash.intake import Dataset, from_arrays
from cpgdash.parallel import thread_map
from cpgdash.values import to_beta

CPGS, FRESH = 1000, 4000
SETTINGS = {"models.compare": [], "filter.top": 200}


def cohort(samples: int, effect: float, rng: np.random.Generator) -> Dataset:
    """Age drives the disease, and 200 CpGs follow age. Five more follow the disease itself, by `effect`."""
    age, own = rng.normal(size=(2, samples))
    ill = age + 1.5 * own > 0
    m_values = rng.standard_normal((CPGS, samples), np.float32)
    m_values[100:300] += 1.5 * age
    m_values[:5] += effect * ill
    columns = {"group": np.where(ill, "case", "control"), "age": 50 + 10 * age, "sex": rng.choice(["f", "m"], samples)}
    sheet = pd.DataFrame(columns, index=[f"s{number}" for number in range(samples)]).astype(str)
    return from_arrays(to_beta(m_values), [f"cg{row:08d}" for row in range(CPGS)], sheet)


def _by_class(fresh: Dataset, predicted: object) -> pd.Series:
    return (fresh.samples["group"] == predicted).groupby(fresh.samples["group"]).mean()


def gain_study(seed: int, samples: int, effect: float) -> dict[str, float]:
    rng = np.random.default_rng(seed)
    dataset, fresh = cohort(samples, effect, rng), cohort(FRESH, effect, rng)
    result = cpgdash.run(dataset, target="group", covariates=["age", "sex"], settings=SETTINGS, seed=seed, threads=1)
    baseline = result.study.baseline(result.trained_on)
    alone = baseline.calls(np.empty((FRESH, 0)), panels.scoring.covariates_for(baseline, fresh.samples))
    truth = _by_class(fresh, panels.score(result.frozen, fresh)["predicted"]).mean()
    truth -= _by_class(fresh, result.target.shown(alone)).mean()
    gain = result.summary["added_value"]["gain"]
    return {
        "estimate": gain["estimate"],
        "truth": truth,
        "covers": gain["low"] <= truth <= gain["high"],
        "claimed": gain["low"] > 0,
    }


def threshold_study(seed: int, samples: int, effect: float) -> dict[str, float]:
    rng = np.random.default_rng(seed)
    dataset, fresh = cohort(samples, effect, rng), cohort(FRESH, effect, rng)
    result = cpgdash.run(dataset, target="group", specificity=0.95, repeats=2, settings=SETTINGS, seed=seed, threads=1)
    calls, decision = panels.score(result.frozen, fresh), result.summary["decision"]
    ill, probability = fresh.samples["group"] == "case", calls["probability_case"]
    auc = (probability.rank()[ill].mean() - (ill.sum() + 1) / 2) / (~ill).sum()
    return {
        "specificity on fresh samples": _by_class(fresh, calls["predicted"])["control"],
        "held-out specificity": decision["specificity"]["estimate"],
        "AUC covered": decision["auc"]["low"] <= auc <= decision["auc"]["high"],
        "confidence less accuracy": np.maximum(probability, 1 - probability).mean()
        - ((probability > 0.5) == ill).mean(),
    }


def permutation_study(seed: int, samples: int, effect: float) -> dict[str, float]:
    dataset = cohort(samples, effect, np.random.default_rng(seed))
    options = {"covariates": ["age", "sex"], "repeats": 1, "permutations": 19, "settings": SETTINGS}
    p = cpgdash.run(dataset, target="group", seed=seed, threads=1, **options).summary["permutation_p"]
    return {"p at most 0.05": p <= 0.05, "p at most 0.1": p <= 0.1, "p at most 0.5": p <= 0.5}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=200, help="for each question, and again without a true gain")
    parser.add_argument("--seed", type=int, default=1000)
    parser.add_argument("--only", default="", help="a word from the questions to ask")
    options = parser.parse_args()
    questions = {
        "A true gain": (gain_study, (0.6, 1.2)),
        "No true gain": (gain_study, (0.0,)),
        "A threshold for 95% specificity": (threshold_study, (0.0, 0.6, 1.2)),
        "The permutation test, without a true gain": (permutation_study, (0.0,)),
    }
    for title, (study, effects) in ((title, asked) for title, asked in questions.items() if options.only in title):
        kinds = list(product((70, 120, 240), effects))
        cases = [(options.seed + number, *kinds[number % len(kinds)]) for number in range(options.studies)]
        table = pd.DataFrame(thread_map(lambda case, study=study: study(*case), cases, 1)).astype(float)
        by_kind = table.groupby([f"{samples} samples, effect {effect}" for _, samples, effect in cases]).mean()
        print(f"\n{title}\n{pd.concat([by_kind, table.mean().to_frame('All').T]).round(3).to_string()}", flush=True)


if __name__ == "__main__":
    main()
