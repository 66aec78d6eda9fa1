"""The SAMD21's clocks, watchdog, flash and pins. Offsets are from its data sheet."""

import math
import random
from collections import Counter
from enum import IntEnum

from collarkit.emulation.cortex import FLASH_BYTES

from .chip import LOG, Registers


class Cause(IntEnum):
    """The bits of PM.RCAUSE."""

    POWER_ON = 0x01
    BROWN_OUT = 0x04
    BUTTON = 0x10
    WATCHDOG = 0x20
    SOFTWARE = 0x40


class Fixed(Registers):
    """A peripheral with some registers that always read the same, such as ready flags."""

    def __init__(self, chip, values):
        super().__init__(chip)
        self._values = values

    def read(self, offset, size):
        return self._values[offset] if offset in self._values else super().read(offset, size)


class Adc(Fixed):
    """`pins_mv` has the voltage on each channel that is connected. The others float."""

    INPUTCTRL, INTFLAG, RESULT = 0x10, 0x18, 0x1A
    CONVERSIONS_US = 900  # the core converts twice, on its slowest clock

    def __init__(self, chip, pins_mv):
        super().__init__(chip, {self.INTFLAG: 1})
        self._noise, self._pins_mv = random.Random(chip.now_us), pins_mv

    def read(self, offset, size):
        if offset != self.RESULT:
            return super().read(offset, size)
        self.chip.now_us += self.CONVERSIONS_US
        mv = self._pins_mv.get(super().read(self.INPUTCTRL, 1) & 0x1F)
        return self._noise.randrange(300, 330) if mv is None else int(mv * 1024 / 3300)


class Oscillators(Fixed):
    PCLKSR, OSC32K = 0x0C, 0x18
    RUNSTDBY = 0x40

    def __init__(self, chip):
        super().__init__(chip, {self.PCLKSR: 0xFFFF})  # all are ready

    @property
    def rtc_runs_in_standby(self):
        return bool(self.read(self.OSC32K, 1) & self.RUNSTDBY)


class Rtc(Registers):
    """Only a power cut resets it. It counts at 1,024 Hz, as the firmware sets it up to.

    A write, or a request for the count, takes a while to cross to its slow clock. The processor
    sees the count of the last request, unless reading is continuous.
    """

    CTRL, READREQ, INTENSET, INTFLAG, STATUS, COUNT, COMP = 0x00, 0x02, 0x07, 0x08, 0x0A, 0x10, 0x18
    RESET, ENABLE, CONTINUOUS, REQUEST, SYNCBUSY = 0x01, 0x02, 0x4000, 0x8000, 0x80
    INTERRUPT = 3
    SYNC_US = 200  # six cycles of its 32,768 Hz clock, and a few of the bus's
    _fetched = _synced_us = 0

    def read(self, offset, size):
        if offset == self.COUNT:
            if self._is_continuous() and self.chip.now_us >= self._synced_us:
                self._fetched = self._count()
            return self._fetched
        if offset == self.STATUS:
            if self._is_continuous():
                return self.SYNCBUSY
            self.chip.now_us = max(self.chip.now_us, self._synced_us)  # the firmware is waiting
            return 0
        return super().read(offset, size)

    def write(self, offset, size, value):
        if offset == self.CTRL and value & self.RESET:
            self.__init__(self.chip)
            return
        if not self._is_enabled():
            self._started_us = self.chip.now_us
        assert offset != self.COMP or not self._is_continuous(), "This write would stall the bus."
        if offset in (self.CTRL, self.READREQ, self.COMP):
            self._synced_us = self.chip.now_us + self.SYNC_US
        super().write(offset, size, value)
        if offset == self.READREQ and value & self.REQUEST and not value & self.CONTINUOUS:
            self._fetched = self._count()

    def until_alarm_us(self):
        """It rings one tick after the count matches. Infinite if its interrupt is not enabled."""
        assert self.chip.now_us >= self._synced_us, "The alarm was not yet set."
        if not (super().read(self.INTENSET, 1) & 1 and self.chip.is_enabled(self.INTERRUPT)):
            return math.inf
        ticks = self._count() + (super().read(self.COMP, 4) - self._count()) % 2**32 + 1
        return math.ceil(self._started_us + ticks * 1e6 / 1024 - self.chip.now_us)

    def _count(self):
        return int((self.chip.now_us - self._started_us) * 1024 / 1e6) & 0xFFFFFFFF

    def _is_continuous(self):
        return super().read(self.READREQ, 2) & self.CONTINUOUS

    def _is_enabled(self):
        return super().read(self.CTRL, 2) & self.ENABLE


class Watchdog(Registers):
    CTRL, CONFIG, CLEAR = 0x00, 0x01, 0x08
    ENABLE, KEY = 0x02, 0xA5
    _fed_us = None

    def write(self, offset, size, value):
        super().write(offset, size, value)
        assert offset != self.CLEAR or value == self.KEY
        if self.read(self.CTRL, 1) & self.ENABLE:
            self._fed_us = self.chip.now_us
            self._period_us = 1e6 * (8 << self.read(self.CONFIG, 1)) / 1024

    @property
    def has_run_out(self):
        return self._fed_us is not None and self.chip.now_us - self._fed_us > self._period_us


class Flash(Registers):
    """The flash controller, and the rows that hold the log. Breaking a rule fails the test."""

    CTRLA, CTRLB, INTFLAG, ADDR = 0x00, 0x04, 0x14, 0x1C
    ERASE_ROW, WRITE_PAGE, CLEAR_PAGE_BUFFER = 0x02, 0x04, 0x44
    MANUAL_WRITE = 0x80
    ROW, PAGE = 256, 64

    def __init__(self, chip):
        super().__init__(chip)
        self._cells = bytearray(b"\xff" * (FLASH_BYTES - LOG))
        self._page = bytearray(b"\xff" * self.PAGE)
        self._writes = Counter()  # to each row, since it was erased

    @property
    def sleeps_in_standby(self):
        return self.read(self.CTRLB, 2) >> 8 & 3 != 3  # SLEEPPRM

    def read_cells(self, _core, offset, size, _data):
        return int.from_bytes(self._cells[offset : offset + size], "little")

    def fill_page(self, _core, offset, size, value, _data):
        assert size > 1, "The page buffer takes no single bytes."
        assert self.read(self.CTRLB, 1) & self.MANUAL_WRITE
        self._page[offset % self.PAGE : offset % self.PAGE + size] = value.to_bytes(size, "little")
        super().write(self.ADDR, 4, (LOG + offset) // 2)

    def read(self, offset, size):
        return 1 if offset == self.INTFLAG else super().read(offset, size)

    def write(self, offset, size, value):
        super().write(offset, size, value)
        if offset == self.CTRLA:
            assert value >> 8 == 0xA5, "A command needs its key."
            self._run(value & 0x7F, 2 * self.read(self.ADDR, 4) - LOG)

    def _run(self, command, at):
        row, page = at - at % self.ROW, at - at % self.PAGE
        if command in (self.ERASE_ROW, self.WRITE_PAGE):
            assert at >= 0, "The sketch changed its own code."
        if command == self.ERASE_ROW:
            self._cells[row : row + self.ROW], self._writes[row] = b"\xff" * self.ROW, 0
            self.chip.now_us += 6000
        if command == self.WRITE_PAGE:
            for index, byte in enumerate(self._page):
                self._cells[page + index] &= byte
            self._writes[row] += 1
            assert self._writes[row] <= 8, "A row takes eight writes between erases."
            self.chip.now_us += 2500
        if command in (self.WRITE_PAGE, self.CLEAR_PAGE_BUFFER):
            self._page[:] = b"\xff" * self.PAGE


class Pins(Registers):
    """Both ports, as one row of bits: PA0 is 0, and PB0 is 32. An input is high by default."""

    OUT, OUTCLR, OUTSET, IN = 0x10, 0x14, 0x18, 0x20
    PORT_BYTES = 0x80

    def __init__(self, chip, listeners, inputs):
        """Both map pins to functions. Listeners receive output levels, and inputs return levels."""
        super().__init__(chip)
        self._listeners, self._inputs, self.outputs = listeners, inputs, 0

    def read(self, offset, size):
        port, register = divmod(offset, self.PORT_BYTES)
        if register == self.IN:
            low = sum(1 << pin for pin, level in self._inputs.items() if not level())
            return ~low >> 32 * port & 0xFFFFFFFF
        if register == self.OUT:
            return self.outputs >> 32 * port & 0xFFFFFFFF
        return super().read(offset, size)

    def write(self, offset, size, value):
        port, register = divmod(offset, self.PORT_BYTES)
        if register not in (self.OUTCLR, self.OUTSET):
            super().write(offset, size, value)
            return
        pins, high = value << 32 * port, register == self.OUTSET
        self.outputs = self.outputs | pins if high else self.outputs & ~pins
        for pin, listener in self._listeners.items():
            if pins >> pin & 1:
                listener(high)
