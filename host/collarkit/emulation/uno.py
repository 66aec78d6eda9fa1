"""An emulated UNO with the classroom's parts: sensor, button, LEDs, serial port and EEPROM."""

import ctypes
import weakref
from ctypes import c_bool, c_char_p, c_double, c_size_t, c_uint8, c_uint32, c_void_p
from dataclasses import dataclass
from enum import IntEnum
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats
from .motions import six_axes
from .simavr import load_simavr

_EEPROM_BYTES = 1024
_FLASH_BYTES = 32768
_QUEUE_BYTES = 65536

# name: (result, arguments after the board)
_CALLS: dict[str, tuple[type | None, list[type]]] = {
    "uno_free": (None, []),
    "uno_reset": (None, [c_bool]),
    "uno_run": (c_bool, [c_double]),
    "uno_play": (None, [c_void_p, c_size_t, c_double]),
    "uno_send": (None, [c_char_p, c_size_t]),
    "uno_receive": (c_size_t, [c_char_p]),
    "uno_press": (None, [c_bool]),
    "uno_leds": (c_uint8, []),
    "uno_seconds": (c_double, []),
    "uno_stack_bytes": (c_size_t, [c_size_t]),
    "uno_flash": (ctypes.POINTER(c_uint8), []),
    "uno_sensor_writes": (c_uint32, []),
    "uno_set_fault": (None, [ctypes.c_int]),
    "uno_eeprom": (ctypes.POINTER(c_uint8), []),
    "uno_wear": (ctypes.POINTER(c_uint32), []),
}


@cache
def _library() -> ctypes.CDLL:
    library = load_simavr()
    for name, (result, arguments) in _CALLS.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, [c_void_p, *arguments]
    library.imu_new.restype = library.uno_new.restype = c_void_p
    library.imu_new.argtypes = [c_uint8, c_uint8, c_double]
    library.uno_new.argtypes = [c_char_p, c_size_t, c_uint32, c_void_p]
    return library


class Fault(IntEnum):
    """A fault of the sensor or its bus. c/imu/imu.h describes each, in this order."""

    NONE = 0
    UNPOWERED = 1
    FROZEN = 2
    BUS_SHORTED = 3
    HOLDING_SDA = 4


@dataclass(frozen=True)
class Sensor:
    """The modelled sensor. The default is an MPU-6050 with an exact clock."""

    id: int = 0x68
    address: int = 0x68
    clock_error: float = 0.0


class Uno:
    """An `Emulated` board that runs a flash image in simavr."""

    def __init__(self, flash: bytes, sensor: Sensor | None = None, start_address: int = 0) -> None:
        sensor = sensor or Sensor()
        self._c = _library()
        imu = self._c.imu_new(sensor.id, sensor.address, sensor.clock_error)
        self._board = self._c.uno_new(flash, len(flash), start_address, imu)
        self._received = ctypes.create_string_buffer(_QUEUE_BYTES)
        weakref.finalize(self, self._c.uno_free, self._board)

    def run(self, seconds: float) -> bool:
        """False once the processor has crashed."""
        return bool(self._c.uno_run(self._board, seconds))

    def reset(self, *, power: bool = False) -> None:
        self._c.uno_reset(self._board, power)

    def port_opened(self) -> None:
        self.reset()  # as the serial port's DTR line does

    def play(self, motion: Floats, rate_hz: float) -> None:
        """Moves the sensor, in a loop: rows of three or six axes, in g and degrees per second."""
        padded = six_axes(motion)
        self._c.uno_play(self._board, padded.ctypes.data, len(padded), rate_hz)
        self._motion = padded  # the C side reads it in place

    def send(self, data: bytes) -> None:
        self._c.uno_send(self._board, data, len(data))

    def receive(self) -> bytes:
        return ctypes.string_at(self._received, self._c.uno_receive(self._board, self._received))

    def press(self, down: bool) -> None:
        self._c.uno_press(self._board, down)

    def set_fault(self, fault: Fault) -> None:
        self._c.uno_set_fault(self._board, fault)

    def stack_bytes(self, static_bytes: int) -> int:
        """The deepest that the stack has been since the last reset."""
        return int(self._c.uno_stack_bytes(self._board, static_bytes))

    @property
    def leds(self) -> tuple[bool, ...]:
        return tuple(bool(self._c.uno_leds(self._board) >> bit & 1) for bit in range(3))

    @property
    def seconds(self) -> float:
        return float(self._c.uno_seconds(self._board))

    @property
    def sensor_writes(self) -> int:
        """How many bytes the firmware has written to the sensor's registers."""
        return int(self._c.uno_sensor_writes(self._board))

    @property
    def flash(self) -> NDArray[np.uint8]:
        """A writable view of the flash, valid while this board exists."""
        return np.ctypeslib.as_array(self._c.uno_flash(self._board), (_FLASH_BYTES,))

    @property
    def eeprom(self) -> NDArray[np.uint8]:
        """A writable view of the EEPROM, valid while this board exists."""
        return np.ctypeslib.as_array(self._c.uno_eeprom(self._board), (_EEPROM_BYTES,))

    @property
    def wear(self) -> NDArray[np.uint32]:
        """How often each EEPROM cell has been written."""
        return np.ctypeslib.as_array(self._c.uno_wear(self._board), (_EEPROM_BYTES,)).copy()
