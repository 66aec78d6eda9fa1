"""A modelled board on a clock of its own: sensor, USB, radio, LEDs, button and power switch."""

from .imu import Imu
from .port import Port
from .radio import ADVERTISING, CONNECTED, Radio

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from collarkit_device.hardware import Program

_POWER_ON = 1


class VirtualBoard:
    """Takes the place of the real hardware that an exported main.py passes to `build`."""

    wiring = "SDA to pin 4 and SCL to pin 5"

    def __init__(
        self,
        build: "Callable[[VirtualBoard], Program]",
        folder: str,
        sensor_clock_error: float = 0,
        clock_error: float = 0,
        clock_start_ms: int = 0,
        serial_number: int = 0x123456,
    ) -> None:
        """`build` is the function of that name in an exported main.py."""
        self._build, self.folder, self.serial_number = build, folder, serial_number
        self._pace, self._clock_start_ms = 1 + clock_error, clock_start_ms
        self.imu = Imu(self.seconds, sensor_clock_error)
        self.usb, self.radio = Port(), Radio(self.pass_ms)
        self.collar: Program | None = None
        self.reset_cause = _POWER_ON
        self.cell_mv = 3900
        self._ms = self._radio_ms = self._wake_ms = self._powered_ms = self._leds = 0
        self._powered, self._lit, self._tapped = True, False, False

    # What the firmware calls.

    def now_ms(self) -> int:
        return (self._clock_start_ms + int((self._ms - self._powered_ms) * self._pace)) & 0x3FFFFFFF

    def open_bus(self) -> Imu:
        return self.imu

    def open_radio(self) -> Radio:
        return self.radio

    def open_panel(self) -> "VirtualBoard":
        return self

    def light(self, on: bool) -> None:
        self._lit = on

    def pin_mv(self, _: int) -> int:
        return self.cell_mv // 2

    def tapped(self) -> bool:
        tapped, self._tapped = self._tapped, False
        return tapped

    def show(self, leds: int) -> None:
        self._leds = leds

    # What the simulation and the tests call.

    def seconds(self) -> float:
        return self._ms / 1000

    def pass_ms(self, ms: int) -> None:
        self._ms += ms
        self._radio_ms += ms * self.radio.powered

    def run(self, ms: int, until_advertising: bool = False) -> None:
        end_ms = self._ms + ms
        while self._ms < end_ms and not (until_advertising and self.radio.state == ADVERTISING):
            if self._powered and self._ms >= self._wake_ms:
                self.collar = self.collar or self._build(self)
                sleep_ms = self.collar.poll()
                self._wake_ms = self._ms + sleep_ms
            else:
                self.pass_ms(min(self._wake_ms if self._powered else end_ms, end_ms) - self._ms)

    def state(self) -> "tuple[int, int, bool, int, bool, int, str]":
        """Time and radio-on time in ms, power, radio state, the one LED, the three, radio name."""
        radio = self.radio
        return (
            self._ms,
            self._radio_ms,
            self._powered,
            radio.state,
            self._lit,
            self._leds,
            radio.name,
        )

    def set_power(self, on: bool) -> None:
        self.collar, self._powered, self._lit, self._leds = None, on, False, 0
        self._powered_ms = self._wake_ms = self._ms
        self._clock_start_ms, self.reset_cause = 0, _POWER_ON
        self.radio.off()
        self.imu.power_on()

    def send(self, by_air: bool, data: bytes) -> None:
        (self.radio if by_air else self.usb).inward += data

    def receive(self, by_air: bool) -> bytes:
        port = self.radio if by_air else self.usb
        data, port.outward = port.outward, b""
        return data

    def connect(self, connected: bool) -> None:
        if self.radio.state == (ADVERTISING if connected else CONNECTED):
            self.radio.state += 1  # to CONNECTED, or from there to DROPPED

    def set_cell(self, millivolts: int) -> None:
        self.cell_mv = millivolts

    def tap(self) -> None:
        self._tapped = True
