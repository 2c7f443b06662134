import runpy
from pathlib import Path


def test_the_settings_page_is_current():
    script = runpy.run_path(str(Path(__file__).parents[2] / "docs" / "write_settings.py"))
    assert script["PAGE"].read_text("utf-8") == script["reference"](), "run python docs/write_settings.py"
