"""A run with covariates reaches every page and file, whatever its kind of outcome."""

from contextlib import closing

import numpy as np
import pytest
from flask import g
from typer.testing import CliRunner

from cpgdash.analysis.external.validation import validate_on
from cpgdash.cli import app
from cpgdash.jobs import Dispatcher
from cpgdash.report import presentation
from cpgdash.report.bundle import bundle
from cpgdash.report.contents import standalone
from cpgdash.report.document import report_page
from cpgdash.web.app import create_app
from cpgdash.web.pages import compare, results
from cpgdash.web.pages import run as run_page
from cpgdash.workspace import LOCAL_USER
from tests.studies import changed, followed, write_files
from tests.workspace.helpers import finished_run, imported, open_home

OUTCOMES = {
    "cut-off": {"study.target": "early", "decision.specificity": 0.9, "decision.positive": "yes"},
    "number": {"study.target": "level"},
    "survival": {"study.target": "months", "study.event": "dead"},
}


def cohort(seed):
    dataset, rng = followed(seed=seed), np.random.default_rng(seed + 10)
    level = (50 * dataset.betas[0] + rng.normal(size=90)).round(1)
    known = {"age": rng.integers(30, 80, 90), "sex": rng.choice(["f", "m"], 90)}
    return changed(dataset, level=level, early=np.where(dataset.betas[1] > 0.5, "yes", "no"), **known)


@pytest.mark.parametrize("kind", OUTCOMES)
def test_the_gain_is_in_every_tab_the_report_the_slides_and_the_replay(tmp_path, kind):
    home, (matrix, sheet) = open_home(tmp_path / "home"), write_files(cohort(0), tmp_path)
    dataset = imported(home, matrix, sheet)
    plain, run = (finished_run(dataset, OUTCOMES[kind] | {"study.covariates": known}) for known in ([], ["age", "sex"]))
    result = run.result()
    contents = standalone(result, run.annotation())
    assert "age and sex alone reach" in result.headline
    assert result.headline in report_page(contents)
    assert "What the CpGs add" in presentation.presentation_page(presentation.deck(contents), name="Slides")

    (tmp_path / "bundle.zip").write_bytes(bundle(contents, {}))
    replayed = CliRunner().invoke(app, ["replay", str(tmp_path / "bundle.zip"), str(matrix)], catch_exceptions=False)
    assert replayed.exit_code == 0, replayed.output
    assert validate_on(result, dataset.open(), cohort(1), result.target.name, np.arange(90)).status != "fail"

    with closing(Dispatcher(home)) as dispatcher, create_app(home, dispatcher).server.test_request_context():
        g.user = LOCAL_USER
        for tab in results.SECTIONS:
            g.query = {"tab": tab}
            assert "age and sex alone reach" in str(run_page.layout(run.id))
        g.query = {"runs": f"{plain.id},{run.id}"}
        assert "Already known" in str(compare.layout())
