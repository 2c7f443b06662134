"""Users' files to a Dataset."""

from cpgdash.intake.dataset import Dataset, from_arrays
from cpgdash.intake.folders import add_sheet, open_dataset, read_report, sheet_versions
from cpgdash.intake.options import Ambiguous, ImportOptions, Limits, parse_options
from cpgdash.intake.reading import read, read_text
from cpgdash.intake.report import ImportReport
from cpgdash.intake.writing import export_betas, sheet_template, to_csv

__all__ = [
    "Ambiguous",
    "Dataset",
    "ImportOptions",
    "ImportReport",
    "Limits",
    "add_sheet",
    "export_betas",
    "from_arrays",
    "open_dataset",
    "parse_options",
    "read",
    "read_report",
    "read_text",
    "sheet_template",
    "sheet_versions",
    "to_csv",
]
