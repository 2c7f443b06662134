"""Threads for work that releases the GIL: NumPy, and kernels compiled with `nogil`."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from joblib import cpu_count
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def thread_count(wanted: int | None = None) -> int:
    """`wanted`, or every core that this process may use."""
    return wanted if wanted and wanted > 0 else cpu_count()


@cache
def _libraries() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (its own BLAS has to be loaded to be found)

    return ThreadpoolController()


def thread_map(
    work: Callable[[Item], Outcome],
    items: Iterable[Item],
    threads: int,
    *,
    on_interrupt: Callable[[], object] = lambda: None,
) -> list[Outcome]:
    """`work` on each item, in order. BLAS keeps to one thread, so sums round alike however many threads there are.

    `on_interrupt` is called at Ctrl-C, to tell the work in hand to stop.
    """
    with _libraries().limit(limits=1, user_api="blas"):
        if threads == 1:
            return [work(item) for item in items]
        with ThreadPoolExecutor(threads) as pool:
            try:
                return list(pool.map(work, items))
            except KeyboardInterrupt:
                on_interrupt()
                raise
