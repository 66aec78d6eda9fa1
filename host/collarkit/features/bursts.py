"""Statistics for short bursts of movement, such as barks. Matches ck_bursts.c."""

import numpy as np

from ..arrays import Ints, Mask
from .arithmetic import clamp, divide, length
from .channels import Batch
from .statistics import Channel, lagged_products, mean, of_squares, std


def jolt(batch: Batch) -> Ints:
    """The largest change in any acceleration axis from one sample to the next."""
    return np.asarray(np.abs(np.diff(batch.accel)).max(axis=(1, 2)))


def span(channel: Channel) -> Ints:
    return clamp(channel.max - channel.min)


def rms(channel: Channel) -> Ints:
    return length(np.column_stack([mean(channel), std(channel)]))


def _share(within: Mask) -> Ints:
    return divide(1000 * within.sum(axis=1), within.shape[1])


def share_above(channel: Channel, level: int) -> Ints:
    return _share(channel.values > level)


def share_below(channel: Channel, level: int) -> Ints:
    return _share(channel.values < level)


def run_above(channel: Channel, level: int) -> Ints:
    """The longest unbroken time above the level, in milliseconds."""
    position = np.arange(1, channel.count + 1)
    last_below = np.maximum.accumulate(np.where(channel.values > level, 0, position), axis=1)
    return clamp(divide(1000 * (position - last_below).max(axis=1), channel.rate_hz))


def crossings(channel: Channel) -> Ints:
    above = channel.values > (channel.sum // channel.count)[:, None]
    return _share(above[:, 1:] != above[:, :-1])


def peakiness(channel: Channel) -> Ints:
    """The highest autocorrelation at any lag from 125 ms to 1 s, or 0 if none is positive."""
    best = np.zeros(len(channel.values), np.int64)
    for lag in range((channel.rate_hz + 7) // 8, min(channel.rate_hz + 1, channel.count)):
        best = np.maximum(best, lagged_products(channel, lag))
    return of_squares(channel, best)


def percentile(channel: Channel, percent: int) -> Ints:
    whole, part = divmod((channel.count - 1) * percent, 100)
    low, high = channel.sorted[:, whole], channel.sorted[:, whole + 1]
    return low + divide((high - low) * part, 100)


def iqr(channel: Channel) -> Ints:
    return clamp(percentile(channel, 75) - percentile(channel, 25))
