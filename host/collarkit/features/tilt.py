"""An axis's angle above the horizontal. Matches ck_tilt.c.

`means` has a row for each window of a batch, with the mean of each axis.
"""

import numpy as np

from ..arrays import Ints
from .arithmetic import ONE, clamp, divide, fraction, root
from .channels import Batch

UPRIGHT = 9000  # a right angle, in hundredths of a degree


def _across(means: Ints, axis: int) -> Ints:
    return root(means[:, (axis + 1) % 3] ** 2 + means[:, (axis + 2) % 3] ** 2)


def _arctangent(t: Ints) -> Ints:
    bulge = (ONE - t) * (1402 + (380 * t >> 15)) >> 15
    return (t * (4500 + bulge) + ONE // 2) >> 15


def _tilt_rate(means: Ints, axis: int) -> Ints:
    second, third = (axis + 1) % 3, (axis + 2) % 3
    gyro = means[:, 3:]
    turning = gyro[:, third] * means[:, second] - gyro[:, second] * means[:, third]
    return divide(turning, _across(means, axis))


def tilt(means: Ints, axis: int) -> Ints:
    rise, run = np.abs(means[:, axis]), _across(means, axis)
    angle = _arctangent(fraction(np.minimum(rise, run), np.maximum(rise, run)))
    return np.asarray(np.sign(means[:, axis]) * np.where(rise <= run, angle, UPRIGHT - angle))


def gyro_tilt(batch: Batch, means: Ints, axis: int) -> Ints:
    sampling = batch.sampling
    return clamp(divide(_tilt_rate(means, axis) * sampling.window_samples, sampling.rate_hz))


def complementary_tilt(batch: Batch, means: Ints, axis: int, last: int | None) -> Ints:
    """A complementary filter: advances the last angle by the gyroscope, then moves it a quarter of
    the way to the tilt. `last` is from the window before the batch, and is None just after a gap.
    """
    sampling = batch.sampling
    turns = divide(_tilt_rate(means, axis) * 10 * sampling.step_samples, sampling.rate_hz).tolist()
    angles = tilt(means, axis).tolist()
    for i, turn in enumerate(turns):
        if last is not None:
            quarters = 3 * max(-UPRIGHT, min(last + turn, UPRIGHT)) + angles[i]
            angles[i] = (quarters + 2) // 4 if quarters >= 0 else -((2 - quarters) // 4)
        last = angles[i]
    return np.array(angles)
