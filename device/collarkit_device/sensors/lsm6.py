"""The driver for the LSM6DS3, the LSM6DS3TR-C and the LSM6DSOX.

The LSM6DS3's FIFO is a stream of words in a fixed pattern. The LSM6DSOX's holds tagged entries.
The LSM6DS3TR-C is driven as an LSM6DS3, but its FIFO is half the size, and its count has 11 bits.
"""

from struct import unpack_from

from ..viper import const
from .sensor import Chip

_DS3_ID = const(0x69)
_DS3TRC_ID = const(0x6A)
_DSOX_ID = const(0x6C)
_DS3_FIFO_SOURCES = const(0x08)
_DSOX_FIFO_RATES = const(0x09)
_FIFO_MODE = const(0x0A)
_ACCEL_CONTROL = const(0x10)
_GYRO_CONTROL = const(0x11)
_CONTROL = const(0x12)
_FIFO_STATUS = const(0x3A)
_DS3_FIFO_DATA = const(0x3E)
_DSOX_FIFO_TAG = const(0x78)
_TAG_GYRO = const(1)
_TAG_ACCEL = const(2)


class Driver(Chip):
    GYRO_SCALE = 45876  # at the 2000 dps range a count is 0.07 dps, so full scale is 2294 dps

    def reset(self) -> bool:
        if self.id not in (_DS3_ID, _DS3TRC_ID, _DSOX_ID):
            return False
        self.frame = bytearray(7 if self.id == _DSOX_ID else 6 << self.gyro)
        self.status = bytearray(2 if self.id == _DSOX_ID else 4)
        self.write(_CONTROL, 0x01)
        return True

    def configure(self, rate_hz: int, frame_hz: int, range_g: int, range_dps: int) -> None:
        self._rate = rate = 3 if frame_hz < 80 else 4  # 52 or 104 Hz
        self.write(_CONTROL, 0x44)  # block data update, and address auto-increment
        self.write(_ACCEL_CONTROL, rate << 4 | (2, 16, 4, 8).index(range_g) << 2)
        # The gyroscope draws most of the chip's current, so it stays off unless it is read.
        if self.gyro:
            self.write(_GYRO_CONTROL, rate << 4 | (250, 500, 1000, 2000).index(range_dps) << 2)
        if self.id != _DSOX_ID:
            self.write(_DS3_FIFO_SOURCES, 0x09 if self.gyro else 0x01)
        else:
            self.write(_DSOX_FIFO_RATES, rate << 4 | rate if self.gyro else rate)

    def clear_fifo(self) -> None:
        self.write(_FIFO_MODE, 0)
        self.write(_FIFO_MODE, (self._rate << 3 if self.id != _DSOX_ID else 0) | 6)  # continuous

    def count_frames(self) -> int:
        status = self.read(_FIFO_STATUS, self.status)
        if status[1] & 0x40:
            return -1
        if self.id == _DSOX_ID:
            return ((status[1] & 0x03) << 8 | status[0]) >> self.gyro
        words = (status[1] & (0x0F if self.id == _DS3_ID else 0x07)) << 8 | status[0]
        # The next word must be the first of the pattern.
        return -1 if words and status[2] else words // 3 >> self.gyro

    def read_frame(self) -> "tuple[int, ...] | None":
        if self.id != _DSOX_ID:
            first = unpack_from("<3h", self.read(_DS3_FIFO_DATA, self.frame))
            return unpack_from("<3h", self.frame, 6) + first if self.gyro else first
        first = unpack_from("<3h", self.read(_DSOX_FIFO_TAG, self.frame), 1)
        tag = self.frame[0] >> 3
        if not self.gyro:
            return first if tag == _TAG_ACCEL else None
        second = unpack_from("<3h", self.read(_DSOX_FIFO_TAG, self.frame), 1)
        if tag * (self.frame[0] >> 3) != _TAG_ACCEL * _TAG_GYRO:  # one of each, in either order
            return None
        return first + second if tag == _TAG_ACCEL else second + first
