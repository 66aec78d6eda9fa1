"""The moments, correlations and peak rate of a channel. Matches ck_statistics.c."""

from functools import cached_property

import numpy as np

from ..arrays import Ints
from .arithmetic import ONE, clamp, divide, fraction, root

PEAK_HEIGHT_MG = 80


def _dot(one: Ints, two: Ints) -> Ints:
    return np.asarray(np.einsum("ws,ws->w", one, two))


class Channel:
    """One channel of many windows, with the sums that its statistics share."""

    def __init__(self, values: Ints, rate_hz: int) -> None:
        self.values = values
        self.rate_hz = rate_hz
        self.count = int(values.shape[1])
        self.sum: Ints = values.sum(axis=1)
        self.min: Ints = values.min(axis=1)
        self.max: Ints = values.max(axis=1)

    @cached_property
    def sorted(self) -> Ints:
        return np.sort(self.values, axis=1)

    @cached_property
    def gain(self) -> Ints:
        """The factor that stretches each window's range to fill 16 bits."""
        return np.asarray(65535 // np.maximum(self.max - self.min, 1))

    @cached_property
    def deviations(self) -> Ints:
        """Each value's deviation from the mean, scaled to 12 bits."""
        centre = (self.sum - self.min * self.count) * self.gain // self.count >> 4
        stretched = (self.values - self.min[:, None]) * self.gain[:, None]
        return np.asarray((stretched >> 4) - centre[:, None])

    @cached_property
    def small_squares(self) -> Ints:
        """The squared deviations, scaled down so that third and fourth powers fit 32 bits."""
        return (self.deviations**2 + 2048) >> 12

    @cached_property
    def squares(self) -> Ints:
        """The sum of the squared deviations."""
        return _dot(self.deviations, self.deviations)

    @cached_property
    def spread(self) -> Ints:
        """The standard deviation times `gain`."""
        return root(self.squares // self.count << 8)


def mean(channel: Channel) -> Ints:
    return divide(channel.sum, channel.count)


def minimum(channel: Channel) -> Ints:
    return channel.min


def maximum(channel: Channel) -> Ints:
    return channel.max


def std(channel: Channel) -> Ints:
    return clamp(divide(channel.spread, channel.gain))


def skewness(channel: Channel) -> Ints:
    cubes = _dot(channel.small_squares, channel.deviations)
    return divide(2000 * fraction(cubes, channel.squares), channel.spread)


def kurtosis(channel: Channel) -> Ints:
    ratio = fraction(_dot(channel.small_squares, channel.small_squares), channel.squares)
    excess = divide(51200 * ratio, channel.squares // channel.count) - 300
    return np.where(channel.spread > 0, excess, 0)


def correlation(one: Channel, two: Channel) -> Ints:
    covariance = divide(_dot(one.deviations, two.deviations), one.count) * 256
    return divide(1000 * fraction(covariance, one.spread * two.spread), ONE)


def lagged_products(channel: Channel, lag: int) -> Ints:
    return _dot(channel.deviations[:, lag:], channel.deviations[:, :-lag])


def of_squares(channel: Channel, products: Ints) -> Ints:
    """`products` as a share of the channel's sum of squares, in ten-thousandths."""
    return divide(10000 * fraction(products, channel.squares), ONE)


def autocorrelation(channel: Channel, lag: int) -> Ints:
    return of_squares(channel, lagged_products(channel, lag))


def peak_rate(channel: Channel) -> Ints:
    before, middle, after = channel.values[:, :-2], channel.values[:, 1:-1], channel.values[:, 2:]
    high = middle > (mean(channel) + PEAK_HEIGHT_MG)[:, None]
    peaks = (high & (middle > before) & (middle >= after)).sum(axis=1)
    return divide(peaks * 100 * channel.rate_hz, channel.count)
