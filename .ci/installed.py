"""Install the project as users do, from a wheel and from a git URL, and run the demo in each from another folder."""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.request import urlopen

CHECKOUT = Path(__file__).resolve().parents[1]
DEMO = "from cpgdash.intake.demo import GLIOMA_TARGET, glioma_files; print(*glioma_files(), GLIOMA_TARGET, sep='\\n')"
# Horvath's age of a sample with a gap, which takes every kind of shipped table that the derived columns have.
DERIVED = """
from cpgdash import annotation, derived, intake
from cpgdash.derived.tables import shipped
probes = shipped("horvath").index[1:]
dataset = intake.from_arrays([[0.5]] * len(probes), probes, ["S1"])
print(*derived.extended(dataset, annotation.builtin()))
"""


def call(*command: object, folder: Path) -> str:
    return subprocess.run([*map(str, command)], cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def run_demo(programs: Path, folder: Path) -> None:
    matrix, sheet, target = call(programs / "python", "-c", DEMO, folder=folder).splitlines()
    assert Path(matrix).is_relative_to(folder), f"the demo came from {matrix}"
    call(programs / "cpgdash", "run", matrix, "--samples", sheet, "--target", target, "--out", "out", folder=folder)
    result = json.loads((folder / "out" / "result.json").read_text())
    assert result["balanced_accuracy"]["estimate"] > 0.95, result["headline"]
    print(result["headline"])


def serve(programs: Path, folder: Path) -> None:
    command = [programs / "cpgdash", "--port", "0", "--home", "home", "--no-browser"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            address = next(found[0] for line in server.stdout if (found := re.search(r"http://127\.0\.0\.1:\d+", line)))
            assets = re.findall(r'"(/assets/[^"]+)"', urlopen(address).read().decode())
            assert any("style.css" in asset for asset in assets), assets
            assert all(urlopen(address + asset).read() for asset in assets)
            contents = urlopen(f"{address}/manual/").read().decode()
            pages = [
                urlopen(address + page).read().decode() for page in set(re.findall(r'"(/manual/[^"#]+)', contents))
            ]
            pictures = re.findall(r'src="(/manual/[^"]+)"', "".join(pages))
            assert pictures and all(urlopen(address + picture).read() for picture in pictures)
        finally:
            server.terminate()


def check(requirement: str, folder: Path) -> None:
    folder.mkdir()
    call("uv", "venv", "--quiet", "--python", sys.executable, folder=folder)
    programs = folder / ".venv" / "bin"
    call("uv", "pip", "install", "--quiet", "--python", programs / "python", requirement, folder=folder)
    run_demo(programs, folder)
    assert call(programs / "python", "-c", DERIVED, folder=folder).strip() == "Horvath age (derived)"
    serve(programs, folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        call("uv", "build", "--quiet", "--wheel", "--out-dir", scratch, folder=CHECKOUT)
        check(str(next(scratch.glob("*.whl"))), scratch / "wheel")
        check(f"cpgdash @ git+{CHECKOUT.as_uri()}", scratch / "git")
