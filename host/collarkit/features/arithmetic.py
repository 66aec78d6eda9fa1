"""Integer arithmetic with the same rounding as ck_math.c."""

import numpy as np

from ..arrays import Ints

ONE = 32768  # 1.0 in fixed point
INT16_MAX = 32767


def divide(value: Ints, divisor: Ints | int) -> Ints:
    """Rounds to the nearest integer, with halves away from zero. Division by 0 gives 0."""
    size = (np.abs(value) + divisor // 2) // np.maximum(divisor, 1)
    return np.where(divisor == 0, 0, np.sign(value) * size)


def fraction(part: Ints, whole: Ints | int) -> Ints:
    """part / whole in units of 1 / ONE, rounded towards zero, and at most 1 in size."""
    size = np.minimum(np.abs(part) * ONE // np.maximum(whole, 1), ONE)
    return np.asarray(np.sign(part) * size)


def root(value: Ints) -> Ints:
    """The square root, rounded to the nearest integer.

    A double gives the exact answer, since no root of a 32-bit number is close enough to a half.
    """
    return np.asarray(np.rint(np.sqrt(value)), np.int64)


def clamp(value: Ints, limit: int = INT16_MAX) -> Ints:
    return np.clip(value, -limit, limit)


def length(vectors: Ints) -> Ints:
    """The length of each vector, limited to int16. Components lie along the second axis."""
    wide = vectors.astype(np.int64, copy=False)
    return np.minimum(root(np.einsum("wa...,wa...->w...", wide, wide)), INT16_MAX)


def log2(value: Ints) -> Ints:
    """The base-2 logarithm in 1024ths, with a parabola between whole powers of two."""
    mantissa, exponent = np.frexp(value.astype(np.float64))
    part = (mantissa * 2 * ONE).astype(np.int64) - ONE
    bulge = (part * (ONE - part) >> 15) * 11357 >> 15
    return np.asarray((exponent - 1) * 1024 + ((part + bulge + 16) >> 5))
