"""The panel that scores: a run's, one from the gallery, or an uploaded file."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import dash_mantine_components as dmc
from dash.development.base_component import Component

from cpgdash import panels
from cpgdash.analysis import Result
from cpgdash.errors import InputError, counted, joined
from cpgdash.web.components import Topic, alert, card, note, upload_box
from cpgdash.web.context import access

KINDS = ("run", "panel", "file")  # each is also the name under which the page's address gives one
FORMULA = "formula"
_MOST_NAMED = 5
_LARGEST_FILE = 20_000_000


@dataclass(frozen=True)
class Scorer:
    panel: panels.Panel
    about: str
    dataset_id: str | None = None  # of the samples that it was trained on, if they are on this server
    result: Result | None = None

    @property
    def models(self) -> dict[str, str]:
        formula, fitted = self.panel.outcome.formula, self.result.findings.models if self.result else {}
        others = {name: scores.label for name, scores in fitted.items() if name != formula.name}
        return {FORMULA: f"The frozen formula ({formula.in_sentence})", **others}

    @property
    def usual_model(self) -> str:
        """The one whose accuracy the headline gives."""
        primary = self.result.findings.primary if self.result else FORMULA
        return primary if primary in self.models else FORMULA

    def predictor(self, model: str) -> panels.Predictor | None:
        if model not in self.models:
            raise InputError("This panel has no such classifier. Pick one from the list.")
        return self.result.predictor(model) if self.result and model != FORMULA else None


def _uploaded(token: str) -> Scorer:
    path = access().uploads.path(token)
    if path.stat().st_size > _LARGEST_FILE:
        raise InputError(f"'{path.name}' is too large to be a panel. Use the panel.json of a run.")
    panel = panels.load_panel(path)
    return Scorer(panel, f"From {path.name}, trained on {counted(panel.training_samples, 'sample')}.")


def scorer_for(key: str) -> Scorer:
    """`key` is `KIND=ID`."""
    kind, _, identifier = str(key).partition("=")
    if kind == "run":
        run = access().run(identifier)
        result = run.result()
        return Scorer(result.frozen, result.headline, run.dataset.id, result)
    if kind == "panel":
        saved = access().panel(identifier)
        return Scorer(saved.frozen(), saved.card.headline, saved.dataset_id)
    return _uploaded(identifier)


def key_in(query: Mapping[str, str]) -> str | None:
    return next((f"{kind}={query[kind]}" for kind in KINDS if query.get(kind)), None)


def _offers(key: str | None) -> list[Any]:
    runs = [run for run in access().runs() if run.has_result]
    groups = {
        "Uploaded": {key: "The uploaded panel file"} if key and key.startswith("file=") else {},
        "Gallery": {f"panel={panel.id}": panel.name for panel in access().panels()},
        "Runs": {f"run={run.id}": f"{run.name} · {run.dataset.name}" for run in runs},
    }
    return [
        {"group": group, "items": [{"value": value, "label": label} for value, label in offers.items()]}
        for group, offers in groups.items()
        if offers
    ]


def _facts(scorer: Scorer, model: str | None) -> list[Any]:
    panel, models = scorer.panel, scorer.models
    outcome = f"'{panel.target}'"
    if len(panel.classes) > _MOST_NAMED:
        outcome += f" as one of {len(panel.classes)} classes"
    elif panel.classes:
        outcome += " as " + joined((f"'{name}'" for name in panel.classes), "or")
    classifier = dmc.Select(
        id="score-model",
        label=panel.outcome.words.model.capitalize(),
        data=[{"value": name, "label": label} for name, label in models.items()],
        value=model if model in models else scorer.usual_model,
        allowDeselect=False,
        readOnly=len(models) == 1,
    )
    return [note(f"It predicts {outcome}. {scorer.about}", id="score-about"), classifier]


def panel_card(key: str | None, found: Scorer | InputError | None, model: str | None) -> Component:
    chosen = isinstance(found, Scorer)
    choice = dmc.Select(
        id="score-panel",
        label="A saved panel or a run",
        data=_offers(key if chosen else None),
        value=key if chosen else None,
        placeholder="Pick a panel",
        nothingFoundMessage="None. Finish a run, or upload a panel file.",
        searchable=True,
        allowDeselect=False,
    )
    return card(
        choice,
        *(_facts(found, model) if isinstance(found, Scorer) else []),
        upload_box("score-panel-file", "Or a panel file", "panel.json, from any cpgdash"),
        alert(str(found), title="That panel cannot be used") if isinstance(found, InputError) else None,
        title="1. The panel",
        manual=Topic.SCORE_PANEL,
    )
