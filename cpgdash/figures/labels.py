"""Users' text made to fit an axis or a legend."""

import textwrap
from collections.abc import Collection, Sequence
from typing import Any

from cpgdash.figures.style import plain


def shortened(text: object, width: int = 56) -> str:
    """Cut in the middle, since long names tend to differ at their ends.

    >>> shortened("tumour of the left kidney", 15)
    'tumour … kidney'
    """
    name, half = str(text), (width - 1) // 2
    return plain(name if len(name) <= width else f"{name[:half]}…{name[-half:]}")


def wrapped(text: object, width: int = 24, *, lines: int = 2) -> str:
    """On at most that many lines, the last of them shortened if need be."""
    first, *rest = textwrap.wrap(str(text), width)[:2] or [""]
    if lines == 1 or not rest:
        return shortened(text, width)
    return f"{plain(first)}<br>{wrapped(str(text).partition(first)[2].strip(), width, lines=lines - 1)}"


def legend_for(names: Collection[str]) -> tuple[dict[str, Any], int]:
    """Where a legend of these classes goes, and the width to shorten them to. On top, a long one crushes the plot."""
    if len(names) <= 3 or len(names) * (max(map(len, names)) + 6) <= 150:
        return {}, 40
    return {"orientation": "v", "x": 1.01, "y": 1, "yanchor": "top", "font": {"size": 11}}, 23


def named_axis(labels: Sequence[str], *, downwards: bool = False, **options: Any) -> dict[str, Any]:
    """An axis with ready labels at 0, 1, 2 and so on, so that names that look like numbers or dates stay names."""
    ends = [-0.5, len(labels) - 0.5]
    ticks = {"tickvals": list(range(len(labels))), "ticktext": list(labels), "ticks": ""}
    return {**ticks, "range": ends[::-1] if downwards else ends, "showgrid": False, **options}
