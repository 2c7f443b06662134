"""What is in doubt about a result, each doubt in a sentence of its own, and what has not been tested."""

from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel

from cpgdash.analysis.checks import BatchCheck, GapsCheck, PermutationCheck, SampleSizeCheck
from cpgdash.analysis.checks.sample_size import too_wide
from cpgdash.analysis.results.headline import assay_name
from cpgdash.errors import counted, joined, listed
from cpgdash.report.answer.evidence import Evidence


class Doubt(BaseModel, frozen=True):
    text: str
    check: str | None = None  # the one that holds its evidence
    status: Literal["warn", "fail"] = "warn"


def _fairness(evidence: Evidence) -> Iterator[Doubt]:
    summary = evidence.summary
    if summary.excluded_miscalls:
        yield Doubt(text="The figure is too good: samples that an earlier run got wrong were left out or relabelled.")
    elif not summary.held_out:
        yield Doubt(text="The figure is too good: CpGs were pinned or listed after a look at these same samples.")
    if evidence.status("twins") == "warn":
        text = "The figure may be too good: samples of one person were used both to train and to test."
        yield Doubt(text=text, check="twins")


def _luck(evidence: Evidence) -> Iterator[Doubt]:
    summary, test = evidence.summary, evidence.summary.check(PermutationCheck)
    if test.status == "fail":
        matched = "added as much to the covariates" if test.data.of_gain else "did as well"
        text = f"Luck could explain it: runs on shuffled labels too often {matched} (p = {test.data.p:.2g})."
        yield Doubt(text=text, check="chance", status="fail")
    elif test.status == "open" and test.data.permutations:
        shuffles = counted(test.data.permutations, "run")
        yield Doubt(text=f"Luck is not ruled out: {shuffles} on shuffled labels were too few to tell.", check="chance")
    elif not summary.metric.is_clearly_better(summary.score, summary.chance):
        yield Doubt(text="The interval does not rule out that the panel is no better than guessing.", check="chance")
    if summary.added_value and not summary.added_value.clear:
        yield Doubt(text="The figure may come from the covariates alone: the CpGs' gain could be nil.")


def _outside(evidence: Evidence) -> Iterator[Doubt]:
    for test in evidence.outside_tests:
        if (status := test.validation.status) != "pass":
            text = f"In {test.place}, {test.validation.finding}."
            yield Doubt(text=text, check=test.check, status="fail" if status == "fail" else "warn")


def _rival(evidence: Evidence) -> Iterator[Doubt]:
    summary = evidence.summary
    if rival := summary.rival_to_adjust_for:
        name, own = evidence.rival(rival, "a column of the sample sheet"), summary.robustness.undisturbed
        ahead = summary.metric.is_clearly_better(own, rival.score["estimate"])
        yield Doubt(text=f"The CpGs may largely mirror {name}{', and add little to it' * (not ahead)}.")


def _batches(evidence: Evidence) -> Iterator[Doubt]:
    summary, check = evidence.summary, evidence.summary.check(BatchCheck)
    data, usual = check.data, summary.robustness.undisturbed["estimate"]
    if check.status == "fail":
        name = evidence.column(data.worst.column, "the batch")
        text = f"The panel may be seeing {name} and not the outcome: no batch holds more than one outcome."
        yield Doubt(text=text, check="batch", status="fail")
        return
    if data.across_batches and summary.metric.is_clear_drop(usual, data.across_batches["estimate"]):
        yield Doubt(text="It does clearly worse on a batch that it was not trained on.", check="batch")
    if suspect := data.untested:
        name = evidence.column(suspect.column, "the batch")
        yield Doubt(
            text=f"It may be a batch effect: {name} explains {suspect.share:.0%} of the outcome.", check="batch"
        )
    if flagged := [entry for entry in data.cpgs if entry.follows]:
        columns = dict.fromkeys(name for entry in flagged for name in entry.follows)
        names = listed(columns, most=3) if evidence.named else "batch or sex"
        text = f"{len(flagged):,} of its CpGs follow{'s' * (len(flagged) == 1)} {names} more closely than the outcome."
        yield Doubt(text=text, check="batch")


def _tuning(evidence: Evidence) -> Iterator[Doubt]:
    tuning = evidence.tuning
    if evidence.sealed_validation and tuning.other_openings:
        others = counted(tuning.other_openings, "other run")
        yield Doubt(text=f"The sealed hold-out was also opened for {others}, so it is a less fair test.", check="tuned")
    elif tuning.many and not evidence.sealed_validation:
        text = f"{tuning.tried:,} runs were tried on this outcome, and the best of many looks better than it is."
        yield Doubt(text=text, check="tuned")


def _samples(evidence: Evidence) -> Iterator[Doubt]:
    summary, data = evidence.summary, evidence.summary.check(SampleSizeCheck).data
    if too_wide(summary.metric, summary.score, summary.chance):
        ends = summary.metric.format.ends(summary.score) + summary.metric.format.unit
        yield Doubt(text=f"There are too few samples: the true figure could be anywhere from {ends}.", check="samples")
    elif data.few:
        fewest = min(data.few, key=data.subjects.__getitem__)
        text = f"'{fewest}' has only {counted(data.subjects[fewest], 'tested subject')}"
        others = f", and is one of {len(data.few)} classes with too few" * (len(data.few) > 1)
        yield Doubt(text=f"{text}{others}.", check="samples")
    if data.suspects:
        yield Doubt(text=f"{counted(len(data.suspects), 'sample')} may be mislabelled.", check="samples")
    if evidence.status("gaps") == "warn":
        uncalled = summary.check(GapsCheck).data.no_call
        text = "The missing values follow the outcome, so the groups may have been measured differently."
        text = f"Gaps may bias the figure, and cost {counted(len(uncalled), 'sample')} a call." if uncalled else text
        yield Doubt(text=text, check="gaps")


def _assay(evidence: Evidence) -> Iterator[Doubt]:
    """Only of an assay that the run named."""
    found, metric = evidence.summary.on_assay, evidence.summary.metric
    if not found or not found.score or evidence.result.settings.selection.assay == "undecided":
        return
    if metric.is_clear_drop(found.array["estimate"], found.score["estimate"]):
        yield Doubt(text=f"It does clearly worse with simulated {assay_name(found)}.")


def _stability(evidence: Evidence) -> Iterator[Doubt]:
    if evidence.status("stable") == "warn":
        yield Doubt(text="Other samples would give other CpGs, so read little biology into this list.", check="stable")


def doubts(evidence: Evidence) -> list[Doubt]:
    """The gravest first."""
    sources = (_luck, _fairness, _outside, _rival, _batches, _tuning, _samples, _assay, _stability)
    return sorted((doubt for source in sources for doubt in source(evidence)), key=lambda doubt: doubt.status != "fail")


def untested(evidence: Evidence) -> str:
    """A sentence, or nothing."""
    ways = {
        "against luck": not evidence.summary.check(PermutationCheck).data.permutations,
        "for a batch effect": evidence.status("batch") == "open",
        "on the sealed hold-out": evidence.tuning.sealed and not evidence.sealed_validation,
        "on another dataset": evidence.status("elsewhere") == "open",
    }
    left = [way for way, is_open in ways.items() if is_open]
    return f"It has yet to be tested {joined(left)}." if left else ""
