"""A result as tables with readable headings, for the page and the report."""

from typing import Any

import pandas as pd

from cpgdash import panels
from cpgdash.analysis.results.result import Result
from cpgdash.annotation import Annotation
from cpgdash.models import MODELS
from cpgdash.selection import SELECTORS
from cpgdash.settings import SECTIONS, Settings

CHOSEN = "Chosen in"
BETA = "Beta"
_FLAGS = {"sex": "sex chromosome", "cross_reactive": "cross-reactive", "snp": "SNP"}


def _position(cpg: dict[Any, Any]) -> str:
    return "" if pd.isna(cpg["position"]) else f"{cpg['chromosome']}:{cpg['position']:,} ({cpg['build']})"


def _flags(cpg: dict[Any, Any]) -> str:
    known = [name for name in _FLAGS if not pd.isna(cpg[name])]
    raised = ", ".join(_FLAGS[name] for name in known if cpg[name])
    return raised or ("none" if len(known) == len(_FLAGS) else "not known")


def panel_table(result: Result, annotation: Annotation) -> pd.DataFrame:
    """A row per CpG, in the selector's order. `Chosen in` is the share of folds, where several had a choice."""
    known = annotation.describe(result.panel)
    cpgs, levels = (
        known.to_dict("records"),
        result.target.level_columns(result.betas.astype(float), result.study.outcome),
    )
    columns = {
        "CpG": result.panel,
        "Gene": known["gene"].str.replace(";", ", "),
        "Position": map(_position, cpgs),
        "CpG island": known["island"],
        "Flags": map(_flags, cpgs),
        CHOSEN: [round(result.findings.frequencies.get(cpg, 0.0), 3) for cpg in result.panel],
        **{name: values.round(2) for name, values in levels.items()},
    }
    table = pd.DataFrame({name: list(values) for name, values in columns.items()})
    return table.drop(columns=CHOSEN) if result.findings.stability is None else table


def class_table(result: Result, model: str | None = None) -> pd.DataFrame | None:
    """One model's held-out scores per class, by default the headline's; None for an outcome without classes."""
    return result.target.detail_table(result.findings.models[model or result.findings.primary])


def model_table(result: Result) -> pd.DataFrame:
    """Each model's held-out scores over all samples."""
    return pd.DataFrame([{"Model": scores.label, **scores.cells()} for scores in result.findings.models.values()])


def substitute_table(result: Result) -> pd.DataFrame:
    """Per CpG, the score without it and its stand-ins."""
    findings, rows = result.findings, []
    heading = "If it is lost" + " (no cut-off)" * findings.has_cut_off
    for lost in findings.robustness.lost:
        row: dict[str, Any] = {"CpG": lost["cpg"], heading: findings.metric.format.text(lost)}
        for rank, swap in enumerate(findings.substitutes.get(lost["cpg"], []), 1):
            row |= {f"Substitute {rank}": swap.probe, f"Cost {rank}": swap.cost}
        rows.append(row)
    return pd.DataFrame(rows)


def result_order_sheet(result: Result, annotation: Annotation) -> panels.OrderSheet:
    return panels.order_sheet(result.training_samples, annotation, substitutes=result.findings.substitutes)


def _worded(value: Any, labels: dict[str, str]) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict):
        return "; ".join(f"{name}: {_worded(inner, labels)}" for name, inner in value.items()) or "none"
    if isinstance(value, list):
        return ", ".join(_worded(inner, labels) for inner in value) or "none"
    return labels.get(value, "not set" if value is None else str(value))


def settings_table(settings: Settings, *, changed_only: bool = False) -> pd.DataFrame:
    """The settings in the form's words, by dotted name, without those of methods and models that are not used."""
    methods = {name: method.label for name, method in (SELECTORS | MODELS).items()}
    unused = set(methods) - {settings.selection.method, settings.models.primary, *settings.models.compare}
    defaults, rows = Settings().flat(), {}
    for name, value in settings.flat().items():
        section, _, key = name.partition(".")
        if section not in unused and not (changed_only and value == defaults[name]):
            field: Any = SECTIONS[section].model_fields[key]
            heading = methods.get(section, section.capitalize())
            rows[name] = [heading, field.title, _worded(value, field.json_schema_extra["labels"])]
    return pd.DataFrame(list(rows.values()), index=list(rows), columns=["Section", "Setting", "Value"])
