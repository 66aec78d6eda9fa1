"""The latest samples, cut into overlapping windows. The twin of ck_window.c.

Values are stored with 32768 added, since viper reads 16 bits without a sign. The buffer slides
along rather than wrapping round, so that each axis is a plain array.
"""

from array import array

from .arithmetic import divide
from .viper import const, micropython, ptr16, ptr32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import TypeAlias

    Sample: TypeAlias = Sequence[int]

_BIAS = const(32768)
_DEVIATIONS = const(7)  # where they start in Channel.summary, which statistics.py describes

# Indexes into Window.shape, an array that holds the window's state where viper can reach it.
_AXES = const(0)
_LENGTH = const(1)
_STEP = const(2)
_ACCEL_LIMIT = const(3)
_GYRO_LIMIT = const(4)
_FILLED = const(5)  # samples held so far
_EARLIER = const(6)  # windows before this one since the last gap


@micropython.viper
def add_sample(samples: ptr16, shape: ptr32, sample) -> bool:  # type: ignore[no-untyped-def]  # noqa: ANN001
    """Clamps a sample to the sensor's range and adds it. True if that completes a window.

    It takes a Window's `samples` and `shape`. As a method, it would cost two calls for each sample.
    """
    axes = shape[_AXES]
    length = shape[_LENGTH]
    filled = shape[_FILLED]
    if filled == length:
        step = shape[_STEP]
        filled = length - step
        at = 0
        end = axes * length - step
        while at < end:  # values that slide in from the next axis are soon overwritten
            samples[at] = samples[at + step]
            at += 1
        if shape[_EARLIER] < 255:
            shape[_EARLIER] = shape[_EARLIER] + 1
    axis = 0
    while axis < axes:
        value = int(sample[axis])
        limit = shape[_ACCEL_LIMIT] if axis < 3 else shape[_GYRO_LIMIT]
        if value > limit:
            value = limit
        elif value < 0 - limit:
            value = 0 - limit
        samples[axis * length + filled] = value + _BIAS
        axis += 1
    shape[_FILLED] = filled + 1
    return filled + 1 == length


class Channel:
    """One value for each sample of a window. `statistics.summarise` fills in its `summary`."""

    def __init__(self, values: ptr16, rate_hz: int) -> None:
        self.values, self.count, self.rate_hz = values, len(values), rate_hz
        self.summary = array("H", bytes(2 * (_DEVIATIONS + len(values))))


@micropython.viper
def _average(samples: ptr16, means: ptr16, axes: int, length: int) -> int:
    at = axes * length
    while axes > 0:
        axes -= 1
        total = 0 - _BIAS * length
        first = axes * length
        while at > first:
            at -= 1
            total += samples[at]
        means[axes] = int(divide(total, length))
    return 0


@micropython.viper
def is_still(samples: ptr16, length: int, limit_mg: int) -> bool:
    """Tells a collar on a shelf from one on a sleeping animal. The twin of ck_stillness.c."""
    farthest = 8 * limit_mg
    allowed = limit_mg * length
    first = 0
    while first < 3 * length:
        total = 0
        squares = 0
        at = first + length - 1
        while at > first:
            offset = samples[at] - samples[first]
            if offset > farthest or offset < 0 - farthest:
                return False
            total += offset
            squares += offset * offset
            at -= 1
        if squares * length - total * total > allowed * allowed:
            return False
        first += length
    return True


class Window:
    """Collects samples into windows of `length` samples, which start `step` samples apart."""

    def __init__(self, sampling: "tuple[int, int, int, int]", length: int, step: int) -> None:
        axes, self.rate_hz, range_g, range_dps = sampling
        self.axes, self.length, self.step = axes, length, step
        self.samples = array("H", bytes(2 * axes * length))  # each axis in turn
        self._channels: dict[int, Channel] = {}  # of the axes that are read as they are
        self._buffers: list[Channel] = []
        self.use_buffer(0)
        self._scratch: dict[str, array[int]] = {}
        self._means = array("h", bytes(2 * axes))
        self.shape = array("i", (axes, length, step, range_g * 1000, range_dps * 10, 0, 0))

    def restart(self) -> None:
        """Call at a gap in the samples, so that no window spans the gap."""
        self.shape[_FILLED] = self.shape[_EARLIER] = 0

    def earlier(self) -> int:
        """How many windows came before this one since the last gap, up to 255."""
        return self.shape[_EARLIER]

    def use_buffer(self, number: int) -> None:
        """Chooses `made`, the buffer that the next derived channel is written to."""
        while len(self._buffers) <= number:
            self._buffers.append(Channel(array("H", bytes(2 * self.length)), self.rate_hz))
        self.made = self._buffers[number]

    def scratch(self, code: str, count: int) -> "array[int]":
        """Returns a buffer with this array type code. It is allocated once, and shared."""
        if len(self._scratch.get(code, ())) < count:
            self._scratch[code] = array(code, bytes(count * (2 if code == "H" else 4)))
        return self._scratch[code]

    def axis(self, axis: int) -> Channel:
        if axis not in self._channels:
            values = memoryview(self.samples)[axis * self.length : (axis + 1) * self.length]
            self._channels[axis] = Channel(values, self.rate_hz)
        return self._channels[axis]

    def means(self) -> "array[int]":
        """The mean of each axis. The first three estimate gravity."""
        _average(self.samples, self._means, self.axes, self.length)
        return self._means
