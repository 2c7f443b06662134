"""From candidates to a panel."""

from importlib import import_module

from cpgdash.selection.base import Selector

# Each has the `SELECTOR` of its own name.
_MODULES = (
    "compact",
    "genetic",
    "forest",
    "ontology",
)
SELECTORS: dict[str, Selector] = {name: import_module(f"{__name__}.{name}").SELECTOR for name in _MODULES}
