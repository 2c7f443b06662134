"""Decorators that compile functions with numba, and the kernels' cache on disk."""

import hashlib
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba import njit


def _sources(module: str, found: dict[str, str]) -> dict[str, str]:
    """Return the source of a module and of every module of its package that it imports from, directly or not."""
    if module not in found:
        found[module] = text = Path(str(sys.modules[module].__file__)).read_text("utf-8")
        for imported in re.findall(rf"^from ({module.partition('.')[0]}\.[\w.]+) import", text, re.M):
            _sources(imported, found)
    return found


def _reference_counting(allocates: bool) -> dict[str, Any]:
    """Return the private options that turn off numba's counting of references, which can double a tight loop's time."""
    return {} if allocates else {"_nrt": False, "no_cfunc_wrapper": True}


def kernel(*, allocates: bool = True, **options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Compile a function that Python calls, cached on disk and with the GIL released.

    Pass `allocates=False` for a function that creates no array. Other options go to `njit`.

    numba renews its cache only when the kernel's own file changes, although it also compiles in functions and constants
    from other files. It names the cache after the function, so a digest of those files is added to the name.
    """

    def compiled(function: Callable[..., Any]) -> Any:
        digest = hashlib.sha256("".join(_sources(function.__module__, {}).values()).encode())
        function.__qualname__ += f"_{digest.hexdigest()[:8]}"
        return njit(cache=True, nogil=True, **_reference_counting(allocates), **options)(function)

    return compiled


def subroutine(*, allocates: bool = True, **options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Compile a function that only kernels call. It has no entry point for Python, which shortens compilation."""
    private: dict[str, Any] = {"no_cpython_wrapper": True} | _reference_counting(allocates)
    return njit(error_model="numpy", **private, **options)


def inlined(function: Callable[..., Any]) -> Any:
    """Compile a `subroutine` that creates no array and is inlined into its callers."""
    return subroutine(allocates=False, forceinline=True)(function)


def is_cached(compiled: Any) -> bool:
    """Whether some process has compiled this kernel since it last changed."""
    return any(Path(compiled.stats.cache_path).glob(f"*.{compiled.__qualname__}-*.nbi"))
