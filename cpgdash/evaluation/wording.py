"""Scores as they are read out."""

from collections.abc import Mapping
from typing import Any


def figure(value: float, *, numeric: bool) -> str:
    """A score as it is read out. A share under 1 is never rounded up to 100%.

    >>> figure(0.996, numeric=False), figure(1234.5, numeric=True), figure(3.14159, numeric=True)
    ('99%', '1,234', '3.14')
    """
    if numeric:
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return f"{min(value, 0.99) if value < 1 - 1e-9 else value:.0%}"


def ends(interval: Mapping[str, Any], *, numeric: bool) -> str:
    """The upper end promises nothing, so it may be rounded up to 100.

    >>> ends({"low": 0.996, "high": 0.999}, numeric=False)
    '99 to 100'
    """
    high = figure(interval["high"], numeric=True) if numeric else f"{100 * interval['high']:.0f}"
    return f"{figure(interval['low'], numeric=numeric).rstrip('%')} to {high}"


def score_text(interval: Mapping[str, Any], *, numeric: bool) -> str:
    return f"{figure(interval['estimate'], numeric=numeric)} ({ends(interval, numeric=numeric)})"
