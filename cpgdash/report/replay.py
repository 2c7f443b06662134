"""Compute a bundle's run again from the matrix, and say what differs."""

import json
import math
import tempfile
import tomllib
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from io import StringIO
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import pandas as pd

from cpgdash import analysis, annotation, storage
from cpgdash.analysis.plan import RESULT, SETTINGS
from cpgdash.analysis.result import PANEL, SOURCE
from cpgdash.errors import InputError, counted, listed
from cpgdash.intake import Dataset, ImportOptions
from cpgdash.intake.dataset import sample_table
from cpgdash.report.bundle import FOLD_PANELS, FOLDS, PREDICTIONS, computed_files
from cpgdash.report.dossier import check_data
from cpgdash.selection import SELECTORS
from cpgdash.settings import Settings, resolve

TOLERANCE = 1e-5  # processors and linear algebra libraries round differently
_COMPUTED = {
    RESULT: "Scores and checks",
    PANEL: "The panel and its formula",
    FOLDS: "The folds",
    FOLD_PANELS: "Each fold's panel",
    PREDICTIONS: "The held-out predictions",
}
_LARGEST_FILE = 1 << 30


@dataclass(frozen=True)
class Bundle:
    computed: dict[str, Any]  # by file name, parsed
    summary: dict[str, Any]
    settings: Settings
    options: ImportOptions
    samples: pd.DataFrame


@dataclass(frozen=True)
class Verdict:
    matches: bool
    lines: list[str]


def _parsed(name: str, text: str) -> Any:
    """A table becomes its columns, each by line number."""
    if name.endswith(".csv"):
        table = pd.read_csv(StringIO(text), keep_default_na=False, low_memory=False)
        return table.set_axis([f"line {number + 2}" for number in range(len(table))]).to_dict()
    document = json.loads(text)
    storage.check_format(document["format"], name)
    return {key: value for key, value in document.items() if key not in ("format", "versions", "inputs")}


def _open(archive: ZipFile) -> Bundle:
    if any(member.file_size > _LARGEST_FILE for member in archive.infolist()):
        raise BadZipFile("a file in it is too large")
    texts = {name: archive.read(name).decode() for name in (*_COMPUTED, SETTINGS, SOURCE)}
    computed = {name: _parsed(name, texts[name]) for name in _COMPUTED}
    whole, source = json.loads(texts[RESULT]), _parsed(SOURCE, texts[SOURCE])
    summary = {key: whole[key] for key in ("headline", "panel", "cpgs", "inputs", "versions")}
    # More permutations may have been asked for since the result was written.
    finished = {"validation.permutations": check_data(whole, "chance").get("permutations", 0)}
    settings = resolve(tomllib.loads(texts[SETTINGS]), finished)
    return Bundle(computed, summary, settings, ImportOptions(**source["options"]), sample_table(**source["sheet"]))


def open_bundle(path: Path) -> Bundle:
    try:
        with ZipFile(path) as archive:
            return _open(archive)
    except InputError:
        raise
    except (BadZipFile, zlib.error, LookupError, TypeError, ValueError) as fault:
        cause = str(fault).strip('"').partition("\n")[0]
        raise InputError(f"{path} is not a whole cpgdash bundle ({cause}). Give the zip as it was made.") from None


def _differences(then: Any, now: Any, place: str = "") -> Iterator[str]:
    if isinstance(then, list) and isinstance(now, list):
        then, now = dict(enumerate(then)), dict(enumerate(now))
    if isinstance(then, dict) and isinstance(now, dict):
        for key in then | now:
            yield from _differences(then.get(key), now.get(key), f"{place}, {key}" if place else str(key))
    elif isinstance(then, float) and isinstance(now, float):
        if not (math.isclose(then, now, rel_tol=TOLERANCE, abs_tol=TOLERANCE) or repr(then) == repr(now)):
            yield f"{place} was {then:.6g} and is {now:.6g}"
    elif then != now:
        yield f"{place} was {then!r:.60} and is {now!r:.60}"


def _how_the_matrix_differs(bundle: Bundle, dataset: Dataset) -> str:
    then, now = bundle.samples.index, dataset.samples.index
    if len(absent := then.difference(now)):
        return f"It lacks {counted(len(absent), 'sample')}: {listed(absent)}."
    if len(extra := now.difference(then)):
        return f"It has {counted(len(extra), 'sample')} more: {listed(extra)}."
    if len(dataset.probes) != bundle.summary["cpgs"]:
        return f"It has {counted(len(dataset.probes), 'CpG')}, and the run's had {bundle.summary['cpgs']:,}."
    if not then.equals(now):
        return "Its samples are in another order."
    return "It has the same samples and as many CpGs, but other values, other CpGs or another order of them."


def annotation_for(bundle: Bundle, folder: Path | None) -> annotation.Annotation:
    """Added manifests and ontologies are not in the bundle. Only the masks and some selectors depend on them."""
    record, settings = bundle.summary["inputs"]["annotation"], bundle.settings
    if not (settings.filter.needs_annotation or SELECTORS[settings.selection.method].needs_annotation):
        return annotation.builtin()
    if record["sources"] and folder is None:
        names = listed(source["name"] for source in record["sources"])
        raise InputError(f"This run used {names}. Add them to a folder with `cpgdash annotate`, and give --annotation.")
    return annotation.reopen(record, folder)


def _changed_circumstances(then: dict[str, Any], now: dict[str, Any]) -> Iterator[str]:
    for name, version in then["versions"].items():
        if now["versions"].get(name) != version:
            yield f"Note: the run used {name} {version}, and this is {now['versions'].get(name)}."


def _compare(bundle: Bundle, result: analysis.Result) -> Verdict:
    found = {
        _COMPUTED[name]: list(_differences(bundle.computed[name], _parsed(name, text)))
        for name, text in computed_files(result).items()
    }
    edited = bundle.summary["inputs"]["sample sheet"] != result.summary["inputs"]["sample sheet"]
    matches = not edited and not any(found.values())
    lines = [
        "The replay matches the bundle." if matches else "The replay does NOT match the bundle.",
        *["The bundle's sample sheet is not the one that the run used: its checksum differs."] * edited,
        *(
            f"[differs] {what}, in {counted(len(places), 'place')}: {places[0]}" if places else f"[same] {what}"
            for what, places in found.items()
        ),
        *([result.headline] if matches else [f"Then: {bundle.summary['headline']}", f"Now:  {result.headline}"]),
        *_changed_circumstances(bundle.summary, result.summary),
    ]
    return Verdict(matches, lines)


def replay(
    bundle: Bundle,
    matrix: Dataset,
    known: annotation.Annotation,
    *,
    threads: int | None = None,
    watch: Callable[[analysis.Progress], None] | None = None,
) -> Verdict:
    inputs = bundle.summary["inputs"]
    if matrix.checksum != inputs["matrix"]:
        cause = "The replay does NOT match the bundle: this is not the matrix that the run used."
        return Verdict(False, [cause, _how_the_matrix_differs(bundle, matrix), "Nothing was computed."])
    if not bundle.samples.index.equals(matrix.samples.index):
        raise InputError("The bundle's sample sheet does not list the run's samples. Give the zip as it was made.")
    dataset = replace(matrix, samples=bundle.samples)
    with tempfile.TemporaryDirectory(prefix="cpgdash-") as folder:
        plan = analysis.prepare(
            dataset, bundle.settings, Path(folder, "run"), annotation=known, sealed=inputs["sealed samples"]
        )
        return _compare(bundle, analysis.complete(plan, threads=threads, watch=watch))
