"""What is shown of the finished runs. Each run goes by a letter."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from cpgdash.analysis import Result
from cpgdash.analysis.results import comparison
from cpgdash.analysis.results.comparison import Difference
from cpgdash.charts.bars import score_bars
from cpgdash.charts.style import plain
from cpgdash.errors import counted, joined
from cpgdash.evaluation.metric import Metric
from cpgdash.figures.comparison import differences, overlap
from cpgdash.web.components import Topic, card, graph, listing, note, table
from cpgdash.workspace import StoredRun


@dataclass(frozen=True)
class Compared:
    mark: str
    run: StoredRun
    result: Result


def _by_scale(runs: Sequence[Compared]) -> list[list[Compared]]:
    """Accuracies share an axis; errors only if they are of the same number."""
    groups: dict[Metric, list[Compared]] = {}
    for each in runs:
        groups.setdefault(each.result.findings.metric, []).append(each)
    return list(groups.values())


def _bars(runs: Sequence[Compared]) -> Component:
    findings = [each.result.findings for each in runs]
    chances = {round(each.chance, 6) for each in findings}
    labels = [
        f"{each.mark} · {each.run.name}"
        + " (with covariates)" * bool(own.added_value)
        + " (not held out)" * (not own.held_out)
        for each, own in zip(runs, findings, strict=True)
    ]
    metric, chance = findings[0].metric, chances.pop() if len(chances) == 1 else None
    bars = score_bars(labels, [each.score for each in findings], metric, chance=chance)
    if metric.sign < 0:
        bars.update_xaxes(title_text=f"{plain(metric.title)} (less is better)")
    return graph(bars, name="compared scores")


def scores(runs: Sequence[Compared]) -> Component:
    tasks = {(each.run.dataset.id, each.result.target) for each in runs}
    caution = "These runs differ in their dataset, outcome or classes, so they answer different questions."
    adjusted = [
        note([html.B(f"{each.mark}. "), each.result.headline]) for each in runs if each.result.findings.added_value
    ]
    return card(
        *map(_bars, _by_scale(runs)),
        *adjusted,
        note(caution) if len(tasks) > 1 else None,
        title="Scores",
        manual=Topic.COMPARE,
        description="With 95% intervals. The best of several runs is partly the luckiest: expect a bit less from it.",
        id="compare-scores",
    )


def _verdict(found: Sequence[Difference], runs: Sequence[Compared]) -> str:
    beaten: dict[str, list[str]] = {}
    for each in (each for each in found if each.clear):
        beaten.setdefault(runs[each.better].mark, []).append(runs[each.worse].mark)
    if not beaten:
        return "No run is clearly better than another: on these samples, chance could explain every difference."
    winners: dict[str, list[str]] = {}
    for mark, others in sorted(beaten.items(), key=lambda item: (-len(item[1]), item[0])):
        winners.setdefault(joined(sorted(others)), []).append(mark)
    wins = "; ".join(f"{joined(sorted(marks))} clearly outscored {others}" for others, marks in winners.items())
    return f"{wins}." + " Chance could explain the other differences." * (not all(each.clear for each in found))


def _paired(runs: Sequence[Compared]) -> tuple[list[Component], set[str]]:
    """The verdict and its picture, and the runs that are in it."""
    found = comparison.paired_differences([each.result for each in runs])
    if not found:
        return [], set()
    plot = differences(found, [each.mark for each in runs], runs[0].result.findings.metric)
    marks = {runs[place].mark for each in found for place in (each.better, each.worse)}
    return [dmc.Text(_verdict(found, runs), fw=550, size="sm"), graph(plot, name="paired differences")], marks


def paired(runs: Sequence[Compared]) -> Component:
    held_out = [each for each in runs if each.result.findings.held_out]
    drawn = [_paired(group) for group in _by_scale(held_out)]
    alone = [each.mark for each in runs if not any(each.mark in marks for _, marks in drawn)]
    why = (
        f"Not paired: {', '.join(alone)}. A pair needs two held-out figures from the same samples, outcome, validation "
        "and seed. 'Change and run again' keeps all of those."
    )
    return card(
        *(part for parts, _ in drawn for part in parts),
        note(why) if alone else None,
        title="Is one really better?",
        manual=Topic.COMPARE,
        description="Runs on the same folds, compared subject by subject. Each 95% interval holds for its own pair.",
        id="compare-paired",
    )


def panels(runs: Sequence[Compared]) -> Component:
    results, marks = [each.result for each in runs], [each.mark for each in runs]
    shared = comparison.shared_cpgs(results)
    genes = runs[0].run.annotation().describe(list(shared))["gene"] if shared else {}
    rows = [
        {"CpG": cpg, "Gene": genes[cpg], "Panels": ", ".join(marks[place] for place in places)}
        for cpg, places in shared.items()
    ]
    columns = [{"field": name, "headerName": name} for name in ("CpG", "Gene", "Panels")]
    none = "No CpG is in two panels. That is common: many CpGs carry the same signal."
    parts = [
        graph(overlap(comparison.shared_counts(results), marks, [each.run.name for each in runs]), name="overlap"),
        table("compare-shared", columns, rows, name="shared CpGs", most_rows=5) if rows else note(none),
    ]
    return card(
        html.Div(parts, className="compared"),
        title="Panel overlap",
        manual=Topic.COMPARE,
        description=f"{counted(len(shared), 'CpG')} in more than one panel. The diagonal is each panel's size.",
        id="compare-overlap",
    )


def settings(runs: Sequence[Compared]) -> Component:
    differing = comparison.differing_settings([each.result for each in runs])
    rows: list[list[Any]] = [
        [
            [html.Div(setting), dmc.Text(section, size="xs", c="dimmed")],
            *(dmc.Text(value, size="sm", lineClamp=4) for value in values),
        ]
        for section, setting, *values in differing.to_numpy().tolist()
    ]
    content = html.Div(listing(["Setting", *(each.mark for each in runs)], rows), className="scrolls", tabIndex=0)
    return card(
        content if rows else note("These runs have the same settings."),
        title="Settings that differ",
        manual=Topic.COMPARE,
        description="As they were used. A setting that has no effect on a run is left aside.",
        id="compare-settings",
    )
