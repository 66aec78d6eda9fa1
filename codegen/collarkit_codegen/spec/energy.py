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

# Shares of the day, which tools/benchmarks/collar.py measures. The first two leave out the radio's
# wakings.
AWAKE_SHARE, AWAKE_SHARE_WITH_GYRO = 0.010, 0.020
RADIO_SHARE = 0.017

# From the LSM6DS3's data sheet. The LSM6DSOX takes less.
_SENSOR_MA, _SENSOR_WITH_GYRO_MA = 0.24, 1.25


class Range(NamedTuple):
    low: float
    high: float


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


def cell_current_ma(supply: Supply, gyro: bool) -> Range:
    """The average current from the cell, over a day."""
    awake = AWAKE_SHARE_WITH_GYRO if gyro else AWAKE_SHARE
    standby = 1 - awake - RADIO_SHARE
    sensor_ma = _SENSOR_WITH_GYRO_MA if gyro else _SENSOR_MA
    low, high = (
        standby * standby_ma + awake * awake_ma + RADIO_SHARE * radio_ma + sensor_ma
        for standby_ma, awake_ma, radio_ma in zip(
            supply.standby_ma, supply.awake_ma, supply.radio_ma, strict=True
        )
    )
    return Range(low * supply.cell_ma_per_ma, high * supply.cell_ma_per_ma)


def estimated_days(board: Board, gyro: bool, supply: Supply | None = None) -> Days | None:
    """The days from a cell of CELL_MAH, by default on the board's best supply.

    `gyro` is `model.sensor.axes == 6`. The result is None for a board that has no estimate.
    """
    if board.name not in SUPPLIES:
        return None
    low_ma, high_ma = cell_current_ma(supply or SUPPLIES[board.name][0], gyro)
    return Days(*(CELL_MAH / 24 / ma for ma in (high_ma, low_ma, (low_ma + high_ma) / 2)))


def battery_sentence(board: Board, gyro: bool) -> str | None:
    """What `train` and `export` say of battery life, or None for a board that has no estimate."""
    if board.name not in SUPPLIES:
        return None
    lives = (f"{estimated_days(board, gyro, one)} on {one.name}" for one in SUPPLIES[board.name])
    return (
        f"Estimated battery life from {CELL_MAH:,} mAh, with the gyroscope "
        f"{'on' if gyro else 'off'}: {', or '.join(lives)}."
    )
