"""The answer to every change in the form."""

import hashlib
from collections.abc import Mapping
from typing import Any

from dash import ALL, Output, html, no_update

from cpgdash.analysis import Draft
from cpgdash.errors import InputError
from cpgdash.web.components import alert
from cpgdash.web.components.form import store_id
from cpgdash.web.components.words import without_keys
from cpgdash.web.pages.new_run import launching, preview, start
from cpgdash.web.pages.new_run.entries import FORM, Filled
from cpgdash.web.pages.new_run.marks import marks_for
from cpgdash.web.pages.new_run.overview import overview
from cpgdash.workspace import StoredDataset, previews
from cpgdash.workspace.reviews import Review, review

OUTPUTS = preview.OUTPUTS | {
    "marks": Output(store_id(FORM, "marks"), "data"),
    "presets": Output({"new-run-preset": ALL}, "aria-pressed"),
    "adjusted": Output("new-run-adjusted", "children"),
    "study": Output("new-run-study", "children"),
    "verdict": Output("new-run-verdict", "children"),
    "one_blocked": Output("new-run-launch", "disabled"),
    "all_blocked": Output("new-run-all", "disabled"),
    "shown": Output("new-run-shown", "data"),
    "polls": Output("new-run-poll", "max_intervals"),
}
_DRAWN = ("study", "funnel", "volcano")  # only made when they change


def _error(problem: InputError | None) -> dict[str, str]:
    return {} if problem is None else {problem.setting or "": without_keys(problem)}


class _Answer:
    """`shown` tells what the browser has already. Sending it again would cost time on both sides."""

    def __init__(self, dataset: StoredDataset, shown: Mapping[str, str]) -> None:
        self.dataset, self.shown = dataset, dict(shown)
        self.parts: dict[str, Any] = {}
        self.errors: dict[str, str] = {}
        self.candidates: int | None = None

    def _is_new(self, part: str, key: object) -> bool:
        before, self.shown[part] = self.shown.get(part), hashlib.sha256(repr(key).encode()).hexdigest()
        return before != self.shown[part]

    def news(self) -> dict[str, Any]:
        """A value for each of `OUTPUTS`."""
        fresh = {part: value for part, value in self.parts.items() if part in _DRAWN or self._is_new(part, value)}
        unchanged = dict.fromkeys(OUTPUTS, no_update) | {"presets": [no_update] * len(start.STARTS)}
        return unchanged | fresh | {"shown": self.shown}

    def study(self, found: Review) -> None:
        if self._is_new("study", found.key):
            notes = [html.Div(note) for note in found.adjustments]
            self.parts["study"] = overview(found, self.dataset.open())
            self.parts["adjusted"] = alert(notes, title="Adjusted to this dataset", tone="warning") if notes else None

    def filter(self, draft: Draft, comparison: str | None, ticks: int) -> None:
        measured = previews.preview(self.dataset, draft)
        if isinstance(measured, float):
            self.parts |= preview.measuring(draft, measured) | {"polls": ticks + 1}
            self.shown.pop("preview", None)
            return
        view = preview.viewed(measured, draft, comparison)
        self.candidates = len(view.candidates.rows)
        self.errors |= _error(view.candidates.problem)
        if self._is_new("preview", (self.shown["study"], draft.settings.filter.model_dump_json(), comparison)):
            self.parts |= preview.drawn(measured, view, draft)


def follow(
    dataset: StoredDataset,
    entries: Mapping[str, Any],
    *,
    comparison: str | None,
    ticks: int,
    shown: Mapping[str, str],
    suggested: Mapping[str, str],
) -> dict[str, Any]:
    samples = dataset.open().samples.iloc[dataset.unsealed_columns()]
    filled, answer = Filled.read(entries, dataset.open().samples), _Answer(dataset, shown)
    found, draft = review(dataset, filled.settings)
    answer.errors = _error(found.problem) | filled.errors
    answer.study(found)
    if draft is None or any(name.startswith(("filter", "study", "validation")) for name in filled.errors):
        answer.parts |= preview.blocked()
        answer.shown.pop("preview", None)
    elif not draft.settings.selection.panel:
        answer.filter(draft, comparison, ticks)
    if draft and not answer.errors:
        try:
            answer.parts["verdict"] = launching.ready(entries, draft, found.checks, answer.candidates)
        except InputError as problem:
            answer.errors = _error(problem)
    if errors := answer.errors:
        answer.parts["verdict"] = launching.stopped(errors)
    answer.parts |= {
        "marks": marks_for(entries, filled, samples, found, errors=errors, suggested=suggested),
        "presets": [str(start.follows(filled, name)).lower() for name in start.STARTS],
        "one_blocked": bool(errors),
        "all_blocked": bool(errors or filled.values["selection.panel"]),
    }
    return answer.news()
