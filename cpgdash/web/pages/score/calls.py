"""The calls, with what should make a reader doubt them."""

from collections.abc import Container
from typing import Any

import dash_mantine_components as dmc
import numpy as np
import pandas as pd
from dash.development.base_component import Component

from cpgdash import intake, panels
from cpgdash.errors import InputError, counted
from cpgdash.panels.scoring import ArrayChecks, array_checks, checked_with, scored_with, sheet_for
from cpgdash.settings.labels import with_labels
from cpgdash.web.components import Topic, alert, card, job_panel, link, note, stat, table
from cpgdash.web.components.tabs import tab_path
from cpgdash.web.context import access
from cpgdash.web.pages.dataset.import_options import lacks_manifest, manifest_wanted
from cpgdash.web.pages.results.parts import WRAPPED, WRAPPED_HEADING, column_width, table_rows
from cpgdash.web.pages.score.choosing import FORMULA, Scorer
from cpgdash.web.pages.score.samples import typed_sheet
from cpgdash.workspace import StoredDataset

LONGEST_TEXT = 500_000
_MOST_COUNTED = 6
_MOST_BEFORE_MARKS = 4  # more probabilities would push the reasons for doubt off the screen


def _numbers(heading: str, style: str) -> dict[str, Any]:
    look = {"type": "rightAligned", "valueFormatter": {"function": f"{style}(params.value)"}}
    return {"headerName": heading, "minWidth": column_width(heading), **look}


def _columns(panel: panels.Panel) -> list[dict[str, Any]]:
    """The fields are numbered in the order of the table that `panels.score` gives."""
    if panel.classes:
        call = {"headerName": "Call", "minWidth": min(column_width("Call", panel.classes), 460), "tooltipField": "c1"}
    else:
        call = _numbers(panel.outcome.call_heading, "fourDigits")
    shaded = {"cellStyle": {"function": "probabilityShade(params.value)"}}
    yes_or_nothing = {"cellDataType": False, "valueFormatter": {"function": "params.value ? 'yes' : ''"}}
    marked = {"cellClassRules": {"score-marked": "params.value"}, "minWidth": 100, "maxWidth": 120}
    looks = [
        {"headerName": "Sample", "pinned": "left", "width": 190, "tooltipField": "c0"},
        call | {"cellStyle": {"fontWeight": 600}},
        *(_numbers(f"Probability of {name}", "probability") | shaded for name in panel.classes),
        *(
            _numbers(heading, "probability") | shaded if is_probability else {"headerName": heading, "minWidth": 100}
            for heading, is_probability in panel.outcome.further_calls
        ),
        {"headerName": "Missing CpGs", "type": "rightAligned", **marked},
        {"headerName": "Far from training", **yes_or_nothing, **marked},
        {"headerName": "Note", "minWidth": 240, "flex": 3, **WRAPPED},
    ]
    sample, call, *chances, missing, far, words = (
        {"field": f"c{at}", **WRAPPED_HEADING, **look} for at, look in enumerate(looks)
    )
    formula = [{"field": f"c{len(looks)}", "headerName": "Scored with", "minWidth": 180}] if panel.adjusted else []
    if len(chances) > _MOST_BEFORE_MARKS:
        return [sample, call, missing, far, *chances, words, *formula]
    return [sample, call, *chances, missing, far, words, *formula]


def _tally(panel: panels.Panel, calls: pd.DataFrame) -> Component:
    uncalled = calls["predicted"].isna() | (calls["predicted"] == "")
    counts = [(len(calls), "sample" if len(calls) == 1 else "samples")]
    called = calls["predicted"].value_counts()
    if len(named := [name for name in panel.classes if name in called.index]) <= _MOST_COUNTED:
        counts += [(called[name], f"called {name}") for name in named]
    counts += [
        (uncalled.sum(), "without a call"),
        ((calls["missing_cpgs"].gt(0) & ~uncalled).sum(), "with gaps filled in"),
        (calls["far_from_training"].sum(), "far from training"),
        (np.sum(calls.get("second_opinion", "") != ""), "disputed by other CpGs"),
    ]
    return dmc.Group([stat(f"{count:,}", label) for count, label in counts if count], gap="xl", id="score-tally")


def _how_scored(panel: panels.Panel, columns: Container[str], checks: ArrayChecks) -> Component | None:
    """Which formula a sheet with these `columns` gets, and what could not be checked."""
    formula, limits = scored_with(panel, columns), checked_with(panel, checks)
    parts = [formula and alert(formula, tone="info"), limits and note(limits)]
    return dmc.Stack(parts, gap="sm", id="score-how") if formula or limits else None


def _shown(scorer: Scorer, model: str, calls: pd.DataFrame, *remarks: Any) -> Component:
    columns, rows = _columns(scorer.panel), table_rows(calls.reset_index().round(6))
    far = "A sample is far from training if its values are unlike those of the samples that the panel learnt from."
    more = " Scroll sideways for more classes." * (len(scorer.panel.classes) > _MOST_BEFORE_MARKS)
    if (threshold := scorer.panel.threshold) and model == FORMULA:
        more += f" The call follows the panel's cut-off for '{threshold.positive}', which need not be 50%."
    return card(
        *remarks,
        _tally(scorer.panel, calls),
        table("score-table", columns, rows, name=f"{scorer.panel.target} calls"),
        title="3. The calls",
        manual=Topic.SCORE_CALLS,
        description=f"{scorer.models[model]}. {far}{more} For research, not for diagnosis.",
    )


def typed_calls(scorer: Scorer, model: str, text: str, unit: Any, known_entries: list[str]) -> Component:
    if len(text) > LONGEST_TEXT:
        raise InputError("That is too much to paste. Save it as a file, and upload it as a matrix.")
    panel, known = scorer.panel, access().annotation()
    expected = [*panel.probes, *known.other_ids(panel.probes).values()]
    try:
        typed = intake.read_text(text, options=intake.ImportOptions(values=unit), expected=expected)
    except intake.Ambiguous as doubt:
        raise InputError(f"{doubt.question} Give each CpG a line that starts with its id.") from None
    betas = panels.panel_betas(panel, panels.matched(panel, typed, known))
    tiny = unit == "percent" and np.nanmax(betas, initial=0) <= 0.01
    remarks = ["No value is above 1%. If these are betas, say so above and score them again."] * bool(tiny)
    remarks += [str(change) for file in typed.report.files for change in file.changes]
    sheet, checks = typed_sheet(panel, known_entries, typed.samples.index), array_checks(panel, typed)
    calls = panels.score_betas(panel, betas, sheet.index, sheet=sheet, predictor=scorer.predictor(model), checks=checks)
    warning = alert("\n".join(remarks), tone="warning") if remarks else None
    return _shown(scorer, model, calls, warning, _how_scored(panel, sheet.columns, checks))


def _sequenced(panel: panels.Panel, dataset: StoredDataset) -> Component | None:
    """What to know about reads, and the way to the options that they were counted with."""
    if not dataset.report().sequenced:
        return None
    options = link("the import report", tab_path(dataset, "import"), underline="always")
    shift = (
        " If the panel was made on arrays, sequencing may read its CpGs a little higher or lower, so trust clear calls "
        "only. The run's Wet lab tab can bridge the panel to your assay."
    )
    depth = "A site with too few reads counts as missing. To change the least depth or the genome build, open "
    return note([depth, options, ".", shift * (not panel.bridge)], id="score-sequenced")


def _not_imported(dataset: StoredDataset) -> Component | None:
    if lacks_manifest(dataset):
        return dmc.Stack([job_panel(dataset), manifest_wanted()])
    if dataset.state == "failed":
        options = link("change how they are read", dataset.path, underline="always")
        ways = note(["Give the right files under “Upload files” above, or ", options, "."])
        return dmc.Stack([job_panel(dataset), ways])
    onward = link("Answer it on the dataset's page", dataset.path, underline="always")
    asked = [f"{with_labels(dataset.status.error)}\n", onward, ", then pick the dataset here."]
    return job_panel(dataset) or alert(asked, title="A question about the matrix", tone="warning")


def dataset_calls(scorer: Scorer, model: str, dataset: StoredDataset) -> Component | None:
    if not dataset.ready:
        return _not_imported(dataset)
    opened, columns = panels.matched(scorer.panel, dataset.open(), access().annotation()), dataset.unsealed_columns()
    betas, sheet = panels.panel_betas(scorer.panel, opened)[columns], sheet_for(scorer.panel, opened).iloc[columns]
    checks, predictor = array_checks(scorer.panel, opened, columns), scorer.predictor(model)
    calls = panels.score_betas(scorer.panel, betas, sheet.index, sheet=sheet, predictor=predictor, checks=checks)
    own = "The panel was trained on this dataset, so its calls here look better than they will on new samples."
    return _shown(
        scorer,
        model,
        calls,
        alert("\n".join(opened.report.notes), tone="info") if opened.report.notes else None,
        alert(own, tone="warning") if dataset.id == scorer.dataset_id else None,
        alert(f"Left out: {counted(len(dataset.sealed), 'sealed sample')}.", tone="info") if dataset.sealed else None,
        _how_scored(scorer.panel, sheet.columns, checks),
        _sequenced(scorer.panel, dataset),
    )
