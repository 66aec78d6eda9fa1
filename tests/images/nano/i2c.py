"""The I2C master in SERCOM4, with the project's modelled sensor on its bus."""

import ctypes
import tempfile
from functools import cache
from pathlib import Path

from collarkit.emulation.motions import six_axes
from collarkit.emulation.simavr import SOURCES
from collarkit_codegen.toolchain import run_tool

from .chip import Registers

_BYTE_US = 23  # at 400 kHz


@cache
def _library():
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "imu.so")
        run_tool("cc", ["-O2", "-shared", "-fPIC", *SOURCES.glob("imu/*.c"), "-lm", "-o", path])
        library = ctypes.CDLL(str(path))
    library.imu_new.restype = ctypes.c_void_p
    library.imu_select.restype = ctypes.c_bool
    library.imu_read.restype = ctypes.c_uint8
    return library


class Sensor:
    def __init__(self, chip, sensor_id):
        self._chip, self._c = chip, _library()
        self._imu = ctypes.c_void_p(self._c.imu_new(sensor_id, 0x6A, ctypes.c_double(0)))

    def _catch_up(self):
        self._c.imu_advance(self._imu, ctypes.c_double(self._chip.now_us / 1e6))

    def play(self, motion, rate_hz):
        self._catch_up()
        self._motion = six_axes(motion).tobytes()  # the model keeps only a pointer
        rows = ctypes.c_size_t(len(motion))
        self._c.imu_play(self._imu, self._motion, rows, ctypes.c_double(rate_hz))

    def select(self, address):
        self._catch_up()
        return self._c.imu_select(self._imu, address)

    def read(self):
        return self._c.imu_read(self._imu)

    def write(self, byte):
        self._c.imu_write(self._imu, byte)


class I2c(Registers):
    CTRLA, COMMAND, INTFLAG, STATUS, ADDR, DATA = 0x00, 0x06, 0x18, 0x1A, 0x24, 0x28
    RESET = 0x01
    SENT, RECEIVED = 1, 2  # in INTFLAG
    READ_NEXT, STOP = 2, 3  # commands
    IDLE, OWNER, BUSY = 1, 2, 3  # the bus's state

    def __init__(self, chip, sensor):
        super().__init__(chip)
        self._sensor, self._state = sensor, self.IDLE
        self._flags = self._unanswered = self._data = 0
        self.busy_us = 0

    def _pass_byte(self):
        self.chip.now_us += _BYTE_US
        self.busy_us += _BYTE_US

    def glitch(self):
        """Acts as if noise looked like another master's START, so the bus stays busy for ever."""
        self._state = self.BUSY

    def read(self, offset, size):
        if offset == self.INTFLAG:
            return self._flags
        if offset == self.STATUS:
            return self._state << 4 | self._unanswered << 2
        return self._data if offset == self.DATA else super().read(offset, size)

    def write(self, offset, size, value):
        if offset == self.CTRLA and value & self.RESET:
            self.__init__(self.chip, self._sensor)
        elif offset == self.ADDR:
            self._start(value >> 1 & 0x7F, reading=value & 1)
        elif offset == self.DATA:
            self._pass_byte()
            self._sensor.write(value & 0xFF)
        elif offset <= self.COMMAND < offset + size:  # by itself, or as a byte of CTRLB
            shift = 8 * (self.COMMAND - offset)
            self._command(value >> shift & 3)
            super().write(offset, size, value & ~(3 << shift))
        else:
            super().write(offset, size, value)

    def _start(self, address, reading):
        self._pass_byte()
        self._state, self._flags = self.OWNER, self.SENT
        self._unanswered = not self._sensor.select(address)
        if reading and not self._unanswered:
            self._command(self.READ_NEXT)

    def _command(self, command):
        if command == self.READ_NEXT:
            self._pass_byte()
            self._data, self._flags = self._sensor.read(), self.RECEIVED
        elif command == self.STOP and self._state == self.OWNER:
            self._state = self.IDLE
