"""How good a panel is, against what, and on which assay, in plain sentences."""

from cpgdash.analysis.checks import PermutationCheck
from cpgdash.analysis.results.decision import Decision
from cpgdash.analysis.results.headline import assay_sentence, batches_sentence, rivals_sentence, uncut_sentence
from cpgdash.analysis.results.summary import Summary
from cpgdash.errors import counted, joined, listed
from cpgdash.evaluation.decisions import PerThousand
from cpgdash.evaluation.formats import PERCENT
from cpgdash.report.answer.evidence import Evidence

_MOST_CLASSES_NAMED = 3


def _two_classes(decision: Decision) -> list[str]:
    found, cleared = (PERCENT.figure(share["estimate"]) for share in (decision.sensitivity, decision.specificity))
    opening = f"{decision.rule}, it" if decision.has_threshold else "It"
    sentences = [
        f"{opening} finds {found} of '{decision.positive}' (sensitivity) and clears {cleared} of "
        f"'{decision.negative}' (specificity)."
    ]
    if decision.prevalence_given:
        worst = PerThousand.at(decision.prevalence, decision.sensitivity["low"], decision.specificity["low"])
        sentences.append(
            f"Where {100 * decision.prevalence:.3g}% of people are '{decision.positive}', "
            f"{PERCENT.figure(decision.positive_predictive_value)} of its positive calls are right, or at worst "
            f"{PERCENT.figure(worst.positive_predictive_value)}."
        )
    return sentences


def _in_practice(summary: Summary) -> list[str]:
    if summary.decision and summary.headline_is_formula:
        return _two_classes(summary.decision)
    shares = {name: share["estimate"] for name, share in summary.sensitivities.items()}
    if not shares:
        return [summary.metric.in_practice(summary.score["estimate"])]
    found = {name: f"{PERCENT.figure(share)} of '{name}'" for name, share in shares.items()}
    if len(found) <= _MOST_CLASSES_NAMED:
        return [f"It finds {joined(found.values())}."]
    worst = min(shares, key=shares.__getitem__)
    if shares[worst] == max(shares.values()):
        return [f"It finds {PERCENT.figure(shares[worst])} of each of the {len(found)} classes."]
    return [f"Of {len(found)} classes it does worst on '{worst}', and finds {PERCENT.figure(shares[worst])} of those."]


def _tested(evidence: Evidence) -> str:
    summary, units = evidence.summary, [unit for unit in evidence.result.units if unit.validates]
    tested = counted(len({sample for unit in units for sample in unit.test}), "sample")
    if not summary.held_out:
        return f"That is on {tested}, and is not a fair test."
    if len(units) == 1:
        return f"That is on one hold-out of {tested}, which had no part in making the panel."
    return f"That is on {tested}, each tested by a panel made without it."


def how_good(evidence: Evidence) -> list[str]:
    summary = evidence.summary
    first, *more = _in_practice(summary)
    if first and summary.added_value:
        first = f"{first.removesuffix('.')}, given the covariates too."
    passed = [
        f"In {test.place}, it reaches {summary.metric.format.text(score)} on {test.validation.scored:,} samples."
        for test in evidence.outside_tests
        if test.validation.status == "pass" and (score := test.validation.score)
    ]
    return list(
        filter(None, [first, _tested(evidence), *more, *passed, uncut_sentence(summary), batches_sentence(summary)])
    )


def _against_chance(summary: Summary) -> str:
    test, chance = summary.check(PermutationCheck), summary.metric.format.figure(summary.chance)
    guessing = f"Guessing gives {chance}"
    if test.status != "pass" or test.data.p is None:
        return f"{guessing}."
    what, shuffles = "the CpGs' gain" if test.data.of_gain else "the result", counted(test.data.permutations, "run")
    luck = f"{what} is unlikely to be luck (p = {test.data.p:.2g})"
    return f"{guessing}, and {shuffles} on shuffled labels show that {luck}."


def _against_columns(evidence: Evidence) -> list[str]:
    summary, style, sentences = evidence.summary, evidence.summary.metric.format, []
    if added := summary.added_value:
        sentences.append(
            f"What is already known (the covariates) gives "
            f"{style.text(added.covariates)}. The CpGs alone give {style.text(added.panel)}."
        )
    if rival := rivals_sentence(summary, name_columns=evidence.named):
        return [*sentences, rival]
    if "rivals" not in summary.model_fields_set:
        return ["The earlier release that made this run did not compare it with the sample sheet's columns."]
    if added or not summary.beats_chance:
        return sentences
    later = evidence.result.settings.study.not_known_beforehand
    names = listed(later, most=3) if evidence.named else "those"
    besides = f", leaving aside {names} as not known beforehand" * bool(later)
    return [f"No single column of the sample sheet was found to do nearly as well{besides}."]


def compared_with(evidence: Evidence) -> list[str]:
    return [_against_chance(evidence.summary), *_against_columns(evidence)]


def on_the_assay(evidence: Evidence) -> list[str]:
    summary, own = evidence.summary, "The headline is for the assay that produced the data."
    if not summary.on_assay:
        return [own, "The earlier release that made this run did not simulate another."]
    if not summary.beats_chance:
        return [own, "Another assay would add its own error."]
    return list(filter(None, [own, assay_sentence(summary)]))
