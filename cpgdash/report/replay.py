"""Compute a bundle's run again from the matrix, and say what differs."""

import json
import tempfile
import tomllib
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import pandas as pd

from cpgdash import analysis, annotation, storage
from cpgdash.analysis.checks import PermutationCheck
from cpgdash.analysis.planning.plan import RESULT, SETTINGS, sheet_checksum
from cpgdash.analysis.results.fingerprint import Fingerprint, agree, fingerprint, from_m_values
from cpgdash.analysis.results.headline import headline
from cpgdash.analysis.results.result import PANEL, SOURCE
from cpgdash.analysis.results.summary import Summary
from cpgdash.cohort.study import Study
from cpgdash.errors import InputError, counted, listed
from cpgdash.intake import Dataset, ImportOptions
from cpgdash.intake.dataset import sample_table
from cpgdash.report.agreement import Agreement, Finding, compare, parsed
from cpgdash.report.bundle import FOLD_PANELS, FOLDS, PREDICTIONS, computed_files
from cpgdash.selection import SELECTORS
from cpgdash.settings import Settings, resolve

_COMPUTED = {
    RESULT: "Scores and checks",
    PANEL: "The panel and its formula",
    FOLDS: "The folds",
    FOLD_PANELS: "Each fold's panel",
    PREDICTIONS: "The held-out predictions",
}
_VERDICTS = {
    Agreement.IDENTICAL: "The replay matches the bundle. It is identical.",
    Agreement.ROUNDING: "The replay matches the bundle. It is the same but for rounding, as on another processor.",
    Agreement.DIFFERENT: "The replay does NOT match the bundle.",
}
_ANOTHER_TURN = (
    "Note: this computer rounds differently, which can lead a search to other CpGs where two choices nearly tie. "
    "Replay cannot tell that from a real difference: compare the two headlines, or replay on the run's own computer."
)
_LARGEST_FILE = 1 << 30
_WITHHELD = "withheld"  # in the sheet, for a sample that the run did not use


@dataclass(frozen=True)
class Bundle:
    computed: dict[str, Any]  # by file name, parsed
    summary: Summary
    older: bool  # whether a release with an earlier format computed the run
    settings: Settings
    options: ImportOptions
    samples: pd.DataFrame
    matrix_samples: int
    study: Study | None  # None in format 1, which holds the whole sheet instead
    fingerprint: Fingerprint | None


@dataclass(frozen=True)
class Verdict:
    agreement: Agreement
    lines: list[str]

    @property
    def matches(self) -> bool:
        return self.agreement != Agreement.DIFFERENT


def _open(archive: ZipFile) -> Bundle:
    if any(member.file_size > _LARGEST_FILE for member in archive.infolist()):
        raise BadZipFile("a file in it is too large")
    texts = {name: archive.read(name).decode() for name in (*_COMPUTED, SETTINGS, SOURCE)}
    computed = {name: parsed(name, texts[name]) for name in _COMPUTED}
    whole, source = json.loads(texts[RESULT]), parsed(SOURCE, texts[SOURCE])
    summary = Summary.model_validate(whole)
    # More permutations may have been asked for since the result was written.
    finished = {"validation.permutations": summary.check(PermutationCheck).data.permutations}
    samples = sample_table(**source["sheet"])
    return Bundle(
        computed,
        summary,
        older=whole["format"] < storage.FORMAT,
        settings=resolve(Settings.stored(tomllib.loads(texts[SETTINGS])).flat(), finished),
        options=ImportOptions(**source["options"]),
        samples=samples,
        matrix_samples=int(source.get("matrix_samples", len(samples))),
        study=Study.from_json(source["study"]) if "study" in source else None,
        fingerprint=source.get("fingerprint"),
    )


def open_bundle(path: Path) -> Bundle:
    try:
        with ZipFile(path) as archive:
            return _open(archive)
    except InputError:
        raise
    except (BadZipFile, zlib.error, LookupError, TypeError, ValueError) as fault:
        cause = str(fault).strip('"').partition("\n")[0]
        raise InputError(f"{path} is not a whole cpgdash bundle ({cause}). Give the zip as it was made.") from None


def _how_the_layout_differs(bundle: Bundle, dataset: Dataset) -> str | None:
    then, now = bundle.samples.index, dataset.samples.index
    if len(absent := then.difference(now)):
        return f"It lacks {counted(len(absent), 'sample')}: {listed(absent)}."
    if len(now) != bundle.matrix_samples:
        return f"It has {counted(len(now), 'sample')}, and the run's had {bundle.matrix_samples:,}."
    if len(dataset.probes) != bundle.summary.cpgs:
        return f"It has {counted(len(dataset.probes), 'CpG')}, and the run's had {bundle.summary.cpgs:,}."
    if now.get_indexer(then).tolist() != list(range(len(now)) if bundle.study is None else bundle.study.columns):
        return "Its samples are in another order."
    return None


def _how_the_values_differ(bundle: Bundle, dataset: Dataset) -> str | None:
    """None if the checksums may differ by the rounding of M-values. Without a fingerprint, the results must tell."""
    if from_m_values(dataset):
        if bundle.study is None or bundle.fingerprint is None:
            return None
        own = fingerprint(dataset, bundle.study.columns)
        if own and agree(bundle.fingerprint, own, len(dataset.probes)):
            return None
    return "It has the same samples and as many CpGs, but other values, other CpGs or another order of them."


def annotation_for(bundle: Bundle, folder: Path | None) -> annotation.Annotation:
    """Added manifests and ontologies are not in the bundle. Only the masks and some selectors depend on them."""
    record, settings = bundle.summary.inputs.annotation, bundle.settings
    if not (settings.filter.needs_annotation or SELECTORS[settings.selection.method].needs_annotation):
        return annotation.builtin()
    if record["sources"] and folder is None:
        names = listed(source["name"] for source in record["sources"])
        raise InputError(f"This run used {names}. Add them to a folder with `cpgdash annotate`, and give --annotation.")
    return annotation.reopen(record, folder)


def _changed_circumstances(then: Summary, now: Summary) -> Iterator[str]:
    for name, version in then.versions.items():
        if now.versions.get(name) != version:
            yield f"Note: the run used {name} {version}, and this is {now.versions.get(name)}."


def _line(name: str, finding: Finding) -> str:
    if finding.agreement == Agreement.IDENTICAL:
        return f"[same] {_COMPUTED[name]}"
    where = f"{_COMPUTED[name]}, in {counted(len(finding.differences), 'place')}"
    if finding.agreement == Agreement.ROUNDING:
        return f"[rounding] {where}"
    return f"[differs] {where}: {finding.differences[0]}"


def _verdict(bundle: Bundle, result: analysis.Result) -> Verdict:
    inputs, now = bundle.summary.inputs, {name: parsed(name, text) for name, text in computed_files(result).items()}
    rounded = inputs.matrix != result.findings.inputs.matrix
    if inputs.annotation["sources"] and not result.findings.inputs.annotation["sources"]:
        # The CpGs' positions were looked up in manifests that the replay has no other use for.
        now[PANEL] |= {"sites": bundle.computed[PANEL].get("sites")}
    findings = compare(bundle.computed, now, result, older=bundle.older, rounded_matrix=rounded)
    judged = [(finding.agreement, _line(name, finding)) for name, finding in findings.items()]
    if rounded:
        evidence = "Its values agree" if bundle.fingerprint else "This bundle cannot vouch for its values"
        cause = "The matrix has another checksum, as M-values convert differently on each processor"
        judged.insert(0, (Agreement.ROUNDING, f"[rounding] {cause}. {evidence}."))
    if inputs.sample_sheet != sheet_checksum(bundle.samples):
        edited = "The bundle's sample sheet is not the one that the run used: its checksum differs."
        judged.insert(0, (Agreement.DIFFERENT, edited))
    agreement = max(each for each, _ in judged)
    lines = [_VERDICTS[agreement], *(line for _, line in judged)]
    if agreement != Agreement.DIFFERENT:
        lines.append(result.headline)
    else:
        lines += [f"Then: {headline(bundle.summary)}", f"Now:  {result.headline}"]
        chose_others = findings[FOLD_PANELS].differences and not findings[FOLDS].differences
        if chose_others and any(finding.rounded for finding in findings.values()):
            lines.append(_ANOTHER_TURN)
    if bundle.older:
        lines.append(f"Note: an earlier release computed the run: cpgdash {bundle.summary.versions['cpgdash']}.")
        if agreement == Agreement.DIFFERENT:
            lines.append("Replay with that release to check it exactly. The changelog lists what has changed since.")
    return Verdict(agreement, [*lines, *_changed_circumstances(bundle.summary, result.findings)])


def replay(
    bundle: Bundle,
    matrix: Dataset,
    known: annotation.Annotation,
    *,
    threads: int | None = None,
    watch: Callable[[analysis.Progress], None] | None = None,
) -> Verdict:
    inputs = bundle.summary.inputs
    layout = _how_the_layout_differs(bundle, matrix)
    if matrix.checksum == inputs.matrix:
        if layout:
            raise InputError("The bundle's sample sheet does not list the run's samples. Give the zip as it was made.")
    elif how := layout or _how_the_values_differ(bundle, matrix):
        cause = "The replay does NOT match the bundle: this is not the matrix that the run used."
        return Verdict(Agreement.DIFFERENT, [cause, how, "Nothing was computed."])
    samples = bundle.samples.reindex(matrix.samples.index.rename(bundle.samples.index.name), fill_value=_WITHHELD)
    with tempfile.TemporaryDirectory(prefix="cpgdash-") as folder:
        plan = analysis.prepare(
            replace(matrix, samples=samples),
            bundle.settings,
            Path(folder, "run"),
            annotation=known,
            sealed=inputs.sealed,
            excluded_miscalls=lambda drafted: bundle.summary.excluded_miscalls,
            study=bundle.study,
        )
        return _verdict(bundle, analysis.complete(plan, threads=threads, watch=watch))
