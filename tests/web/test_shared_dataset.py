from cpgdash.workspace import User
from tests.web.client import PASSWORD, Client
from tests.web.servers import Server
from tests.workspace.helpers import imported, study_files

CONTROLS = {"sheet": "Save the labels", "import": "Read again", "hold-out": "Seal these samples", "runs": "Rename"}


def test_a_colleague_sees_every_tab_of_a_shared_dataset_without_its_controls(tmp_path):
    server = Server(tmp_path / "home")
    for name in ("owner", "colleague"):
        server.home.accounts.add(name, PASSWORD)
    dataset = imported(server.home, *study_files(tmp_path / "files"), user=User("owner"))
    dataset.share(True)
    with server:
        for name in ("owner", "colleague"):
            client = Client(server.url)
            client.sign_in(name)
            for tab, control in CONTROLS.items():
                shown = client.page(f"{dataset.path}?tab={tab}")
                assert "New run" in shown and (control in shown) == (name == "owner")
