"""A modelled LSM6DSOX: its ranges, rates, FIFO and clock error. The one in `c/imu` is fuller, but
needs a compiler.
"""

from errno import EIO, ETIMEDOUT
from struct import pack_into, unpack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import BinaryIO

MOTION_HZ = 104  # a motion is rows of six int16, in thousandths of a g and tenths of a degree

_UNPOWERED, _FROZEN, _BUS_SHORTED = 1, 2, 3  # as emulation.uno.Fault numbers them
_FIFO_ENTRIES = 438


class Imu:
    """The sensor, behind the methods of the `machine.I2C` bus that it would be on."""

    def __init__(self, seconds: "Callable[[], float]", clock_error: float = 0) -> None:
        self._seconds, self._pace = seconds, 1 + clock_error
        self._motion: BinaryIO | None = None
        self._row = (0, 0, 1000, 0, 0, 0)  # type: tuple[int, ...]
        self._fault = self._noise = 0
        self.power_on()

    def power_on(self) -> None:
        self._accel = self._gyro = 0  # the control registers
        self._running = False

    def set_fault(self, fault: int) -> None:
        if self._fault == _UNPOWERED:
            self.power_on()
        self._fault = fault

    def play(self, motion: "BinaryIO") -> None:
        """Plays the motion in a loop, starting now."""
        self._motion, self._rows, self._motion_s = motion, motion.seek(0, 2) // 12, self._seconds()

    def _select(self, address: int) -> None:
        if self._fault == _BUS_SHORTED:
            raise OSError(ETIMEDOUT, "the bus is stuck")
        if address != 0x6A or self._fault == _UNPOWERED:
            raise OSError(EIO, "nothing answers")

    def writeto_mem(self, address: int, register: int, data: bytes) -> None:
        self._select(address)
        if register == 0x12 and data[0] & 1:
            self.power_on()
        elif register == 0x10:
            self._accel = data[0]
        elif register == 0x11:
            self._gyro = data[0]
        elif register == 0x0A:
            self._running = data[0] == 6 and self._accel > 0
            self._began_s, self._taken = self._seconds(), 0
            self._rate_hz = 6.5 * (1 << (self._accel >> 4)) * self._pace

    def readfrom_mem_into(self, address: int, register: int, into: bytearray) -> None:
        self._select(address)
        if register == 0x78:
            self._pop(into)
        elif register == 0x3A:
            frames = int((self._seconds() - self._began_s) * self._rate_hz) if self._running else 0
            entries = frames * (2 if self._gyro else 1) - self._taken if frames else 0
            pack_into("<H", into, 0, entries if entries <= _FIFO_ENTRIES else 0x4000)
        else:
            into[0] = 0x6C if register == 0x0F else 0

    def _pop(self, into: bytearray) -> None:
        """The next FIFO entry. Samples are computed on demand, and the gyroscope's comes first."""
        frame, second = divmod(self._taken, 2 if self._gyro else 1)
        self._taken += 1
        if not second and self._fault != _FROZEN:
            self._noise = (self._noise + 2) % 3
            if self._motion:
                played_s = max(self._began_s + frame / self._rate_hz - self._motion_s, 0)
                self._motion.seek(int(played_s * MOTION_HZ + 0.5) % self._rows * 12)
                self._row = unpack("<6h", self._motion.read(12))
        if self._gyro and not second:
            tag, step, (x, y, z) = 1, 0.0875 * (1 << (self._gyro >> 2 & 3)), self._row[3:]
        else:
            tag, step, (x, y, z) = (
                2,
                (0.061, 0.488, 0.122, 0.244)[self._accel >> 2 & 3],
                self._row[:3],
            )
        x, y, z = int(x / step), int(y / step), int(z / step)
        if max(x, y, z) > 32765 or min(x, y, z) < -32768:
            x, y, z = [max(-32768, min(counts, 32765)) for counts in (x, y, z)]
        pack_into("<B3h", into, 0, tag << 3, x + self._noise, y, z)
