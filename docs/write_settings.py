"""Write settings.md from the settings themselves: `python docs/write_settings.py`."""

import json
from pathlib import Path

from pydantic.fields import FieldInfo

from cpgdash.models import MODELS
from cpgdash.selection import SELECTORS
from cpgdash.settings import PRESETS, SECTIONS, Settings
from cpgdash.web.components.form.entries import hints, own_choices

PAGE = Path(__file__).with_name("settings.md")
LIMITS = {"gt": "over", "ge": "at least", "lt": "under", "le": "at most"}
INTRODUCTION = """\
# Settings

The New run form, `cpgdash run` and `cpgdash.run` share these settings.
`python docs/write_settings.py` writes this page.

| Where | How |
|---|---|
| Command line | `--set filter.top=500`. A list is `a,b`; a table is `{ill=["a","b"]}`. |
| File | `--settings FILE.toml`, with a table per section. Each run writes its own as `settings.toml`. |
| Python | `cpgdash.run(dataset, settings={"filter.top": 500})` |
| Address of the form | `/datasets/ID/new-run?filter.top=500`. Add `from=RUN_ID` to start from a run. |

Flags and `--set` beat the file, which beats the preset."""


def _code(value: object) -> str:
    return "not set" if value in (None, "", [], {}) else f"`{json.dumps(value)}`"


def _allowed(field: FieldInfo) -> str:
    limits = [
        f"{words} {getattr(limit, name):,}"
        for name, words in LIMITS.items()
        for limit in field.metadata
        if hasattr(limit, name)
    ]
    choices = [f"`{value}` ({label})" for value, label in own_choices(field).items()]
    return "sample sheet column" if hints(field)["column"] else ", ".join(choices or limits)


def _section(name: str) -> str:
    method, defaults = (SELECTORS | MODELS).get(name), Settings().flat()
    lines = [f"## `{name}`" + (f": {method.label}" if method else ""), ""]
    lines += ["| Key | In the form | Default | Allowed | Meaning |", "|---|---|---|---|---|"]
    for key, field in SECTIONS[name].model_fields.items():
        default = _code(defaults[f"{name}.{key}"])
        lines.append(f"| `{key}` | {field.title} | {default} | {_allowed(field)} | {field.description} |")
    return "\n".join(lines)


def _presets() -> str:
    defaults, lines = Settings().flat(), ["## Presets", "", "| Preset | Method | What it changes |", "|---|---|---|"]
    for name, preset in PRESETS.items():
        changes = [f"`{key}={json.dumps(value)}`" for key, value in preset.values.items() if value != defaults[key]]
        lines.append(f"| `{name}` | {preset.summary} | {', '.join(changes)} |")
    return "\n".join(lines)


def reference() -> str:
    sections = [_section(name) for name, section in SECTIONS.items() if section.model_fields]
    return "\n\n".join([INTRODUCTION, *sections, _presets()]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8", newline="\n")
