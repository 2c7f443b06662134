"""One line of the speed table."""

import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """With a peer, `target` is the least speed-up over it; without one, the most that `ours` may be."""

    work: str
    ours: float
    target: float | None
    peer: str = ""
    theirs: float | None = None
    unit: str = "s"

    def __str__(self) -> str:
        if self.theirs is None:
            peer = ratio = ""
            target, met = f"at most {self.target} {self.unit}", self.ours <= (self.target or 0)
        else:
            peer, ratio = f"{self.peer}: {self.theirs:.3g} {self.unit}", f"{self.theirs / self.ours:.1f}x"
            target, met = f"{self.target}x", self.theirs / self.ours >= (self.target or 0)
        verdict = "" if self.target is None else f"{target}: {'met' if met else '**missed**'}"
        return f"| {self.work} | {self.ours:.3g} {self.unit} | {peer} | {ratio} | {verdict} |"


def seconds(work: Callable[[], object], *, repeats: int = 1) -> float:
    """The shortest wall-clock time of `repeats` calls."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)
