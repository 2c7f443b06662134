"""The one thing to do next, which follows from the result."""

from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel

from cpgdash.analysis.checks import BatchCheck, PermutationCheck
from cpgdash.analysis.results.headline import covariates_in_words
from cpgdash.errors import counted
from cpgdash.report.answer.evidence import Evidence

USUAL_ASSAYS = 10
_MOST_ASSAYS = 50
_FAR_FEWER = 2 / 3  # of the panel's size
_NEAR = 1.5  # widths of the interval

Action = Literal[
    "see_check",
    "ask_again",
    "report",
    "adjust",
    "name_batch",
    "permute",
    "see_sizes",
    "cap_size",
    "open_sealed",
    "test_elsewhere",
    "order",
]


class NextStep(BaseModel, frozen=True):
    action: Action
    text: str
    about: str = ""  # the check to see, or the batch column to name


def _reasons_to_stop(evidence: Evidence) -> Iterator[NextStep]:
    summary, added = evidence.summary, evidence.summary.added_value
    if not summary.beats_chance:
        text = (
            "Do not build an assay on this panel. It takes more samples or another question: trying more settings "
            "would only find a lucky one."
        )
        yield NextStep(action="ask_again", text=text)
    if added and (not added.clear or evidence.status("chance") == "fail"):
        if summary.metric.is_clear_drop(added.combined["estimate"], added.covariates["estimate"]):
            text = "The gain would matter if it is real, but it takes more samples to show that. Report it as a lead."
            yield NextStep(action="report", text=text)
        text = f"Beside {covariates_in_words(added)}, these CpGs have not earned an assay. That is a finding to report."
        yield NextStep(action="report", text=text)
    if evidence.status("batch") == "fail":
        text = "Measure samples of every outcome in the same batches. Until then, no method can tell the two apart."
        yield NextStep(action="see_check", about="batch", text=text)
    for test in evidence.outside_tests:
        if test.validation.status != "pass":
            text = f"Before you build an assay, find out why the test in {test.place} did not pass."
            yield NextStep(action="see_check", about=test.check, text=text)


def _doubts_to_settle(evidence: Evidence) -> Iterator[NextStep]:
    summary, batches = evidence.summary, evidence.summary.check(BatchCheck).data
    if evidence.status("twins") == "warn":
        text = "Look at the samples that belong to one person, and run again with them kept together."
        yield NextStep(action="see_check", about="twins", text=text)
    rival, unnamed = summary.rival_to_adjust_for, batches.entangled and not evidence.result.settings.study.batch
    if rival and (rival is summary.rivals[0] or not unnamed):
        name = evidence.rival(rival, "the rival column")
        why = ", to see what is left to the CpGs" if rival.derived else ", if it would be known before the test"
        text = f"Run again with {name} as already known (a covariate){why}."
        yield NextStep(action="adjust", text=text)
    if unnamed:
        name = evidence.column(batches.worst.column, "the suspect column")
        text = f"Run again with {name} as the batch, to see whether the panel holds on a batch that it has not seen."
        yield NextStep(action="name_batch", about=batches.worst.column * evidence.named, text=text)


def _smaller_panels(evidence: Evidence) -> Iterator[NextStep]:
    """The size is chosen before the panel is tested outside the run, and from a curve that matches the headline."""
    summary, size = evidence.summary, len(evidence.summary.panel)
    if evidence.outside_tests:
        return
    if (curve := summary.size_curve) and curve.enough <= _FAR_FEWER * size and not summary.has_cut_off:
        reach = f"reach{'es' * (curve.enough == 1)} {summary.metric.format.text(curve.at(curve.enough))}"
        text = f"{counted(curve.enough, 'CpG')} may be enough, and {reach}. Choose the size before you test it further."
        yield NextStep(action="see_sizes", text=text)
    if size > _MOST_ASSAYS and not evidence.result.settings.selection.panel:
        yield NextStep(action="cap_size", text=f"{size:,} CpGs are too many for most labs to assay.")


def _confirmations(evidence: Evidence) -> Iterator[NextStep]:
    score, chance = evidence.summary.score, evidence.summary.chance
    test, near = evidence.summary.check(PermutationCheck), _NEAR * (score["high"] - score["low"])
    if test.status == "open" and (test.data.permutations or abs(score["estimate"] - chance) < near):
        yield NextStep(action="permute", text="Test whether luck could explain it, by running it on shuffled labels.")
    if evidence.tuning.sealed and not evidence.sealed_validation:
        sealed = counted(evidence.tuning.sealed, "sealed sample")
        text = f"If this is the run that you mean to report, test its panel on the {sealed}. That is fair only once."
        yield NextStep(action="open_sealed", text=text)
    if evidence.status("elsewhere") == "open":
        text = "Test the panel on samples from another study or lab, to see whether the figure holds there."
        yield NextStep(action="test_elsewhere", text=text)


def next_step(evidence: Evidence) -> NextStep:
    stages = (_reasons_to_stop, _doubts_to_settle, _smaller_panels, _confirmations)
    text = "The panel has held on another dataset. Build its assays, and compare them with the array on a few samples."
    return next((step for stage in stages for step in stage(evidence)), NextStep(action="order", text=text))
