"""The form's live preview: one pass over the matrix, after which any threshold moves at once."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.random import SeedSequence
from numpy.typing import NDArray

from cpgdash.arrays import load_arrays, save_arrays
from cpgdash.filtering.design import Design
from cpgdash.filtering.scaled_matrix import ScaledMatrix
from cpgdash.filtering.settings import BOOTSTRAP_TESTS, FilterSettings
from cpgdash.filtering.statistics.block_statistics import Wanted
from cpgdash.filtering.statistics.measure import Measurer
from cpgdash.filtering.statistics.measured import Statistics
from cpgdash.filtering.support import for_outcome
from cpgdash.filtering.thresholds.choose import Candidates, Choice
from cpgdash.filtering.thresholds.masks import LABELS, FoundMask, Masks, probe_mask, wanted_masks
from cpgdash.filtering.volcano import Volcano, volcano
from cpgdash.training import unwatched

if TYPE_CHECKING:
    import pandas as pd

    from cpgdash.annotation import Annotation


@dataclass(frozen=True)
class Thresholded:
    candidates: Candidates  # in no particular order
    volcano: Volcano | None  # None if nothing was tested
    notes: list[str]


@dataclass(frozen=True)
class Preview:
    statistics: Statistics
    masks: dict[str, FoundMask]

    @property
    def comparisons(self) -> list[str]:
        return self.statistics.comparisons

    def view(self, settings: FilterSettings, *, comparison: int = 0, more_masks: Masks | None = None) -> Thresholded:
        """The funnel under `settings`, whose `preview_key` is the one measured, and one comparison's volcano."""
        masks, notes = wanted_masks(settings, self.masks.__getitem__)
        masks |= more_masks or {}
        choice = Choice(
            self.statistics, settings.model_copy(update={"test": self.statistics.test}), masks, ranked=False
        )
        drawn = volcano(self.statistics, choice, comparison % len(choice.evidence)) if choice.evidence else None
        return Thresholded(choice.candidates, drawn, notes)

    def save(self, path: Path) -> None:
        fields = vars(self.statistics) | {f"mask_{name}": mask for name, (mask, _) in self.masks.items()}
        arrays = {name: value for name, value in fields.items() if isinstance(value, np.ndarray)}
        facts = {name: value for name, value in fields.items() if name not in arrays}
        save_arrays(path, facts | {f"note_{name}": note for name, (_, note) in self.masks.items()}, arrays)

    @classmethod
    def load(cls, path: Path) -> "Preview":
        facts, arrays = load_arrays(path)
        fields = facts | arrays
        masks = {name: (fields.pop(f"mask_{name}"), fields.pop(f"note_{name}")) for name in LABELS}
        return cls(Statistics(**fields), masks)


def preview_key(settings: FilterSettings) -> str:
    """The same for all settings that one preview can serve."""
    resamples = settings.resamples if settings.test in BOOTSTRAP_TESTS else 0
    return f"{settings.test}-{resamples}-{'corrected' if settings.correct_chips else 'raw'}"


def measure_preview(
    source: ScaledMatrix,
    design: Design,
    training: NDArray,
    settings: FilterSettings,
    *,
    probes: "pd.Index",
    annotation: "Annotation | None",
    seed: int = 0,
    threads: int = 1,
    report: Callable[[float], None] = unwatched,
) -> Preview:
    """Measure all that a threshold or a mask could ask about `training`."""
    wanted = Wanted(
        for_outcome(settings, design).test, settings.resamples, spread=True, difference=True, scaled_cv=True
    )
    [statistics] = Measurer(source, [design], [training], wanted, [SeedSequence(seed)]).whole(threads, report)
    return Preview(statistics, {name: probe_mask(name, probes, annotation) for name in LABELS})
