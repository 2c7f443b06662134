"""Samples that belong together: the two sides of a pair, or technical replicates."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from cpgdash.filtering.block import Block
from cpgdash.filtering.design import Bundle
from cpgdash.filtering.sets import TrainingSets


class Bundles:
    def __init__(self, bundles: Sequence[Bundle]) -> None:
        from scipy.sparse import csr_array

        self.columns, members = np.unique(np.fromiter(chain(*bundles), np.intp), return_inverse=True)
        ends = np.cumsum([0, *map(len, bundles)])
        self._members = csr_array((np.ones(len(members)), members, ends), shape=(len(bundles), len(self.columns)))

    def sums(self, values: NDArray) -> NDArray:
        """The sums of the values present, from (rows, `self.columns`) to (bundles, rows)."""
        return self._members @ np.where(np.isnan(values), 0, values).T.astype(np.float64, order="C")

    def counts(self, values: NDArray) -> NDArray:
        return self._members @ (~np.isnan(values)).T.astype(np.float64, order="C")


class Pairs:
    """The complete pairs of every set and comparison. A pair that several sets share is worked out once."""

    def __init__(self, sets: TrainingSets) -> None:
        drawn = {
            (index, slot): sets.design.pairs(training, comparison)
            for index, training in enumerate(sets.trainings)
            for slot, comparison in enumerate(sets.comparisons[index])
        }
        places = {pair: place for place, pair in enumerate(sorted(set(chain(*drawn.values()))))}
        self._sides = Bundles(list(chain(*places)))
        self.weights = np.zeros((*sets.cases.shape[:2], len(places)))  # (sets, slots, pairs)
        for lane, draws in drawn.items():
            self.weights[lane][[places[pair] for pair in draws]] = list(draws.values())

    def differences(self, block: Block) -> NDArray[np.float32]:
        """As (rows, pairs); missing where a side is. A side with several samples takes their mean."""
        values = block.source.values(block.rows, self._sides.columns)
        means = self._sides.sums(values) / self._sides.counts(values)
        return (means[::2] - means[1::2]).T.astype(np.float32, order="C")

    def sums(self, values: NDArray) -> NDArray:
        """The weighted sums of `values` (rows, pairs), as (sets, slots, rows)."""
        lanes = self.weights.reshape(-1, self.weights.shape[2])
        return (lanes @ values.T.astype(np.float64)).reshape(*self.weights.shape[:2], -1)
