"""The kernels' own elementary functions, against NumPy's in float64."""

import numpy as np
from numba import njit
from numpy.testing import assert_allclose

from cpgdash._compiled.elementary import exp, log, to_arcsines_of_roots


def applied(function, numbers):
    return njit(lambda numbers: [function(number) for number in numbers])(numbers)


def test_exp():
    numbers = np.linspace(-80, 80, 10_001, dtype=np.float32)
    assert_allclose(applied(exp, numbers), np.exp(numbers.astype(float)), rtol=1e-5)
    assert_allclose(applied(exp, numbers / 80), np.exp((numbers / 80).astype(float)), rtol=3e-7)


def test_log():
    numbers = np.concatenate([np.geomspace(1e-37, 1e37, 10_001), np.linspace(0.5, 2, 1001)], dtype=np.float32)
    assert_allclose(applied(log, numbers), np.log(numbers.astype(float)), rtol=3e-7, atol=1e-9)


def test_the_arcsine_of_the_root():
    shares = np.concatenate([np.linspace(0, 1, 10_001), [-0.1, 1.1, 1e-30]], dtype=np.float32)
    expected = np.arcsin(np.sqrt(shares.astype(float).clip(0, 1)))
    to_arcsines_of_roots(shares)
    assert_allclose(shares, expected, rtol=4e-7)
