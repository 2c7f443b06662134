"""What a user may overrule in an import, and the limits that a host sets."""

import os
from collections.abc import Iterable, Mapping
from typing import Literal, TypeVar

from pydantic import ValidationError

from cpgdash.errors import InputError, listed
from cpgdash.fields import Section, setting

ORIENTATIONS = {"cpgs_in_rows": "One CpG a row", "samples_in_rows": "One sample a row"}
VALUE_TYPES = {"beta": "Beta values (0 to 1)", "m": "M-values", "percent": "Percentages (0 to 100)"}
_AUTO = {"auto": "Work it out"}
GIGABYTE = 10**9


class ImportOptions(Section):
    orientation: Literal["auto", "cpgs_in_rows", "samples_in_rows"] = setting(
        "auto", "Orientation", "What each row of the matrix stands for.", labels=_AUTO | ORIENTATIONS
    )
    values: Literal["auto", "beta", "m", "percent"] = setting(
        "auto", "Value type", "The scale of the numbers in the matrix.", labels=_AUTO | VALUE_TYPES
    )
    id_column: str | None = setting(
        None, "Id column of the matrix", "The column that names each row: its header, or its number from 1."
    )
    keep_columns: tuple[str, ...] = setting((), "Columns to keep", "Read as methylation, whatever they look like.")
    drop_columns: tuple[str, ...] = setting((), "Columns to leave out", "Columns of the matrix to ignore.")
    detection_p: float = setting(
        0.01, "Detection p-value", "A value whose detection p-value is above this becomes missing.", ge=0, le=1
    )
    table: str | None = setting(None, "Worksheet or R object", "Which table to read, where a file holds several.")
    sheet_id_column: str | None = setting(
        None, "Id column of the sample sheet", "The column whose ids are those of the matrix's samples."
    )
    merge_labels: bool = setting(
        True, "Merge spellings", "Labels that differ only in letter case or spaces are one class.", advanced=True
    )


class Limits(Section):
    max_probes: int = setting(2_000_000, "Most probes", "Probes in one matrix.", gt=0)
    max_samples: int = setting(20_000, "Most samples", "Samples in one dataset.", gt=0)
    max_unpacked_gb: float = setting(50, "Most GB", "The size of one file once unpacked.", gt=0)
    max_whole_gb: float = setting(1, "Most GB read whole", "The same for Excel and R files and for sheets.", gt=0)

    @classmethod
    def from_environment(cls) -> "Limits":
        given = {name: os.environ.get(f"CPGDASH_{name.upper()}") for name in cls.model_fields}
        return _validated(cls, {name: value for name, value in given.items() if value})

    def check(self, name: str, amount: float, subject: str) -> None:
        """Refuse `subject` if `amount` (a count, or bytes) is past the limit called `name`."""
        limit = getattr(self, name)
        in_bytes = name.endswith("_gb")
        if amount > (limit * GIGABYTE if in_bytes else limit):
            excess = f"unpacks to more than {limit:g} GB" if in_bytes else f"has more than {limit:,} {name[4:]}"
            remedy = "Save it as CSV, which is read in pieces" if name == "max_whole_gb" else "Use a smaller file"
            raise InputError(f"{subject} {excess}, the limit here. {remedy}, or raise CPGDASH_{name.upper()}.")


class Ambiguous(InputError):
    """The file can be read in several ways. Setting `option` to one of `choices` (value: label) settles it."""

    def __init__(self, question: str, *, option: str, choices: Mapping[str, str]) -> None:
        flags = " or ".join(f"--read {option}={choice}" for choice in list(choices)[:6])
        super().__init__(f"{question} Settle it with {flags}.", setting=option)
        self.question, self.option, self.choices = question, option, dict(choices)


def parse_options(pairs: Iterable[str] | None) -> ImportOptions:
    """Options from the command line's `KEY=VALUE` pairs. A list is written with commas, or by repeating its key."""
    given: dict[str, object] = {}
    lists: dict[str, list[str]] = {"keep_columns": [], "drop_columns": []}
    for pair in pairs or ():
        key, equals, value = (part.strip() for part in pair.partition("="))
        key = key.replace("-", "_")
        if not equals or key not in ImportOptions.model_fields:
            keys = listed(ImportOptions.model_fields, most=20)
            raise InputError(f"'{pair}' is not an import option. Write KEY=VALUE, where KEY is one of {keys}.")
        if key in lists:
            lists[key] += [name.strip() for name in value.split(",")]
        else:
            given[key] = value
    return _validated(ImportOptions, given | lists)


_Model = TypeVar("_Model", bound=Section)


def _validated(model: type[_Model], given: Mapping[str, object]) -> _Model:
    try:
        return model.model_validate(given)
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0])
        raise InputError(f"{name} cannot be '{fault['input']}'. {fault['msg']}.", setting=name) from None
