"""The latest samples, cut into overlapping windows. The twin of ck_window.c.

Values are stored with 32768 added, since viper reads 16 bits without a sign. The buffer slides
along rather than wrapping round, so that each axis is a plain array.
"""

from array import array

from .arithmetic import divide, root
from .viper import const, micropython, ptr16, ptr32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import TypeAlias

    Sample: TypeAlias = Sequence[int]

_BIAS = const(32768)


@micropython.viper
def _store(samples: ptr16, sample, shape: ptr32) -> bool:  # type: ignore[no-untyped-def]  # noqa: ANN001
    axes = shape[0]
    length = shape[1]
    filled = shape[5]
    if filled == length:
        step = shape[2]
        filled = length - step
        at = 0
        end = axes * length - step
        while at < end:  # what this carries over from the next axis is soon written over
            samples[at] = samples[at + step]
            at += 1
        if shape[6] < 255:
            shape[6] = shape[6] + 1
    axis = 0
    while axis < axes:
        value = int(sample[axis])
        limit = shape[3] if axis < 3 else shape[4]
        if value > limit:
            value = limit
        elif value < 0 - limit:
            value = 0 - limit
        samples[axis * length + filled] = value + _BIAS
        axis += 1
    shape[5] = filled + 1
    return filled + 1 == length


@micropython.viper
def _summarise(values: ptr16, count: int, sums: ptr32) -> int:
    """Moments are taken of deviations that have been stretched or shrunk to 12 bits."""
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
    gain = 65535 // (high - low) if high > low else 65535
    centre = (total - low * count) * gain // count >> 4
    squares = 0
    cubes = 0
    fourths = 0
    while at > 0:
        at -= 1
        value = ((values[at] - low) * gain >> 4) - centre
        square = value * value
        squares += square
        square = (square + 2048) >> 12
        cubes += square * value
        fourths += square * square
    sums[0] = low
    sums[1] = gain
    sums[2] = centre
    sums[3] = high
    sums[4] = total - _BIAS * count
    sums[5] = cubes
    sums[6] = fourths
    return squares


class Channel:
    """One value for each sample of a window, with the sums that its statistics share."""

    def __init__(self, values: ptr16, rate_hz: int) -> None:
        self.values, self.count, self.rate_hz = values, len(values), rate_hz
        # The lowest value, the gain and the centre, which give the deviations; then the highest
        # value, the total, and the deviations' third and fourth powers.
        self.sums = array("i", bytes(28))
        self.squares = self.spread = 0

    def summarise(self) -> "Channel":
        count = self.count
        self.squares = squares = _summarise(self.values, count, self.sums)
        self.spread = root(squares // count << 8)  # the standard deviation times the gain
        return self


@micropython.viper
def _total(values: ptr16, first: int, count: int) -> int:
    total = 0 - _BIAS * count
    while count > 0:
        count -= 1
        total += values[first + count]
    return total


class Window:
    def __init__(self, sampling: "tuple[int, int, int, int]", length: int, step: int) -> None:
        axes, self.rate_hz, range_g, range_dps = sampling
        self.axes, self.length, self.step = axes, length, step
        self.samples = array("H", bytes(2 * axes * length))  # each axis in turn
        self._channels: dict[int, Channel] = {}  # of the axes that are read as they are
        self._buffers: list[Channel] = []
        self.use_buffer(0)
        self._scratch: dict[str, array[int]] = {}
        # The last two are the samples held, and the earlier windows since the last gap.
        self._shape = array("i", (axes, length, step, range_g * 1000, range_dps * 10, 0, 0))

    def add(self, sample: "Sample") -> bool:
        """Clamps it to the sensor's range. True when it completes a window."""
        return _store(self.samples, sample, self._shape)

    def restart(self) -> None:
        """Call at a gap in the samples: no window bridges it."""
        self._shape[5] = self._shape[6] = 0

    def earlier(self) -> int:
        """How many windows led up to this one, as far as 255."""
        return self._shape[6]

    def use_buffer(self, number: int) -> None:
        """Chooses `made`, the buffer that the next channel is made in."""
        while len(self._buffers) <= number:
            self._buffers.append(Channel(array("H", bytes(2 * self.length)), self.rate_hz))
        self.made = self._buffers[number]

    def scratch(self, code: str, count: int) -> "array[int]":
        """A buffer of this array type, which is made once and shared by all that ask."""
        if len(self._scratch.get(code, ())) < count:
            self._scratch[code] = array(code, bytes(count * (2 if code == "H" else 4)))
        return self._scratch[code]

    def axis(self, axis: int) -> Channel:
        if axis not in self._channels:
            values = memoryview(self.samples)[axis * self.length : (axis + 1) * self.length]
            self._channels[axis] = Channel(values, self.rate_hz)
        return self._channels[axis].summarise()

    def means(self) -> "list[int]":
        """Of each axis. The first three estimate gravity."""
        samples, count = self.samples, self.length
        return [divide(_total(samples, axis * count, count), count) for axis in range(self.axes)]
