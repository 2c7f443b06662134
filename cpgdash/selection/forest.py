"""Forest elimination, as in varSelRF: drop the least important CpGs step by step, and keep the fewest that do well."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cpgdash.errors import InputError
from cpgdash.fields import Section, setting
from cpgdash.models.forest.tree_types import mean_loss, standard_error, tree_type
from cpgdash.selection.base import Problem, Selection, Selector
from cpgdash.training import Context

_IMPORTANCES_SHOWN = 30
_COSTLY_MTRY = 64
_COSTLY_STEPS_APART = 4


class EliminationSettings(Section):
    first_trees: int = setting(
        5000, "Trees in the first forest", "This forest ranks all the candidates.", ge=50, le=100_000
    )
    trees: int = setting(
        2000, "Trees in each later forest", "These measure the error as CpGs are dropped.", ge=50, le=100_000
    )
    drop_share: float = setting(
        0.2, "Share dropped at each step", "A smaller share tries more panel sizes, and takes longer.", ge=0.01, le=0.9
    )
    standard_errors: float = setting(
        1.0,
        "Tolerance, in standard errors",
        "Takes the fewest CpGs whose error is this close to the lowest. 0 takes the lowest error.",
        ge=0,
        le=10,
    )
    rerank: bool = setting(
        False, "Rank again at every step", "Slower, and more apt to fit the training samples' noise.", advanced=True
    )
    mtry_factor: float = setting(
        1.0,
        "Factor on the CpGs tried at each split",
        "Multiplies the usual number: the square root of the CpGs left, or a third of them for a numeric outcome.",
        advanced=True,
        gt=0,
        le=100,
    )


@dataclass(frozen=True)
class EliminationStep:
    cpgs: NDArray[np.intp]  # pinned first, then by importance
    error: float
    standard_error: float


def step_sizes(n_cpgs: int, drop_share: float, fewest: int = 2) -> list[int]:
    """The number of CpGs at each step.

    >>> step_sizes(14, 0.2)
    [14, 11, 9, 7, 6, 5, 4, 3, 2]
    """
    sizes = [n_cpgs]
    while sizes[-1] > fewest:
        sizes.append(max(fewest, sizes[-1] - max(1, round(drop_share * sizes[-1]))))
    return sizes


def tried_at_a_node(n_cpgs: int, n_classes: int, settings: EliminationSettings) -> int:
    return max(1, int(settings.mtry_factor * tree_type(n_classes).default_mtry(n_cpgs)))


def steps_to_grow(
    sizes: list[int], cap: int, n_classes: int, settings: EliminationSettings, *, explain: bool
) -> list[int]:
    """The `sizes` that get a forest. Later steps above the cap serve only the figure, which needs few costly ones."""

    def drawn(step: int, size: int) -> bool:
        cheap = tried_at_a_node(size, n_classes, settings) <= _COSTLY_MTRY
        return explain and (cheap or step % _COSTLY_STEPS_APART == 0)

    return [size for step, size in enumerate(sizes) if not step or size <= cap or settings.rerank or drawn(step, size)]


def choose(
    steps: list[EliminationStep], cap: int, standard_errors: float, least_error: float = 0
) -> tuple[int, int, float]:
    """Return the chosen step's index, the lowest error's index and the error limit, among steps within the cap.

    An error of 0 has a standard error of 0, and `least_error` stands in for it.
    """
    competing = [index for index, step in enumerate(steps) if len(step.cpgs) <= cap] or [len(steps) - 1]
    best = min(competing, key=lambda index: steps[index].error)
    limit = steps[best].error + standard_errors * (steps[best].standard_error or least_error)
    return max(index for index in competing if steps[index].error <= limit), best, limit


def select(problem: Problem, settings: EliminationSettings, context: Context) -> Selection:
    n_cpgs = problem.training.values.shape[1]
    cap = min(n_cpgs, problem.max_cpgs or n_cpgs)
    steps, importance = _eliminate(problem, settings, cap, context)

    def panel_within(size: int) -> NDArray[np.intp]:
        return steps[choose(steps, size, settings.standard_errors)[0]].cpgs[:size]

    one_miss = 1 / len(problem.training.outcome) if problem.stops and not problem.max_cpgs else 0
    chosen, best, limit = choose(steps, cap, settings.standard_errors, one_miss)
    diagnostics = _curve(steps) | {
        "measure": tree_type(problem.training.n_classes).measure,
        "standard_error": [step.standard_error for step in steps],
        "chosen": chosen,
        "best": best,
        "limit": limit,
        "max_cpgs": problem.max_cpgs,
        "importance": _most_important(importance, problem.training.probes),
    }
    by_size = tuple(panel_within(size) for size in range(1, cap + 1)) if problem.max_cpgs else ()
    return Selection(steps[chosen].cpgs, diagnostics, by_size)


def _eliminate(
    problem: Problem, settings: EliminationSettings, cap: int, context: Context
) -> tuple[list[EliminationStep], NDArray]:
    """Run the elimination. Returns its steps, and every candidate's importance in the first forest."""
    from cpgdash.models.forest.growing import grow
    from cpgdash.models.forest.layout import ranked

    training, data = problem.training, ranked(problem.training)
    cpgs = np.arange(len(data.values))
    sizes = step_sizes(len(cpgs), settings.drop_share, max(min(2, cap), len(problem.pinned)))
    sizes = steps_to_grow(sizes, cap, training.n_classes, settings, explain=context.explain)
    trees = [settings.first_trees] + [settings.trees] * (len(sizes) - 1)
    mtrys = [tried_at_a_node(size, training.n_classes, settings) for size in sizes]
    work = np.cumsum([0, *np.multiply(trees, np.add(mtrys, 10))])
    seed = int(context.rng.integers(2**63))
    steps: list[EliminationStep] = []

    def report(share: float) -> None:
        context.report(float(np.interp(len(steps) + share, range(len(work)), work / work[-1])), curve=_curve(steps))

    for size, n_trees, mtry in zip(sizes, trees, mtrys, strict=True):
        cpgs, ranking = cpgs[:size], settings.rerank or not steps
        own = replace(context, rng=np.random.default_rng([seed, size]), report=report)
        forest = grow(data, own, trees=n_trees, mtry=mtry, cpgs=cpgs, importance=ranking)
        if not steps:
            importance = forest.permutation_importance
        if ranking:
            cpgs = cpgs[np.lexsort((-forest.permutation_importance[cpgs], ~np.isin(cpgs, problem.pinned)))]
        steps.append(_scored(cpgs, forest.out_of_bag_losses(training.outcome)))
    report(0)
    return steps, importance


def _scored(cpgs: NDArray[np.intp], sample_losses: NDArray) -> EliminationStep:
    error = mean_loss(sample_losses)
    if error is None:
        raise InputError(
            "Forest elimination needs samples from more than one subject, so that each tree can leave some out. "
            "Check the subject column, or choose another method.",
            setting="study.subject",
        )
    return EliminationStep(cpgs, error, standard_error(sample_losses))


def _curve(steps: list[EliminationStep]) -> dict[str, Any]:
    return {"sizes": [len(step.cpgs) for step in steps], "error": [step.error for step in steps]}


def _most_important(importance: NDArray, probes: NDArray | None) -> dict[str, Any]:
    top = np.argsort(-importance, kind="stable")[:_IMPORTANCES_SHOWN]
    names = None if probes is None else probes[top].tolist()
    return {"columns": top.tolist(), "probes": names, "permutation": importance[top].tolist()}


SELECTOR = Selector(
    "forest",
    "Forest elimination",
    "Random forests drop the least useful CpGs step by step, and keep the fewest that still predict well.",
    select,
    EliminationSettings,
    numbers=True,
    by_size=True,
)
