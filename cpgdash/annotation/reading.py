"""The text of an annotation file, however it is packed."""

from collections.abc import Iterator
from pathlib import Path

from cpgdash.intake import text
from cpgdash.intake.archives import opened
from cpgdash.intake.options import Limits


def lines(path: Path) -> Iterator[str]:
    with opened(path, Limits.from_environment()) as members:
        for member in members:
            for chunk in text.chunks(member):
                yield from map(text.decoded, chunk.splitlines())
