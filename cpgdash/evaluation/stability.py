"""How much the folds agree on the panel."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import TypeVar

CpG = TypeVar("CpG", bound=Hashable)


def selection_frequencies(panels: Sequence[Sequence[CpG]]) -> dict[CpG, float]:
    """The share of panels that hold each CpG, highest first."""
    counts = Counter(cpg for panel in panels for cpg in panel)
    return {cpg: count / len(panels) for cpg, count in counts.most_common()}


def stability_index(panels: Sequence[Sequence[Hashable]], n_cpgs: int) -> float | None:
    """Nogueira's (2018) index: 1 for identical panels, about 0 for random ones; None where nothing could vary.

    >>> round(stability_index([[1, 2], [1, 3], [1, 2, 4]], 5), 6)
    0.196429
    """
    density = sum(map(len, panels)) / len(panels) / n_cpgs
    if len(panels) < 2 or density >= 1:
        return None
    variance = sum(share * (1 - share) for share in selection_frequencies(panels).values()) / n_cpgs
    return 1 - len(panels) / (len(panels) - 1) * variance / (density * (1 - density))
