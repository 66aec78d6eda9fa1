"""Statistics that show a short burst of movement. The twin of ck_bursts.c."""

from ..arithmetic import clamp, divide, fraction, length
from ..statistics import mean, products, std
from ..viper import const, micropython, ptr16

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..window import Channel, Window

_BIAS = const(32768)

# Indexes into Channel.summary.
_MIN = const(1)
_MAX = const(2)


@micropython.viper
def _greatest_change(values: ptr16, first: int, count: int) -> int:
    most = 0
    while count > 1:
        count -= 1
        change = values[first + count] - values[first + count - 1]
        if change > most:
            most = change
        elif change + most < 0:
            most = 0 - change
    return most


def jolt(window: "Window") -> int:
    """The largest change of any acceleration axis from one sample to the next."""
    count = window.length
    return max([_greatest_change(window.samples, axis * count, count) for axis in range(3)])


def span(channel: "Channel") -> int:
    return clamp(channel.summary[_MAX] - channel.summary[_MIN], 32767)


def rms(channel: "Channel") -> int:
    return length(mean(channel), std(channel), 0)


@micropython.viper
def _above(values: ptr16, count: int, level: int) -> int:
    """Counts the values above the level, their longest run, and the crossings of the level.

    The three counts are packed into one integer, 9 bits each, starting from the lowest bits.
    """
    above = 0
    run = 0
    longest = 0
    crossings = 0
    at = 0
    while at < count:
        if values[at] - _BIAS > level:
            if run == 0 and at > 0:
                crossings += 1
            above += 1
            run += 1
            if run > longest:
                longest = run
        elif run > 0:
            crossings += 1
            run = 0
        at += 1
    return above | longest << 9 | crossings << 18


def _count_above(channel: "Channel", level: int) -> int:
    return _above(channel.values, channel.count, level) & 511


def share_above(channel: "Channel", level: int) -> int:
    return divide(1000 * _count_above(channel, level), channel.count)


def share_below(channel: "Channel", level: int) -> int:
    return divide(1000 * (channel.count - _count_above(channel, level - 1)), channel.count)


def run_above(channel: "Channel", level: int) -> int:
    longest = _above(channel.values, channel.count, level) >> 9 & 511
    return clamp(divide(1000 * longest, channel.rate_hz), 32767)


def crossings(channel: "Channel") -> int:
    count = channel.count
    level = sum(memoryview(channel.values)[:count]) // count - _BIAS  # the mean, rounded down
    return divide(1000 * (_above(channel.values, count, level) >> 18), count - 1)


def peakiness(channel: "Channel") -> int:
    """The highest autocorrelation at any lag from 125 ms to 1 s, in ten-thousandths."""
    best, summary, count = 0, channel.summary, channel.count
    for lag in range((channel.rate_hz + 7) // 8, min(channel.rate_hz + 1, count)):
        best = max(best, products(summary, summary, count, lag))
    return fraction(best, products(summary, summary, count, 0), 10000)


def _ranked(channel: "Channel", rank: int) -> int:
    """The value that would be at index `rank` if the channel were sorted.

    It is found by bisecting the range of values, which leaves the channel as it is.
    """
    low, high = channel.summary[_MIN] - _BIAS, channel.summary[_MAX] - _BIAS
    while low < high:
        middle = (low + high) >> 1
        if channel.count - _count_above(channel, middle) > rank:
            high = middle
        else:
            low = middle + 1
    return low


def percentile(channel: "Channel", percent: int) -> int:
    whole, part = divmod((channel.count - 1) * percent, 100)
    low = _ranked(channel, whole)
    return low + divide((_ranked(channel, whole + 1) - low) * part, 100)


def iqr(channel: "Channel") -> int:
    return clamp(percentile(channel, 75) - percentile(channel, 25), 32767)
