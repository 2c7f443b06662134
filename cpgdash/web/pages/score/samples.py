"""The samples to score: typed, of a dataset, or in files that are imported in the background."""

from collections.abc import Sequence
from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import dcc
from dash.development.base_component import Component

from cpgdash.errors import InputError, counted, listed
from cpgdash.panels import Panel
from cpgdash.panels.by_position import passes_over
from cpgdash.web.components import Topic, alert, card, job_panel, note, upload_box
from cpgdash.web.context import access
from cpgdash.workspace import StoredDataset

COVARIATE = "score-covariate"
_UNITS = {"percent": "Percentages, 0 to 100", "beta": "Betas, 0 to 1"}


def blank_table(panel: Panel) -> str:
    return "CpG,Sample 1\n" + "".join(f"{probe},\n" for probe in panel.probes)


def _covariate_fields(panel: Panel) -> list[Any]:
    fields = [
        dmc.TextInput(
            id={"type": COVARIATE, "at": at}, label=each.name, placeholder=listed(each.levels or ["A number"]), value=""
        )
        for at, each in enumerate(panel.adjusted_predictor.covariates)
    ]
    how = "Fill in all of these, or none to score with the CpGs alone. Part several samples' values by semicolons."
    return [dmc.SimpleGrid(fields, cols=2, spacing="sm"), note(how)] if fields else []


def typed_sheet(panel: Panel, entries: Sequence[str], samples: pd.Index) -> pd.DataFrame:
    """The covariates that were typed. `entries` has the text of each field."""
    typed = zip(panel.adjusted_predictor.covariates, entries, strict=False)
    columns = {each.name: [cell.strip() for cell in entry.split(";")] for each, entry in typed if entry.strip()}
    for name, cells in columns.items():
        if len(cells) != len(samples):
            raise InputError(
                f"'{name}' has {counted(len(cells), 'value')} for {counted(len(samples), 'sample')}. Give one for each "
                "sample, in their order, parted by semicolons."
            )
    return pd.DataFrame(columns, index=samples)


def _typing(panel: Panel) -> list[Any]:
    table = dmc.Textarea(
        id="score-text",
        label="Methylation at each CpG",
        description="Type a number after each comma. For another sample, add a comma and its name to the first line, "
        "and a comma and a number to the others. Or paste cells from a spreadsheet over it all.",
        value=blank_table(panel),
        autosize=True,
        minRows=6,
        maxRows=11,
        spellCheck=False,
        styles={"input": {"fontFamily": "var(--mantine-font-family-monospace)", "fontSize": 13, "whiteSpace": "pre"}},
    )
    radios = dmc.Group([dmc.Radio(label, value=unit) for unit, label in _UNITS.items()])
    named: dict[str, Any] = {"aria-label": "The numbers are"}
    units = dmc.RadioGroup(radios, id="score-unit", value="percent", **named)
    blank = dcc.Store(id="score-blank", data=blank_table(panel))
    return [
        table,
        blank,
        *_covariate_fields(panel),
        dmc.Group([units, dmc.Button("Score these", id="score-typed")], justify="space-between"),
    ]


def _existing(dataset_id: str | None) -> list[Any]:
    datasets = {found.id: found.name for found in access().datasets() if found.ready or found.id == dataset_id}
    choice = dmc.Select(
        id="score-dataset",
        label="Dataset",
        description="Its sealed samples are never scored.",
        data=[{"value": value, "label": name} for value, name in datasets.items()],
        value=dataset_id if dataset_id in datasets else None,
        placeholder="Pick a dataset",
        nothingFoundMessage="None. Upload files instead.",
        searchable=True,
        allowDeselect=False,
    )
    return [choice]


def _uploading() -> list[Any]:
    hint = "A matrix, IDAT pairs, or sequencing files such as Bismark's; a whole folder too. No sample sheet is needed."
    kept = note("It is kept among your datasets, where you can delete it.")
    return [
        upload_box("score-matrix", "The new samples' files", hint, multiple=True),
        dmc.Group([kept, dmc.Button("Import and score", id="score-import", disabled=True)], justify="space-between"),
    ]


def other_sites(panel: Panel, dataset: StoredDataset) -> Component | None:
    """What stands in for the calls if sequencing files were read without some of this panel's sites."""
    if not dataset.options.sites or (dataset.ready and not dataset.report().sequenced):
        return None
    if dataset.pending:
        return job_panel(dataset)
    if not passes_over(dataset.report().options if dataset.ready else dataset.options, panel, access().annotation()):
        return None
    why = "These files were read only at the sites of another panel, or of another genome build."
    again = dmc.Group(dmc.Button("Read them again", id={"score": "again", "dataset": dataset.id}), mt="sm")
    return alert([why, again if dataset.editable else None], title="This panel needs other sites", tone="info")


def samples_card(panel: Panel, dataset_id: str | None) -> Component:
    ways = {
        "typed": ("Type or paste", _typing(panel)),
        "upload": ("Upload files", _uploading()),
        "dataset": ("Use a dataset", _existing(dataset_id)),
    }
    tabs = [
        dmc.TabsList([dmc.TabsTab(label, value=way) for way, (label, _) in ways.items()]),
        *(dmc.TabsPanel(dmc.Stack(parts, gap="sm", pt="sm"), value=way) for way, (_, parts) in ways.items()),
    ]
    return card(
        dmc.Tabs(tabs, id="score-way", value="dataset" if dataset_id else "typed"),
        title="2. The samples",
        manual=Topic.SCORE_SAMPLES,
    )
