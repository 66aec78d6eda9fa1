"""A motion sensor on an I2C bus, read through its FIFO so that a busy moment loses nothing.

Poll it often. Polling finds the chip, sets it up, monitors its health and restarts it after any
fault, all without blocking. A frame is one reading of all the axes, in the chip's own counts.
"""

from errno import ETIMEDOUT

from ..arithmetic import since
from ..viper import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..hardware import Bus

# The sensor's health, numbered as in the reply to `hello`.
WORKING = const(0)
STARTING = const(1)
_MISSING = const(2)
_FOREIGN = const(3)  # something answers, but it is not a chip that we know
_ASLEEP = const(4)  # it answers but gives no samples, as after a dip in its power
_FROZEN = const(5)  # it repeats one frame exactly, which a live sensor's noise never allows
_BUS_STUCK = const(6)

# What a poll gives.
_NOTHING_NEW = const(0)
SAMPLE = const(1)
GAP = const(2)  # samples were lost, so restart the window

# The phases of starting the chip. Phase 3 clears its FIFO.
_FIND = const(0)
_JUST_RESET = const(1)
_CONFIGURE = const(2)
_RUN = const(4)

_LSM6_ID = const(0x0F)  # the address of each family's id register
_MPU_ID = const(0x75)

_SETTLE_MS = const(110)  # between the steps of starting: a chip needs up to 100 ms
_POLL_MS = const(40)
_SILENCE_MS = const(300)
_FROZEN_FRAMES = const(16)


class Chip:
    """The base class of a driver for one family of chips. A failed transfer raises OSError."""

    filter_hz: int
    GYRO_SCALE: int  # 65536 counts at the 2000 dps range, in tenths of a degree a second

    def __init__(self, bus: "Bus", address: int, chip_id: int, gyro: bool) -> None:
        self.bus, self.address, self.id, self.gyro = bus, address, chip_id, gyro

    def read(self, register: int, into: bytearray) -> bytearray:
        self.bus.readfrom_mem_into(self.address, register, into)
        return into

    def write(self, register: int, value: int) -> None:
        self.bus.writeto_mem(self.address, register, bytes((value,)))

    if TYPE_CHECKING:
        # False if the id is some other chip's.
        def reset(self) -> bool: ...
        def configure(self, rate_hz: int, frame_hz: int, range_g: int, range_dps: int) -> None: ...
        def clear_fifo(self) -> None: ...
        # -1 if the FIFO has overflowed.
        def count_frames(self) -> int: ...
        # None if the FIFO is misaligned.
        def read_frame(self) -> "tuple[int, ...] | None": ...


class Sensor:
    """Gives samples at the requested rate, from whichever supported chip is on the bus."""

    def __init__(
        self,
        open_bus: "Callable[[], Bus]",
        sampling: "tuple[int, int, int, int]",
        filter_hz: int = 0,
    ) -> None:
        """`sampling` is the axes, the rate in Hz, and the ranges in g and in degrees a second.

        `filter_hz` is the filter that the model was trained for, or 0 for one that suits the rate.
        """
        self.sampling, self.filter_hz = sampling, filter_hz
        self.sample = [0] * sampling[0]  # thousandths of a g, then tenths of a degree a second
        self.health = STARTING
        self.overflows = 0
        self.waiting = 0  # frames that are known to be in the FIFO
        self._open_bus = open_bus
        self._phase = _FIND
        self._id = self._acted_ms = self._heard_ms = self._repeats = 0
        self._last = (0, 0, 0)
        # The chips' low-pass filters are too weak to stop a fast vibration from aliasing into what
        # looks like a slow step. So at low rates the chip runs at about 52 Hz, and two or four
        # frames are averaged.
        self._halvings = 2 if sampling[1] < 20 else 1 if sampling[1] < 40 else 0

    def poll(self, now_ms: int) -> int:
        """Call until it gives 0, at least every 300 ms. After SAMPLE, read `sample`."""
        try:
            return self._read(now_ms) if self._phase == _RUN else self._start(now_ms)
        except OSError as error:
            return self._fail(_BUS_STUCK if error.errno == ETIMEDOUT else _MISSING)

    def chip_id(self) -> int:
        """The chip's id register, even if the chip is not supported. 0 if nothing answers."""
        if self._phase == _FIND:
            try:
                self._find()
            except OSError:
                pass
        return self._id

    def _fail(self, health: int) -> int:
        self.health, self._phase, self.waiting = health, _FIND, 0
        return GAP

    def _find(self) -> int:
        """Looks for a supported chip and resets it. Returns the sensor's health.

        Nothing is written to a chip until its id has been recognised, because a real-time clock
        module can have the same address.
        """
        self._id = 0
        bus, found, named = self._open_bus(), _MISSING, bytearray(1)
        for address in (0x6A, 0x6B, 0x68, 0x69):
            try:
                bus.readfrom_mem_into(address, _LSM6_ID if address >= 0x6A else _MPU_ID, named)
            except OSError as error:
                if error.errno == ETIMEDOUT:
                    raise
                continue
            self._id = named[0]
            # Only the driver that is needed is loaded.
            if address >= 0x6A:
                from .lsm6 import Driver
            else:
                from .mpu6050 import Driver  # type: ignore[assignment]
            self._chip: Chip = Driver(bus, address, named[0], self.sampling[0] == 6)
            if self._chip.reset():
                return WORKING
            found = _FOREIGN
        return found

    def _start(self, now_ms: int) -> int:
        if self._phase == _JUST_RESET:
            # Time the wait from now. The last poll loaded the driver before it reset the chip, and
            # loading can be slow.
            self._acted_ms, self._phase = now_ms, _CONFIGURE
        if since(now_ms, self._acted_ms) < _SETTLE_MS:
            return _NOTHING_NEW
        self._acted_ms = now_ms
        if self._phase == _FIND:
            if health := self._find():
                return self._fail(health)
        elif self._phase == _CONFIGURE:
            _, rate_hz, range_g, range_dps = self.sampling
            self._chip.filter_hz = self.filter_hz
            self._chip.configure(rate_hz, rate_hz << self._halvings, range_g, range_dps)
            # For each axis, 65536 counts in a sample's units.
            gyro = self._chip.GYRO_SCALE * range_dps // 2000
            self._scales = [range_g * 2000] * 3 + [gyro] * 3
        else:
            self._clear_fifo(now_ms)
        self._phase += 1
        self._repeats = 0
        return _NOTHING_NEW

    def _clear_fifo(self, now_ms: int) -> None:
        self._chip.clear_fifo()
        self._sums = [0] * len(self.sample)
        self._summed = -1  # the first frame from a cleared FIFO cannot be trusted
        self.waiting = 0
        self._heard_ms = now_ms

    def _read(self, now_ms: int) -> int:
        # Frames are counted again even if some are unread, since the FIFO may have overflowed.
        if since(now_ms, self._acted_ms) >= _POLL_MS:
            self._acted_ms = now_ms
            self.waiting = self._chip.count_frames()
            if self.waiting:
                self._heard_ms = now_ms
            if since(now_ms, self._heard_ms) > _SILENCE_MS:
                return self._fail(_ASLEEP)
        while self.waiting:
            frame = self._chip.read_frame() if self.waiting > 0 else None
            if not frame:
                self.overflows += 1
                self._clear_fifo(now_ms)
                return GAP
            self.waiting -= 1
            if self._summed < 0:
                self._summed = 0
                continue
            last, self._last = self._last, (frame[0], frame[1], frame[2])
            if last != self._last:  # after a fault, it is healthy only once its readings change
                self.health, self._repeats = WORKING, 0
            else:
                self._repeats += 1
                if self._repeats >= _FROZEN_FRAMES:
                    return self._fail(_FROZEN)
            if self.health == WORKING and self._average(frame):
                return SAMPLE
        return _NOTHING_NEW

    def _average(self, frame: "tuple[int, ...]") -> bool:
        """Adds a frame to the running average. Returns True if that completes `sample`."""
        sums, halvings = self._sums, self._halvings
        self._summed = (self._summed + 1) % (1 << halvings)
        if self._summed:
            for axis in range(len(sums)):
                sums[axis] += frame[axis] >> halvings
            return False
        sample, scales = self.sample, self._scales
        for axis in range(len(sums)):
            sample[axis] = ((sums[axis] + (frame[axis] >> halvings)) * scales[axis] + 32768) >> 16
            sums[axis] = 0
        return True
