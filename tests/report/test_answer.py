"""What the answer says, and which step it proposes, for each kind of result."""

from dataclasses import replace

import numpy as np
import pytest

from cpgdash.analysis.external.checks import holds_elsewhere, not_tuned
from cpgdash.analysis.external.records import StoredValidation
from cpgdash.analysis.external.validation import validate_on
from cpgdash.derived.tables import shipped
from cpgdash.evaluation.intervals import Interval
from cpgdash.figures.glance import at_a_glance
from cpgdash.figures.view import ResultView
from cpgdash.intake import from_arrays
from cpgdash.report import presentation
from cpgdash.report.answer import answer
from cpgdash.report.document import report_page
from tests.analysis.test_added_value import confounded
from tests.analysis.test_external_validation import OWN, cohort
from tests.report.studies import ages, contents_for
from tests.studies import changed, followed, made

UNTESTED = {"validation.permutations": 0}


def said(evidence):
    """All of the answer as one text, and the action that it proposes."""
    given = answer(evidence)
    parts = [*given.statements.values(), *(doubt.text for doubt in given.doubts), given.otherwise, given.next_step.text]
    return " ".join(parts), given.next_step.action


@pytest.fixture(scope="module")
def sound():
    published = {"selection.panel": list(OWN.probes[:9]), "selection.chosen_elsewhere": True}
    return contents_for(OWN, published | {"study.not_known_beforehand": ["score"]}, permutations=19)


def test_a_sound_result_has_no_doubt_and_reads_the_same_in_the_report_and_the_slides(sound):
    text, action = said(sound.evidence)
    assert action == "test_elsewhere"
    assert "on 45 samples, each tested by a panel made without it" in text
    assert "Guessing gives 33%, and 19 runs on shuffled labels" in text
    assert "leaving aside 'score' as not known beforehand" in text
    assert "No check raised a doubt. It has yet to be tested for a batch effect and on another dataset." in text
    given = answer(sound.evidence)
    for page in (report_page(sound), presentation.presentation_page(presentation.deck(sound), name="Slides")):
        assert all(words in page for words in (given.statements["On the assay"], given.otherwise, given.next_step.text))


def test_tests_outside_the_run_lead_to_the_order_sheet_or_stop_it(sound):
    def tried(name, other):
        validation = validate_on(sound.result, OWN, other, "label", np.arange(45))
        return StoredValidation(**dict(validation), id=name, dataset=name, dataset_id=name, at=0)

    def since(*validations, opened=None, runs=1, sealed=0, openings=(), named=True):
        tuned = not_tuned("own", tried=runs, sealed=sealed, openings=openings, outcome=opened)
        checks = [*sound.result.findings.checks, holds_elsewhere(validations), tuned]
        return said(
            replace(sound.evidence, checks=checks, validations=validations, sealed_validation=opened, named=named)
        )

    good, bad = tried("Oslo", cohort(1)), tried("Lima", changed(cohort(1), label=np.roll(OWN.samples["label"], 1)))
    text, action = since(good)
    assert action == "order" and "In 'Oslo', it reaches" in text
    text, action = since(good, bad)
    assert action == "see_check" and "In 'Lima', the weakest of 2 tests" in text and "Oslo" not in text
    assert "no better than guessing" in text and "No check raised" not in text
    assert "Lima" not in since(bad, named=False)[0]

    text, action = since(sealed=45, runs=7)
    assert action == "open_sealed" and "7 runs were tried" in text and "on the sealed hold-out" in text
    text, action = since(opened=good, sealed=45, runs=7, openings=["own", "other"])
    assert action == "test_elsewhere" and "In the sealed hold-out, it reaches" in text
    assert "also opened for 1 other run" in text and "7 runs" not in text
    assert since(opened=bad, sealed=45)[1] == "see_check"


@pytest.mark.parametrize(("permutations", "doubt"), [(0, "does not rule out"), (19, "Luck could explain it")])
def test_noise_is_called_noise_and_no_assay_is_proposed(permutations, doubt):
    contents = contents_for(made(["a", "b"] * 20, cpgs=60), permutations=permutations)
    text, action = said(contents.evidence)
    assert "not clearly beat chance" in contents.result.headline and "expect" not in contents.result.headline
    assert action == "ask_again" and doubt in answer(contents.evidence).doubts[0].text
    assert "reads a CpG" not in text and "No single column" not in text


def test_a_rival_is_named_and_once_adjusted_for_leaves_nothing_to_assay():
    plain, adjusted = (
        contents_for(confounded(0), {"study.covariates": known, "filter.top": 50} | UNTESTED) for known in ([], ["age"])
    )
    text, action = said(plain.evidence)
    assert action == "adjust" and "'age' alone reaches" in text and "mirror 'age', and add little" in text
    assert "'age'" not in said(replace(plain.evidence, named=False))[0]
    text, action = said(adjusted.evidence)
    assert (
        action == "report"
        and "What is already known (the covariates) gives" in text
        and "from the covariates alone" in text
    )
    assert "have not earned an assay" in text and "with the covariates" in presentation.overview(adjusted).measure
    assert all("with the covariates" in each.caption for each in adjusted.exhibits if each.topic == "accuracy")

    findings = adjusted.result.findings
    lead = {"combined": Interval(estimate=0.95, low=0.8, high=1), "gain": Interval(estimate=0.2, low=-0.01, high=0.4)}
    adjusted.result.findings = findings.model_copy(update={"added_value": findings.added_value.model_copy(update=lead)})
    assert "it takes more samples to show that" in said(adjusted.evidence)[0]


def test_cell_shares_are_called_estimates_and_named_as_one():
    reference, rng, ill = shipped("blood_450k"), np.random.default_rng(0), np.arange(60) % 2
    shares = np.array([rng.dirichlet([40 + 60 * each, 5, 5, 12, 8, 6]) for each in ill])
    betas = (reference.to_numpy() @ shares.T + rng.normal(0, 0.02, (len(reference), 60))).clip(0, 1)
    blood = from_arrays(betas.astype(np.float32), reference.index, made(["healthy", "sepsis"] * 30).samples)
    plain = contents_for(blood, UNTESTED)
    text, action = said(replace(plain.evidence, named=False))
    assert action == "adjust" and "'blood cell shares', as estimated from the methylation, alone reaches" in text
    adjusted = contents_for(blood, {"study.covariates": plain.result.findings.rivals[0].columns} | UNTESTED)
    assert "nothing clear to blood cell shares" in adjusted.result.headline


@pytest.mark.parametrize(
    ("strays", "action", "doubt"), [(3, "name_batch", "'plate' explains"), (0, "see_check", "may be seeing 'plate'")]
)
def test_a_batch_that_follows_the_outcome_is_no_covariate(strays, action, doubt):
    plate = ["p1"] * (20 - strays) + ["p2"] * 20 + ["p1"] * strays
    text, proposed = said(
        contents_for(made(["a"] * 20 + ["b"] * 20, cpgs=60, effect=2, plate=plate), UNTESTED).evidence
    )
    assert proposed == action and doubt in text and "mirror" not in text


def test_figures_that_ignore_a_cut_off_say_so_and_stay_out_of_the_glance():
    settings = {"decision.specificity": 0.9, "decision.positive": "b", "decision.prevalence": 0.02}
    contents = contents_for(
        made(["a", "b"] * 60, cpgs=60, effect=1), settings | {"models.compare": ["knn6"]} | UNTESTED
    )
    text, action = said(contents.evidence)
    assert "At the cut-off set for 90% specificity, it finds" in text and "Where 2% of people are 'b'" in text
    assert "Without the cut-off, the balanced accuracy is" in text and ") without the cut-off." in text
    assert action != "see_sizes"
    shown = {exhibit.name: exhibit for exhibit in contents.exhibits}
    for name in ("size_curve", "noise", "lost"):
        assert "cut-off is not used" in shown[name].caption and "without the cut-off" in shown[name].figure.to_json()
    assert "Only the headline's model uses the cut-off" in shown["scores"].caption
    rows = at_a_glance(ResultView(contents.result), {}).figure.layout.yaxis.ticktext
    assert rows == ("This panel", "Finds 'a'", "Finds 'b'")


@pytest.mark.parametrize(
    ("dataset", "settings", "words"),
    [
        (ages(), {}, "A prediction is off by"),
        (followed(), {"study.target": "months", "study.event": "dead"}, "it tells who has the event first"),
        (OWN, {"validation.scheme": "hold_out"}, "on one hold-out of 12 samples"),
        (OWN, {"selection.pinned": ["cg00000001"]}, "The figure is too good: CpGs were pinned"),
        (made([*"abcde"] * 6, cpgs=60, effect=2), {}, "Of 5 classes it does worst on"),
        (made(["a", "b"] * 6, cpgs=60, effect=4), {}, "There are too few samples"),
    ],
)
def test_each_kind_of_result_has_its_own_words(dataset, settings, words):
    contents = contents_for(dataset, settings | UNTESTED, target=settings.get("study.target", "label"))
    assert words in said(contents.evidence)[0]
