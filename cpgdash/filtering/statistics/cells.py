"""Sums and sums of squares in many training sets, from one reading of each value for each round of folds.

Within a round of cross-validation, a sample lies in one cell: its fold of its class. Each cell is summed once, and a
set adds up the cells that it trains on. A matrix product with the sets' weights, which is the oracle in the tests,
takes five to ten times the arithmetic. A set's sums are made of its own samples' values and no others.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cpgdash._compiled.kernels import inlined, kernel
from cpgdash._compiled.simd import aligned_zeros

AT_ONCE = 4  # rows that one loop adds; a list of terms is padded to a multiple of it, and is never empty
ACROSS = 8  # rows that are transposed together
TILE_VALUES = 1 << 16  # so many are transposed at a time, and stay in the processor's cache


class Terms(NamedTuple):
    """The terms of several sums, as a compressed sparse matrix. Row 0 of what is summed holds zeros, for padding."""

    ends: NDArray  # where each sum's terms end, after a leading 0
    rows: NDArray
    weights: NDArray

    @classmethod
    def of(cls, matrices: Sequence[NDArray]) -> "Terms":
        """A sum for each row of each matrix of weights."""
        counts = np.concatenate([np.count_nonzero(matrix, axis=1) for matrix in matrices])
        ends = np.concatenate([[0], np.cumsum(np.maximum(-(-counts // AT_ONCE), 1) * AT_ONCE)])
        places = np.arange(counts.sum()) + np.repeat(ends[:-1] - (np.cumsum(counts) - counts), counts)
        rows, weights = np.zeros(ends[-1], np.intp), np.zeros(ends[-1])
        rows[places] = np.concatenate([np.nonzero(matrix)[1] + 1 for matrix in matrices])
        weights[places] = np.concatenate([matrix[matrix != 0] for matrix in matrices])
        return cls(ends, rows, weights)


class Sums(NamedTuple):
    """In float64. Missing values count as 0."""

    values: NDArray  # (sets, classes, rows)
    squares: NDArray  # the same if asked for by class, and otherwise (sets, 1, rows)
    gappy: NDArray[np.bool_]  # per row: whether any value is missing


class Cells:
    """`weights` and `codes` give each sample's weight and class in each set, as (sets, samples)."""

    def __init__(self, weights: NDArray, codes: NDArray, n_classes: int) -> None:
        members, by_class, starts = [], [], [(0, 0)]
        for sets, cells in _rounds((weights > 0) * (weights.astype(np.intp) * n_classes + codes)):
            first = np.unique(cells, return_index=True)[1]
            members.append(cells == np.arange(len(first))[:, None])
            in_class = codes[sets, None, first] == np.arange(n_classes)[:, None]
            by_class.append(weights[sets, None, first] * in_class)
            starts.append((sets.stop, starts[-1][1] + len(first)))
        self._shape, self._starts = (len(weights), n_classes), np.array(starts)
        self._most_cells = max(map(len, members))
        self._members = Terms.of(members)
        self._by_class = Terms.of([each.reshape(-1, each.shape[-1]) for each in by_class])
        self._whole = Terms.of([each.sum(axis=1) for each in by_class])

    def sums(self, values: NDArray, columns: NDArray | None = None, *, squares_by_class: bool = False) -> Sums:
        """Of each row of `values`. The samples are its `columns`, by default all."""
        values = np.ascontiguousarray(values, np.float32).view()
        values.flags.writeable = False  # as a mapped file is, or the kernel would be compiled for both
        columns = np.arange(values.shape[1]) if columns is None else columns
        (sets, classes), rows = self._shape, len(values)
        squared, parts = (self._by_class, classes) if squares_by_class else (self._whole, 1)
        found = Sums(np.empty((sets, classes, rows)), np.empty((sets, parts, rows)), np.zeros(rows, bool))
        width = int(np.clip(TILE_VALUES // len(columns) // 64 * 64, 64, 256))
        spare = 16  # rows that are a power of two apart would compete for the same few cache lines
        tile = aligned_zeros(len(columns) + 1, width + spare)
        cells = aligned_zeros(2 * self._most_cells + 2, 2 * width + spare).view(np.float64)
        cells = cells.reshape(2, self._most_cells + 1, -1)
        _sum_all(values, columns, self._starts, self._members, self._by_class, squared, width, tile, cells, *found)
        return found


def _rounds(roles: NDArray) -> Iterator[tuple[slice, NDArray]]:
    """Yield runs of sets that share their cells, and each sample's cell. Samples of a cell have one role in each set.

    A run takes the next set as long as that lowers the number of additions per set.
    """
    start, cells, cost = 0, np.zeros(roles.shape[1], np.intp), np.inf
    for index, role in enumerate(roles):
        finer = np.unique(cells * (role.max() + 1) + role, return_inverse=True)[1]
        if (then := len(role) / (index - start + 1) + AT_ONCE * finer.max() / 2) > cost:
            yield slice(start, index), cells
            start, finer = index, np.unique(role, return_inverse=True)[1]
            then = len(role) + AT_ONCE * finer.max() / 2
        cells, cost = finer, then
    yield slice(start, len(roles)), cells


@inlined
def _transpose(values: NDArray, columns: NDArray, tile: NDArray, gappy: NDArray) -> None:
    """Give each sample a row of `tile`, from row 1 on, with 0 for a missing value."""
    last = len(values) - 1
    for first in range(0, len(values), ACROSS):
        for sample in range(len(columns)):
            column, into = np.uintp(columns[sample]), tile[sample + 1, first:]
            for step in range(ACROSS):
                into[step] = values[np.uintp(min(first + step, last)), column]
    for sample in range(len(columns)):
        into = tile[sample + 1]
        for row in range(len(values)):
            absent = into[row] != into[row]
            gappy[row] |= absent
            into[row] = np.float32(0) if absent else into[row]


@inlined
def _sum_cell(tile: NDArray, members: NDArray, sums: NDArray, squares: NDArray) -> None:
    for at in range(0, len(members), AT_ONCE):
        one, two, three, four = tile[members[at]], tile[members[at + 1]], tile[members[at + 2]], tile[members[at + 3]]
        for place in range(len(sums)):
            a, b = np.float64(one[place]), np.float64(two[place])
            c, d = np.float64(three[place]), np.float64(four[place])
            sums[place] = (sums[place] if at else 0.0) + a + b + c + d
            squares[place] = (squares[place] if at else 0.0) + a * a + b * b + c * c + d * d


@inlined
def _add_cells(cells: NDArray, terms: Terms, which: int, total: NDArray) -> None:
    rows, weights, first = terms.rows, terms.weights, terms.ends[which]
    for at in range(first, terms.ends[which + 1], AT_ONCE):
        one, two, three, four = cells[rows[at]], cells[rows[at + 1]], cells[rows[at + 2]], cells[rows[at + 3]]
        a, b, c, d = weights[at], weights[at + 1], weights[at + 2], weights[at + 3]
        for place in range(len(total)):
            before = total[place] if at > first else 0.0
            total[place] = before + a * one[place] + b * two[place] + c * three[place] + d * four[place]


@kernel(allocates=False, fastmath={"contract"})
def _sum_all(
    values: NDArray,
    columns: NDArray,
    starts: NDArray,
    members: Terms,
    summed: Terms,
    squared: Terms,
    width: int,
    tile: NDArray,
    cells: NDArray,
    sums: NDArray,
    squares: NDArray,
    gappy: NDArray,
) -> None:
    """`starts` has the first set and the first cell of each run of sets, and then their numbers."""
    for start in range(0, len(values), width):
        stop = min(start + width, len(values))
        _transpose(values[start:stop], columns, tile, gappy[start:stop])
        for run in range(len(starts) - 1):
            for cell in range(starts[run, 1], starts[run + 1, 1]):
                own, row = members.rows[members.ends[cell] : members.ends[cell + 1]], cell - starts[run, 1] + 1
                _sum_cell(tile, own, cells[0, row, : stop - start], cells[1, row])
            for index in range(starts[run, 0], starts[run + 1, 0]):
                for part in range(sums.shape[1]):
                    _add_cells(cells[0], summed, index * sums.shape[1] + part, sums[index, part, start:stop])
                for part in range(squares.shape[1]):
                    _add_cells(cells[1], squared, index * squares.shape[1] + part, squares[index, part, start:stop])
