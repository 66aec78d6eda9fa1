"""Converting samples to g and degrees per second.

Where the unit of acceleration is not stated, gravity gives it away: the median magnitude is 1 g.
"""

import math
from dataclasses import dataclass

import numpy as np

from collarkit_codegen.spec.operations import ACCEL, GYRO

from ..arrays import Floats
from .forms import SENSOR_LOGGER, SENSOR_LOGGER_FILE
from .health import zero_rows
from .options import ACCEL_UNITS, GYRO_UNITS, Reading
from .table import Table

_COUNTS_PER_G = (64, 128, 256, 512, 1000, 2048, 4096, 8192, 16384)
_COUNTS_SLACK = 1.2  # gravity must be within this factor of one of those scales
_MOST_SECONDS = 2000  # at most this many seconds are examined, spread over the recording
_MOST_BIAS_DPS = 20  # the most that a still gyroscope reports
_FASTEST_RAD_S, _FASTEST_DPS = 36, 4200  # the most that any gyroscope reports


@dataclass(frozen=True)
class Units:
    """The units that a file was found to be in, as text for `inspect`."""

    accel: str
    gyro: str | None
    problem: str | None  # why the samples cannot be used


def convert_units(table: Table, rate_hz: float, reading: Reading, notes: list[str]) -> Units:
    """Finds the table's units, and converts its values in place to g and degrees per second."""
    path, values = table.sheet.path, table.values
    seconds = _some_seconds(values[:, :3], rate_hz)
    stated = [reading.accel_unit or table.columns.units.get(axis) for axis in ACCEL]
    unit = next((unit for unit in stated if unit in ACCEL_UNITS or isinstance(unit, float)), None)
    unit = unit or ("m/s2" if table.sheet.form == SENSOR_LOGGER else None)
    size = float(np.median(np.linalg.norm(seconds, axis=2)))
    size = _gravity_in_shaking(seconds, size) or size
    removed = table.columns.gravity_removed or _lacks_gravity(seconds, size)
    if not unit and not removed:
        unit = _unit_by_gravity(size)
        if isinstance(unit, float) or (unit == "m/s2" and abs(size / ACCEL_UNITS[unit] - 1) > 0.1):
            notes.append(
                f"{path} is read as {_title(unit, 'g')}, since its usual acceleration is "
                f"{size:.5g}. If that is wrong, give --accel-unit."
            )
    scale = _scale(unit, ACCEL_UNITS)
    values[:, :3] /= np.float32(scale)
    problem = None
    if removed or (size / scale < 0.3 and not reading.accel_unit and not _is_one_g(size)):
        cure = "Use the raw acceleration, with gravity"
        if table.sheet.form == SENSOR_LOGGER:
            cure = f"Use {SENSOR_LOGGER_FILE} from the same export"
        problem = f"{path}: gravity has been removed, or the sensor was off. {cure}."
    elif not unit or not 0.3 <= size / scale <= 4:
        problem = (
            f"{path} has a usual acceleration of {size:.4g}, which is not 1 g in "
            f"{_title(unit, 'g') if unit else 'any usual unit'}. Give --accel-unit g, mg, m/s2 or "
            "the counts per g, or check --columns."
        )
    if values.shape[1] == 3:
        return Units(_title(unit, "g"), None, problem)
    gyro, gyro_problem = convert_gyro(table, rate_hz, reading, unit)
    return Units(_title(unit, "g"), gyro, problem or gyro_problem)


def convert_gyro(
    table: Table, rate_hz: float, reading: Reading, accel_unit: str | float | None
) -> tuple[str, str | None]:
    """Converts the gyroscope's values in place. Returns their unit, and any problem with it."""
    path, why = table.sheet.path, "does not state its gyroscope's unit"
    stated = [name for axis in GYRO if (name := table.columns.units[axis]) in GYRO_UNITS]
    unit = reading.gyro_unit or next(iter(stated), None)
    if not (unit := unit or ("rad/s" if table.sheet.form == SENSOR_LOGGER else None)):
        seconds = _some_seconds(table.values, rate_hz)
        if doubt := _doubt_about_degrees(table, seconds):
            why = doubt
        else:
            unit = _gyro_unit(table, seconds, accel_unit)
    table.values[:, 3:] /= np.float32(_scale(unit, GYRO_UNITS))
    problem = (
        f"{path} {why}. Give --gyro-unit deg/s, rad/s, the counts per deg/s (131 for an MPU-6050 "
        "at 250 deg/s), or none to leave it out."
    )
    return _title(unit, "deg/s"), None if unit else problem


def _scale(unit: str | float | None, scales: dict[str, float]) -> float:
    return scales[unit] if isinstance(unit, str) else unit or 1


def _title(unit: str | float | None, whole: str) -> str:
    return f"counts, {unit:g} to a {whole}" if isinstance(unit, float) else unit or "unknown"


def _some_seconds(values: Floats, rate_hz: float) -> Floats:
    """A copy of whole seconds from across the recording, indexed by second, sample and axis."""
    # A logger that sleeps writes zeros, which say nothing about the unit.
    zeros = zero_rows(values)
    if 0.01 * len(values) < zeros.sum() < len(values) - 1:
        values = values[~zeros]
    width = min(round(rate_hz), len(values))
    seconds = values[: len(values) // width * width].reshape(-1, width, values.shape[1])
    return seconds[:: math.ceil(len(seconds) / _MOST_SECONDS)].astype(float)


def _is_one_g(size: float) -> bool:
    """Whether `size` is close to 1 g in some usual unit."""
    unit = _unit_by_gravity(size)
    return bool(unit) and abs(size / _scale(unit, ACCEL_UNITS) - 1) < 0.2


def _gravity_in_shaking(seconds: Floats, size: float) -> float | None:
    """The size of gravity, where hard shaking makes the usual acceleration much more than 1 g.

    It shows as a mean that is close to 1 g in some unit, and about the same in every second.
    """
    means = np.average(seconds, axis=1, weights=np.hanning(seconds.shape[1] + 2)[1:-1])
    gravity = float(np.median(np.linalg.norm(means, axis=1)))
    changes = np.linalg.norm(np.diff(means, axis=0), axis=1)
    steady = len(changes) > 0 and np.median(changes) < gravity / 2
    return gravity if steady and gravity < 0.7 * size and _is_one_g(gravity) else None


def _lacks_gravity(seconds: Floats, size: float) -> bool:
    """Whether the one-second means are small. Movement averages out, and gravity does not."""
    return float(np.median(np.linalg.norm(seconds.mean(axis=1), axis=1))) <= 0.45 * size


def _unit_by_gravity(size: float) -> str | float | None:
    """The unit in which `size` is about 1 g: a name, a number of counts per g, or None."""
    if size <= 4:
        return "g"
    if 6 <= size <= 25:
        return "m/s2"
    nearest = min(_COUNTS_PER_G, key=lambda counts: abs(math.log(size / counts)))
    return float(nearest) if 1 / _COUNTS_SLACK < size / nearest < _COUNTS_SLACK else None


def _gyro_unit(table: Table, seconds: Floats, accel_unit: str | float | None) -> str | None:
    """Degrees per second, if the names or the size of the values leave no doubt of it."""
    turning = np.abs(seconds[..., 3:])
    peak = float(turning.max())
    if accel_unit == "g" and all(table.name(axis).lower() == axis for axis in GYRO):
        return "deg/s" if np.percentile(turning, 99) <= _FASTEST_DPS else None  # our own format
    counted = isinstance(accel_unit, float) or (peak > 0 and not (turning % 1).any())
    if peak > _FASTEST_DPS or (counted and accel_unit != "g"):
        return None
    # A file with acceleration in g nearly always has rotation in deg/s.
    return "deg/s" if peak > _FASTEST_RAD_S or not peak or accel_unit == "g" else None


def _doubt_about_degrees(table: Table, seconds: Floats) -> str | None:
    """What shows that the gyroscope's values are not in deg/s, worded to follow the file's name.

    When a collar tilts, gravity swings and the gyroscope turns. On cows, dogs and people, it turns
    0.7 to 11 times as fast as gravity swings. Radians are 57 times less, and counts at least 14
    times more.
    """
    turning = seconds[..., 3:]
    bias = np.median(turning, axis=(0, 1))
    if not any(table.sheet.header) and np.abs(bias).max() > _MOST_BIAS_DPS:
        return "has three more columns that stay far from zero, unlike a gyroscope in deg/s"
    down = seconds[:, : seconds.shape[1] // 2 * 2, :3].reshape(len(seconds), 2, -1, 3).mean(axis=2)
    down /= np.maximum(np.linalg.norm(down, axis=2, keepdims=True), 1e-9)
    swing_dps = 2 * np.degrees(np.arccos((down[:, 0] * down[:, 1]).sum(axis=1).clip(-1, 1)))
    tilting = swing_dps > 10
    if tilting.sum() < 3 or not turning.any():
        return None
    turned = np.linalg.norm(turning[tilting], axis=2).mean(axis=1)
    ratio = np.median(turned / swing_dps[tilting])
    if ratio < 0.25 and np.abs(turning).max() <= _FASTEST_RAD_S:
        return "tilts far faster than its gyroscope turns in deg/s, as if that were in rad/s"
    if ratio > 14 and not (turning % 1).any():
        return "tilts far slower than its gyroscope turns in deg/s, as if that were in raw counts"
    return None
