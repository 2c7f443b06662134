"""The report: one HTML file that opens offline and prints."""

from datetime import date

import pandas as pd

from cpgdash.analysis.results import tables
from cpgdash.figures.view import MOST_CPGS, ResultView
from cpgdash.report.answer import answer
from cpgdash.report.contents import ReportContents
from cpgdash.report.layout import places, sized_figures
from cpgdash.report.methods import methods_paragraph
from cpgdash.report.pages import render
from cpgdash.report.tripod import tripod_table
from cpgdash.settings.labels import with_labels

_MOST_BESIDE_FACTS = 3
_LEVELS_IN_A_TABLE = 7


def _panel_tables(contents: ReportContents) -> list[pd.DataFrame]:
    """Many classes get tables of their own, so that each fits the paper."""
    table = tables.panel_table(contents.result, contents.annotation)
    if tables.CHOSEN in table:
        table[tables.CHOSEN] = table[tables.CHOSEN].map("{:.0%}".format)
    levels = list(table.select_dtypes("number"))
    for heading in levels:
        table[heading] = table[heading].map("{:.2f}".format, na_action="ignore").fillna("")
    if len(levels) <= _MOST_BESIDE_FACTS:
        return [table]
    parts = (["CpG", *levels[at : at + _LEVELS_IN_A_TABLE]] for at in range(0, len(levels), _LEVELS_IN_A_TABLE))
    return [table.drop(columns=levels), *(table[headings] for headings in parts)]


def _provenance(contents: ReportContents) -> dict[str, str]:
    result, inputs = contents.result, contents.inputs
    return {
        "Seed": str(result.settings.validation.seed),
        "Matrix checksum": inputs.matrix,
        "Sample sheet checksum": inputs.sample_sheet,
        "Software": ", ".join(f"{name} {version}" for name, version in result.findings.versions.items()),
    }


def report_page(contents: ReportContents) -> str:
    result = contents.result
    return render(
        "report.html",
        title=contents.name,
        contents=contents,
        summary=result.findings,
        headline=result.headline,
        tested_on=ResultView(result).tested_on,
        notes=map(with_labels, result.findings.notes),
        today=date.today().isoformat(),
        methods=methods_paragraph(contents),
        places=places(contents),
        figures=sized_figures(contents),
        models=tables.model_table(result),
        classes=tables.class_table(result),
        panel_tables=_panel_tables(contents),
        most_cpgs=MOST_CPGS,
        answer=answer(contents.evidence),
        tripod=tripod_table(contents),
        formula=result.frozen.formula,
        adjusted=result.frozen.adjusted,
        settings=tables.settings_table(result.settings, changed_only=True),
        provenance=_provenance(contents),
    )
