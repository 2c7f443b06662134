"""Does the run do better than the same run on shuffled labels?"""

from typing import Literal

import numpy as np
from pydantic import BaseModel
from scipy.special import bdtrc

from cpgdash.analysis.checks.base import Check, Status
from cpgdash.analysis.execution.unit_results import PermutationResult
from cpgdash.analysis.planning.plan import Plan
from cpgdash.analysis.planning.units import permutation_units
from cpgdash.errors import counted
from cpgdash.evaluation.shuffling import permutation_p

_LEVEL = 0.05
_ENOUGH = 99  # with fewer shuffles, a count that a p of 0.05 could well give is no failure


class Permutations(BaseModel, frozen=True):
    p: float | None = None
    observed: float | None = None
    null: list[float] = []  # the scores of the shuffles that gave a panel
    permutations: int = 0
    of_gain: bool = False  # whether the scores are gains over the covariates


class PermutationCheck(Check, frozen=True):
    name: Literal["chance"] = "chance"
    title: str = "Better than chance"
    data: Permutations = Permutations()


def better_than_chance(plan: Plan) -> PermutationCheck:
    units = permutation_units(plan.settings.validation.permutations)
    if not (results := [PermutationResult.model_validate(plan.load(unit)) for unit in units]):
        verdict = "Not tested yet: the permutation test repeats the run on shuffled labels."
        return PermutationCheck(status="open", verdict=verdict)
    losses = np.array([np.inf if each.loss is None else each.loss - (each.baseline_loss or 0) for each in results])
    of_gain, metric = bool(plan.study.covariates), plan.study.target.metric
    p, shuffles = permutation_p(-losses[0], -losses[1:]), len(losses) - 1
    as_good = round(p * (shuffles + 1)) - 1
    matched = "added as much to the covariates" if of_gain else "did as well"
    verdict = f"{as_good or 'None'} of {counted(shuffles, 'run')} on shuffled labels {matched} (p = {p:.2g})"
    if results[0].samples < len(plan.study):
        verdict += f", tested on the {results[0].samples} paired samples because the others' labels cannot be shuffled"
    status: Status = "pass" if p <= _LEVEL else "fail"
    if p > _LEVEL and not as_good:
        status, verdict = "open", verdict + "; it takes at least 19 to tell"
    elif p > _LEVEL and shuffles < _ENOUGH and bdtrc(as_good - 1, shuffles, _LEVEL) > _LEVEL:
        status, verdict = "open", verdict + "; that is too close to call with so few"
    observed, *null = (
        None if np.isinf(loss) else -loss if of_gain else metric.from_loss(loss) for loss in losses.tolist()
    )
    data = Permutations(
        p=p,
        observed=observed,
        null=[score for score in null if score is not None],
        permutations=shuffles,
        of_gain=of_gain,
    )
    return PermutationCheck(status=status, verdict=verdict + ".", data=data)
