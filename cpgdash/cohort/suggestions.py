"""What a sample sheet suggests for a first run."""

import re

import numpy as np
import pandas as pd

from cpgdash import sheet
from cpgdash.cohort.related_samples import likely_subject_column
from cpgdash.outcomes.classes import FEWEST_PER_CLASS
from cpgdash.outcomes.events import likely_time

# The likelier names first.
_OUTCOMES = [
    re.compile(words, re.I)
    for words in (
        r"outcome|diagnos|subtype|group|class|label|target|phenotype|condition|disease|respon",
        r"status|type|tissue|histolog|treatment|case",
        "",
    )
]
_NEVER_OUTCOMES = (sheet.BATCH, sheet.REPLICATE, sheet.SEX, sheet.PLACE_ON_CHIP)
_MOST_CLASSES = 30


def _holds_classes(cells: pd.Series) -> bool:
    sizes = cells[cells != ""].value_counts()
    large = sizes[sizes >= FEWEST_PER_CLASS]
    return 2 <= len(large) <= _MOST_CLASSES and large.sum() > 0.8 * sizes.sum() and not sheet.is_numeric(cells)


def likely_outcome(samples: pd.DataFrame) -> str | None:
    """A column of a few classes, named like an outcome if there is one; failing that, the first of numbers.

    A column of events gives way to the time that it belongs to.
    """
    subject = likely_subject_column(samples, set())
    names = [name for name in samples if name != subject and not any(word.search(name) for word in _NEVER_OUTCOMES)]
    classes = [name for name in names if _holds_classes(samples[name])]
    named = [name for pattern in _OUTCOMES for name in classes if pattern.search(name)]
    found = next(iter(named or [name for name in names if sheet.is_numeric(samples[name])]), None)
    return found and (likely_time(samples, found) or found)


def likely_batch(samples: pd.DataFrame, target: str) -> str | None:
    """Of the columns named like a batch, the one with the fewest batches, since each is a fold to run."""
    studied = samples[samples[target] != ""]
    counts = {name: studied[name].nunique() for name in sheet.named_like(studied, sheet.BATCH) if name != target}
    usable = [name for name, count in counts.items() if 1 < count <= len(studied) / 2 and np.all(studied[name] != "")]
    return min(usable, key=counts.__getitem__, default=None)


def suggested(samples: pd.DataFrame) -> dict[str, str]:
    """The outcome, the subject and the batch, as far as they can be told, by their settings' dotted names."""
    target = likely_outcome(samples)
    batch = target and likely_batch(samples, target)
    found = {"target": target, "subject": likely_subject_column(samples, {target, batch}), "batch": batch}
    return {f"study.{key}": name for key, name in found.items() if name}
