"""Channels in gravity's frame, and jerk. The twin of ck_gravity.c.

`gravity` is four numbers: a unit vector in 16384ths, then gravity's size in thousandths of a g.
"""

from ..arithmetic import divide, length
from ..channels import sizes
from ..viper import const, micropython, ptr16

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from ..window import Channel, Window

_BIAS = const(32768)
_UNIT = const(16384)
_FALLING_MG = const(64)  # a smaller mean acceleration has no reliable direction
_LEAST_MG = const(500)
_ORIGIN = (0, 0, 0)


def find_gravity(means: "Sequence[int]") -> "tuple[int, int, int, int]":
    x, y, z = means[0], means[1], means[2]
    size = length(x, y, z)
    if size < _FALLING_MG:
        return 0, 0, _UNIT, _LEAST_MG
    x, y, z = divide(x * _UNIT, size), divide(y * _UNIT, size), divide(z * _UNIT, size)
    return x, y, z, max(size, _LEAST_MG)


def up(gravity: "Sequence[int]", axis: int) -> int:
    return gravity[axis]


@micropython.viper
def _split(
    along: ptr16, across: ptr16, samples: ptr16, at: int, count: int, ux: int, uy: int, uz: int
) -> int:
    """Splits each vector into its component along the unit vector (ux, uy, uz), and the rest."""
    done = 0
    while done < count:
        x = samples[at]
        y = samples[at + count]
        z = samples[at + count + count]
        size = ((x - _BIAS) * ux + (y - _BIAS) * uy + (z - _BIAS) * uz + 8192) >> 14
        if size > 32767:
            size = 32767
        elif size < -32767:
            size = -32767
        along[done] = size + _BIAS
        across[done] = x - ((size * ux + 8192) >> 14)
        across[done + count] = y - ((size * uy + 8192) >> 14)
        across[done + count + count] = z - ((size * uz + 8192) >> 14)
        done += 1
        at += 1
    return 0


def _project(window: "Window", first: int, gravity: "Sequence[int]", across: bool) -> "Channel":
    count, made = window.length, window.made
    parts = window.scratch("H", 3 * count)
    _split(
        made.values, parts, window.samples, first * count, count, gravity[0], gravity[1], gravity[2]
    )
    made.count = count
    return sizes(window, parts, 0, _ORIGIN, True) if across else made


@micropython.viper
def _scale(values: ptr16, count: int, scale: int, offset: int) -> int:
    while count > 0:
        count -= 1
        value = (((values[count] - _BIAS) * scale + 1024) >> 11) - offset
        values[count] = (32767 if value > 32767 else value if value > -32767 else -32767) + _BIAS
    return 0


def _rescaled(channel: "Channel", scale: int, size_mg: int, offset: int) -> "Channel":
    _scale(channel.values, channel.count, divide(scale * 2048, size_mg), offset)
    return channel.summarise()


def vertical(window: "Window", gravity: "Sequence[int]") -> "Channel":
    return _rescaled(_project(window, 0, gravity, False), 1000, gravity[3], 1000)


def horizontal(window: "Window", gravity: "Sequence[int]") -> "Channel":
    return _rescaled(_project(window, 0, gravity, True), 1000, gravity[3], 0)


def spin(window: "Window", gravity: "Sequence[int]") -> "Channel":
    """The rate of rotation about the vertical."""
    return _project(window, 3, gravity, False).summarise()


def sway(window: "Window", gravity: "Sequence[int]") -> "Channel":
    """The rate of rotation about horizontal axes."""
    return _project(window, 3, gravity, True).summarise()


@micropython.viper
def _changes(into: ptr16, samples: ptr16, count: int) -> int:
    while count > 1:
        count -= 1
        into[count - 1] = samples[count] - samples[count - 1] + _BIAS
    return 0


def jerk(window: "Window", gravity: "Sequence[int]") -> "Channel":
    parts = window.scratch("H", 3 * window.length)
    _changes(parts, window.samples, 3 * window.length)
    channel = sizes(window, parts, 0, _ORIGIN, True)
    channel.count -= 1  # drop the last difference, which spans the end of one axis and the next
    return _rescaled(channel, 50 * window.rate_hz, gravity[3], 0)


def jerk_3d(window: "Window") -> "Channel":
    return jerk(window, (0, 0, _UNIT, 1000))
