"""Can I trust it? Each check gives a verdict in one sentence, and the numbers behind it."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from cpgdash.analysis.checks import batches
from cpgdash.analysis.checks.base import Check
from cpgdash.analysis.checks.chance import better_than_chance
from cpgdash.analysis.checks.samples import enough_samples
from cpgdash.analysis.checks.stable import stable
from cpgdash.analysis.checks.twins import not_twice
from cpgdash.analysis.headline import metric_of
from cpgdash.analysis.pool import Pool
from cpgdash.evaluation.metrics import calls

if TYPE_CHECKING:
    from cpgdash.analysis.drafting import Draft
    from cpgdash.analysis.plan import Plan

__all__ = ["Check", "after_run", "before_launch"]


def before_launch(draft: "Draft") -> list[Check]:
    return [batches.before_launch(draft), not_twice(draft)]


def after_run(plan: "Plan", pool: Pool, summary: Mapping[str, Any], betas: NDArray) -> list[Check]:
    predicted = calls(pool.scores(summary["primary"]))
    return [
        better_than_chance(plan),
        stable(summary, given=bool(plan.settings.selection.panel)),
        batches.after_run(plan, pool, summary["panel"], betas),
        not_twice(plan),
        enough_samples(plan.study, pool.held, predicted, summary[metric_of(plan.study)]),
    ]
