"""Statistics of a channel. The twin of ck_statistics.c, whose comments explain the scaling."""

from .arithmetic import clamp, divide, fraction
from .viper import const, micropython, ptr16, ptr32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .window import Channel

_BIAS = const(32768)
_PEAK_HEIGHT_MG = const(80)

# Indexes into Channel.sums.
_LOW = const(0)
_GAIN = const(1)
_CENTRE = const(2)
_HIGH = const(3)
_TOTAL = const(4)
_CUBES = const(5)
_FOURTHS = const(6)


def mean(channel: "Channel") -> int:
    return divide(channel.sums[_TOTAL], channel.count)


def minimum(channel: "Channel") -> int:
    return channel.sums[_LOW] - _BIAS


def maximum(channel: "Channel") -> int:
    return channel.sums[_HIGH] - _BIAS


def std(channel: "Channel") -> int:
    return clamp(divide(channel.spread, channel.sums[_GAIN]), 32767)


def skewness(channel: "Channel") -> int:
    return divide(2000 * fraction(channel.sums[_CUBES], channel.squares, 32768), channel.spread)


def kurtosis(channel: "Channel") -> int:
    ratio = fraction(channel.sums[_FOURTHS], channel.squares, 32768)
    return divide(51200 * ratio, channel.squares // channel.count) - 300 if channel.spread else 0


@micropython.viper
def _products(one: ptr16, its: ptr32, two: ptr16, theirs: ptr32, count: int, lag: int) -> int:
    total = 0
    while count > lag:
        count -= 1
        first = ((one[count - lag] - its[_LOW]) * its[_GAIN] >> 4) - its[_CENTRE]
        total += first * (((two[count] - theirs[_LOW]) * theirs[_GAIN] >> 4) - theirs[_CENTRE])
    return total


def lagged_products(one: "Channel", two: "Channel", lag: int) -> int:
    """The sum of one channel's deviations times the other's, `lag` samples later."""
    return _products(one.values, one.sums, two.values, two.sums, one.count, lag)


def correlation(one: "Channel", two: "Channel") -> int:
    covariance = divide(lagged_products(one, two, 0), one.count) * 256
    return fraction(covariance, one.spread * two.spread, 1000)


def autocorrelation(channel: "Channel", lag: int) -> int:
    values, sums = channel.values, channel.sums
    products = _products(values, sums, values, sums, channel.count, lag)
    return fraction(products, channel.squares, 10000)


@micropython.viper
def _peaks(values: ptr16, count: int, height: int) -> int:
    peaks = 0
    at = 1
    while at < count - 1:
        value = values[at]
        if value > height and value > values[at - 1] and value >= values[at + 1]:
            peaks += 1
        at += 1
    return peaks


def peak_rate(channel: "Channel") -> int:
    peaks = _peaks(channel.values, channel.count, mean(channel) + _PEAK_HEIGHT_MG + _BIAS)
    return divide(peaks * 100 * channel.rate_hz, channel.count)
