import pytest

from tests.workspace.helpers import imported, open_home, study_files


@pytest.fixture
def dataset(tmp_path):
    """In a workspace of its own, at `tmp_path / "home"`."""
    return imported(open_home(tmp_path / "home"), *study_files(tmp_path / "files"))
