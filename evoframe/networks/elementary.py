"""Elementary functions of a float64 that call no library, so that a loop over a plugin's loss can run on vectors.

Each is within about 1e-8 of the truth.
"""

import math

import numba
import numpy as np

scalar = numba.njit(forceinline=True, error_model="numpy", fastmath={"contract"})

_LN2 = math.log(2)
_ROUNDER = 1.5 * 2.0**52  # Adding it leaves a whole number in the low bits.
_ROUNDER_BITS, _ONE_BITS, _ROOT_HALF_BITS = np.array([_ROUNDER, 1, 0.5**0.5]).view(np.uint64)
_FRACTION, _BIAS = np.uint64(52), np.uint64(1023)
_EXP_SERIES = tuple(1 / math.factorial(n) for n in range(7, -1, -1))
_ATANH_SERIES = tuple(2 / n for n in range(11, 0, -2))


@scalar
def _polynomial(coefficients: tuple[float, ...], x: float) -> float:
    """An even number of coefficients, from the highest power. Taken in pairs, they halve the chain of waits."""
    value = coefficients[0] * x + coefficients[1]
    for place in range(2, len(coefficients), 2):
        value = value * (x * x) + (coefficients[place] * x + coefficients[place + 1])
    return value


@scalar
def exp(x: float) -> float:
    shifted = np.float64(x * (1 / _LN2) + _ROUNDER)
    two_to_the = np.uint64((shifted.view(np.uint64) + _BIAS) << _FRACTION).view(np.float64)
    value = _polynomial(_EXP_SERIES, x - (shifted - _ROUNDER) * _LN2) * two_to_the
    return 0.0 if x < -708 else np.inf if x > 709 else value


@scalar
def log(x: float) -> float:
    """x is a power of two times a rest between the roots of a half and of two."""
    bits = np.float64(x).view(np.uint64)
    biased = (bits + (_ONE_BITS - _ROOT_HALF_BITS)) >> _FRACTION
    rest = np.uint64(bits - (biased << _FRACTION) + _ONE_BITS).view(np.float64)
    exponent, ratio = np.uint64(biased + _ROUNDER_BITS).view(np.float64) - (_ROUNDER + 1023), (rest - 1) / (rest + 1)
    value = exponent * _LN2 + ratio * _polynomial(_ATANH_SERIES, ratio * ratio)
    return value if (x > 0) & (x < np.inf) else -np.inf if x == 0 else x if x > 0 else np.nan


@scalar
def power(x: float, y: float) -> float:
    size = 1.0 if y == 0 else exp(y * log(abs(x)))
    sign = np.nan if y != np.floor(y) else 1.0 if y / 2 == np.floor(y / 2) else -1.0
    return sign * size if x < 0 else size


@scalar
def log1p(x: float) -> float:
    return x - x * x / 2 if abs(x) < 1e-5 else log(1 + x)


@scalar
def expm1(x: float) -> float:
    return x + x * x / 2 if abs(x) < 1e-5 else exp(x) - 1


@scalar
def cosh(x: float) -> float:
    grown = exp(abs(x))
    return (grown + 1 / grown) / 2


@scalar
def tanh(x: float) -> float:
    shrunk = expm1(-2 * abs(x))
    return math.copysign(shrunk / (2 + shrunk), x)


@scalar
def logaddexp(a: float, b: float) -> float:
    return max(a, b) + log1p(exp(-abs(a - b)))
