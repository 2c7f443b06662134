"""Threads for work that releases the GIL: NumPy, and kernels compiled with `nogil`."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, cached_property, partial
from threading import Lock
from typing import Any, TypeVar

import numpy as np
from joblib import cpu_count
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def thread_count(wanted: int | None = None) -> int:
    """`wanted`, up to the cores that this process may use; by default all of them."""
    return min(wanted, cpu_count()) if wanted and wanted > 0 else cpu_count()


def keep_freed_memory() -> None:
    """Spare work in blocks a page fault on every temporary array, which can double its time.

    glibc gives freed memory back to the system beyond twice the largest allocation under 32 MiB that it has seen freed.
    """
    np.empty(30 << 20, np.uint8)


class _BlasLimit:
    """The limit belongs to the whole process, so the first holder sets it and the last one lifts it.

    threadpoolctl lets no other thread change a limit while the one that set it lives, so a passing thread does both.
    """

    def __init__(self) -> None:
        self._lock, self._holders = Lock(), 0

    @cached_property
    def limit(self) -> Callable[[], Any]:
        import scipy.linalg  # noqa: F401  (its own BLAS has to be loaded to be found)

        return partial(ThreadpoolController().limit, limits=1, user_api="blas")

    def hold(self) -> None:
        with self._lock:
            if not self._holders:
                with ThreadPoolExecutor(1) as passing:
                    self._lift = passing.submit(self.limit).result().restore_original_limits
            self._holders += 1

    def release(self) -> None:
        with self._lock:
            self._holders -= 1
            if not self._holders:
                with ThreadPoolExecutor(1) as passing:
                    passing.submit(self._lift).result()


@cache
def _blas_limit() -> _BlasLimit:
    return _BlasLimit()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keep BLAS to one thread within a block, which may overlap others.

    Sums then round alike on any number of cores, and small products do not wait for other threads.
    """
    shared = _blas_limit()
    shared.hold()
    try:
        with shared.limit():  # some builds of BLAS have a limit for each thread
            yield
    finally:
        shared.release()


def keep_one_blas_thread() -> None:
    """Keep BLAS to one thread for the rest of the process."""
    _blas_limit().hold()


def thread_map(
    work: Callable[[Item], Outcome],
    items: Iterable[Item],
    threads: int,
    *,
    on_interrupt: Callable[[], object] = lambda: None,
) -> list[Outcome]:
    """`work` on each item, in order, with BLAS kept to one thread.

    `on_interrupt` is called at Ctrl-C or a signal to end, to tell the work in hand to stop.
    """
    with one_blas_thread():
        if threads == 1:
            return [work(item) for item in items]
        with ThreadPoolExecutor(threads) as pool:
            try:
                return list(pool.map(work, items))
            except (KeyboardInterrupt, SystemExit):
                on_interrupt()
                raise
