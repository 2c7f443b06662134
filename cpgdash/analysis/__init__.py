"""Plan a run as units, execute the missing ones, and gather the result."""

from cpgdash.analysis.checks import Check, before_launch
from cpgdash.analysis.cost import Cost, estimate
from cpgdash.analysis.drafting import Draft, draft
from cpgdash.analysis.execution import execute
from cpgdash.analysis.gathering import gather
from cpgdash.analysis.plan import Plan, prepare
from cpgdash.analysis.progress import Progress
from cpgdash.analysis.result import Result
from cpgdash.analysis.running import complete, run
from cpgdash.analysis.study import Study
from cpgdash.analysis.warming import warm_up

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
    "prepare",
    "run",
    "warm_up",
]
