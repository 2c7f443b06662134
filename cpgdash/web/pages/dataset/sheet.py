"""The sample sheet tab: how the sheet was matched to the matrix, and replacing it."""

from typing import Any

import dash_mantine_components as dmc
from dash import ALL, ClientsideFunction, Dash, Input, Output, State, ctx, dcc, html, set_props
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate
from pydantic import BaseModel

from cpgdash import intake
from cpgdash.errors import InputError, counted
from cpgdash.intake.report import SheetMatch, SheetReport
from cpgdash.settings.labels import with_labels
from cpgdash.web.components import Files, Topic, alert, card, icon, note, tokens, upload_box
from cpgdash.web.components.form import fold
from cpgdash.web.context import access, download, notify, reload_page
from cpgdash.web.pages.dataset import grid, markers
from cpgdash.web.pages.dataset.parts import (
    DATASET,
    change_entry,
    column_select,
    entry,
    facts,
    ledger,
    names,
    pair,
    question,
)
from cpgdash.workspace import StoredDataset
from cpgdash.workspace.items.queued import InputProblem

MOST_NAMED = 2000
_BLANKS = "A run leaves out the samples that have no outcome"


class _Attempt(BaseModel):
    """An attempt to add sheets. The page stores it while a question about them is unanswered."""

    uploads: list[str] = []  # their tokens; empty to read the stored sheets again
    besides_kept: bool = False
    answers: list[tuple[str, str | None, str]] = []  # each an option, the sheet that it is about and its value
    asked: tuple[str, str | None] = ("sheet_id_column", None)  # the open question's option and sheet


def _samples_entry(what: str, why: str, ids: list[str]) -> Component:
    return entry(what.format(counted(len(ids), "sample")), why, ids[:MOST_NAMED], len(ids))


def _each_sheet(report: SheetReport) -> list[SheetMatch]:
    """The match of each sheet. A format 1 report has one, without a file name, so the global options apply to it."""
    only = SheetMatch(name="", id_column=report.id_column, columns=report.columns, matched=report.matched)
    return report.sheets or [only]


def matching(report: intake.ImportReport, *more: Any) -> Component | None:
    if (sheet := report.sheet) is None:
        return None
    groups = [
        ("Left out {}", "in the matrix, but not in the sheet", sheet.matrix_only),
        ("Left out {}", "in the sheet, but not in the matrix", sheet.sheet_only),
    ]
    entries = [*(_samples_entry(*group) for group in groups if group[2]), *map(change_entry, sheet.changes)]
    blanks = [_samples_entry("{}", f"nothing in '{column}'", ids) for column, ids in sheet.blank.items()]
    found = {
        "Sheet": sheet.name,
        "Matched": f"{sheet.matched:,} of the matrix's {counted(report.samples, 'sample')}",
        "Ids from": " and ".join(dict.fromkeys(part.id_column for part in _each_sheet(sheet))),
        "Columns": names(sheet.columns) if sheet.columns else "None besides the ids",
    }
    return card(
        facts(found),
        ledger(entries, otherwise="Every sample is on both sides, under the same id."),
        fold("Blank cells", ledger(blanks, otherwise=""), hint=_BLANKS, opened=len(blanks) <= 2) if blanks else None,
        *more,
        title="How the samples were matched",
        manual=Topic.SHEET,
        description="By id, never by position.",
        id="dataset-sheet-report",
    )


def _reading_options(dataset: StoredDataset, report: intake.ImportReport) -> Component | None:
    if not (dataset.editable and report.sheet and dataset.sheet_files) or dataset.sheet_problem:
        return None
    merge, sheets = intake.ImportOptions.model_fields["merge_labels"], _each_sheet(report.sheet)
    id_columns = [
        column_select(
            {"id-column-of": sheet.name},
            "Column with the ids" + f" in {sheet.name}" * (len(sheets) > 1),
            list(dict.fromkeys([sheet.id_column, *sheet.columns])),
            sheet.id_column,
        )
        for sheet in sheets
    ]
    return fold(
        "Match them another way",
        *id_columns,
        dmc.Checkbox(id="dataset-merge", label=merge.description, checked=dataset.options.merge_labels, radius="sm"),
        dmc.Group(dmc.Button("Match again", id="dataset-match-again", variant="default")),
    )


def _problem(error: str, choices: dict[str, str], attempt: _Attempt) -> Component:
    if choices:
        return question("sheet", error, choices, dcc.Store(id="dataset-sheet-attempt", data=attempt.model_dump()))
    return alert(with_labels(error), title="This sheet does not fit the matrix, and is not in use")


def _sheet_box() -> Component:
    hint = "CSV or Excel with the sample ids, or a portal's files; one or several"
    return upload_box("dataset-sheet-file", "Sample sheet", hint, multiple=True)


def _uploading(dataset: StoredDataset, report: intake.ImportReport) -> Component:
    buttons = [
        dmc.Button("Use this sheet", id="dataset-use-sheet", disabled=True),
        html.Div(
            dmc.Button("Add it to the present one", id="dataset-add-sheet", variant="default", disabled=True),
            hidden=not (report.sheet and dataset.sheet_files),
        ),
        dmc.Button(
            "Download this sheet" if report.sheet else "Download a template",
            id="dataset-template",
            variant="default",
            leftSection=icon("download"),
        ),
    ]
    return card(
        html.Div(_sheet_box(), id="dataset-sheet-box"),
        dmc.Group(buttons, gap="xs"),
        title="Replace or extend the sheet" if report.sheet else "Upload a sheet",
        manual=Topic.SHEET,
        description="Earlier runs keep the one that they used."
        if report.sheet
        else "The template already has the matrix's sample ids.",
    )


def layout(dataset: StoredDataset) -> list[Any]:
    report, problem = dataset.report(), dataset.sheet_problem
    matched = matching(report, _reading_options(dataset, report))
    if not dataset.editable:
        return [
            matched or note("There is no sample sheet yet. Only the dataset's owner can add one."),
            grid.layout(dataset),
        ]
    slot = html.Div(_kept_problem(problem) if problem else None, id="dataset-sheet-problem")
    if matched is None:
        ways = html.Div([grid.layout(dataset), _uploading(dataset, report)], className="dataset-pair uneven")
        return [slot, ways, markers.layout(dataset)]
    return [slot, pair(matched, _uploading(dataset, report)), markers.layout(dataset), grid.layout(dataset)]


def _kept_problem(problem: InputProblem) -> Component:
    attempt = _Attempt(asked=(problem.setting or "", problem.file))
    return _problem(problem.error, problem.choices, attempt)


def _take(dataset_id: str, attempt: _Attempt) -> Component | None:
    """Add the sheets to the dataset. Return the question or error that prevents it, if any."""
    dataset, uploads = access().dataset(dataset_id), access().uploads
    dataset.require_editable()
    options, refusal = dataset.options, None
    if attempt.uploads:  # the earlier sheets' options do not apply to these
        options = options.changed({"sheet_id_column": None} | ({} if attempt.besides_kept else {"sheets": {}}))
    for option, sheet, value in attempt.answers:
        options = options.changed({option: value}, file=sheet)
    try:
        dataset.add_sheet(list(map(uploads.path, attempt.uploads)), options=options, besides_kept=attempt.besides_kept)
    except intake.Ambiguous as doubt:
        return _problem(doubt.question, doubt.choices, attempt.model_copy(update={"asked": (doubt.option, doubt.file)}))
    except InputError as error:
        refusal = _problem(str(error), {}, attempt)
        # Or the refused file would be read with the next one.
        set_props("dataset-sheet-box", {"children": _sheet_box()})
    else:
        notify("The sample sheet is in use.")
        reload_page()
    for token in attempt.uploads:
        uploads.discard(token)
    return refusal


def register(app: Dash) -> None:
    problem = Output("dataset-sheet-problem", "children", allow_duplicate=True)
    buttons = ("dataset-use-sheet", "dataset-add-sheet")
    for button in buttons:
        wiring = Output(button, "disabled"), Input("dataset-sheet-file", "data")
        app.clientside_callback(ClientsideFunction("datasets", "anyEmpty"), *wiring)

    @app.callback(
        problem,
        *(Input(button, "n_clicks") for button in buttons),
        DATASET,
        State("dataset-sheet-file", "data"),
        running=[(Output(button, "loading"), True, False) for button in buttons],
        prevent_initial_call=True,
    )
    def use(replaced: int | None, added: int | None, dataset_id: str, uploaded: Files) -> Component | None:
        if not (replaced or added):
            raise PreventUpdate
        return _take(dataset_id, _Attempt(uploads=tokens(uploaded), besides_kept=ctx.triggered_id == buttons[1]))

    @app.callback(
        problem,
        Input({"answer": "sheet", "choice": ALL}, "n_clicks"),
        DATASET,
        State("dataset-sheet-attempt", "data", allow_optional=True),
        prevent_initial_call=True,
    )
    def answer(clicks: list[int | None], dataset_id: str, held: dict[str, Any] | None) -> Component | None:
        if not any(clicks) or not isinstance(pressed := ctx.triggered_id, dict):
            raise PreventUpdate
        attempt = _Attempt.model_validate(held or {})
        attempt.answers.append((*attempt.asked, pressed["choice"]))
        return _take(dataset_id, attempt)

    @app.callback(
        Input("dataset-match-again", "n_clicks"),
        DATASET,
        State({"id-column-of": ALL}, "id"),
        State({"id-column-of": ALL}, "value"),
        State("dataset-merge", "checked"),
        prevent_initial_call=True,
    )
    def match_again(clicks: int | None, dataset_id: str, selects: list[Any], columns: list[str], merge: bool) -> None:
        if not clicks:
            return
        dataset = access().dataset(dataset_id)
        options = dataset.options.changed({"merge_labels": bool(merge)})
        for select, column in zip(selects, columns, strict=True):
            options = options.changed({"sheet_id_column": column}, file=select["id-column-of"])
        dataset.add_sheet(options=options)
        reload_page()

    @app.callback(Input("dataset-template", "n_clicks"), DATASET, prevent_initial_call=True)
    def send_template(clicks: int | None, dataset_id: str) -> None:
        if clicks:
            template = intake.sheet_template(access().dataset(dataset_id).open())
            download(intake.to_csv(template).encode("utf-8-sig"), "sample sheet.csv")
