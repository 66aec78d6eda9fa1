"""Statistics of a channel. The twin of ck_statistics.c, whose comments explain the scaling.

`summarise` finds all of the common statistics in one call. Every other function that takes a
channel needs it to have been summarised.
"""

from .arithmetic import divide, fraction, root
from .viper import const, micropython, ptr8, ptr16

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .window import Channel

_BIAS = const(32768)
_PEAK_HEIGHT_MG = const(80)

# Indexes into Channel.summary. The exporter's mpy_features.py has the first six in this order.
_MEAN = const(0)
_MIN = const(1)
_MAX = const(2)
_STD = const(3)
_SKEWNESS = const(4)
_KURTOSIS = const(5)
_SPREAD = const(6)  # the standard deviation times the gain. This alone has no bias
_DEVIATIONS = const(7)  # one for each value, stretched or shrunk to 12 bits


@micropython.viper
def products(one: ptr16, two: ptr16, count: int, lag: int) -> int:
    """From two summaries: the sum of one's deviations times the other's, `lag` samples later."""
    total = 0
    count += _DEVIATIONS
    at = _DEVIATIONS + lag
    while at < count:
        total += (one[at - lag] - _BIAS) * (two[at] - _BIAS)
        at += 1
    return total


@micropython.viper
def summarise(
    values: ptr16,
    summary: ptr16,
    count: int,
    deep: bool,
    features: ptr16,
    rows: ptr8,
    row: int,
    end: int,
) -> int:
    """Fills a channel's summary, and the features that `rows` lists from byte `row` up to `end`.

    Unless `deep` is set, it finds only the mean, the minimum and the maximum. A row is three bytes:
    an index in `features`, a statistic's index in the summary, and a lag. The index after the
    kurtosis's stands for the autocorrelation at that lag.
    """
    total = 0
    low = 65535
    high = 0
    at = 0
    while at < count:
        value = values[at]
        total += value
        if value < low:
            low = value
        if value > high:
            high = value
        at += 1
    summary[_MEAN] = int(divide(total - _BIAS * count, count)) + _BIAS
    summary[_MIN] = low
    summary[_MAX] = high

    squares = 0
    if deep:
        gain = 65535 // (high - low) if high > low else 65535
        centre = (total - low * count) * gain // count >> 4
        cubes = 0
        fourths = 0
        while at > 0:
            at -= 1
            value = ((values[at] - low) * gain >> 4) - centre
            summary[_DEVIATIONS + at] = value + _BIAS
            square = value * value
            squares += square
            square = (square + 2048) >> 12
            cubes += square * value
            fourths += square * square
        variance = squares // count
        spread = int(root(variance << 8))
        summary[_SPREAD] = spread
        value = int(divide(spread, gain))
        summary[_STD] = (value if value < 32767 else 32767) + _BIAS
        value = 2000 * int(fraction(cubes, squares, 32768))
        summary[_SKEWNESS] = int(divide(value, spread)) + _BIAS
        value = 51200 * int(fraction(fourths, squares, 32768))
        summary[_KURTOSIS] = (int(divide(value, variance)) - 300 if spread else 0) + _BIAS

    while row < end:
        if rows[row + 1] > _KURTOSIS:
            lagged = products(summary, summary, count, rows[row + 2])
            value = int(fraction(lagged, squares, 10000))
        else:
            value = summary[rows[row + 1]] - _BIAS
        features[rows[row]] = value
        row += 3
    return 0


def summarised(channel: "Channel") -> "Channel":
    """Summarises a channel without a table, as in `std(summarised(magnitude(window)))`."""
    summarise(channel.values, channel.summary, channel.count, True, channel.summary, b"", 0, 0)
    return channel


def mean(channel: "Channel") -> int:
    return channel.summary[_MEAN] - _BIAS


def std(channel: "Channel") -> int:
    return channel.summary[_STD] - _BIAS


def correlation(one: "Channel", two: "Channel") -> int:
    covariance = divide(products(one.summary, two.summary, one.count, 0), one.count) * 256
    return fraction(covariance, one.summary[_SPREAD] * two.summary[_SPREAD], 1000)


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
