"""The frozen panel, scoring with it, and what a wet lab needs to build its assays."""

from cpgdash.panels.freezing import freeze
from cpgdash.panels.panel import Panel, load_panel, parse_panel
from cpgdash.panels.scoring import panel_betas, score, score_betas

__all__ = ["Panel", "freeze", "load_panel", "panel_betas", "parse_panel", "score", "score_betas"]
