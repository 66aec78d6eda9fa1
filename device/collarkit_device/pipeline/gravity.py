"""Channels in gravity's frame, and jerk. The twin of ck_gravity.c.

`gravity` is four numbers: a unit vector in 16384ths, then gravity's size in thousandths of a g.
"""

from ..arithmetic import divide, length
from ..channels import ORIGIN, sizes
from ..viper import const, micropython, ptr16

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from ..window import Channel, Window

_BIAS = const(32768)
_UNIT = const(16384)
_FALLING_MG = const(64)  # a smaller mean acceleration has no reliable direction
_LEAST_MG = const(500)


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
def _split(samples: ptr16, at: int, count: int, gravity, into: ptr16, across: bool) -> int:  # type: ignore[no-untyped-def]  # noqa: ANN001
    """Finds each vector's component along gravity, or else the vector that is left across it.

    The vectors are the three axes from `at` on. Returns `count`.
    """
    ux = int(gravity[0])
    uy = int(gravity[1])
    uz = int(gravity[2])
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
        if across:
            into[done] = x - ((size * ux + 8192) >> 14)
            into[done + count] = y - ((size * uy + 8192) >> 14)
            into[done + count + count] = z - ((size * uz + 8192) >> 14)
        else:
            into[done] = size + _BIAS
        done += 1
        at += 1
    return count


def _along(window: "Window", at: int, gravity: "Sequence[int]") -> "Channel":
    made = window.made
    made.count = _split(window.samples, at, window.length, gravity, made.values, False)
    return made


def _across(window: "Window", at: int, gravity: "Sequence[int]") -> "Channel":
    parts = window.scratch("H", 3 * window.length)
    _split(window.samples, at, window.length, gravity, parts, True)
    window.made.count = sizes(parts, 0, window.length, ORIGIN, window.made.values, True)
    return window.made


@micropython.viper
def _scale(values: ptr16, count: int, scale: int, offset: int) -> int:
    while count > 0:
        count -= 1
        value = (((values[count] - _BIAS) * scale + 1024) >> 11) - offset
        values[count] = (32767 if value > 32767 else value if value > -32767 else -32767) + _BIAS
    return 0


def _rescaled(channel: "Channel", scale: int, size_mg: int, offset: int) -> "Channel":
    _scale(channel.values, channel.count, divide(scale * 2048, size_mg), offset)
    return channel


def vertical(window: "Window", gravity: "Sequence[int]") -> "Channel":
    return _rescaled(_along(window, 0, gravity), 1000, gravity[3], 1000)


def horizontal(window: "Window", gravity: "Sequence[int]") -> "Channel":
    return _rescaled(_across(window, 0, gravity), 1000, gravity[3], 0)


def spin(window: "Window", gravity: "Sequence[int]") -> "Channel":
    """The rate of rotation about the vertical."""
    return _along(window, 3 * window.length, gravity)


def sway(window: "Window", gravity: "Sequence[int]") -> "Channel":
    """The rate of rotation about horizontal axes."""
    return _across(window, 3 * window.length, gravity)


@micropython.viper
def _changes(into: ptr16, samples: ptr16, count: int) -> int:
    while count > 1:
        count -= 1
        into[count - 1] = samples[count] - samples[count - 1] + _BIAS
    return 0


def jerk(window: "Window", gravity: "Sequence[int]") -> "Channel":
    parts, made = window.scratch("H", 3 * window.length), window.made
    _changes(parts, window.samples, 3 * window.length)
    # The last difference is dropped, because it spans the end of one axis and the next.
    made.count = sizes(parts, 0, window.length, ORIGIN, made.values, True) - 1
    return _rescaled(made, 50 * window.rate_hz, gravity[3], 0)


def jerk_3d(window: "Window") -> "Channel":
    return jerk(window, (0, 0, _UNIT, 1000))
