"""A compiled parser from delimited text to float32.

pandas and pyarrow parse a column at a time and take twice as long before the matrix is even put together. This
writes each row straight into place. The tests hold it to Python's `float` and `csv`.

The text always ends in a line break, which stops every loop here. Positions are unsigned, so that numba leaves out
its test for negative indices.
"""

from typing import Any

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from cpgdash._compiled.kernels import inlined, kernel, subroutine
from cpgdash.intake.names import MISSING_NUMBERS

IGNORED, LABEL = -1, -2  # slots of the columns that have no place among the values; further labels are -3, -4, ...
NOT_A_NUMBER = np.float32(-3e38)
ONE = uint64(1)
TAB, LF, CR, SPACE, QUOTE, HASH, BANG, PERCENT, PLUS, COMMA, MINUS, DOT, ZERO, LESS, MORE, E = b'\t\n\r "#!%+,-.0<>e'
_POWERS, _TENS = 10.0 ** np.arange(309), 10 ** np.arange(8, dtype=np.uint64)
_EACH_BYTE = uint64(0x0101010101010101)
_LOOKED_AT = uint64(2 + 3 * 8)  # the most bytes that the fast path reads for one cell
_WORDS = np.array([int.from_bytes(word.encode()) for word in (*MISSING_NUMBERS, "inf", "-inf")], np.uint64)
_MEANINGS = np.array([np.nan] * len(MISSING_NUMBERS) + [np.inf, -np.inf])
# Nothing here allocates, and counting references to the arrays (numba's runtime) would double the time for each cell.
_compiled, _inlined = subroutine(allocates=False), inlined


@_inlined
def _digits(text: NDArray, at: uint64, total: uint64) -> tuple[uint64, uint64, int]:
    """Append a run of digits to `total`. Also return its end, and the number of digits past 18 significant ones."""
    surplus = 0
    while text[at] >= ZERO and text[at] <= ZERO + 9:
        if total < uint64(10**17):
            total = total * uint64(10) + uint64(text[at] - ZERO)
        else:
            surplus += 1
        at += ONE
    return total, at, surplus


@_inlined
def _number(text: NDArray, start: uint64, mark: int) -> tuple[float, uint64]:
    """The number at `start` and its end, which is `start` if there is none. The decimal mark is a point or `mark`."""
    negative = text[start] == MINUS
    first = start + ONE if negative else start
    total, at, exponent = _digits(text, first, uint64(0))
    if text[at] == DOT or text[at] == mark:
        first += ONE
        point = at + ONE
        total, at, surplus = _digits(text, point, total)
        exponent -= np.int64(at - point) - surplus
    if at == first:
        return 0.0, start
    if text[at] | 32 == E:
        sign = text[at + ONE]
        after = at + ONE + uint64(sign in (MINUS, PLUS))
        power, end, _ = _digits(text, after, uint64(0))
        if end > after:
            at = end
            exponent += -np.int64(power) if sign == MINUS else np.int64(power)
    scale = _POWERS[uint64(min(abs(exponent), 308))]
    value = np.int64(total) / scale if exponent <= 0 else np.int64(total) * scale
    return (0.0 - value if negative else value), at


@_inlined
def _word(text: NDArray, at: uint64, size: int) -> uint64:
    """Some bytes as one number, the first lowest. This compiles to a single load."""
    word = uint64(0)
    for place in range(size):
        word |= uint64(text[at + uint64(place)]) << uint64(8 * place)
    return word


@_inlined
def _exceeding(word: uint64, limits: uint64) -> uint64:
    """The top bit of each byte that is above its limit. Only the lowest such bit can be trusted."""
    return (word | (word + (_EACH_BYTE * uint64(127) - limits))) & (_EACH_BYTE * uint64(128))


@_inlined
def _joined(digits: uint64) -> uint64:
    """The number that eight digits make. Each product joins neighbours: into pairs, fours and the whole."""
    digits = digits * uint64(10 << 8 | 1) >> uint64(8) & uint64(0x00FF00FF00FF00FF)
    digits = digits * uint64(100 << 16 | 1) >> uint64(16) & uint64(0x0000FFFF0000FFFF)
    return digits * uint64(10_000 << 32 | 1) >> uint64(32)


@_compiled
def _alike(text: NDArray, at: uint64, digits: uint64, slots: NDArray, column: int, row: NDArray) -> int:
    """Read the cells from `at` on that have the form of the one before it, with up to 7 `digits`. Returns their count.

    No cell's place depends on the content of the one before, so the processor works on several at once.
    """
    width, bits = digits + uint64(3), uint64(8) * digits
    ones, spare = _EACH_BYTE >> (uint64(64) - bits), uint64(64) - bits
    opening, pattern = _word(text, at - width, 2), ones * uint64(ZERO) | uint64(text[at - ONE]) << bits
    limits, ignored, scale = ones * uint64(9), spare - uint64(8), _POWERS[digits]
    most = min(uint64(len(slots) - column), (uint64(len(text)) - at - _LOOKED_AT) // width)
    for count in range(most):
        word, slot = _word(text, at + ONE + ONE, 8) ^ pattern, slots[uint64(column) + count]
        if _exceeding(word, limits) << ignored or _word(text, at, 2) != opening or slot < 0:
            return int(np.intp(count))
        row[uint64(slot)] = np.int64(_joined(word << spare)) / scale
        at += width
    return int(np.intp(most))


@_inlined
def _betas(
    text: NDArray, at: uint64, separator: int, mark: int, slots: NDArray, column: int, row: NDArray
) -> tuple[uint64, int]:
    """Fast path for cells of `0.` and digits. Return the position and column of the first cell of another form."""
    while column < len(slots) and slots[uint64(column)] >= 0 and at + _LOOKED_AT + _LOOKED_AT <= uint64(len(text)):
        if text[at] != ZERO or (text[at + ONE] != DOT and text[at + ONE] != mark):
            break
        total = uint64(0)
        end = first = at + ONE + ONE
        while True:  # eight digits at a time
            word = _word(text, end, 8) ^ _EACH_BYTE * uint64(ZERO)
            others = _exceeding(word, _EACH_BYTE * uint64(9))
            if others or end - first == uint64(16):
                break
            total, end = total * uint64(10**8) + _joined(word), end + uint64(8)
        lowest = (others & (~others + ONE)) >> uint64(7)
        last = lowest * uint64(0x0001020304050607) >> uint64(56)  # the number of bytes below it
        total = total * _TENS[last] + _joined(word << (uint64(56) - uint64(8) * last) << uint64(8))
        end += last
        if text[end] != separator or end - first > uint64(18) or (separator == SPACE and text[end + ONE] <= SPACE):
            break
        row[uint64(slots[uint64(column)])] = np.int64(total) / _POWERS[end - first]
        at, column = end + ONE, column + 1
        if first < end < first + uint64(8) and separator != SPACE:
            alike = _alike(text, at, end - first, slots, column, row)
            at, column = at + uint64(alike) * (end - first + uint64(3)), column + alike
    return at, column


@_inlined
def _cell(text: NDArray, start: uint64, separator: int) -> tuple[uint64, uint64, uint64]:
    """Where a cell's content starts and stops, without quotes and padding, and where the cell ends."""
    while text[start] == SPACE:
        start += ONE
    quoted = inside = text[start] == QUOTE
    end = start = start + uint64(quoted)
    while text[end] != LF and text[end] != CR and (inside or text[end] != separator):
        inside ^= quoted and text[end] == QUOTE
        end += ONE
    stop = end
    while stop > start and (text[stop - ONE] == SPACE or text[stop - ONE] == TAB):
        stop -= ONE
    stop -= uint64(quoted and not inside and text[stop - ONE] == QUOTE)
    while stop > start and text[stop - ONE] == SPACE:
        stop -= ONE
    while start < stop and (text[start] == SPACE or text[start] == TAB):
        start += ONE
    return start, stop, end


@_compiled
def _unusual(text: NDArray, start: uint64, stop: uint64, p_value: bool) -> float:
    """Parse a cell that is not a bare number: a missing value, a percentage, a quoted decimal comma, `<1E-16`."""
    if start == stop:
        return np.nan
    sign = text[start]
    first = start + uint64(sign == PLUS or (p_value and sign in (LESS, MORE)))
    value, end = _number(text, first, DOT if text[stop] == COMMA else COMMA)
    if end > first:
        if text[stop - ONE] == PERCENT:
            end += ONE + uint64(text[end] == SPACE)
        if end == stop:
            return value * 1.0001 if sign == MORE else value
    word = uint64(0)
    for at in range(start, min(stop, start + uint64(8))):
        word = word << uint64(8) | uint64(text[at] | 32)
    for known in range(len(_WORDS)):
        if word == _WORDS[known]:
            return _MEANINGS[known]
    return np.float64(NOT_A_NUMBER)


@_inlined
def _copy(text: NDArray, at: uint64, stop: uint64, labels: NDArray, used: uint64) -> uint64:
    """Append a cell to `labels`, turning each doubled quote into a single one."""
    while at < stop:
        labels[used] = text[at]
        at, used = at + ONE, used + ONE
        if text[at - ONE] == QUOTE and text[at] == QUOTE:
            at += ONE
    return used


@_inlined
def _row(
    text: NDArray,
    at: uint64,
    separator: int,
    slots: NDArray,
    first_p: int,
    row: NDArray,
    labels: NDArray,
    ends: NDArray,
    used: uint64,
) -> tuple[uint64, uint64, int, int, int, int]:
    """Parse a line. Return its end, the label bytes used, and the counts of cells, filled cells, faults and % signs."""
    mark = DOT if separator == COMMA else COMMA
    cells = int(np.intp(0))  # for a literal 0, numba would compile `_betas` a second time
    empty = faults = percents = 0
    while True:
        at, cells = _betas(text, at, separator, mark, slots, cells, row)
        slot = slots[uint64(cells)] if cells < len(slots) else IGNORED
        value, end = _number(text, at, mark) if slot >= 0 else (0.0, at)
        if end > at and (text[end] == separator or text[end] == LF or text[end] == CR):
            row[uint64(slot)] = value
        else:
            start, stop, end = _cell(text, at, separator)
            empty += start == stop
            if slot >= 0:
                row[slot] = _unusual(text, start, stop, slot >= first_p)
                faults += row[slot] == NOT_A_NUMBER
                percents += stop > start and text[stop - ONE] == PERCENT
            elif slot <= LABEL:
                ends[uint64(LABEL - slot)] = used = _copy(text, start, stop, labels, used)
            elif cells >= len(slots) and stop > start:
                faults += 1
        cells += 1
        at = end + ONE
        if separator == SPACE and text[end] == SPACE:
            while text[at] == SPACE:
                at += ONE
            end = at if text[at] == LF or text[at] == CR else end
        if text[end] != separator:
            return end, used, cells, cells - empty, faults, percents


@kernel(allocates=False)
def scan(
    text: NDArray,
    start: int,
    separator: int,
    slots: NDArray,
    first_p: int,
    strict: bool,
    values: NDArray,
    labels: NDArray,
    ends: NDArray,
    label_bytes: int,
) -> tuple[Any, ...]:
    """Read lines from `start` up to the end, or to one that is a comment, too short or (if `strict`) faulty.

    Column c goes to `values[:, slots[c]]`, or nowhere, or behind the `label_bytes` that `labels` has, with its end
    noted in `ends`. Slots from `first_p` on hold p-values. Gives where it stopped, where that line ends, and the
    numbers of rows, label bytes, blank lines and % signs.
    """
    at, used = uint64(start), uint64(label_bytes)
    rows = blanks = percents = 0
    while at < uint64(len(text)):
        end, filled_to, cells, filled, faults, signs = _row(
            text, at, separator, slots, first_p, values[rows], labels, ends[rows], used
        )
        end += ONE + uint64(text[end] == CR and end + ONE < uint64(len(text)) and text[end + ONE] == LF)
        if not filled:
            blanks += 1
        elif cells < len(slots) or (strict and faults) or text[at] == HASH or text[at] == BANG:
            return np.int64(at), np.int64(end), rows, np.int64(used), blanks, percents
        else:
            rows, used, percents = rows + 1, filled_to, percents + signs
        at = end
    return len(text), len(text), rows, np.int64(used), blanks, percents
