"""A run for each filter, selector, kind of study and validation scheme, on a simulated study in matched pairs."""

from dataclasses import dataclass, field
from typing import Any

from cpgdash.settings import PRESETS

STUDY = {"study.target": "group", "study.subject": "pair"}
ONE_REPEAT = {"validation.repeats": 1}
HOLD_OUT = {"validation.scheme": "hold_out"}
DISEASES = ["disease_a", "disease_b"]


@dataclass(frozen=True)
class Case:
    """`changes` are to the default run: five repeats of five folds, and every model."""

    name: str
    changes: dict[str, Any] = field(default_factory=dict)
    recipe: dict[str, Any] = field(default_factory=dict)
    samples: range = range(10_000)  # the sizes of study that it suits
    more_columns: int = 0  # in the sample sheet, each of which is tried as a rival

    @property
    def settings(self) -> dict[str, Any]:
        return STUDY | self.changes


CASES = [
    Case("Default"),
    Case("A numeric outcome", {"study.target": "age"}),
    Case("A time to an event", {"study.target": "age", "study.event": "group", "study.event_values": DISEASES}),
    Case("Covariates", {"study.covariates": ["age", "sex"]}),
    Case("A cut-off", {"study.target": "sex", "decision.positive": "F", "decision.specificity": 0.7}),
    Case("50 more rival columns", more_columns=50),
    Case("Choosing for an assay", {"selection.assay": "sequencing"}),
    Case("A 400-CpG panel, one repeat", {"selection.max_cpgs": 400} | ONE_REPEAT),
    Case("With leave-one-batch-out", {"study.batch": "chip"}),
    Case("Hold-out", HOLD_OUT),
    Case("Leave one subject out", {"validation.scheme": "leave_one_out"}, samples=range(101)),
    Case(".632+ bootstrap, 50 resamples", {"validation.scheme": "bootstrap", "validation.resamples": 50}),
    Case("With 19 permutations", {"validation.permutations": 19}),
    *(Case(f"Filter {test}", {"filter.test": test}) for test in ("welch_t", "anova", "paired_t")),
    *(
        Case(f"Filter {test}, one repeat", {"filter.test": test} | ONE_REPEAT)
        for test in ("rank_sum", "signed_rank", "bootstrap_paired_t")
    ),
    Case("Filter bootstrap_t, hold-out", {"filter.test": "bootstrap_t"} | HOLD_OUT),
    Case("Technical correction and Scaled CV", {"filter.correct_chips": True, "filter.scaled_cv": True}),
    *(
        Case(f"Selector {method}, one repeat", {"selection.method": method} | ONE_REPEAT)
        for method in ("genetic", "forest", "ontology")
    ),
    Case(
        "Selector forest, numeric outcome, hold-out", {"selection.method": "forest", "study.target": "age"} | HOLD_OUT
    ),
    Case("Preset valavanis-ontology", PRESETS["valavanis-ontology"].values),
    Case("Preset valavanis-genetic", PRESETS["valavanis-genetic"].values, samples=range(101)),
    Case("Preset chalkidis-forest, one repeat", PRESETS["chalkidis-forest"].values | ONE_REPEAT, samples=range(101)),
    Case("5% missing", recipe={"missing": 0.05}),
    Case("13 classes", recipe={"classes": 13}, samples=range(100, 10_000)),
]
