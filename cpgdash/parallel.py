"""Threads for work that releases the GIL: NumPy, and kernels compiled with `nogil`."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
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


def one_blas_thread() -> AbstractContextManager:
    """Sums then round alike on any number of cores, and small products do not wait for other threads.

    It holds from the call on, until the end of a `with` block if there is one.
    """
    return _libraries().limit(limits=1, user_api="blas")


def thread_map(
    work: Callable[[Item], Outcome],
    items: Iterable[Item],
    threads: int,
    *,
    on_interrupt: Callable[[], object] = lambda: None,
) -> list[Outcome]:
    """`work` on each item, in order, with BLAS kept to one thread.

    `on_interrupt` is called at Ctrl-C, to tell the work in hand to stop.
    """
    with one_blas_thread():
        if threads == 1:
            return [work(item) for item in items]
        with ThreadPoolExecutor(threads) as pool:
            try:
                return list(pool.map(work, items))
            except KeyboardInterrupt:
                on_interrupt()
                raise
