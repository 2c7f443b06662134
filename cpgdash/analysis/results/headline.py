"""The result in one plain sentence, and the sentences that go with it."""

from typing import Literal, NamedTuple

from cpgdash.analysis.checks import BatchCheck
from cpgdash.analysis.execution.on_assay import DEPTHS, OnAssay
from cpgdash.analysis.results.added_value import AddedValue
from cpgdash.analysis.results.summary import Summary
from cpgdash.derived.blood import with_shares_as_one
from cpgdash.errors import counted, joined

_MOST_NAMED = 4


class Phrase(NamedTuple):
    text: str
    role: Literal["plain", "lead", "interval"] = "plain"


def _samples(summary: Summary) -> str:
    """What the figure was measured on, and so what to expect of it."""
    if summary.held_out:
        return "on new samples like these"
    why = "on samples that helped to choose the panel"
    if excluded := len(summary.excluded_miscalls):
        why = (
            f"after {counted(excluded, 'miscalled sample')} {'was' if excluded == 1 else 'were'} left out or relabelled"
        )
    return f"{why}, so expect worse on new ones"


def _caveats(summary: Summary) -> str:
    text = ""
    if not summary.headline_is_formula:
        own = summary.metric.format.figure(summary.models[summary.target.formula.name].headline["estimate"])
        text += f" That is with {summary.models[summary.primary].label}; the panel file's formula has {own}."
    if summary.no_call:
        text += f" Not counted: {counted(len(summary.no_call), 'sample')} with too many gaps for a call."
    return text


def covariates_in_words(added: AddedValue) -> str:
    names = with_shares_as_one(added.columns)
    return joined(names) if len(names) <= _MOST_NAMED else f"the {len(added.columns)} covariates"


def _with_covariates(summary: Summary, added: AddedValue) -> list[Phrase]:
    metric, style, size = summary.metric, summary.metric.format, len(summary.panel)
    known = covariates_in_words(added)
    panel, one = ("this CpG", "s") if size == 1 else (f"these {size:,} CpGs", "")
    both, gain = metric.stated(added.combined["estimate"]), added.gain
    alone = f"{known} alone reach{'es' * (len(added.columns) == 1)} {style.figure(added.covariates['estimate'])}"
    change = f"{style.difference(gain['estimate'])}{style.difference_unit} "
    if added.clear:
        opening = [
            Phrase(f"With {known}, {panel} ", "lead"),
            Phrase(f"reach{'e' * bool(one)}{one} {both}; {alone}: a gain of {change}"),
        ]
    else:
        lead = f"{panel[0].upper()}{panel[1:]} add{one} nothing clear to {known}. "
        opening = [Phrase(lead, "lead"), Phrase(f"Together they reach {both}; {alone}: a difference of {change}")]
    interval = Phrase(f"({style.difference(gain['low'])} to {style.difference(gain['high'])})", "interval")
    return [*opening, interval, Phrase(f", {_samples(summary)}.{_caveats(summary)}")]


def phrases(summary: Summary) -> list[Phrase]:
    metric, size = summary.metric, len(summary.panel)
    if summary.added_value:
        return _with_covariates(summary, summary.added_value)
    lead, clear = "This CpG" if size == 1 else f"These {size:,} CpGs", summary.beats_chance
    lead += f" do{'es' * (size == 1)} not clearly beat chance" * (not clear)
    return [
        Phrase(f"{lead}: ", "lead"),
        Phrase(f"{'expect ' * (summary.held_out and clear)}{metric.stated(summary.score['estimate'])} "),
        Phrase(f"({metric.format.ends(summary.score)})", "interval"),
        Phrase(f" {_samples(summary)}; {metric.baseline(summary.chance)}.{_caveats(summary)}"),
    ]


def _without_cut_off(summary: Summary, sentence: str) -> str:
    """For a figure that cannot be set beside a headline that uses a cut-off."""
    return f"{sentence}{' without the cut-off' * summary.has_cut_off}."


def uncut_sentence(summary: Summary) -> str | None:
    """The figure that those without the cut-off are to be compared with."""
    plain = summary.metric.format.figure(summary.robustness.undisturbed["estimate"])
    return f"Without the cut-off, the {summary.metric.name} is {plain}." if summary.has_cut_off else None


def rivals_sentence(summary: Summary, *, name_columns: bool = True) -> str | None:
    if not summary.rivals:
        return None
    best, *others = summary.rivals
    name = f"'{best.column}'" if name_columns else "One column of the sample sheet"
    name = f"'{best.column}', as estimated from the methylation," if best.derived else name
    how = "with the covariates" if summary.added_value else "alone"
    sentence = _without_cut_off(summary, f"{name} {how} reaches {summary.metric.format.text(best.score)}")
    if others and name_columns:
        close = joined(f"'{rival.column}'" for rival in others[:_MOST_NAMED])
        sentence += f" {close} also come{'s' * (len(others) == 1)} close to the panel."
    return sentence


def batches_sentence(summary: Summary) -> str | None:
    if not (score := summary.check(BatchCheck).data.across_batches):
        return None
    return _without_cut_off(
        summary,
        f"On a batch left out of training, the better guide to another lab, it reaches "
        f"{summary.metric.format.text(score)}",
    )


def assay_name(found: OnAssay) -> str:
    return f"sequencing at {found.reads:,} reads a CpG" if found.reads else "pyrosequencing"


def assay_sentence(summary: Summary) -> str | None:
    if not (found := summary.on_assay):
        return None
    metric, sentences = summary.metric, []
    if found.score:
        simulated = f"With simulated {assay_name(found)}, the {metric.name} is {metric.format.text(found.score)}"
        sentences.append(_without_cut_off(summary, simulated))
    if found.beats_chance:
        reads = f"about {found.reads_needed:,}" if found.reads_needed else f"more than {DEPTHS[-1]:,}"
        sentences.append(f"In simulation, sequencing needs {reads} reads a CpG to keep nearly all the accuracy.")
    return " ".join(sentences)


def beside_headline(summary: Summary) -> list[str]:
    """What the command line prints under the headline: a rival, other batches, the assay, a cut-off, a prevalence."""
    decision = summary.decision
    sentences = [uncut_sentence(summary), rivals_sentence(summary), batches_sentence(summary), assay_sentence(summary)]
    if decision and decision.has_threshold:
        sentences.append(decision.at_cut_off)
    if decision and decision.prevalence_given:
        sentences.append(decision.of_a_thousand(decision.prevalence))
    return [sentence for sentence in sentences if sentence]


def headline(summary: Summary) -> str:
    return "".join(phrase.text for phrase in phrases(summary))
