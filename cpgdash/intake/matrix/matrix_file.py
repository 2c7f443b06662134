"""A .npy file that grows by blocks, as its shape is not known until the end."""

import shutil
from pathlib import Path
from types import TracebackType

import numpy as np
from numpy.typing import DTypeLike, NDArray

from cpgdash.errors import InputError
from cpgdash.intake.options import GIGABYTE

_HEADER = 128  # bytes that NumPy's header takes for any matrix
_SPARE = 50_000_000


def require_space(folder: Path, needed: float) -> None:
    free = shutil.disk_usage(folder).free
    if needed + _SPARE > free:
        raise InputError(
            f"The import needs about {(needed + _SPARE) / GIGABYTE:.2f} GB more disk space, and "
            f"{free / GIGABYTE:.2f} GB is free. Delete datasets or runs that are no longer needed, and try again."
        )


class MatrixFile:
    def __init__(self, path: Path, dtype: DTypeLike) -> None:
        self.path, self.dtype, self.size = path, np.dtype(dtype), 0
        self._file, self._checked_until = path.open("wb"), 0
        self._file.write(bytes(_HEADER))

    def __enter__(self) -> "MatrixFile":
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self._file.close()

    def expect(self, values: int, *, later: float) -> None:
        """Require space for the next `values` and the `later` ones. The disk is asked once in some megabytes."""
        if self.size + values > self._checked_until:
            require_space(self.path.parent, (values + later) * self.dtype.itemsize)
            self._checked_until = self.size + values + int(min(later, _SPARE / 16))

    def append(self, block: NDArray) -> None:
        self._file.write(np.ascontiguousarray(block, self.dtype).reshape(-1).data)
        self.size += block.size

    def mapped(self) -> NDArray:
        """Everything appended so far, flat."""
        self._file.flush()
        return np.asarray(np.memmap(self.path, self.dtype, "r", _HEADER, (self.size,)))

    def save_as(self, path: Path, shape: tuple[int, int]) -> None:
        """Close the file, and save its leading values as a matrix of the given shape."""
        self._file.truncate(_HEADER + shape[0] * shape[1] * self.dtype.itemsize)
        self._file.seek(0)
        header = {"descr": self.dtype.str, "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(self._file, header)
        self._file.close()
        self.path.rename(path)
