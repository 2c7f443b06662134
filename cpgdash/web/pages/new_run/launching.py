"""The bar that is always in sight: what stops the launch or what it will cost, and the launch itself."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd
from dash import html
from dash.development.base_component import Component

from cpgdash import analysis
from cpgdash.errors import InputError, counted
from cpgdash.selection import SELECTORS
from cpgdash.settings import Settings
from cpgdash.web.components import duration, icon
from cpgdash.web.components.words import outcome_in_words
from cpgdash.web.context import access, go_to, launch
from cpgdash.web.pages.new_run.cards import NAME
from cpgdash.web.pages.new_run.entries import DEFAULTS, FIELDS, Filled
from cpgdash.workspace import StoredDataset
from cpgdash.workspace.disk import size_in_words
from cpgdash.workspace.reviews import checked_draft


def _titled(name: str, message: str) -> str:
    return f"{FIELDS[name].title}: {message}" if name in FIELDS else message


def _valid(entries: Mapping[str, Any], samples: pd.DataFrame) -> Settings:
    filled = Filled.read(entries, samples)
    if filled.errors:
        name, message = next(iter(filled.errors.items()))
        raise InputError(_titled(name, message), setting=name)
    return filled.settings


def every_method(entries: Mapping[str, Any], samples: pd.DataFrame, *, numeric: bool) -> list[Settings]:
    """The form's settings under each selector that suits the outcome. They share a seed, and so their folds."""
    wanted = []
    for selector in (selector for selector in SELECTORS.values() if selector.numbers or not numeric):
        changes: dict[str, Any] = {"selection.method": selector.name}
        if selector.needs_cap and entries.get("selection.max_cpgs") == 0:
            changes["selection.max_cpgs"] = DEFAULTS["selection.max_cpgs"]
        wanted.append(_valid({**entries, **changes}, samples))
    return wanted


def _show(field: str, text: str) -> Component:
    marks: dict[str, Any] = {"data-show-field": field}
    return html.Button(text, className="show-field", **marks)


def stopped(errors: Mapping[str, str]) -> list[Any]:
    name, message = next(iter(errors.items()))
    title = f"Mend {counted(len(errors), 'setting')} to launch" if name in FIELDS else "This cannot be launched"
    lead = html.Div([icon("alert"), html.B(title), _show(name, "Show me") if name in FIELDS else None], className="bad")
    return [lead, html.Div(_titled(name, message), className="launch-detail", title=message)]


def _all_seconds(entries: Mapping[str, Any], draft: analysis.Draft, candidates: int | None) -> str:
    try:
        wanted = every_method(entries, draft.dataset.samples, numeric=draft.study.numeric)
        fitted = {"filter": draft.settings.filter, "models": draft.settings.models}
        drafts = [replace(draft, settings=settings.model_copy(update=fitted)) for settings in wanted]
        seconds = sum(access().estimate(each, candidates=candidates).seconds for each in drafts)
    except InputError:  # pressing its button says why
        return ""
    return f" All {len(wanted)} methods on the same folds: about {duration(seconds)}."


def ready(
    entries: Mapping[str, Any], draft: analysis.Draft, checks: list[analysis.Check], candidates: int | None
) -> list[Any]:
    """Raises InputError for a run that cannot fit."""
    cost, choice = access().estimate(draft, candidates=candidates), draft.settings.selection
    size = f"up to {counted(choice.max_cpgs, 'CpG')}" if choice.max_cpgs else "any number of CpGs"
    how = f"Your {counted(len(choice.panel), 'CpG')}" if choice.panel else f"{SELECTORS[choice.method].label}, {size}"
    doubts = [check for check in checks if check.status in ("warn", "fail")]
    lead = [
        html.B(f"{how}, for {outcome_in_words(draft.settings.study)}"),
        _show(f"check-{doubts[0].name}", f"{counted(len(doubts), 'check')} to look at") if doubts else None,
    ]
    detail = f"About {duration(cost.seconds)} and {size_in_words(cost.bytes)} of memory."
    others = "" if choice.panel else _all_seconds(entries, draft, candidates)
    return [html.Div(lead), html.Div(detail + others, className="launch-detail")]


def launch_one(dataset: StoredDataset, entries: Mapping[str, Any]) -> None:
    run = access().add_run(dataset, _valid(entries, dataset.open().samples), name=entries.get(NAME) or "")
    launch()
    go_to(run.path)


def launch_all(dataset: StoredDataset, entries: Mapping[str, Any]) -> None:
    samples = dataset.open().samples
    study = checked_draft(dataset, _valid(entries, samples)).study
    name = (entries.get(NAME) or "").strip()
    wanted = [
        (name and f"{name}, {settings.selection.method}", settings)
        for settings in every_method(entries, samples, numeric=study.numeric)
    ]
    runs = access().add_runs(dataset, wanted)
    launch()
    go_to(f"/compare?runs={','.join(run.id for run in runs)}")
