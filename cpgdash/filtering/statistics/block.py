"""Some rows of the matrix, and their sums in every training set."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from cpgdash.evaluation.gaps import gaps_follow
from cpgdash.filtering.scaled_matrix import ScaledMatrix
from cpgdash.filtering.statistics.cells import Sums
from cpgdash.filtering.statistics.sorting import training_medians
from cpgdash.filtering.statistics.training_sets import Adjustment, TrainingSets
from cpgdash.values import to_beta

ROUNDING = 1e-13  # a sum of squared deviations under this share of the raw sum of squares is rounding error


def deviations(squares: NDArray, explained: NDArray) -> NDArray:
    """`squares - explained`, and exactly 0 where the values are constant."""
    left = squares - explained
    left *= left > ROUNDING * squares
    return left


class Values:
    """Some rows on one scale, summed in every set with 0 for a missing value."""

    def __init__(self, source: ScaledMatrix, rows: slice, sets: TrainingSets) -> None:
        self._source, self._rows, self._sets = source, rows, sets

    @cached_property
    def taken(self) -> NDArray[np.float32]:
        """A column for each of the sets' samples. The default test does without this copy."""
        return self._source.values(self._rows, self._sets.columns)

    def sums(self, *, squares_by_class: bool = False) -> Sums:
        stored = self._source.is_stored
        values, columns = (self._source.betas[self._rows], self._sets.columns) if stored else (self.taken, None)
        return self._sets.cells.sums(values, columns, squares_by_class=squares_by_class)


class Gaps:
    """The missing values of a block, and the training medians that fill them. Arrays cover the gappy `rows` only."""

    def __init__(self, values: NDArray, gappy: NDArray[np.bool_], sets: TrainingSets) -> None:
        self._length = len(gappy)
        self.rows = slice(None) if gappy.all() else np.flatnonzero(gappy)
        values = values[self.rows]
        self.missing = np.isnan(values)
        self.counts = sets.cells.sums(self.missing).values  # (sets, classes, rows)
        self.totals = self.counts.sum(axis=1)  # (sets, rows)
        self.medians = training_medians(values, sets.weights, sets.sizes - self.totals).astype(np.float64, order="C")

    def for_all_rows(self, values: NDArray) -> NDArray:
        """With 0 for the rows that have no gap."""
        spread = np.zeros((*values.shape[:-1], self._length), values.dtype)
        spread[..., self.rows] = values
        return spread

    def telling(self, sets: TrainingSets) -> NDArray[np.bool_]:
        """Whether each row's gaps follow the outcome in each set, as (sets, rows)."""
        share = self.totals / sets.sizes
        if sets.scores is None:
            between = (np.square(self.counts) / np.maximum(sets.counts, 1)).sum(axis=1) - self.totals * share
        else:
            between = np.square(sets.scores @ self.missing.T.astype(np.float64)) / sets.sizes
        terms = np.maximum(np.count_nonzero(sets.counts, axis=1) - 1, 1)
        return gaps_follow(between, share, terms)


class Moments:
    """Sums as (sets, classes, rows) or (sets, rows), in float64, with each gap at its set's `fill`.

    With an `adjustment`, all but `squares` are those of the values' residuals given the covariates.
    The arrays of `summed` are taken over and changed.
    """

    def __init__(
        self,
        values: Values,
        summed: Sums,
        sets: TrainingSets,
        gaps: Gaps | None,
        fill: NDArray | None,
        adjustment: Adjustment | None = None,
    ) -> None:
        self.sets = sets
        self._values, self._gaps, self._fill = values, gaps, fill
        self.sums, self.total_squares = summed.values, summed.squares[:, 0]
        if gaps is not None and fill is not None:
            self.sums[..., gaps.rows] += gaps.counts * fill[:, None]
            self.total_squares[:, gaps.rows] += gaps.totals * np.square(fill)
        # The sum of products with the standardised numeric outcome, as (sets, rows).
        self.products = None if sets.scores is None else self._weighted(sets.scores[:, None])[:, 0]
        if adjustment is not None:
            coordinates = self._weighted(adjustment.projections)
            self.sums -= adjustment.class_sums @ coordinates
            self.total_squares -= np.einsum("str,str->sr", coordinates, coordinates)
            if adjustment.trend is not None:
                self.products -= np.einsum("st,str->sr", adjustment.trend, coordinates)

    @cached_property
    def _wide(self) -> NDArray:
        wide = self._values.taken.astype(np.float64, order="C")
        if self._gaps is not None:
            wide[self._gaps.rows] = np.where(self._gaps.missing, 0, wide[self._gaps.rows])
        return wide

    def _weighted(self, weights: NDArray) -> NDArray:
        """From `weights` as (sets, any, samples) to sums as (sets, any, rows)."""
        flat, shape = weights.reshape(-1, weights.shape[-1]), (*weights.shape[:2], -1)
        sums = (flat @ self._wide.T).reshape(shape)
        if self._gaps is not None and self._fill is not None:
            in_gaps = (flat @ self._gaps.missing.T.astype(np.float64)).reshape(shape)
            sums[..., self._gaps.rows] += in_gaps * self._fill[:, None]
        return sums

    @cached_property
    def squares(self) -> NDArray:
        """By class, which few tests need."""
        squares = self._values.sums(squares_by_class=True).squares
        if self._gaps is not None and self._fill is not None:
            squares[..., self._gaps.rows] += self._gaps.counts * np.square(self._fill)[:, None]
        return squares

    @cached_property
    def mean(self) -> NDArray:
        return self.sums.sum(axis=1) / self.sets.sizes

    @cached_property
    def class_means(self) -> NDArray:
        """0 for a class that a set lacks."""
        return self.sums / np.maximum(self.sets.counts, 1)

    @cached_property
    def total(self) -> NDArray:
        """The sum of squared deviations from the set's mean."""
        return deviations(self.total_squares, np.square(self.mean) * self.sets.sizes)

    @cached_property
    def sd(self) -> NDArray:
        return np.sqrt(self.total / (self.sets.sizes - 1))

    @property
    def difference(self) -> NDArray:
        """Each comparison's difference in means, as (sets, slots, rows).

        For a number it is the fitted change over two standard deviations, which two equal classes would lie apart.
        """
        if self.products is not None:
            return (2 * self.products / self.sets.sizes)[:, None]
        return self.sets.differences @ self.sums


class Block:
    def __init__(self, source: ScaledMatrix, rows: slice, sets: TrainingSets) -> None:
        self.source = source
        self.rows = rows
        self.sets = sets
        self._values = Values(source, rows, sets)
        summed = self._values.sums()
        self.gaps = Gaps(self.values, summed.gappy, sets) if summed.gappy.any() else None
        fill = self.gaps.medians if self.gaps else None
        self.moments = Moments(self._values, summed, sets, self.gaps, fill, sets.adjustment)

    @property
    def values(self) -> NDArray[np.float32]:
        return self._values.taken

    def betas(self, columns: NDArray) -> NDArray:
        return replace(self.source, scale="beta").values(self.rows, columns)

    @cached_property
    def beta_moments(self) -> Moments:
        """Never adjusted for covariates."""
        in_betas = self.source.scale == "beta"
        if in_betas and self.sets.adjustment is None:
            return self.moments
        fill = None if self.gaps is None else self.gaps.medians if in_betas else to_beta(self.gaps.medians)
        betas = Values(replace(self.source, scale="beta"), self.rows, self.sets)
        return Moments(betas, betas.sums(), self.sets, self.gaps, fill)

    def filled(self, index: int) -> NDArray:
        """The values, with gaps at the medians of set `index`."""
        values = self.values
        if self.gaps is None:
            return values
        return np.where(
            np.isnan(values), self.gaps.for_all_rows(self.gaps.medians[index].astype(np.float32))[:, None], values
        )
