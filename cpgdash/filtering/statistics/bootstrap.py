"""The bootstrap-corrected p: how often centred, resampled data give a t as large as the one observed.

A kernel takes each CpG through `WIDTH` resamples at a time, so that it can give up on it after any of them. The oracle
in the tests works out every resample in full.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.random import SeedSequence
from numpy.typing import NDArray

from cpgdash._compiled.kernels import inlined, kernel
from cpgdash._compiled.simd import WIDTH, aligned_zeros, broadcast, horizontal_sum, load, min_max, where_equal

CACHED_VALUES = 1 << 16
FEW = 16  # a resample of fewer members can have almost no variance, which only its deviations tell from none
ROUNDING, ROUNDING_OF_FEW = 1e-5, 1e-12  # of a sum of squares
AS_LARGE = 1 - 1e-5  # a tie counts, whatever the rounding


class Resamples(NamedTuple):
    """One set's resamples of one comparison."""

    members: NDArray[np.intp]  # columns of the values, one side after the other
    ends: NDArray[np.intp]  # of each side among the members, after a leading 0
    counts: NDArray[np.float32]  # how often each member is drawn, as (rounds x members, WIDTH); 0 in the padding

    @classmethod
    def draw(cls, sides: list[NDArray], resamples: int, rng: np.random.Generator) -> "Resamples":
        members = np.concatenate(sides)
        counts = np.hstack([resample_counts(len(side), resamples, rng) for side in sides])
        rounds = np.pad(counts, [(0, -resamples % WIDTH), (0, 0)]).reshape(-1, WIDTH, len(members))
        laid_out = aligned_zeros(len(rounds) * len(members))
        laid_out[:] = rounds.swapaxes(1, 2).reshape(-1, WIDTH)
        return cls(members, np.cumsum([0, *map(len, sides)]), laid_out)


class Bootstrap:
    """Each set's resamples, drawn from its own seed. Every CpG meets the same ones.

    Most CpGs show within a few resamples that their p must lie above `exact_up_to`, whatever the remaining ones give.
    They stop there, with the p of the resamples that they have met.

    `sides` has, for each slot, the members' weights in each set: one array for pair differences, or two for two groups.
    The members are the values' `columns`, by default all in their order.
    """

    def __init__(
        self,
        sides: Sequence[Sequence[NDArray]],
        seeds: Sequence[SeedSequence],
        resamples: int,
        exact_up_to: float,
        columns: NDArray | None = None,
    ) -> None:
        self._resamples = resamples
        self._enough = exact_up_to * (1 + resamples) / AS_LARGE
        self._drawn: list[dict[int, Resamples]] = [{} for _ in sides]  # by slot and set
        for index, rng in enumerate(map(np.random.default_rng, seeds)):
            for drawn, weights in zip(self._drawn, sides, strict=True):
                places = np.arange(weights[0].shape[1]) if columns is None else columns
                groups = [np.repeat(places, side[index].astype(np.intp)) for side in weights]
                if len(groups[0]):
                    drawn[index] = Resamples.draw(groups, resamples, rng)

    def p_values(self, slot: int, observed: NDArray, values_of: Callable[[int], NDArray]) -> NDArray:
        """For one slot's `observed` t, as (sets, rows). `values_of(set)` gives (rows, columns)."""
        p = np.ones(observed.shape)
        for index, drawn in self._drawn[slot].items():
            limit = (AS_LARGE * np.square(observed[index])).astype(np.float32)
            as_large, varying = np.ones((2, len(limit)))  # the observed t counts as one
            values = np.ascontiguousarray(values_of(index), np.float32)
            _tally(values, drawn, limit, self._enough, as_large, varying)
            # Values that do not vary have no resamples at all. If they differ even so, nothing could be stronger.
            p[index] = np.where(np.isinf(observed[index]), 1 / (1 + self._resamples), as_large / varying)
        return p


def resample_counts(size: int, resamples: int, rng: np.random.Generator) -> NDArray:
    """As (resamples, members). A count above 255 is as good as impossible."""
    return rng.multinomial(size, np.full(size, 1 / size), resamples).astype(np.uint8)


@inlined
def _centre(values: NDArray, members: NDArray, centred: NDArray, gaps: NDArray) -> int:
    """Fill `centred` with the members' values less their mean, and 0 at the `gaps`. Returns the number of gaps."""
    for place in range(len(members)):
        centred[place] = values[np.uintp(members[place])]
    total, absent = np.float32(0), np.int32(0)
    for place in range(len(members)):
        known = centred[place] == centred[place]
        total, absent = total + (centred[place] if known else np.float32(0)), np.int32(absent + (not known))
    found = 0
    for place in range(len(members) if absent else 0):
        gaps[found] = place
        found += centred[place] != centred[place]
    mean = total / np.float32(len(members) - absent)
    for place in range(len(members)):
        centred[place] = centred[place] - mean if centred[place] == centred[place] else np.float32(0)
    return found


@inlined
def _is_above(first: Any, second: Any) -> Any:
    """1 where `first > second`, and 0 elsewhere and where either is not a number."""
    highest, zero = min_max(first, second)[1], broadcast(0)
    return where_equal(first, second, zero, where_equal(highest, first, broadcast(1), zero))


@inlined
def _resampled(centred: NDArray, gaps: NDArray, counts: NDArray, first: int, few: bool) -> tuple[Any, Any]:
    """The mean and its squared standard error in the `WIDTH` resamples whose `counts` start at row `first`."""
    size = broadcast(len(centred))
    for gap in gaps:
        size = size - load(counts, first + gap, 0)
    total = other_total = squares = other_squares = broadcast(0)  # two of each let the processor overlap additions
    for pair in range(len(centred) // 2):
        one, other = broadcast(centred[2 * pair]), broadcast(centred[2 * pair + 1])
        drawn, other_drawn = one * load(counts, first + 2 * pair, 0), other * load(counts, first + 2 * pair + 1, 0)
        total, squares = total + drawn, squares + drawn * one
        other_total, other_squares = other_total + other_drawn, other_squares + other_drawn * other
    if len(centred) % 2:
        drawn = broadcast(centred[-1]) * load(counts, first + len(centred) - 1, 0)
        total, squares = total + drawn, squares + drawn * broadcast(centred[-1])
    mean, squares = (total + other_total) / size, squares + other_squares
    deviations = squares - mean * mean * size
    if few:
        deviations, gap = broadcast(0), 0
        for member in range(len(centred)):
            if gap < len(gaps) and gaps[gap] == member:
                gap += 1
            else:
                deviation = broadcast(centred[member]) - mean
                deviations = deviations + load(counts, first + member, 0) * deviation * deviation
    varies = _is_above(deviations, squares * broadcast(ROUNDING_OF_FEW if few else ROUNDING))
    return mean, varies * deviations / (size * (size - broadcast(1)))


@kernel(error_model="numpy", fastmath={"reassoc"})
def _tally(
    values: NDArray, drawn: Resamples, limit: NDArray, enough: float, as_large: NDArray, varying: NDArray
) -> None:
    """Count each row's resamples whose squared t reaches its `limit`, until more than `enough` do, and all with a t."""
    members, ends, counts = drawn
    tile, few = max(CACHED_VALUES // len(members), 1), min(ends[1], len(members) - ends[-2]) < FEW
    centred, gaps = np.empty((tile, len(members)), np.float32), np.empty((tile, len(members)), np.uint32)
    n_gaps, undecided = np.empty((tile, 2), np.intp), np.empty(tile, np.intp)
    for start in range(0, len(values), tile):
        left = min(tile, len(values) - start)
        for row in range(left):
            undecided[row] = row
            for side in range(len(ends) - 1):
                own = slice(ends[side], ends[side + 1])
                n_gaps[row, side] = _centre(values[start + row], members[own], centred[row, own], gaps[row, own])
        for first in range(0, len(counts), len(members)):
            rows, left = left, 0
            for row in undecided[:rows]:
                difference = error = broadcast(0)
                for side in range(len(ends) - 1):
                    begin = ends[side]
                    own_gaps = gaps[row, begin : begin + n_gaps[row, side]]
                    mean, part = _resampled(centred[row, begin : ends[side + 1]], own_gaps, counts, first + begin, few)
                    difference, error = mean - difference, error + part
                varies = _is_above(error, broadcast(0))
                smaller = _is_above(error * broadcast(limit[start + row]), difference * difference)
                varying[start + row] += horizontal_sum(varies)
                as_large[start + row] += horizontal_sum(varies - smaller)
                undecided[left] = row
                left += as_large[start + row] <= enough
