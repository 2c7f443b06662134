"""The one interface of every classifier and regressor."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from cpgdash.fields import Section
from cpgdash.training import Context, Training


@dataclass(frozen=True)
class Fitted:
    # Samples in rows -> a probability per class (0 for a class absent from training), or one column of numbers.
    predict: Callable[[NDArray], NDArray]
    diagnostics: dict[str, Any] = field(default_factory=dict)  # JSON; measured on training samples


@dataclass(frozen=True)
class Model:
    name: str
    label: str
    fit: Callable[[Training, Any, Context], Fitted]  # its second argument is an instance of `settings`, or None
    settings: type[Section] | None = None  # the section of the run's settings that bears this model's name
    classes: bool = True
    numbers: bool = False
