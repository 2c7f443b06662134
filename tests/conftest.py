import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")
# Or every run in a workspace would take twice as long. The tests of this default set it again.
os.environ.setdefault("CPGDASH_PERMUTATION_SECONDS", "0")


@pytest.fixture(scope="session")
def shared():
    """The folder of real cohorts and files, which is not part of the project."""
    folder = Path(os.environ.get("CPGDASH_SHARED", Path(__file__).parents[2] / "shared"))
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"the real cohorts and files are not in {folder}")
    return folder
