import numpy as np
import pandas as pd
import pytest

from cpgdash.web.pages.results import SECTIONS
from tests.studies import made, write_files
from tests.web.client import Client
from tests.workspace.helpers import finished_run, imported

# Users have bookmarked these.
RELEASED_TABS = ("accuracy", "panel", "clusters", "size", "trust", "training", "wet-lab", "details", "share")


@pytest.mark.parametrize("spelling", ["cg9{:07d}", "chr1:1{:04d}"])
def test_every_tab_opens_for_cpgs_without_annotation_and_with_gaps(server, tmp_path, spelling):
    matrix, sheet = write_files(made(["a", "b"] * 12, cpgs=60, effect=2), tmp_path)
    betas = pd.read_csv(matrix, index_col=0)
    betas = betas.mask(np.random.default_rng(0).random(betas.shape) < 0.05)
    betas.set_axis([spelling.format(row) for row in range(60)]).to_csv(matrix, index_label="probe")
    settings = {"study.target": "label", "study.subject": None, "models.compare": []}
    run = finished_run(imported(server.home, matrix, sheet), settings)
    client = Client(server.url)
    assert set(RELEASED_TABS) <= set(SECTIONS)
    for tab in SECTIONS:
        assert f"results-tab-{tab}" in client.page(f"{run.path}?tab={tab}")
    assert run.result().panel[0] in client.get(f"{run.path}/report.html").text
