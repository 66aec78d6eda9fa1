"""An estimate of how long a collar runs on one charge. No board's current has been measured.

The average current is each state's current, weighted by the share of the day that the emulator
spends in that state, plus the sensor's. Every current is a range. docs/power.md gives the sources.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from .boards import Board

CELL_MAH = 1100
_CELL_V = 3.7

RADIO_SHARE = 0.017  # of the day
_LOW_POWER_BELOW_HZ = 40  # a faster model gets the sensor's high-performance mode
_USUAL_RATE_HZ = 26


class Range(NamedTuple):
    low: float
    high: float


class Load(NamedTuple):
    awake_share: float  # of the day, outside the radio's wakings
    sensor_ma: Range


# By whether the sensor is in low-power mode, and whether its gyroscope is on. The shares are what
# tests/images/test_nano_power.py measures. The currents are the LSM6DS3's, whose data sheet gives
# low-power mode's only at a lower rate and a higher one than ours.
_LOADS = {
    (True, False): Load(0.014, Range(0.024, 0.07)),
    (True, True): Load(0.025, Range(0.42, 0.9)),
    (False, False): Load(0.065, Range(0.24, 0.24)),  # the share was measured with the gyroscope
    (False, True): Load(0.065, Range(1.25, 1.25)),
}


@dataclass(frozen=True)
class Supply:
    """One way to feed a board from a cell, and the currents that owners report at that input."""

    name: str
    standby_ma: Range
    awake_ma: Range
    radio_ma: Range
    cell_ma_per_ma: float  # the cell's current for each milliamp at the board's input


# A linear regulator passes its current unchanged. A step-up is taken to be 85 % efficient.
REGULATOR = Supply("a 3.3 V regulator", Range(3, 6), Range(18, 18), Range(47, 47), 1)
STEP_UP = Supply("a 5 V step-up", Range(16, 22), Range(25, 25), Range(39, 85), 5 / _CELL_V / 0.85)

# The best supply comes first. A board with no entry has no estimate.
SUPPLIES = {"nano33iot": (REGULATOR, STEP_UP)}


class Days(NamedTuple):
    """How long a charge lasts at the highest reported currents, the lowest, and halfway between."""

    fewest: float
    most: float
    middle: float

    def __str__(self) -> str:
        digits = 1 if self.fewest < 3 else 0
        return f"{self.fewest:.{digits}f} to {self.most:.{digits}f} days"


def cell_current_ma(supply: Supply, gyro: bool, rate_hz: int) -> Range:
    """The average current from the cell, over a day."""
    awake, sensor = _LOADS[rate_hz < _LOW_POWER_BELOW_HZ, gyro]
    standby = 1 - awake - RADIO_SHARE
    low, high = (
        standby * standby_ma + awake * awake_ma + RADIO_SHARE * radio_ma + sensor_ma
        for standby_ma, awake_ma, radio_ma, sensor_ma in zip(
            supply.standby_ma, supply.awake_ma, supply.radio_ma, sensor, strict=True
        )
    )
    return Range(low * supply.cell_ma_per_ma, high * supply.cell_ma_per_ma)


def estimated_days(
    board: Board, gyro: bool, supply: Supply | None = None, rate_hz: int = _USUAL_RATE_HZ
) -> Days | None:
    """The days from a cell of CELL_MAH, by default on the board's best supply.

    `gyro` and `rate_hz` are those of `model.sensor`. A board that has no estimate gives None.
    """
    if board.name not in SUPPLIES:
        return None
    low_ma, high_ma = cell_current_ma(supply or SUPPLIES[board.name][0], gyro, rate_hz)
    return Days(*(CELL_MAH / 24 / ma for ma in (high_ma, low_ma, (low_ma + high_ma) / 2)))


def battery_sentence(board: Board, gyro: bool, rate_hz: int = _USUAL_RATE_HZ) -> str | None:
    """What `train` and `export` say of battery life, or None for a board that has no estimate."""
    if board.name not in SUPPLIES:
        return None
    supplies = SUPPLIES[board.name]
    lives = (f"{estimated_days(board, gyro, one, rate_hz)} on {one.name}" for one in supplies)
    return (
        f"Estimated battery life from {CELL_MAH:,} mAh, with the gyroscope "
        f"{'on' if gyro else 'off'}: {', or '.join(lives)}."
    )
