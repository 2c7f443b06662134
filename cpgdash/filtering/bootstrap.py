"""The bootstrap-corrected p: how often centred, resampled data give a t as large as the one observed."""

from collections.abc import Sequence

import numpy as np
from numpy.random import SeedSequence
from numpy.typing import NDArray

from cpgdash.filtering.block import Block

CACHED_VALUES = 1 << 16
FEW = 16  # a resample of fewer members can have almost no variance, which only float64 tells from none
ROUNDING = {np.dtype(np.float32): 1e-5, np.dtype(np.float64): 1e-12}  # of a sum of squares
AS_LARGE = 1 - 1e-5  # a tie counts, whatever the rounding


class Bootstrap:
    """Each set's resamples, drawn from its own seed. Every CpG meets the same ones.

    `sides` holds weights as (sets, slots, members): one array for pair differences, or two for two groups.
    """

    def __init__(self, sides: Sequence[NDArray], seeds: Sequence[SeedSequence], resamples: int) -> None:
        self._sides = sides
        self._seeds = seeds
        self._resamples = resamples
        self._drawn = [self._draw(index) for index in range(len(seeds))]

    def _draw(self, index: int) -> dict[int, list[tuple[NDArray, NDArray]]]:
        """By slot and side: the members, and how often each resample holds each of them."""
        rng = np.random.default_rng(self._seeds[index])
        drawn = {}
        for slot in np.flatnonzero(self._sides[0][index].any(axis=1)).tolist():
            groups = [np.repeat(np.arange(side.shape[2]), side[index, slot].astype(np.intp)) for side in self._sides]
            drawn[slot] = [(members, resample_counts(len(members), self._resamples, rng)) for members in groups]
        return drawn

    def p_values(self, block: Block, differences: NDArray | None, observed: NDArray) -> NDArray:
        """For the `observed` t of (sets, slots, rows): from the pairs' `differences`, or else the block's values."""
        p = np.ones(observed.shape)
        for index, drawn in enumerate(self._drawn):
            for slot, sides in drawn.items():
                groups = [
                    block.filled(index, members) if differences is None else differences[:, members]
                    for members, _ in sides
                ]
                p[index, slot] = _share_as_large(groups, [counts for _, counts in sides], observed[index, slot])
        return p


def resample_counts(size: int, resamples: int, rng: np.random.Generator) -> NDArray:
    """As (members, resamples). A count above 255 is as good as impossible."""
    return rng.multinomial(size, np.full(size, 1 / size), resamples).T.astype(np.uint8, order="C")


def _share_as_large(groups: list[NDArray], counts: list[NDArray], observed: NDArray) -> NDArray:
    precision = np.float64 if min(map(len, counts)) < FEW else np.float32
    centred = [_centred(group, precision) for group in groups]
    weights: list[NDArray] = [count.astype(precision) for count in counts]
    limit = (AS_LARGE * np.square(observed)).astype(precision)[:, None]
    p = np.empty(len(observed))
    step = max(CACHED_VALUES // counts[0].shape[1], 16)
    for start in range(0, len(p), step):
        rows = slice(start, start + step)
        mean, error = _resampled(centred[0][0][rows], centred[0][1][rows], weights[0])
        if len(groups) == 2:
            other_mean, other_error = _resampled(centred[1][0][rows], centred[1][1][rows], weights[1])
            mean -= other_mean
            error += other_error
        varies = error > 0
        error *= limit[rows]
        as_large = (np.square(mean, out=mean) >= error) & varies
        p[rows] = (1 + _count(as_large)) / (1 + _count(varies))
    # Values that do not vary have no resamples at all. If they differ even so, nothing could be stronger.
    return np.where(np.isinf(observed), 1 / (1 + counts[0].shape[1]), p)


def _count(flags: NDArray) -> NDArray:
    return np.bitwise_count(np.packbits(flags, axis=1)).sum(axis=1)


def _centred(values: NDArray, precision: type) -> tuple[NDArray, NDArray]:
    """The values less their row's mean, 0 where missing; and which are present."""
    present = ~np.isnan(values)
    known = np.where(present, values, 0).astype(np.float64)
    known -= known.sum(axis=1, keepdims=True) / np.maximum(present.sum(axis=1, keepdims=True), 1)
    return (known * present).astype(precision), present


def _resampled(values: NDArray, present: NDArray, weights: NDArray) -> tuple[NDArray, NDArray]:
    """Each resample's mean and its squared standard error, as (rows, resamples)."""
    size = len(weights) if present.all() else present.astype(weights.dtype) @ weights
    mean = values @ weights
    mean /= size
    squares = np.square(values) @ weights
    squares /= size
    error = squares - np.square(mean)
    squares *= ROUNDING[squares.dtype]
    error *= error > squares
    error /= size - 1
    return mean, error
