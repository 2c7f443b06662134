import shutil

import pytest

from cpgdash.workspace import Access, User
from tests.workspace.helpers import finished_run, imported, open_home, study_files


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    return study_files(tmp_path_factory.mktemp("files"))


@pytest.fixture(scope="session")
def original(tmp_path_factory, files):
    home = open_home(tmp_path_factory.mktemp("original"))
    finished_run(imported(home, *files, user=User("owner")), user=User("owner"))
    return home.home


@pytest.fixture
def home(tmp_path, original):
    """A workspace in which `owner` has one dataset and one finished run."""
    return open_home(shutil.copytree(original, tmp_path / "home"))


@pytest.fixture
def owner(home):
    return Access(home, User("owner"))


@pytest.fixture
def colleague(home):
    return Access(home, User("colleague"))
