"""Matrix files to a dataset's folder."""

import errno
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from cpgdash.errors import InputError, listed
from cpgdash.intake import folders
from cpgdash.intake.archives import files_in, opened
from cpgdash.intake.arranging import Piece, write_matrix
from cpgdash.intake.axes import Hints
from cpgdash.intake.body import Job
from cpgdash.intake.dataset import summarise
from cpgdash.intake.joining import joined_samples, shared_probes
from cpgdash.intake.labels import tidy_columns
from cpgdash.intake.matrix_file import MatrixFile
from cpgdash.intake.names import repeats
from cpgdash.intake.options import ImportOptions, Limits
from cpgdash.intake.parts import Part, read_part
from cpgdash.intake.report import Change, record
from cpgdash.intake.sources import source_of

_COMPANION = re.compile(
    r"(^|/)((manifest|annotations|readme|licen[cs]e|md5sums?|samples|pheno\w*|metadata|clinical)(\.\w+)*"
    r"|[^/]*sample.?sheet[^/]*)$|\.(parcel|log|json|xml|pdf|md|png|docx?|idat(\.gz)?)$",
    re.I,
)
_PARSING = 0.85  # of the progress bar


def import_matrix(
    paths: Sequence[Path],
    folder: Path,
    options: ImportOptions,
    hints: Hints,
    limits: Limits,
    threads: int,
    report: Callable[..., None],
) -> None:
    changes: list[Change] = []
    scratch = folder / "values.raw", folder / "intensities.raw"
    try:
        with MatrixFile(scratch[0], np.float32) as values, MatrixFile(scratch[1], np.float16) as intensities:
            job = Job(options, limits, values, intensities, threads)
            parts = _read_parts(paths, job, hints, changes, report)
            probes = shared_probes(parts)
            samples, columns = joined_samples(parts)
            _write_matrices(parts, probes, job, lambda share: report(_PARSING + 0.1 * share, stage="Arranging"))
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise
        raise InputError("The disk filled up during the import. Free some space, and try again.") from error
    for path in scratch:
        path.unlink(missing_ok=True)
    report(0.95, stage="Checking")
    checksum, summary = summarise(np.load(folder / folders.BETAS, mmap_mode="r"), probes, samples, threads=threads)
    columns = tidy_columns(columns, changes, merge=options.merge_labels)
    summary.files, summary.changes, summary.options = [part.report for part in parts], changes, options
    altered = [own.altered() for own in {id(part.probes): part.probes for part in parts}.values() if own.changes]
    folders.describe(folder, probes, samples, columns, checksum, summary, altered)


def _files(paths: Sequence[Path]) -> Iterator[tuple[Path, str, bool]]:
    """Each file, a name that tells it from the others, and whether it came as part of a folder."""
    clashing = set(repeats([path.name for path in paths]))
    for path in paths:
        if path.is_dir():
            yield from ((file, file.relative_to(path).as_posix(), True) for file in files_in(path))
        else:
            yield path, f"{path.absolute().parent.name}/{path.name}" if path.name in clashing else path.name, False


def _read_parts(
    paths: Sequence[Path], job: Job, hints: Hints, changes: list[Change], report: Callable[..., None]
) -> list[Part]:
    files = list(_files(paths))
    parts: list[Part] = []
    samples = 0
    for place, (path, name, in_folder) in enumerate(files):
        with opened(path, job.limits) as members:
            for member in members:
                member = member if member.packed else replace(member, name=name)
                if (member.packed or in_folder) and _COMPANION.search(member.name):
                    record(changes, "dropped", "file", "not a matrix", [member.name])
                    continue

                def progress(share: float, place: int = place, name: str = member.name) -> None:
                    report(_PARSING * (place + share) / len(files), stage=f"Reading {name}")

                source = source_of(member, job.options.table, job.limits)
                parts.append(read_part(source, job, hints, parts[-1].probes if parts else None, progress))
                samples += len(parts[-1].samples)
                job.limits.check("max_samples", samples, "The joined matrix")
    if not parts:
        passed = f" It has only {listed(changes[0].names)}." if changes else ""
        raise InputError(f"There is no matrix in {listed(path.name for path in paths) or 'what was given'}.{passed}")
    return parts


def _write_matrices(parts: Sequence[Part], probes: pd.Index, job: Job, progress: Callable[[float], None]) -> None:
    folder = job.values.path.parent
    signals = [Piece(part.intensities, part.probes) for part in parts if part.intensities]
    if len(signals) == len(parts):
        write_matrix(folder / folders.INTENSITIES, job.intensities, signals, probes, job.threads, lambda _: progress(0))
    betas = [
        Piece(part.values, part.probes, part.scale if part.clipped or part.scale != "beta" else None) for part in parts
    ]
    write_matrix(folder / folders.BETAS, job.values, betas, probes, job.threads, progress)
