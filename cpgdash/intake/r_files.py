"""The matrices and data frames in an .rds or .RData file."""

import io
import struct
import warnings
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike, NDArray
from rdata.conversion import SimpleConverter
from rdata.parser import DEFAULT_ALTREP_MAP, RData, parse_data
from rdata.parser._xdr import ParserXDR

from cpgdash.errors import InputError

_ASCII_STRING = 0x40009  # R's flags for one
_MANY = 1000  # more than any vector has that rdata has to understand itself
_REMEDY = "In R, save the beta matrix by itself, with its row and column names: saveRDS(betas, 'betas.rds')."


def r_frames(content: bytes, name: str) -> dict[str, pd.DataFrame]:
    try:
        with warnings.catch_warnings(action="ignore"):
            found = _Converter().convert(_without_functions(_parsed(content)))
            objects = found.items() if isinstance(found, dict) else [(name, found)]
            frames = {str(key): frame for key, value in objects if (frame := _as_frame(value)) is not None}
    except Exception as error:  # rdata has no error class of its own
        raise InputError(f"{name} is cut short, or holds R objects that cannot be read. {_REMEDY}") from error
    if not frames:
        raise InputError(f"{name} holds no data frame and no matrix with names. {_REMEDY}")
    return frames


def _parsed(content: bytes) -> RData:
    start = content.find(b"X\n", 0, 7)  # R's default form, behind the five bytes that name a workspace
    return _Parser(content, start + 2).parse_all() if start >= 0 else parse_data(content, extension=None)


class _Parser(ParserXDR):
    """rdata's own makes several objects for each probe id, and three copies of the values."""

    def __init__(self, content: bytes, start: int) -> None:
        super().__init__(memoryview(b""), expand_altrep=True, altrep_constructor_dict=DEFAULT_ALTREP_MAP)
        self.content, self.file = content, io.BytesIO(content)
        self.file.seek(start)

    def _parse_array_values(self, dtype: DTypeLike, length: int) -> NDArray:
        stored = np.frombuffer(self.content, np.dtype(dtype).newbyteorder(">"), length, self.file.tell())
        self.file.seek(stored.nbytes, io.SEEK_CUR)
        return stored.astype(dtype)

    def _parse_vector_value(self, *references: Any) -> list[Any]:
        length = self.parse_int()
        items: list[Any] = []
        while len(items) < length:
            if length > _MANY:
                items += self._ascii_strings(length - len(items))
            if len(items) < length:
                items.append(self.parse_R_object(*references))
        return items

    def _ascii_strings(self, most: int) -> list[str]:
        content, at, head = self.content, self.file.tell(), struct.Struct(">II").unpack_from
        strings = []
        for _ in range(most):
            flags, size = head(content, at)
            if flags != _ASCII_STRING:
                break
            strings.append(content[at + 8 : (at := at + 8 + size)].decode())
        self.file.seek(at)
        return strings


class _Converter(SimpleConverter):
    def _convert_next(self, data: Any) -> Any:
        return data if isinstance(data, str) else super()._convert_next(data)


def _without_functions(parsed: Any) -> Any:
    """A saved workspace has functions and models too, which rdata parses but cannot always convert."""
    links = [parsed.object]
    while links[-1].info.type.name == "LIST":
        links.append(links[-1].value[1])
    for link in links[:-1]:
        if link.value[0].info.type.name in ("CLO", "ENV", "LANG", "S4"):
            link.value = links[-1], link.value[1]  # the last link is NULL
    return parsed


def _as_frame(value: Any) -> pd.DataFrame | None:
    if hasattr(value, "dims") and value.ndim == 2:
        rows, columns = value.dims
        names = value.get_index(columns) if columns in value.coords else [""] * value.shape[1]
        return pd.DataFrame(value.values, value.get_index(rows), names, copy=False)
    return value if isinstance(value, pd.DataFrame) else None
