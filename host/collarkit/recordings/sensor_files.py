"""Recordings with a file for each sensor, as phone apps and MetaWear save them.

The files of one recording have the same name apart from the sensor and its rate, such as
`cat_Accelerometer_12.5Hz.csv` and `cat_Gyroscope_25Hz.csv`, and their times are on one clock.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.operations import ACCEL, GYRO

from ..arrays import Mask
from .clock import GAP_MS, Clock
from .columns import Columns
from .containers import files_beside
from .forms import open_sheet
from .options import Reading
from .table import Table, read_table
from .timeline import read_timeline
from .units import convert_gyro

_SENSOR = re.compile(
    r"(?P<other>linear.?acc[a-z]*|magnet[a-z]*|gravity|orientation|barometer|pressure|location)"
    r"|(?P<accel>(total.?)?acc(el(eration|erometer)?)?)(?![a-z])"
    r"|(?P<gyro>gyr(o(scope)?)?)(?![a-z])"
)
_MIN_COVERED = 0.9  # the share of the acceleration that the gyroscope's file must cover


def sensor_of(path: Path) -> tuple[str, str]:
    """The sensor in a file's name (accel, gyro, other or ""), and the rest of that name."""
    return _split_name(path.name)


@lru_cache(maxsize=20_000)  # each name is compared with every other in its folder
def _split_name(name: str) -> tuple[str, str]:
    name = re.sub(r"[\d.]+ ?hz", "", name.lower())
    found = _SENSOR.search(name)
    return (str(found.lastgroup), name.replace(found[0], "", 1)) if found else ("", name)


def partner(path: Path, sensor: str, files: Iterable[Path]) -> Path | None:
    """The file among `files` that holds this `sensor` for the same recording as `path`."""
    own, rest = sensor_of(path)
    if own in ("", sensor):
        return None
    found = [f for f in files if sensor_of(f) == (sensor, rest) and f.parent == path.parent]
    return max(found, default=None)  # TotalAcceleration sorts after Accelerometer


def gyro_file_of(table: Table, reading: Reading) -> Path | None:
    path = table.sheet.path
    if table.sheet.in_memory or reading.gyro_unit == "none" or sensor_of(path)[0] != "accel":
        return None
    return partner(path, "gyro", files_beside(path))


def with_gyro(
    table: Table, clock: Clock, file: Path, reading: Reading
) -> tuple[Table, str, Mask, list[str]]:
    """Adds the gyroscope from `file`, interpolated at the times of the acceleration.

    The acceleration must be in g already. Returns the table, the gyroscope's unit, which samples
    the gyroscope covers, and notes. Raises if the two files do not fit together.
    """
    if table.values.shape[1] > 3 or "animal" in table.words or table.times is None:
        raise CollarError(
            f"{table.sheet.path} has its own gyroscope, or a column of animals, or no times."
        )
    sheet = replace(open_sheet(file), gyro_only=True)
    turning = read_table(sheet, replace(reading, columns={}))
    own, _ = read_timeline(turning, reading, sheet.notes)
    at_ms, own_ms = clock.t_ms + (clock.first_ms - own.first_ms), own.t_ms
    covered = np.zeros(len(at_ms), bool)
    for run in own.runs:
        first, end = np.searchsorted(at_ms, own_ms[run][[0, -1]] + [-GAP_MS / 2, GAP_MS / 2])
        covered[first:end] = True
    if turning.times is None or covered.mean() < _MIN_COVERED:
        raise CollarError(f"Its times do not cover those of {table.sheet.path}.")
    axes = [np.interp(at_ms, own_ms, axis).astype(np.float32) for axis in turning.values.T]
    units = {gyro: turning.columns.units[read] for gyro, read in zip(GYRO, ACCEL, strict=True)}
    merged = replace(
        table,
        values=np.column_stack([table.values, *axes]),
        columns=Columns(table.columns.at, table.columns.units | units),
    )
    unit, problem = convert_gyro(merged, clock.rate_hz, reading, None)
    if problem:
        raise CollarError(problem.replace(str(table.sheet.path), "It", 1))
    lost = f" {(~covered).sum():,} samples that it does not cover are left out." * (
        not covered.all()
    )
    return merged, unit, covered, [*sheet.notes, f"The gyroscope is read from {file}.{lost}"]
