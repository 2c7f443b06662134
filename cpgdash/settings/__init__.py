"""Each stage's own settings, composed into the one model behind the form, the command line and a run."""

from cpgdash.settings.layers import assignment, field_errors, resolve, shorthand
from cpgdash.settings.model import SECTIONS, Settings
from cpgdash.settings.presets import PRESETS

__all__ = ["PRESETS", "SECTIONS", "Settings", "assignment", "field_errors", "resolve", "shorthand"]
