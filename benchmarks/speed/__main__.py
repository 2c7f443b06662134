"""`python -m benchmarks.speed [NAME...] [--quick]` prints the speed table as Markdown."""

import argparse
import pkgutil
from importlib import import_module
from pathlib import Path


def main() -> None:
    modules = [found.name for found in pkgutil.iter_modules([str(Path(__file__).parent)]) if found.name != "__main__"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="the modules of this folder to run; all by default")
    parser.add_argument("--quick", action="store_true", help="smaller inputs, to see that it runs")
    arguments = parser.parse_args()
    print("| Work | cpgdash | Peer | Speed-up | Target |\n|---|---|---|---|---|")
    for name in arguments.names or modules:
        module = import_module(f"{__package__}.{name}")
        for row in module.measure(arguments.quick) if hasattr(module, "measure") else []:
            print(row, flush=True)


if __name__ == "__main__":
    main()
