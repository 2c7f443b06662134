"""Sums by cells, against the matrix product with each set's weights."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from cpgdash.filtering.statistics.cells import Cells

SAMPLES = 61


def sets_of(scheme, rng):
    codes = rng.integers(3, size=SAMPLES)
    if scheme == "leave one out":
        return 1 - np.eye(SAMPLES), np.tile(codes, (SAMPLES, 1))
    if scheme == "bootstrap":
        return rng.poisson(1, (9, SAMPLES)).astype(float), np.tile(codes, (9, 1))
    folds = [rng.permutation(SAMPLES) % 5 for _ in range(4)]
    weights = np.array([own != fold for own in folds for fold in range(5)], float)
    return weights, np.repeat([rng.permutation(codes) if scheme == "shuffles" else codes for _ in folds], 5, axis=0)


@pytest.mark.parametrize("rows", [1, 7, 256, 700])
@pytest.mark.parametrize("scheme", ["folds", "shuffles", "leave one out", "bootstrap"])
def test_sums_are_the_products_with_the_weights(scheme, rows):
    rng = np.random.default_rng(rows)
    weights, codes = sets_of(scheme, rng)
    values, columns = rng.random((rows, SAMPLES + 4), np.float32), rng.permutation(SAMPLES + 4)[:SAMPLES]
    values[rng.random(values.shape) < 0.005] = np.nan
    cells, known = Cells(weights, codes, 4), np.nan_to_num(values[:, columns]).astype(float).T
    by_class = weights[:, None] * (codes[:, None] == np.arange(4)[:, None])

    found = cells.sums(values, columns)

    assert_allclose(found.values, by_class @ known, rtol=1e-13)
    assert_allclose(found.squares[:, 0], weights @ known**2, rtol=1e-13)
    assert_allclose(cells.sums(values, columns, squares_by_class=True).squares, by_class @ known**2, rtol=1e-13)
    assert_array_equal(found.gappy, np.isnan(values[:, columns]).any(axis=1))


def test_held_out_values_leave_no_trace_in_a_set():
    rng = np.random.default_rng(0)
    weights, codes = sets_of("folds", rng)
    values = rng.random((50, SAMPLES), np.float32)
    changed = np.where(weights[3] > 0, values, np.float32(1e30))
    before, after = (Cells(weights, codes, 3).sums(each) for each in (values, changed))
    assert_array_equal(before.values[3], after.values[3])
    assert_array_equal(before.squares[3], after.squares[3])
