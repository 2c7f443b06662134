"""Plan a run as units, execute the missing ones, and gather the result."""

from cpgdash.analysis.checks import Check, before_launch
from cpgdash.analysis.execution.cost import Cost, estimate, permutation_seconds
from cpgdash.analysis.execution.loop import execute
from cpgdash.analysis.execution.progress import Progress
from cpgdash.analysis.planning.drafting import Draft, draft
from cpgdash.analysis.planning.plan import Plan, prepare
from cpgdash.analysis.results.gathering import gather
from cpgdash.analysis.results.result import Result
from cpgdash.analysis.running import complete, run
from cpgdash.analysis.warming import warm_up
from cpgdash.cohort.study import Study

__all__ = [
    "Check",
    "Cost",
    "Draft",
    "Plan",
    "Progress",
    "Result",
    "Study",
    "before_launch",
    "complete",
    "draft",
    "estimate",
    "execute",
    "gather",
    "permutation_seconds",
    "prepare",
    "run",
    "warm_up",
]
