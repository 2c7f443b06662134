"""Importing matrix files into a dataset's folder."""

import errno
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

from cpgdash.errors import InputError, listed
from cpgdash.intake import folders
from cpgdash.intake.dataset import summarise
from cpgdash.intake.formats.idat.arrays import Manifests
from cpgdash.intake.formats.idat.deliveries import enclosed_sheets
from cpgdash.intake.formats.idat.reader import IdatReader
from cpgdash.intake.layout.axes import Hints
from cpgdash.intake.matrix.assembly import Piece, write_matrix
from cpgdash.intake.matrix.body import ImportTask
from cpgdash.intake.matrix.collecting import PartCollector
from cpgdash.intake.matrix.joining import joined_samples, shared_probes
from cpgdash.intake.matrix.matrix_file import MatrixFile
from cpgdash.intake.matrix.parts import Part
from cpgdash.intake.names import distinct_names, repeats
from cpgdash.intake.options import VALUE_TYPES, Ambiguous, ImportOptions, Limits
from cpgdash.intake.report import Change, ImportReport
from cpgdash.intake.sheets.labels import tidy_columns
from cpgdash.intake.sheets.name_columns import barcode_columns
from cpgdash.parallel import keep_freed_memory
from cpgdash.training import stretch

_PARSING = 0.85  # of the progress bar


def import_matrix(
    paths: Sequence[Path],
    folder: Path,
    options: ImportOptions,
    hints: Hints,
    limits: Limits,
    threads: int,
    report: Callable[..., None],
    manifests: Manifests | None,
) -> None:
    keep_freed_memory()
    changes: list[Change] = []
    options = _by_name(options, paths)
    scratch = folder / "values.raw", folder / "intensities.raw"
    try:
        with MatrixFile(scratch[0], np.float32) as values, MatrixFile(scratch[1], np.float16) as intensities:
            job = ImportTask(limits, values, intensities, threads)
            with ThreadPoolExecutor(threads) as pool:
                pairs = IdatReader(manifests, limits, folder, pool, changes)
                collector = PartCollector(options, job, hints, changes, pairs)
                parts = collector.read(paths, stretch(report, 0, _PARSING))
            _check_options(options, parts, collector.given_as)
            probes = shared_probes(parts)
            samples = joined_samples(parts, values.mapped(), prefix=options.shared_ids == "prefix")
            _write_matrices(parts, probes, job, lambda share: report(_PARSING + 0.1 * share, stage="Arranging"))
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise
        raise InputError("The disk filled up during the import. Free some space, and try again.") from error
    for path in scratch:
        path.unlink(missing_ok=True)
    report(0.95, stage="Checking")
    checksum, summary = summarise(np.load(folder / folders.BETAS, mmap_mode="r"), probes, samples.ids, threads=threads)
    _describe_processing(summary, parts, samples.ids)
    if enclosed := listed(sheet.name for sheet in enclosed_sheets(folder)):
        summary.notes.append(f"Found among the IDAT files, as the sample sheet unless you give another: {enclosed}.")
    arrays = [summary.arrays[sample].array if sample in summary.arrays else "" for sample in samples.ids]
    own = samples.columns | ({"array": arrays} if len(set(arrays) - {""}) > 1 else {})
    columns, summary.markers = tidy_columns(own, options, changes)
    columns |= barcode_columns(samples.ids, columns)
    summary.origins = samples.origins
    summary.files, summary.changes, summary.options = [part.report for part in parts], changes, options
    altered = [own.altered() for own in {id(part.probes): part.probes for part in parts}.values() if own.changes]
    folders.describe(folder, probes, samples.ids, columns, checksum, summary, altered)


def _describe_processing(summary: ImportReport, parts: Sequence[Part], samples: Sequence[str]) -> None:
    owners = (part for part in parts for _ in part.samples)
    summary.arrays = {sample: part.quality for sample, part in zip(samples, owners, strict=True) if part.quality}
    ways = {part.preprocessing for part in parts}
    if len(ways) == 1:
        summary.preprocessing = ways.pop()
    else:
        summary.notes.append("The files' betas were not all made in the same way, which can act like a batch effect.")


def _by_name(options: ImportOptions, paths: Sequence[Path]) -> ImportOptions:
    """`options` with a distinct file name for each path, and with per-path entries keyed by those names."""
    clashing = set(repeats([path.name for path in paths]))
    own = (f"{path.absolute().parent.name}/{path.name}" if path.name in clashing else path.name for path in paths)
    names = distinct_names(options.file_names if len(options.file_names) == len(paths) else own)
    if repeated := repeats([str(path.resolve()) for path in paths]):
        raise InputError(f"{Path(repeated[0]).name} is given twice. Give each file once.")
    by_path = dict(zip(paths, names, strict=True))
    files = {key if key in names else by_path.get(Path(key), key): entry for key, entry in options.files.items()}
    return options.model_copy(update={"file_names": names, "files": files})


def _check_options(options: ImportOptions, parts: Sequence[Part], given_as: Mapping[str, str]) -> None:
    """Refuse options that match no file, and a global value type that would wrongly rescale a file of betas."""
    if unknown := sorted(options.files.keys() - {*given_as, *options.file_names}):
        raise InputError(f"There are options for {listed(unknown)}, but the matrices are {listed(given_as)}.")
    tables = [part.lacking for part in parts if part.lacking is not None]
    if tables and (lacking := sorted(frozenset.intersection(*tables))):
        first = parts[0].report
        raise InputError(
            f"{first.name} has no column '{lacking[0]}'{', nor has any other file' * (len(parts) > 1)}. Its columns "
            f"are {listed(first.columns)}.",
            setting="keep_columns" if lacking[0] in options.keep_columns else "drop_columns",
        )
    if all(part.scale.like_betas for part in parts):
        return
    for part in parts:
        name, scale = part.report.name, part.scale
        if scale.like_betas and scale.name != "beta" and "values" not in options.stated_for(name, given_as[name]):
            raise Ambiguous(
                f"The value type for all files is {VALUE_TYPES[scale.name]}, but the values in {name} lie within 0 to "
                "1, like betas. Which kind are they?",
                option="values",
                choices={kind: VALUE_TYPES[kind] for kind in ("beta", scale.name)},
                file=name,
            )


def _write_matrices(
    parts: Sequence[Part], probes: pd.Index, job: ImportTask, progress: Callable[[float], None]
) -> None:
    folder = job.values.path.parent
    signals = [Piece(part.intensities, part.probes) for part in parts if part.intensities]
    if len(signals) == len(parts):
        write_matrix(folder / folders.INTENSITIES, job.intensities, signals, probes, job.threads, lambda _: progress(0))
    betas = [
        Piece(part.values, part.probes, part.scale.name if part.scale.clipped or part.scale.name != "beta" else None)
        for part in parts
    ]
    write_matrix(folder / folders.BETAS, job.values, betas, probes, job.threads, progress)
