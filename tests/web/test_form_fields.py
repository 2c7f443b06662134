import json
from contextlib import closing
from typing import Literal

import pandas as pd
import pytest
from dash._utils import to_json
from flask import g

from cpgdash.fields import Section, setting
from cpgdash.jobs import Dispatcher
from cpgdash.settings import PRESETS, resolve
from cpgdash.web.app import create_app
from cpgdash.web.components.form import Form
from cpgdash.web.pages.new_run.entries import Filled, entries_of, values_of
from cpgdash.web.pages.new_run.following import follow
from cpgdash.workspace import LOCAL_USER
from tests.workspace.helpers import imported, open_home, study_files

SAMPLES = pd.DataFrame({"label": ["a, b", "c d", "e"] * 4, "age": map(str, range(12))})


class Newcomer(Section):
    depth: int = setting(3, "Depth", "How deep.", ge=1)
    way: Literal["up", "down"] = setting("up", "Way", "Which way.", labels={"up": "Upwards"})
    eager: bool = setting(True, "Eager", "Whether it is.", advanced=True)


def test_a_new_section_gets_its_fields():
    form = Form("any")
    basic, advanced = (json.dumps(json.loads(to_json(part))) for part in form.section(Newcomer, prefix="new."))
    assert form.entries == {"new.depth": 3, "new.way": "up", "new.eager": True}
    for words in ("NumberInput", "How deep. Default: 3.", "Select", "Which way. Default: Upwards."):
        assert words in basic
    assert "Checkbox" in advanced
    assert "Details" in advanced


@pytest.mark.parametrize("preset", [None, *PRESETS])
def test_settings_come_back_from_the_form_unchanged(preset):
    study = {
        "target": "label",
        "include": {"label": ["a, b", "c d"], "age": ["1"]},
        "merge": {"x/y": ["a, b", "c d"]},
        "exclude": ["sample 1"],
        "cuts": [0.5, 12, 1e-7],
    }
    settings = resolve({"study": study, "selection.pinned": ["cg1", "ch.2.3F"]}, preset=preset)
    assert resolve(values_of(json.loads(json.dumps(entries_of(settings.flat()))))) == settings


def test_a_pasted_list_may_come_in_any_common_form():
    pasted = ' "cg00000029_TC21",cg00000029_BC11;\tCG00000108\r\ncg00000109  \n'
    filled = Filled.read({"selection.panel": pasted}, SAMPLES)
    assert filled.settings.selection.panel == ["cg00000029", "cg00000108", "cg00000109"]


def test_a_hidden_field_neither_shapes_nor_blocks_the_run():
    entries = {"study.target": "label", "study.cuts": "5", "study.reference": "e", "genetic.population": -1}
    filled = Filled.read(entries, SAMPLES)
    assert (filled.errors, filled.settings.study.cuts, filled.settings.study.reference) == ({}, [], "e")
    assert Filled.read(entries | {"study.target": "age", "study.cuts": ""}, SAMPLES).settings.study.reference is None
    assert list(Filled.read(entries | {"selection.method": "genetic"}, SAMPLES).errors) == ["genetic.population"]


def test_a_run_that_cannot_fit_is_refused_in_the_form(tmp_path):
    home = open_home(tmp_path / "home", memory_gb=0.1)
    dataset = imported(home, *study_files(tmp_path / "files"))
    with closing(Dispatcher(home)) as dispatcher, create_app(home, dispatcher).server.test_request_context():
        g.user = LOCAL_USER
        answer = follow(dataset, {"study.target": "group"}, comparison=None, ticks=0, shown={}, suggested={})
        assert answer["one_blocked"]
        assert "this server allows 100 MB" in to_json(answer["verdict"])
