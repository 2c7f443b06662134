import json
import re
from pathlib import Path

import pytest

from cpgdash.errors import InputError
from cpgdash.workspace import Config, User, load_config
from cpgdash.workspace.faults import explain
from tests.workspace.helpers import open_home


def test_a_newer_workspace_is_refused_untouched(tmp_path):
    (tmp_path / "workspace.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(InputError, match="newer cpgdash"):
        open_home(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["workspace.json"]


def test_a_folder_of_someones_own_work_is_not_taken_over(tmp_path):
    (tmp_path / "runs").mkdir()
    with pytest.raises(InputError, match="has 'runs'"):
        open_home(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["runs"]


def test_flags_beat_the_environment_which_beats_the_file(tmp_path, monkeypatch):
    (tmp_path / "config.toml").write_text('port = 1\nslots = 3\nqueue_length = 4\nprefix = "lab/cpg"\nmax_probes = 9')
    monkeypatch.setenv("CPGDASH_HOME", str(tmp_path))
    monkeypatch.setenv("CPGDASH_PORT", "2")
    monkeypatch.setenv("CPGDASH_SLOTS", "5")
    monkeypatch.setenv("CPGDASH_ALLOWED_HOSTS", "a.example, b.example")
    config = load_config(port=6, host=None)
    assert (config.port, config.slots, config.queue_length, config.prefix, config.max_probes) == (
        6,
        5,
        4,
        "/lab/cpg/",
        9,
    )
    assert config.allowed_hosts == ("a.example", "b.example")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("slots = 0", "slots"),
        ("slot = 1", "slot"),
        ("slots =", "TOML"),
        ('import_folder = "/"', "overlap"),
        ('user_header = "X-User"', "trusted_proxies"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, line, words):
    (tmp_path / "config.toml").write_text(line)
    with pytest.raises(InputError, match=words):
        load_config(home=tmp_path)


def test_the_manual_describes_every_setting():
    manual = (Path(__file__).parents[2] / "docs" / "hosting.md").read_text("utf-8")
    assert set(re.findall(r"^\| `(\w+)` \|", manual, re.MULTILINE)) == set(Config.model_fields)


def test_accounts_keep_no_password_and_a_new_one_ends_sessions(tmp_path):
    accounts = open_home(tmp_path).accounts
    for name, password in (("head", "short"), ("../head", "long enough here")):
        with pytest.raises(InputError):
            accounts.add(name, password)
    assert not accounts.required
    accounts.add("Head", "long enough here")
    assert "long enough" not in accounts.file.read_text()
    assert accounts.sign_in("head", "wrong") is accounts.sign_in("nobody", "") is None
    key = accounts.sign_in("HEAD", "long enough here")
    assert accounts.signed_in(key) == User("head", admin=True)
    accounts.set_password("head", "another long one")
    assert accounts.signed_in(key) is None
    accounts.remove("head")
    assert accounts.required


def test_the_log_says_where_a_fault_was_and_not_what_it_quoted(tmp_path, caplog):
    value = "patient-" + "0042"
    try:
        float(value)
    except ValueError as error:
        message = explain(error, Config(home=tmp_path))
    assert "float(value)" in caplog.text and "ValueError" in message
    assert value not in caplog.text + message
