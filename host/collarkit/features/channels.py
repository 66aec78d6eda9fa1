"""Channels derived from the axes, each with a row for each window. Matches ck_channels.c."""

import numpy as np

from collarkit_codegen.spec.model import Sampling

from ..arrays import Ints
from .arithmetic import clamp, divide, length


class Batch:
    """Some windows, as an array of (window, axis, sample)."""

    def __init__(self, windows: Ints, sampling: Sampling) -> None:
        self.windows, self.sampling = windows.astype(np.int64), sampling
        self.accel, self.gyro = self.windows[:, :3], self.windows[:, 3:]


def window_means(windows: Ints) -> Ints:
    return divide(windows.sum(axis=-1, dtype=np.int64), windows.shape[-1])


def magnitude(batch: Batch) -> Ints:
    return length(batch.accel)


def gyro_magnitude(batch: Batch) -> Ints:
    return length(batch.gyro)


def area(batch: Batch) -> Ints:
    return clamp(np.abs(batch.accel).sum(axis=1))


def body_magnitude(batch: Batch, means: Ints) -> Ints:
    return length(batch.accel - means[:, :3, None])


def body_area(batch: Batch, means: Ints) -> Ints:
    return clamp(np.abs(batch.accel - means[:, :3, None]).sum(axis=1))
