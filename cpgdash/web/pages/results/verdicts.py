"""A run's checks as the viewer may see them."""

from cpgdash.analysis import Result
from cpgdash.analysis.checks import Check
from cpgdash.analysis.external.checks import holds_elsewhere, not_tuned
from cpgdash.analysis.external.records import StoredValidation, Validation, read_validations
from cpgdash.report.answer import Evidence
from cpgdash.web.context import access
from cpgdash.workspace import StoredRun


def visible_validations(run: StoredRun) -> list[StoredValidation]:
    """Sharing a run does not share the other datasets that its owner tried it on."""
    validations = read_validations(run.folder, run.result())
    if run.editable or not validations:
        return validations
    visible = {dataset.id for dataset in access().datasets()}
    return [validation for validation in validations if validation.dataset_id in visible]


def sealed_validation(run: StoredRun) -> Validation | None:
    """What the sealed hold-out gave, if it was opened for this run."""
    outcomes = (opening.outcome for opening in run.dataset.openings if opening.run == run.id)
    return next((Validation.from_json(outcome, run.result()) for outcome in outcomes), None)


def all_checks(run: StoredRun, result: Result) -> list[Check]:
    dataset = run.dataset
    tried = dataset.runs_tried(result.target.name)
    opened = [opening.run for opening in dataset.openings]
    tuned = not_tuned(run.id, tried=tried, sealed=len(run.sealed), openings=opened, outcome=sealed_validation(run))
    if caveat := dataset.seal_caveat:
        tuned = tuned.model_copy(update={"verdict": f"{tuned.verdict} {caveat}"})
    return [*result.findings.checks, holds_elsewhere(visible_validations(run)), tuned]


def evidence_of(run: StoredRun, result: Result) -> Evidence:
    return Evidence(result, all_checks(run, result), visible_validations(run), sealed_validation(run))
