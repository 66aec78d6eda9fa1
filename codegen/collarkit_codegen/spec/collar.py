"""What the computer keeps for one collar, and builds into its firmware."""

import secrets
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from ..errors import CollarError
from .model import check_name

GAIN_ONE = 16384
Offset = Annotated[int, Field(ge=-2000, le=2000)]
Gain = Annotated[int, Field(ge=GAIN_ONE // 2, le=3 * GAIN_ONE // 2)]

# The Nano 33 IoT's free analogue pins, with Arduino's numbers for them. A1 must stay unconnected,
# since it is a source of entropy, and A4 and A5 are the sensor's bus.
NANO_BATTERY_PINS = {"A0": 14, "A2": 16, "A3": 17, "A6": 20, "A7": 21}
_LAST_GPIO = 48


def check_battery_pin(pin: str) -> str:
    if pin in NANO_BATTERY_PINS or pin in map(str, range(_LAST_GPIO + 1)):
        return pin
    raise ValueError(
        f"a Nano 33 IoT takes {', '.join(NANO_BATTERY_PINS)}, and a MicroPython board takes the "
        "GPIO number of an analogue pin, such as 26"
    )


class Calibration(BaseModel):
    """Corrections for one sensor, in thousandths of a g and tenths of a degree a second.

    The board subtracts each axis's offset, then multiplies accelerations by gain / GAIN_ONE.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    offsets: tuple[Offset, Offset, Offset, Offset, Offset, Offset] = (0,) * 6
    gains: tuple[Gain, Gain, Gain] = (GAIN_ONE,) * 3


class Collar(BaseModel):
    """A collar's identity, the secret key for its radio, its calibration and its wiring."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: Annotated[str, AfterValidator(check_name)]
    id: str = Field(default_factory=lambda: secrets.token_hex(4), pattern="^[0-9a-f]{8}$")
    key: str = Field(
        default_factory=lambda: secrets.token_hex(32), pattern="^[0-9a-f]{64}$", repr=False
    )
    calibration: Calibration = Calibration()
    # The pin to which a divider gives half of the cell's voltage.
    battery_pin: Annotated[str, AfterValidator(check_battery_pin)] | None = None

    def arduino_battery_pin(self) -> int:
        """Arduino's number for that pin, or 0 if there is none."""
        if self.battery_pin and self.battery_pin not in NANO_BATTERY_PINS:
            raise self._wrong_pin(f"one of {', '.join(NANO_BATTERY_PINS)}")
        return NANO_BATTERY_PINS.get(self.battery_pin or "", 0)

    def gpio_battery_pin(self) -> int | None:
        """MicroPython's number for that pin."""
        if self.battery_pin in NANO_BATTERY_PINS:
            raise self._wrong_pin("a GPIO number, such as 26")
        return int(self.battery_pin) if self.battery_pin else None

    def _wrong_pin(self, wanted: str) -> CollarError:
        return CollarError(
            f"The collar {self.name!r} has its battery on pin {self.battery_pin}, but this board "
            f"needs {wanted}. Change it with `collarkit collars battery`."
        )
