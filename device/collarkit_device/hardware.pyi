"""The interfaces that the firmware needs from a board. `board/` has the real implementations."""

from collections.abc import Callable, Sequence
from typing import Protocol, TypeAlias

# Milliseconds that wrap at 2**30 or a multiple of it, as `time.ticks_ms` gives them.
Clock: TypeAlias = Callable[[], int]

class Bus(Protocol):
    """As `machine.I2C`. A transfer ends within 50 ms, with an OSError if it failed."""

    def readfrom_mem_into(self, address: int, register: int, into: bytearray, /) -> None: ...
    def writeto_mem(self, address: int, register: int, data: bytes, /) -> None: ...

class Port(Protocol):
    def read(self) -> bytes:
        """Returns up to 256 bytes that have arrived, without blocking."""

    def write(self, data: bytes, /) -> None:
        """Drops what it cannot send within a moment."""

class Radio(Port, Protocol):
    state: int  # radio.ADVERTISING, CONNECTED, or DROPPED

    def on(self, name: str, /) -> bool:
        """May take seconds. False if the radio does not work."""

    def advertise(self) -> None:
        """Starts advertising again after a link has been dropped."""

    def off(self) -> None: ...

class Panel(Protocol):
    """The classroom's LEDs and button."""

    wiring: str  # the sensor's pins, in words

    def tapped(self) -> bool:
        """True once for each press of the button, however short or long."""

    def show(self, leds: int, /) -> None: ...

class Board(Protocol):
    folder: str  # a power cut leaves each file in it as it was when last closed
    serial_number: int
    reset_cause: int  # numbered as in the reply to `check`

    @property
    def usb(self) -> Port: ...
    def now_ms(self) -> int: ...
    def open_bus(self) -> Bus:
        """Frees the bus first, if a chip is holding it."""

    def open_radio(self) -> Radio | None: ...
    def open_panel(self) -> Panel: ...
    def light(self, on: bool, /) -> None: ...
    def pin_mv(self, pin: int, /) -> int:
        """Raises ValueError if that is not an analogue pin."""

class Identity(Protocol):
    """One collar's name, key and calibration, which `collarkit export` writes."""

    id: int
    name: str
    key: bytes
    offsets: Sequence[int]  # subtracted from each sample
    gains: Sequence[int]  # the acceleration is then multiplied by gain / 16384
    battery_pin: int  # a GPIO number. With no divider, the attribute is missing

class Program(Protocol):
    """What runs on a board: a collar, or the classroom."""

    def poll(self) -> int:
        """Returns how many milliseconds the board may sleep."""

    def stop(self) -> None: ...
