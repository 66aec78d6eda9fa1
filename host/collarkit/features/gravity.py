"""Channels measured along and across gravity, and jerk. Matches ck_gravity.c.

Windows are arrays of (window, axis, sample).
"""

from functools import cached_property

import numpy as np

from ..arrays import Ints
from .arithmetic import clamp, divide, length
from .channels import Batch

UNIT = 16384  # the length of a unit vector
_FALLING_MG = 64  # a smaller mean acceleration has no reliable direction, so z is taken as up
_LEAST_MG = 500  # channels are divided by gravity's size, which is taken as at least this


class Gravity:
    """The direction and size of gravity in each window, taken from its mean acceleration."""

    def __init__(self, means: Ints) -> None:
        self._means = means[:, :3]
        self._length = length(self._means)
        self.size: Ints = np.maximum(self._length, _LEAST_MG)

    @cached_property
    def up(self) -> Ints:
        size = self._length[:, None]
        z_axis: Ints = np.array([0, 0, UNIT])
        return np.where(size < _FALLING_MG, z_axis, divide(self._means * UNIT, size))

    def along(self, vectors: Ints) -> Ints:
        return clamp((np.einsum("was,wa->ws", vectors, self.up) + UNIT // 2) >> 14)

    def across(self, vectors: Ints) -> Ints:
        projection = (self.along(vectors)[:, None, :] * self.up[:, :, None] + UNIT // 2) >> 14
        return length(vectors - projection)


def _rescale(values: Ints, scale: int, sizes: Ints, offset: int = 0) -> Ints:
    """values * (scale / size) / 2048 - offset, with one size for each window."""
    scales = divide(np.full(len(sizes), scale), sizes)[:, None]
    return clamp(((values * scales + 1024) >> 11) - offset)


def up(gravity: Gravity, axis: int) -> Ints:
    return gravity.up[:, axis]


def vertical(batch: Batch, gravity: Gravity) -> Ints:
    return _rescale(gravity.along(batch.accel), 2_048_000, gravity.size, offset=1000)


def horizontal(batch: Batch, gravity: Gravity) -> Ints:
    return _rescale(gravity.across(batch.accel), 2_048_000, gravity.size)


def spin(batch: Batch, gravity: Gravity) -> Ints:
    return gravity.along(batch.gyro)


def sway(batch: Batch, gravity: Gravity) -> Ints:
    return gravity.across(batch.gyro)


def _jerk(batch: Batch, gravity_mg: Ints) -> Ints:
    changes = length(np.diff(batch.accel, axis=2))
    return _rescale(changes, 50 * 2048 * batch.sampling.rate_hz, gravity_mg)


def jerk(batch: Batch, gravity: Gravity) -> Ints:
    return _jerk(batch, gravity.size)


def jerk_3d(batch: Batch) -> Ints:
    return _jerk(batch, np.array([1000]))
