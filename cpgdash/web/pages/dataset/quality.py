"""The overview's card on sample quality. It shows the open samples only."""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, html
from dash.development.base_component import Component

from cpgdash.cohort.quality import STATUSES, Quality, SampleQuality, Status
from cpgdash.figures.dataset import sample_quality
from cpgdash.settings.labels import with_labels
from cpgdash.web.components import Topic, card, graph, note, table
from cpgdash.web.context import access
from cpgdash.web.pages.dataset.parts import entry, ledger
from cpgdash.workspace.caches import overviews

_MEASURES = "“Distribution” and “Distance” say how unlike the others a sample's betas are, as a whole and CpG by CpG."


def layout() -> Component:
    return card(
        dmc.Stack(note("Checking the samples…"), gap="sm", id="dataset-quality"),
        title="Sample quality",
        manual=Topic.QUALITY,
    )


def _rounded(value: float | None, digits: int, times: int = 1) -> float | None:
    return None if value is None else round(times * value, digits)


def _row(sample: SampleQuality) -> dict[str, Any]:
    same = sample.same_genotype
    return {
        "Sample": sample.id,
        "Verdict": STATUSES[sample.status],
        "Missing %": _rounded(sample.missing, 1, 100),
        "Distribution": _rounded(sample.shape, 3),
        "Distance": _rounded(sample.distance, 3),
        "Sex by X, Y": sample.sex,
        "Sheet's sex": sample.sheet_sex,
        "Same genotype": None if same is None else ", ".join(same),
        "Intensity": _rounded(sample.intensity, 1),
        "Conversion %": _rounded(sample.conversion, 0, 100),
        "Why": sample.reasons or None,
    }


def _table(quality: Quality) -> Component:
    """The worst first, without the columns that are empty."""
    rows = [_row(sample) for status in STATUSES for sample in quality.having(status)]
    filled = [name for name in rows[0] if any(row[name] is not None for row in rows)]
    widths = {
        "Sample": min(300, 40 + 9 * max(6, *(len(sample.id) for sample in quality.samples))),
        "Same genotype": 150,
        "Why": 260,
    }
    columns = [
        {"field": name, "headerName": name, "tooltipField": name, "minWidth": widths.get(name, 120)} for name in filled
    ]
    for column in columns:
        if column["field"] == "Why":
            column |= {"wrapText": True, "autoHeight": True, "cellStyle": {"lineHeight": 1.4, "paddingBlock": "7px"}}
    return table("dataset-quality-table", columns, rows, name="Sample quality", most_rows=8)


def _reasons(quality: Quality) -> list[Component]:
    names: dict[tuple[bool, str], list[str]] = {}
    for sample in quality.samples:
        for found in sample.findings:
            if found.failed == (sample.status == "failed"):
                names.setdefault((found.failed, found.reason), []).append(sample.id)
    ordered = sorted(names.items(), key=lambda item: not item[0][0])
    return [entry(STATUSES["failed" if failed else "doubtful"], reason, ids) for (failed, reason), ids in ordered]


def _body(quality: Quality) -> list[Any]:
    uses: dict[Status, str] = {
        "failed": "Runs leave out the failed samples, unless you name them under study.keep_failed in the run's form.",
        "doubtful": "Samples in doubt are used, so check them first.",
    }
    advice = " ".join(words for status, words in uses.items() if quality.having(status))
    compared = any(sample.shape is not None for sample in quality.samples)
    caption = "Each point is a sample. Those towards the top or the right are unlike the others."
    picture = [note(caption), graph(sample_quality(quality).update_layout(height=300), name="Sample quality")]
    return [
        dmc.Text([html.Strong(quality.summary), " ", with_labels(advice)], size="sm"),
        ledger(_reasons(quality), otherwise="") if quality.flagged else None,
        _table(quality),
        note(_MEASURES) if compared else None,
        *(picture if compared else ()),
        note(f"Not checked: {'; '.join(quality.unchecked)}.") if quality.unchecked else None,
    ]


def register(app: Dash) -> None:
    @app.callback(Output("dataset-quality", "children"), Input("dataset-dataset", "data"))
    def show_quality(dataset_id: str) -> list[Any]:
        return _body(overviews.quality(access().dataset(dataset_id), access().annotation()))
