"""An emulated Nano 33 IoT: the collar's real logic, on modelled hardware."""

import io
import math
import struct
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from ..arrays import Floats
from .motions import six_axes
from .nano_engines import Engine
from .uno import Fault

LSM6DS3, LSM6DS3TR_C, LSM6DSOX = 0x69, 0x6A, 0x6C
_USB, _AIR = 0, 1
# In the same order as the enum in c/nano/nano.c.
_Command = IntEnum(
    "_Command",
    "START RUN STATE PLAY SEND RECEIVE CONNECT DISCONNECT RANGE POWER UPLOAD FAULT HANG CUT WEAR "
    "CELL",
    start=0,
)


class Hang(IntEnum):
    """The hardware call that will hang next time, until the watchdog resets the board."""

    NOWHERE = 0
    BUS = 1
    RADIO_START = 2
    RADIO_SEND = 3
    RADIO_BROKEN = 4  # not a hang: the radio reports that it cannot start
    STANDBY = 5


@dataclass(frozen=True)
class Hardware:
    """What varies from one Nano to another."""

    chip: int = LSM6DSOX  # the sensor's id
    sensor_clock_error: float = 0
    clock_error: float = 0  # 0.01 runs 1 % fast
    clock_start_ms: int = 0
    seed: int = 1


@dataclass(frozen=True)
class RadioLink:
    """What the computer grants when it connects."""

    mtu: int = 242
    interval_ms: float = 15
    packets: int = 4  # the most that get through in each interval


class State(NamedTuple):
    """A snapshot of the board. It must match `report` in c/nano/nano.c."""

    now_us: int
    radio_us: int  # time for which the radio has been powered
    busy_us: int  # waiting on the bus, the flash or the radio; arithmetic takes no time here
    powered: int
    advertising: int
    connected: int
    lit: int
    resets: int  # by the watchdog
    flash_bytes_written: int
    most_erases: int  # of any row
    sensing: int  # the sensor is not powered down
    radio_name: bytes


class Nano:
    """An `Emulated` board that also has a radio, and faults that tests can inject."""

    def __init__(self, engine: Engine, hardware: Hardware | None = None) -> None:
        self.engine = engine
        given = hardware or Hardware()
        errors = (round(1e6 * error) for error in (given.sensor_clock_error, given.clock_error))
        settings = struct.pack("<2i2I", *errors, given.clock_start_ms, given.seed)
        self._command(_Command.START, given.chip, data=settings)

    def _command(self, command: int, a: int = 0, data: bytes = b"") -> None:
        self.engine.command(command, a, 0, data)
        self._take_state(self.engine.command(_Command.STATE, 0, 0, b""))

    def _take_state(self, result: bytes) -> None:
        self.state = State(*struct.unpack("<11Q11sx", result))

    @property
    def seconds(self) -> float:
        return self.state.now_us / 1e6

    @property
    def leds(self) -> tuple[bool, ...]:
        return (bool(self.state.lit),)

    def run(self, seconds: float, *, until_advertising: bool = False) -> bool:
        milliseconds = math.ceil(seconds * 1000)
        self._take_state(self.engine.command(_Command.RUN, milliseconds, until_advertising, b""))
        return True

    def play(self, motion: Floats, rate_hz: float) -> None:
        self._command(_Command.PLAY, round(rate_hz * 1000), six_axes(motion).tobytes())

    def send(self, data: bytes) -> None:
        self._command(_Command.SEND, _USB, data)

    def receive(self) -> bytes:
        return self.engine.command(_Command.RECEIVE, _USB, 0, b"")

    def connect(self, link: RadioLink | None = None) -> bool:
        """Connects over the radio. Returns False if the board was not advertising."""
        advertising, link = self.state.advertising, link or RadioLink()
        granted = (link.mtu - 3, round(1000 * link.interval_ms), link.packets)
        self._command(_Command.CONNECT, data=struct.pack("<3I", *granted))
        return bool(advertising)

    def set_in_range(self, in_range: bool) -> None:
        self._command(_Command.RANGE, in_range)

    def disconnect(self) -> None:
        self._command(_Command.DISCONNECT)

    def send_packet(self, packet: bytes) -> None:
        self._command(_Command.SEND, _AIR, packet)

    def receive_packets(self) -> list[bytes]:
        queue = io.BytesIO(self.engine.command(_Command.RECEIVE, _AIR, 0, b""))
        return [queue.read(length[0]) for length in iter(lambda: queue.read(1), b"")]

    def set_power(self, on: bool) -> None:
        self._command(_Command.POWER, on)

    def set_cell(self, millivolts: int) -> None:
        """Sets the voltage that a divider would see. It does not affect the board's power."""
        self._command(_Command.CELL, millivolts)

    def upload(self) -> None:
        """Wipes the log and resets the board, as any upload does."""
        self._command(_Command.UPLOAD)

    def set_fault(self, fault: Fault) -> None:
        self._command(_Command.FAULT, fault)

    def hang(self, place: Hang) -> None:
        self._command(_Command.HANG, place)

    def cut_power_at_flash_change(self, changes: int) -> None:
        """Cuts the power during a later flash write or erase. 1 means the next one."""
        self._command(_Command.CUT, changes)

    def wear_out_flash(self) -> None:
        self._command(_Command.WEAR)

    def reset(self) -> None:
        self.set_power(False)
        self.set_power(True)

    def press(self, down: bool) -> None:
        """It has no button."""

    def port_opened(self) -> None:
        """Unlike an UNO, it does not reset when its port is opened."""
