"""What the form holds when it opens, and what a preset makes of it."""

from collections.abc import Mapping
from typing import Any

from cpgdash.cohort.suggestions import suggested
from cpgdash.settings import PRESETS, assignment
from cpgdash.settings.presets import Preset
from cpgdash.web.context import access
from cpgdash.web.pages.new_run.entries import DEFAULTS, FIELDS, Filled, entries_of
from cpgdash.workspace import StoredDataset
from cpgdash.workspace.items.demos import DEMOS

RECOMMENDED = "recommended"
STARTS = {
    RECOMMENDED: Preset("Recommended", "The most accurate small panel, tested by repeated cross-validation.", {}),
    **PRESETS,
}
# They describe this study, whatever the method, so a preset leaves them alone.
_PASTED = (f"selection.{key}" for key in ("pinned", "banned", "panel", "chosen_elsewhere"))
_OWN = ("study.", "decision.", *_PASTED, "validation.seed")
_PRESET_FIELDS = [name for name in FIELDS if not name.startswith(_OWN)]


def suggestions(dataset: StoredDataset) -> dict[str, str]:
    if dataset.demo:
        return DEMOS[dataset.demo].settings
    return suggested(dataset.open().samples.iloc[dataset.unsealed_columns()])


def first_entries(dataset: StoredDataset, asked: Mapping[str, str]) -> dict[str, Any]:
    """The run named by `from` in the address, or else the suggestions; under the address's dotted settings."""
    # The permutations that were quick for that run may be slow for this one.
    earlier = access().run(asked["from"]).settings.with_permutations(0) if "from" in asked else None
    start = earlier.flat() if earlier else DEFAULTS | suggestions(dataset)
    return entries_of(start | dict(assignment(f"{name}={value}") for name, value in asked.items() if "." in name))


def with_preset(entries: Mapping[str, Any], name: str) -> dict[str, Any]:
    preset = entries_of(DEFAULTS | STARTS[name].values)
    return {**entries, **{field: preset[field] for field in _PRESET_FIELDS}}


def follows(filled: Filled, name: str) -> bool:
    """Whether the form still holds that preset."""
    preset, shown = DEFAULTS | STARTS[name].values, set(_PRESET_FIELDS) - filled.hidden
    return all(filled.values[field] == preset[field] for field in shown)
