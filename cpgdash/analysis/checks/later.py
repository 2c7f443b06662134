"""The two checks whose answer changes after the run has ended."""

from collections.abc import Mapping, Sequence
from typing import Any

from cpgdash.analysis.checks.base import Check, Status
from cpgdash.errors import counted

_WORST_FIRST = ("fail", "warn", "pass", "open")
_MANY_RUNS = 5


def holds_elsewhere(trials: Sequence[Mapping[str, Any]]) -> Check:
    """The worst trial speaks for all, so that a good one cannot hide it."""
    title = "Holds elsewhere"
    if not trials:
        return Check("elsewhere", title, "open", "Not tested yet: score the panel on a dataset that it has never seen.")
    worst = min(trials, key=lambda trial: _WORST_FIRST.index(trial["status"]))
    among = f", the weakest of {len(trials)} tests" if len(trials) > 1 else ""
    verdict = f"In '{worst['dataset']}'{among}, {worst['finding']}."
    return Check("elsewhere", title, worst["status"], verdict)


def not_tuned(run_id: str, *, tried: int, sealed: int, openings: Sequence[Mapping[str, Any]]) -> Check:
    """`tried` counts the runs on this dataset and outcome; `openings` are the dataset's, oldest first."""
    title, opened = "Not tuned into existence", [opening["run"] for opening in openings]
    verdict = f"{tried:,} runs were tried" if tried > 1 else "This is the only run tried"
    verdict += " on this dataset and outcome"
    status: Status = "warn" if tried >= _MANY_RUNS else "pass"
    if run_id in opened:
        outcome, others = openings[opened.index(run_id)]["outcome"], len(set(opened)) - 1
        status = "warn" if others and outcome["status"] == "pass" else outcome["status"]
        verdict += f"; in the sealed hold-out, {outcome['finding']}"
        verdict += f"; it was also opened for {counted(others, 'other run')}" if others else ""
        return Check("tuned", title, status, verdict + ".")
    if tried > 1:
        verdict += ", and the best of several always looks a little better than it is"
    if sealed:
        status = "warn" if status == "warn" else "open"
        verdict += f"; the hold-out of {counted(sealed, 'sealed sample')} has not been opened for this run"
        verdict += f", but was for {counted(len(opened), 'other')}" if opened else ""
    return Check("tuned", title, status, verdict + ".")
