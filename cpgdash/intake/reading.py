"""The one way in for the dashboard, the command line and Python."""

import re
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterable
from os import PathLike
from pathlib import Path

from cpgdash import storage
from cpgdash.errors import InputError
from cpgdash.intake.dataset import Dataset
from cpgdash.intake.folders import attach, open_dataset
from cpgdash.intake.names import NUMBER
from cpgdash.intake.options import ImportOptions, Limits
from cpgdash.intake.sheets import SheetLike, load_sheets
from cpgdash.training import unwatched

PathName = str | PathLike[str]
_ASSIGNMENT = re.compile(r"^ *(\S+?)(?:: +| *= *)(?=\S+ ?%?\s*?$)", re.M)  # cg00000029: 45


def read(
    matrix: PathName | Iterable[PathName],
    samples: SheetLike | None = None,
    *,
    options: ImportOptions | None = None,
    folder: PathName | None = None,
    report: Callable[..., None] = unwatched,
    expected: Iterable[str] = (),
    limits: Limits | None = None,
    threads: int | None = None,
) -> Dataset:
    """Import a matrix, or several joined on their shared CpGs, and a sample sheet.

    The dataset is stored in `folder`, which appears whole or not at all; without one, in a temporary folder that goes
    when the matrix does. `report(share, stage=...)` follows the progress. `expected` names probes that should be
    there, which settles how to read a file too small or too unusual to tell.
    """
    from cpgdash.intake.axes import Hints
    from cpgdash.intake.matrix import import_matrix
    from cpgdash.parallel import thread_count

    paths = [Path(matrix)] if isinstance(matrix, str | PathLike) else [Path(path) for path in matrix]
    options, limits = options or ImportOptions(), limits or Limits.from_environment()
    sheets = [] if samples is None else load_sheets(samples, limits)
    cells = {cell for sheet in sheets for column in sheet.columns.values() for cell in column if not NUMBER.match(cell)}
    hints = Hints(frozenset(expected), cells - {""})

    def fill(target: Path) -> None:
        import_matrix(paths, target, options, hints, limits, thread_count(threads), report)
        if sheets:
            attach(target, sheets, options)
        report(1.0, stage="Saving")

    if folder is None:
        return _in_temporary_folder(fill)
    if Path(folder).exists():
        raise InputError(f"{folder} already exists, and a dataset is never overwritten. Choose a new folder.")
    with storage.atomic_folder(Path(folder)) as scratch:
        fill(scratch)
    return open_dataset(folder)


def _in_temporary_folder(fill: Callable[[Path], None]) -> Dataset:
    folder = Path(tempfile.mkdtemp(prefix="cpgdash-"))
    try:
        fill(folder)
        dataset = open_dataset(folder)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    weakref.finalize(dataset.betas.base, shutil.rmtree, folder, ignore_errors=True)
    return dataset


def read_text(text: str, *, options: ImportOptions | None = None, expected: Iterable[str] = ()) -> Dataset:
    """Import a table that was typed or pasted. A single sample without a name is called `pasted`."""
    with tempfile.TemporaryDirectory(prefix="cpgdash-") as folder:
        path = Path(folder, "pasted")
        path.write_bytes(_ASSIGNMENT.sub(r"\1\t", text).encode(errors="replace"))
        return read(path, options=options, expected=expected, threads=1)
