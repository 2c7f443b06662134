"""One answer to "can I trust it?"."""

from dataclasses import dataclass, field
from typing import Any, Literal

Status = Literal["pass", "warn", "fail", "open"]


@dataclass(frozen=True)
class Check:
    name: str
    title: str
    status: Status  # "open": not tested yet
    verdict: str
    data: dict[str, Any] = field(default_factory=dict)  # JSON, for the picture behind the verdict
