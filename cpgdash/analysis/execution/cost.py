"""Roughly what a run will take, before it is launched.

Each stage's operations are counted, at rates in nanoseconds that were fitted to CPU times on one core.
`python -m benchmarks.estimates` sets the sums beside real runs.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import ceil, log2
from typing import Any

from cpgdash.analysis.execution.fold import CURVE_SIZES
from cpgdash.analysis.execution.loop import FILTERED_TOGETHER, SIFTED_TOGETHER
from cpgdash.analysis.execution.permutation import folds_per_round
from cpgdash.analysis.planning.drafting import Draft
from cpgdash.analysis.planning.units import turns_left_out
from cpgdash.filtering import worth_a_pilot
from cpgdash.filtering.candidates import MEMORY
from cpgdash.filtering.settings import BOOTSTRAP_TESTS, PAIRED_TESTS, RANK_TESTS
from cpgdash.filtering.statistics.block_statistics import Wanted
from cpgdash.models.forest.tree_types import tree_type
from cpgdash.parallel import thread_count
from cpgdash.selection import SELECTORS
from cpgdash.selection.forest import step_sizes, steps_to_grow

START_SECONDS = 1.0  # for a job to start, and its result to be drawn
_BASE_BYTES = 400e6
_BYTES_PER_CANDIDATE_VALUE = 20
_UNIT = 8e6  # storing a unit, and scoring it when the result is gathered
_USUAL_PANEL = 50  # from a selector without a cap
_BASELINE_FITS = 4  # of the formula in each permuted fold, besides the panel's, if there are covariates
_PASSING = 0.05  # the share of CpGs that a p or q threshold is taken to pass, until it has been measured


@dataclass(frozen=True)
class Cost:
    seconds: float
    bytes: float  # besides the mapped matrix


@dataclass(frozen=True)
class _Size:
    samples: int  # in training
    classes: int  # 0 for a numeric outcome
    candidates: int
    panel: int
    final: bool = False  # the final panel's diagnostics are measured too

    @property
    def comparisons(self) -> int:
        return self.classes if self.classes > 2 else 1


def _tree(size: _Size, cpgs: int, factor: float = 1) -> float:
    tried = factor * tree_type(size.classes).default_mtry(cpgs)
    return size.samples * log2(size.samples) * (18 + (0.55 if size.classes else 0.35) * tried)


def _compact(size: _Size, _: Any) -> float:
    per_candidate = (10 + 0.1 * size.samples) * max(3, size.comparisons)
    return max(size.panel, CURVE_SIZES) * (4e4 + min(size.candidates, 5000) * per_candidate)


def _genetic(size: _Size, settings: Any) -> float:
    per_panel = 5e3 + 150 * size.panel + size.samples**2 * (0.27 + 0.005 * size.panel)
    return settings.population * (settings.generations + 1) * per_panel


def _elimination(size: _Size, settings: Any) -> float:
    sizes, cap = step_sizes(size.candidates, settings.drop_share), max(size.panel, CURVE_SIZES)
    first, *grown = steps_to_grow(sizes, cap, size.classes, settings, explain=size.final)
    trees = [(first, settings.first_trees), *((cpgs, settings.trees) for cpgs in grown)]
    return 20 * first * size.samples + sum(count * _tree(size, cpgs, settings.mtry_factor) for cpgs, count in trees)


def _neural_net(size: _Size, settings: Any) -> float:
    hidden = settings.hidden_units or (size.panel + size.classes) / 2
    per_unit = min(0.08 * size.panel, 3 + 0.013 * size.samples) + 0.1 * size.classes  # on the weights, or on the sums
    epochs = min(settings.epochs, 150) if size.panel > size.samples else settings.epochs  # such a net soon fits exactly
    return epochs * size.samples * (50 + per_unit * hidden)


# One fit, from its size and its own settings. A selector or a model that is not here gets the two defaults below.
_HINTS: dict[str, Callable[[_Size, Any], float]] = {
    "compact": _compact,
    "genetic": _genetic,
    "forest": _elimination,
    "ontology": lambda size, _: 1e7 + 1.1e4 * size.candidates,
    "cox": lambda size, _: 2e6 + 30 * size.samples * size.panel,
    "neural_net": _neural_net,
    "random_forest": lambda size, settings: settings.trees * _tree(size, size.panel) * (7 if size.final else 1),
}


def _any_selector(size: _Size, _: Any) -> float:
    return 1e7 + 300 * size.candidates * size.samples


def _any_model(size: _Size, _: Any) -> float:
    return 4e5 + 30 * size.samples * size.panel * size.comparisons


def _candidates(draft: Draft, comparisons: int) -> int:
    filters, probes = draft.settings.filter, len(draft.dataset.probes)
    kept = {
        "top": filters.top,
        "percent": probes * filters.percent / 100 * comparisons,
        "p": probes * max(_PASSING, filters.max_p * comparisons),
        "q": probes * max(_PASSING, filters.max_q**4),
    }[filters.keep]
    return probes if filters.test == "none" else min(probes, ceil(kept))


def _size(draft: Draft, candidates: int | None) -> _Size:
    choice, tested = draft.settings.selection, next(unit for unit in draft.units if unit.test)
    size = _Size(
        len(tested.training(draft.study)), len(draft.study.target.classes), len(choice.panel), len(choice.panel)
    )
    if choice.panel:
        return size
    kept = candidates or _candidates(draft, size.comparisons)
    usual = kept // 20 if choice.method == "ontology" else _USUAL_PANEL
    return replace(size, candidates=kept, panel=max(1, min(kept, choice.max_cpgs or usual)))


def _sifts(draft: Draft) -> bool:
    return worth_a_pilot(draft.settings.filter, len(draft.dataset.probes))


def _gaps_per_cpg(draft: Draft) -> float:
    return draft.dataset.report.missing / len(draft.dataset.probes)


def _filtering(draft: Draft, size: _Size, sets: int) -> float:
    """For training sets that share a pass over the matrix."""
    filters = draft.settings.filter
    plain = filters.test not in (*RANK_TESTS, *PAIRED_TESTS)
    per_set = 10 + 0.02 * size.samples if plain else 15 + 0.25 * size.samples
    if _sifts(draft):
        per_set = 1 + (2 + 0.025 * size.samples) / size.comparisons
    if plain and (not size.classes or draft.study.covariates):  # products with the outcome or the covariates
        per_set += (3 + 0.02 * size.samples) * (1 + len(draft.study.covariates)) / size.comparisons
    per_set += min(1, _gaps_per_cpg(draft)) * (40 + 0.03 * size.samples) / size.comparisons
    if filters.test in BOOTSTRAP_TESTS:
        cut = Wanted.by(filters, len(draft.dataset.probes)).exact_up_to
        met = filters.resamples * min(1, cut * (2 + log2(1 / min(cut, 1))))  # on average, before a CpG is given up
        per_set += met * (0.6 + 0.025 * size.samples) * (1 if plain else 0.4)
    reading = len(draft.study) * ((0.7 if plain else 5) + 5 * min(1, _gaps_per_cpg(draft)))
    probes = 0 if draft.settings.selection.panel else len(draft.dataset.probes)
    return probes * (reading + sets * size.comparisons * per_set)


def _fits(draft: Draft, size: _Size, models: list[str]) -> float:
    return sum(_HINTS.get(name, _any_model)(size, draft.settings.of(name)) for name in models)


def _unit(draft: Draft, size: _Size, models: list[str]) -> float:
    method = draft.settings.selection.method
    choosing = _HINTS.get(method, _any_selector)(size, draft.settings.of(method))
    fetching = 5 * size.candidates * len(draft.study)
    return fetching + (0 if draft.settings.selection.panel else choosing) + _fits(draft, size, models)


def _work(draft: Draft, size: _Size) -> float:
    """Without the permutations."""
    validation, models, units = draft.settings.validation, draft.settings.models.compare, len(draft.units)
    curve = SELECTORS[draft.settings.selection.method].by_size * _fits(draft, replace(size, panel=10), models[:1])
    inner = sum(unit.kind == "inner" for unit in draft.units)
    folds = (units - inner - 1) * (_unit(draft, size, models) + CURVE_SIZES * curve) + units * _UNIT
    folds += inner * _unit(draft, size, models[:1])
    final = _unit(draft, replace(size, final=True, samples=len(draft.preview_samples)), models)
    left_out = validation.training_leave_one_out * turns_left_out(len(set(draft.study.families[draft.preview_samples])))
    final += 3e6 * size.panel + left_out * _fits(draft, size, models)
    return _filtering(draft, size, units) + folds + final


def _permutation_seconds(draft: Draft, size: _Size, threads: int) -> float:
    """Threads share a fold's arithmetic, but they take turns at its many short calls."""
    together, model = SIFTED_TOGETHER if _sifts(draft) else FILTERED_TOGETHER, draft.settings.models.compare[:1]
    fold = _filtering(draft, size, together) / together + _unit(draft, size, model)
    formula = _fits(draft, replace(size, panel=1), [draft.study.target.formula.name])
    calls = 5e6 + 5e3 * size.samples + formula * (1 + _BASELINE_FITS * bool(draft.study.covariates))
    return folds_per_round(draft) * max(fold / threads, calls) / 1e9


def permutation_seconds(draft: Draft, *, threads: int | None = None) -> float:
    """What one permutation would add."""
    return _permutation_seconds(draft, _size(draft, None), thread_count(threads))


def estimate(draft: Draft, *, threads: int | None = None, candidates: int | None = None) -> Cost:
    """Within a factor of about 3, on a present-day core. Give `candidates` if a preview has counted them."""
    size, threads = _size(draft, candidates), thread_count(threads)
    at_once = min(threads, len(draft.units) + draft.settings.validation.permutations)
    probes = len(draft.dataset.probes)
    per_set = Wanted.by(draft.settings.filter, probes).bytes_per_set(probes, draft.study.design())
    filtering = 0 if _sifts(draft) else min(MEMORY, per_set * len(draft.units))
    fitting = at_once * size.candidates * len(draft.study) * _BYTES_PER_CANDIDATE_VALUE
    shuffling = draft.settings.validation.permutations * _permutation_seconds(draft, size, threads)
    return Cost(START_SECONDS + _work(draft, size) / 1e9 / at_once + shuffling, _BASE_BYTES + max(filtering, fitting))
