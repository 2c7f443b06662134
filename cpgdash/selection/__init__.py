"""From candidates to a panel."""

from cpgdash.selection import compact, forest, genetic, ontology
from cpgdash.selection.base import Selector

_REGISTERED: tuple[Selector, ...] = (compact.SELECTOR, genetic.SELECTOR, forest.SELECTOR, ontology.SELECTOR)
SELECTORS: dict[str, Selector] = {selector.name: selector for selector in _REGISTERED}
