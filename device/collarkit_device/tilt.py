"""Angles from a window's means. The twin of ck_tilt.c."""

from .arithmetic import clamp, divide, fraction, root
from .viper import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from .window import Window

_UPRIGHT = const(9000)


def _across(means: "Sequence[int]", axis: int) -> int:
    second, third = means[(axis + 1) % 3], means[(axis + 2) % 3]
    return root(second * second + third * third)


def _arctangent(t: int) -> int:
    bulge = (32768 - t) * (1402 + (380 * t >> 15)) >> 15
    return (t * (4500 + bulge) + 16384) >> 15


def _tilt_rate(means: "Sequence[int]", axis: int) -> int:
    second, third = (axis + 1) % 3, (axis + 2) % 3
    turning = means[3 + third] * means[second] - means[3 + second] * means[third]
    return divide(turning, _across(means, axis))


def tilt(means: "Sequence[int]", axis: int) -> int:
    rise, run = abs(means[axis]), _across(means, axis)
    if rise <= run:
        angle = _arctangent(fraction(rise, run, 32768))
    else:
        angle = _UPRIGHT - _arctangent(fraction(run, rise, 32768))
    return -angle if means[axis] < 0 else angle


def gyro_tilt(window: "Window", means: "Sequence[int]", axis: int) -> int:
    return clamp(divide(_tilt_rate(means, axis) * window.length, window.rate_hz), 32767)


def complementary_tilt(window: "Window", means: "Sequence[int]", axis: int, last: int) -> int:
    if not window.earlier():
        return tilt(means, axis)
    turn = divide(_tilt_rate(means, axis) * 10 * window.step, window.rate_hz)
    return divide(3 * clamp(last + turn, _UPRIGHT) + tilt(means, axis), 4)
