"""The fold that records what the run did, and with what."""

from typing import Any

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from cpgdash.analysis import Result
from cpgdash.analysis.results.tables import settings_table
from cpgdash.figures.catalogue import exhibits
from cpgdash.settings.labels import with_labels
from cpgdash.web.components import Topic, card, link_button, note, stat
from cpgdash.web.pages.results.downloads import FILES
from cpgdash.web.pages.results.parts import WRAPPED, exhibit_card, frame_table, side_by_side
from cpgdash.workspace import StoredRun


def _overview(result: Result) -> Component:
    summary = result.findings
    counts = {
        "samples": summary.samples,
        "subjects": summary.subjects,
        "CpGs in the matrix": summary.cpgs,
        "test sets": sum(unit.validates for unit in result.units),
    }
    notes = html.Ul(
        [html.Li(with_labels(text)) for text in summary.notes], className="results-notes", id="results-notes"
    )
    return card(
        dmc.Group([stat(f"{count:,}", label) for label, count in counts.items()], gap="xl"),
        notes if summary.notes else note("No sample was left out and no setting was adjusted."),
        title="Samples and notes",
        manual=Topic.DETAILS,
    )


def _provenance(run: StoredRun, result: Result) -> Component:
    versions = ", ".join(f"{name} {version}" for name, version in result.findings.versions.items())
    facts = {
        "Annotation": result.findings.inputs.annotation["summary"],
        "Matrix checksum": run.open_dataset().checksum,
        "Software": versions,
    }
    terms = html.Dl(
        [part for term, text in facts.items() for part in (html.Dt(term), html.Dd(text))], className="results-facts"
    )
    files = [
        link_button(label, f"{run.path}/files/{name}", icon_name="download", primary=False, file=True)
        for name, label in FILES.items()
    ]
    return card(terms, dmc.Group(files, gap="xs"), title="What it was made with", manual=Topic.DETAILS)


def layout(run: StoredRun, result: Result) -> list[Any]:
    frame = settings_table(result.settings)
    changed = frame.index.isin(settings_table(run.settings, changed_only=True).index)
    frame = frame.assign(Default=["no" if differs else "yes" for differs in changed]).sort_values(
        "Default", kind="stable"
    )
    settings = card(
        frame_table("settings", frame, name="Settings", looks={"Value": WRAPPED}),
        title="Settings",
        manual=Topic.DETAILS,
        description="As they were used. Those that differ from the defaults come first.",
    )
    funnel = map(exhibit_card, exhibits(result, topics=["filter"]))
    return [side_by_side([_overview(result), *funnel]), settings, _provenance(run, result)]
