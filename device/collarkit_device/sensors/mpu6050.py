"""The MPU-6050, and the relatives that many GY-521 modules carry in its place."""

from struct import unpack_from

from ..viper import const
from .sensor import Chip

_MPU6050_ID = const(0x68)
_RATE_DIVIDER = const(0x19)
_FILTER = const(0x1A)
_GYRO_RANGE = const(0x1B)
_ACCEL_RANGE = const(0x1C)
_ACCEL_FILTER = const(0x1D)  # only on the relatives
_FIFO_SOURCES = const(0x23)
_USER_CONTROL = const(0x6A)
_POWER = const(0x6B)
_FIFO_COUNT = const(0x72)
_FIFO_DATA = const(0x74)


class Driver(Chip):
    GYRO_SCALE = 40000

    def reset(self) -> bool:
        if self.id not in (_MPU6050_ID, 0x98) and not 0x70 <= self.id <= 0x75:
            return False
        self.frame, self.status = bytearray(6 << self.gyro), bytearray(2)
        self.write(_POWER, 0x80)  # or an earlier program's settings would remain
        return True

    def configure(self, rate_hz: int, frame_hz: int, range_g: int, range_dps: int) -> None:
        # The filter is the nearest of 10, 21 and 44 Hz to the one that the model was trained for.
        corner = 5 if rate_hz < 40 else 4 if rate_hz < 80 else 3
        if self.filter_hz:
            corner = 5 if self.filter_hz < 16 else 4 if self.filter_hz < 32 else 3
        self.write(_POWER, 0x01)  # awake, on the gyroscope's clock: good to 1 % rather than 5 %
        self.write(_RATE_DIVIDER, (1000 + frame_hz // 2) // frame_hz - 1)
        self.write(_FILTER, corner)
        if self.id != _MPU6050_ID:
            self.write(_ACCEL_FILTER, corner)
        self.write(_GYRO_RANGE, (250, 500, 1000, 2000).index(range_dps) << 3)
        self.write(_ACCEL_RANGE, (2, 4, 8, 16).index(range_g) << 3)
        self.write(_FIFO_SOURCES, 0x78 if self.gyro else 0x08)

    def clear_fifo(self) -> None:
        for value in (0, 0x04, 0x40):  # off, reset, on: it only resets while it is off
            self.write(_USER_CONTROL, value)

    def count_frames(self) -> int:
        status = self.read(_FIFO_COUNT, self.status)
        count = status[0] << 8 | status[1]
        # A full FIFO drops bytes rather than whole frames, after which the axes are misaligned. The
        # MPU-6050's holds 1024 bytes, and a relative's may hold only 512.
        safe = 1004 if self.id == _MPU6050_ID else 492
        return -1 if count > safe else count // len(self.frame)

    def read_frame(self) -> "tuple[int, ...] | None":
        return unpack_from(">6h" if self.gyro else ">3h", self.read(_FIFO_DATA, self.frame))
