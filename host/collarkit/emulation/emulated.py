"""What every emulated board can do."""

from typing import Protocol

from ..arrays import Floats


class Emulated(Protocol):
    """A board whose clock advances only during `run`."""

    @property
    def leds(self) -> tuple[bool, ...]:
        """Whether each LED is lit. A collar has one, and the classroom has three."""

    @property
    def seconds(self) -> float:
        """Emulated time since the board was created."""

    def run(self, seconds: float) -> bool:
        """Advances the board. Returns False if its processor has crashed."""

    def play(self, motion: Floats, rate_hz: float) -> None:
        """Moves the sensor, in a loop. Rows have three or six axes, in g and degrees a second."""

    def send(self, data: bytes) -> None:
        """Sends bytes to the board's serial port."""

    def receive(self) -> bytes:
        """What the board has written to its serial port since the last call."""

    def press(self, down: bool) -> None:
        """Presses or releases the classroom's button."""

    def reset(self) -> None: ...

    def port_opened(self) -> None:
        """Tells the board that a program has opened its serial port, which resets an UNO."""
