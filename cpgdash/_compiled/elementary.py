"""Elementary functions to float32's precision, as plain arithmetic, so that a kernel's loop over them vectorises.

numba calls the C library's for each number, and NumPy has vector forms of some only with AVX-512.
"""

import math

import numpy as np
from numpy import float32, int32
from numpy.typing import NDArray

from cpgdash._compiled.kernels import kernel, subroutine

_ONE, _HALF, _LOG_2, _RIGHT_ANGLE = float32(1), float32(0.5), float32(math.log(2)), float32(math.pi / 2)
_ROOT_HALF = float32(0.5**0.5).view(int32)
_MANTISSA_BITS, _EXPONENT_BIAS = 23, 127
# Polynomials, highest power first: two Taylor series, and a fit at the Chebyshev nodes between 0 and 1/2.
_EXP2 = tuple(float32(math.log(2) ** power / math.factorial(power)) for power in range(7, -1, -1))
_TWICE_ARTANH = tuple(float32(2 / power) for power in (7, 5, 3, 1))
_NODES = (1 + np.cos(np.pi * (np.arange(8) + 0.5) / 8)) / 4
_ARCSINE = tuple(np.linalg.solve(np.vander(_NODES), np.arcsin(np.sqrt(_NODES)) / np.sqrt(_NODES)).astype(float32))
_vectorising = subroutine(allocates=False, forceinline=True, fastmath={"contract"})


@_vectorising
def _polynomial(coefficients: tuple[float32, ...], x: float32) -> float32:
    total = float32(0)
    for coefficient in coefficients:
        total = total * x + coefficient
    return total


@_vectorising
def exp(x: float32) -> float32:
    """For x within 80 of zero."""
    halvings = x * (_ONE / _LOG_2)
    whole = np.rint(halvings)
    power_of_two = int32((int32(whole) + _EXPONENT_BIAS) << _MANTISSA_BITS).view(float32)
    return power_of_two * _polynomial(_EXP2, halvings - whole)


@_vectorising
def log(x: float32) -> float32:
    """For a normal positive number."""
    bits = int32(float32(x).view(int32) - _ROOT_HALF)
    fraction = int32((bits & (1 << _MANTISSA_BITS) - 1) + _ROOT_HALF).view(float32)  # between the roots of 1/2 and 2
    ratio = (fraction - _ONE) / (fraction + _ONE)
    return float32(int32(bits >> _MANTISSA_BITS)) * _LOG_2 + ratio * _polynomial(_TWICE_ARTANH, ratio * ratio)


@kernel(allocates=False, fastmath={"contract"})
def to_arcsines_of_roots(shares: NDArray[float32]) -> None:
    """In place. A share outside 0 to 1 counts as the nearer end."""
    for place in range(len(shares)):
        nearer = max(min(shares[place], _ONE - shares[place]), float32(0))
        angle = np.sqrt(nearer) * _polynomial(_ARCSINE, nearer)
        shares[place] = angle if shares[place] < _HALF else _RIGHT_ANGLE - angle
