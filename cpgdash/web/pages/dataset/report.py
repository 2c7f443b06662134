"""The import report: what was understood, a preview, and all that was dropped, merged or renamed."""

from collections import Counter
from typing import Any

import numpy as np
from dash import html
from dash.development.base_component import Component

from cpgdash.errors import counted, joined
from cpgdash.intake import ImportReport
from cpgdash.intake.options import CORRECTIONS, ORIENTATIONS, VALUE_TYPES
from cpgdash.intake.report import SEQUENCING, FileReport
from cpgdash.settings.labels import with_labels
from cpgdash.web.components import Topic, alert, card, listing
from cpgdash.web.components.form import fold
from cpgdash.web.pages.dataset import import_options
from cpgdash.web.pages.dataset.parts import awaiting_seal, change_entry, facts, ledger, names, pair
from cpgdash.web.pages.dataset.sheet import matching
from cpgdash.workspace import StoredDataset

PREVIEW_CPGS, PREVIEW_SAMPLES = 8, 6
MOST_FILES_IN_SIGHT = 3
_VALUES = {
    "beta": VALUE_TYPES["beta"],
    "m": f"{VALUE_TYPES['m']}, turned into betas",
    "percent": f"{VALUE_TYPES['percent']}, turned into betas",
    "signals": "Signals, turned into betas as M / (M + U + 100)",
    SEQUENCING: "The methylated share of both strands' reads",
}
_IN_BRIEF = {
    "beta": "beta values",
    "m": "M-values",
    "percent": "percentages",
    "signals": "signals",
    SEQUENCING: "sequencing",
}


def in_brief(report: ImportReport) -> str:
    kinds = " and ".join(dict.fromkeys(_IN_BRIEF[file.values] for file in report.files))
    source = report.files[0].name if len(report.files) == 1 else counted(len(report.files), "file")
    if len(report.arrays) == len(report.files):
        source = counted(len(report.arrays), "IDAT pair")
    parts: list[Any] = [report, *report.files, *filter(None, [report.sheet])]
    actions = list(dict.fromkeys(change.action for part in parts for change in part.changes))
    changed = f"; some of it was {joined(actions, 'or')}" if actions else ""
    return f"Read as {kinds} from {source}{changed}."


def _file(file: FileReport) -> list[Component]:
    layout = {
        "Layout": ORIENTATIONS[file.orientation],
        "Row names from": f"column {file.id_column}" if file.id_column.isdigit() else file.id_column,
    }
    understood = {
        "File": file.name,
        "Format": file.format,
        **(layout if file.columns else {}),
        "Values": _VALUES[file.values],
        "Size": f"{counted(file.probes, 'probe')} in {counted(file.samples, 'sample')}",
    }
    changes = ledger(list(map(change_entry, file.changes)), otherwise="No row or column of this file was left out.")
    return [facts(understood), changes]


def _processing(report: ImportReport) -> dict[str, str]:
    arrays = Counter(quality.array for quality in report.arrays.values())
    found = {"IDAT files": ", ".join(f"{counted(count, 'pair')} ({array})" for array, count in arrays.items())}
    if report.preprocessing in CORRECTIONS:
        found["Signals"] = f"{CORRECTIONS[report.preprocessing]}, each sample on its own"
    return found


def _matrix(report: ImportReport, labels: list[str]) -> Component:
    files: list[Component] = [html.Div(_file(file), className="dataset-file") for file in report.files]
    if len(files) > MOST_FILES_IN_SIGHT:
        changed = sum(bool(file.changes) for file in report.files)
        files = [fold(f"The {len(files):,} files, one by one", *files, hint=f"{changed:,} with changes")]
    shared = " joined on the CpGs that they share" * (not report.sequenced)
    joined = f", from {len(report.files):,} files{shared}" * (len(report.files) > 1)
    return card(
        *(alert(with_labels(text), tone="info") for text in report.notes),
        facts(_processing(report)) if report.arrays else None,
        *files,
        ledger(list(map(change_entry, report.changes)), otherwise="") if report.changes else None,
        facts({"Labels that it brings": names(labels)}) if labels else None,
        title="How the matrix was read",
        manual=Topic.IMPORT_REPORT,
        description=f"The dataset has {counted(report.probes, 'CpG')} in {counted(report.samples, 'sample')}{joined}.",
        id="dataset-matrix-report",
    )


def _preview(dataset: StoredDataset) -> Component:
    """A preview read from the matrix. The report's own preview is not used, as it may include sealed samples."""
    opened, columns = dataset.open(), dataset.unsealed_columns()[:PREVIEW_SAMPLES]
    rows = [
        [probe, *("missing" if np.isnan(beta) else f"{beta:.4f}" for beta in betas[columns])]
        for probe, betas in zip(opened.probes[:PREVIEW_CPGS], opened.betas[:PREVIEW_CPGS], strict=True)
    ]
    corner = listing(["CpG", *opened.samples.index[columns]], rows)
    return card(
        html.Div(corner, className="dataset-preview", tabIndex=0),
        title="Preview",
        manual=Topic.IMPORT_REPORT,
        description=f"The first CpGs of the first {'open ' * bool(dataset.sealed)}samples, as betas.",
        id="dataset-preview",
    )


def layout(dataset: StoredDataset) -> list[Any]:
    report = dataset.report()
    own_labels = [] if report.sheet else list(dataset.open().samples.columns)
    return [
        pair(_matrix(report, own_labels), matching(report)),
        awaiting_seal(dataset) if dataset.awaits_seal else _preview(dataset),
        import_options.layout(dataset) if dataset.editable else None,
    ]
