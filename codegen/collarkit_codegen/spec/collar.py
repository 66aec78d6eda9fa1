"""What the computer keeps for one collar, and builds into its firmware."""

import secrets
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from .model import check_name

GAIN_ONE = 16384
Offset = Annotated[int, Field(ge=-2000, le=2000)]
Gain = Annotated[int, Field(ge=GAIN_ONE // 2, le=3 * GAIN_ONE // 2)]


class Calibration(BaseModel):
    """Corrections for one sensor, in thousandths of a g and tenths of a degree a second.

    The board subtracts each axis's offset, then multiplies accelerations by gain / GAIN_ONE.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    offsets: tuple[Offset, Offset, Offset, Offset, Offset, Offset] = (0,) * 6
    gains: tuple[Gain, Gain, Gain] = (GAIN_ONE,) * 3


class Collar(BaseModel):
    """A collar's identity, the secret key for its radio, and its sensor's calibration."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: Annotated[str, AfterValidator(check_name)]
    id: str = Field(default_factory=lambda: secrets.token_hex(4), pattern="^[0-9a-f]{8}$")
    key: str = Field(
        default_factory=lambda: secrets.token_hex(32), pattern="^[0-9a-f]{64}$", repr=False
    )
    calibration: Calibration = Calibration()
