"""The faults that users can mend, and the words for them."""

from collections.abc import Iterable


class InputError(ValueError):
    """A fault in the user's files or settings. The message names the cause and the remedy.

    `setting` is the dotted name of the field at fault (`study.target`), so that a form can show the message there.
    """

    def __init__(self, message: str, *, setting: str | None = None) -> None:
        super().__init__(message)
        self.setting = setting


class Cancelled(Exception):
    """The user stopped the work."""


def listed(names: Iterable[object], most: int = 8) -> str:
    """Quote the first few names for a message.

    >>> listed("abc", most=2)
    "'a', 'b' and 1 more"
    """
    quoted = [f"'{name}'" for name in names]
    shown = ", ".join(quoted[:most])
    return shown if len(quoted) <= most else f"{shown} and {len(quoted) - most:,} more"


def counted(number: int, noun: str) -> str:
    """A number with its noun.

    >>> counted(1, "CpG"), counted(2000, "class")
    ('1 CpG', '2,000 classes')
    """
    ending = "" if number == 1 else "es" if noun.endswith(("s", "ch")) else "s"
    return f"{number:,} {noun}{ending}"


def joined(parts: Iterable[str], word: str = "and") -> str:
    """As in "a, b and c"."""
    *first, last = parts
    return f"{', '.join(first)} {word} {last}" if first else last
