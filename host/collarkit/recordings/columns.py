"""Deciding which column holds what: by its name or, where there is no header, its position.

A column's role is what it holds: the time, an axis, the label, the event, the animal or the
rows' order.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field

import pandas as pd

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.operations import ACCEL, AXES, GYRO

from .foreign import BURSTS, not_read
from .label_names import label_key
from .names import G_FORCE, Name, parse_axis, parse_name
from .options import STATED_TIME_UNITS, Reading
from .sheet import Sheet, listed

# The name given to the Serial Monitor's time stamps. The board's own time is preferred to them.
ARRIVAL_COLUMN = "arrival time"
# For each role, patterns that match its column's name, in order of preference.
_NAMES = {
    "time": (
        r"(date|unix|epoch|utc|local|logging)?(time|timestamp)(utc|local)?|t|ts|epoch?|unix",
        r"(time|seconds)?elapsed(time)?|s|secs?|seconds|ms|millis(econds)?|micros|zeit|temps"
        r"|tie?mpo|(chip|sample|sensor|device|rel|relative|up)time",
        "arrivaltime",
        "date",
    ),
    "label": (
        "labels?",
        r"(behaviou?r|activity|class|annotation)(label|name)?",
        r"(behaviou?r|activity|label)1",
    ),
    "event": (r"(point)?events?",),
    "animal": (
        r"(animal|pet|dog|cat|cow|individual|subject|participant)(id|name)?",
        r"(tag|collar)?id",
    ),
}
_TIME_WORDS = {"time", "timestamp", "datetime", "elapsed", "t", "zeit", "temps", "tiempo", "tempo"}
# A column that numbers the rows. The last two are what pandas calls its index.
_ORDER = (
    r"(frame|sample|row|seq|sequence|packet)?(index|idx|number|no|nr|num|count|counter|id|n|i)?"
)
_ORDER += "|unnamed0|indexlevel0"
_BURST_COLUMNS = 24
_NO_GRAVITY = re.compile("linear|lin$|user|dynamic")


@dataclass
class Columns:
    """The position of each role's column, and what the header says about its values."""

    at: dict[str, int]  # role -> position. A "date" role is a separate date column for the time
    units: dict[str, str | None] = field(default_factory=dict)  # role -> unit in the header
    gravity_removed: bool = False


def choose_columns(sheet: Sheet, sample: pd.DataFrame, reading: Reading) -> Columns:
    """Finds each role's column, unless --columns gives it. `sample` is the first rows, as text."""
    names = [parse_name(name) for name in sheet.header]
    given = {role: _position(sheet, name) for role, name in reading.columns.items() if name}
    columns = Columns({})
    if not set(sheet.header) - {"", ARRIVAL_COLUMN} and not set(ACCEL) <= set(given):
        columns.at = _by_position(sheet, sample)
    elif not set(ACCEL) <= set(given):
        columns = _motion_columns(sheet, names, reading, set(given.values()))
    elif set(GYRO).isdisjoint(given):  # --columns need not list columns called gx, gy and gz
        plain = [name.plain for name in names]
        columns.at = {axis: plain.index(axis) for axis in GYRO if axis in plain}
    taken = {*columns.at.values(), *given.values()}
    for role in _NAMES:
        if role not in reading.columns and role not in columns.at:
            columns.at |= _by_name(sheet, names, role, taken)
    if "animal" in columns.at and _is_row_id(sample[columns.at["animal"]]):
        del columns.at["animal"]
    taken |= set(columns.at.values())
    for at, name in enumerate(names):
        timely = name.unit in STATED_TIME_UNITS or not _TIME_WORDS.isdisjoint(name.words)
        if at in taken or sheet.header[at] == ARRIVAL_COLUMN:
            continue
        if timely and _looks_like_time(sample[at].dropna()):
            columns.at.setdefault("time", at)
        elif any(sheet.header) and (name.plain or not at) and re.fullmatch(_ORDER, name.plain):
            columns.at.setdefault("order", at)
    columns.at = {r: at for r, at in columns.at.items() if r not in reading.columns} | given
    if reading.gyro_unit == "none":
        columns.at = {role: at for role, at in columns.at.items() if role not in GYRO}
    _check_axes(sheet, columns.at)
    dates = [at for at, name in enumerate(names) if name.plain == "date"]
    if dates and columns.at.get("time", dates[0]) != dates[0]:
        columns.at["date"] = dates[0]
    columns.units = {
        role: names[at].unit or columns.units.get(role) for role, at in columns.at.items()
    }
    unread = [
        cell
        for cell, axis in zip(sheet.header, map(parse_axis, names), strict=True)
        if axis and axis.kind == "g" and "gx" not in columns.at
    ]
    if unread and not (sheet.gyro_only or reading.gyro_unit == "none" or "gx" in reading.columns):
        sheet.notes.append(
            f"{sheet.path}: the columns {listed(unread)} are not read. If they are this sensor's "
            "gyroscope, give --columns gx=NAME,gy=NAME,gz=NAME."
        )
    return columns


def _position(sheet: Sheet, name: str) -> int:
    """The position of a column that the user gave by name, or by number counting from 1."""
    keys = [label_key(cell) for cell in sheet.header]
    if label_key(name) in keys:
        return keys.index(label_key(name))
    # The arrival time is the last column and has no number, so that the user's column numbers count
    # only what the board printed.
    hidden = keys.count(ARRIVAL_COLUMN)
    if name.isdecimal() and 1 <= int(name) <= len(keys) - hidden:
        return int(name) - 1
    has = listed(sheet.header, 30) if any(keys) else f"columns 1 to {len(keys)}"
    raise CollarError(f"{sheet.path} has no column {name!r}. It has {has}. Correct --columns.")


def _check_axes(sheet: Sheet, at: dict[str, int]) -> None:
    needed = ACCEL if set(GYRO).isdisjoint(at) else AXES
    if missing := [axis for axis in needed if axis not in at]:
        raise CollarError(
            f"{sheet.path} has no column {', '.join(missing)} among {listed(sheet.header)}. If it "
            f"goes by another name, give --columns {','.join(f'{a}=NAME' for a in missing)}."
        )


def _by_name(sheet: Sheet, names: list[Name], role: str, taken: set[int]) -> dict[str, int]:
    for pattern in _NAMES[role]:
        found = [at for at, name in enumerate(names) if re.fullmatch(pattern, name.plain)]
        found = [at for at in found if at not in taken]
        if role == "time":  # any time column will do, but prefer one that states its unit
            found = sorted(found, key=lambda at: names[at].unit is None)[:1]
        if len(found) > 1:
            raise CollarError(
                f"{sheet.path} has more than one column that could be the {role}: "
                f"{listed(sheet.header[at] for at in found)}. Choose one with "
                f"--columns {role}=NAME."
            )
        if found:
            return {role: found[0]}
    return {}


def _is_row_id(ids: "pd.Series[str]") -> bool:
    """Whether nearly every value differs, so that the column identifies rows, not animals."""
    return bool(ids.nunique() > max(ids.count() * 0.9, 1))


def _motion_columns(sheet: Sheet, names: list[Name], reading: Reading, taken: set[int]) -> Columns:
    """Finds the axes of one accelerometer, and of its gyroscope if there is one."""
    # Indexed by kind (as in `Axis`), sensor name and axis letter, giving the column's position.
    found: dict[str, dict[str, dict[str, int]]] = {
        kind: defaultdict(dict) for kind in ("a", "g", "")
    }
    for at, name in enumerate(names):
        if at not in taken and (axis := parse_axis(name)):
            first = found[axis.kind][axis.sensor].setdefault(axis.letter, at)
            if first != at:
                raise CollarError(
                    f"{sheet.path} has two columns named {axis.kind}{axis.letter}. Remove or "
                    "rename one, or choose by number with --columns."
                )
    accels, gyros, unnamed = found["a"], found["g"], found[""]
    if sheet.gyro_only:
        accels, gyros = gyros, {}
    if sum(map(str.isdecimal, [*accels, *unnamed])) * 3 >= _BURST_COLUMNS and not reading.sensor:
        raise not_read(sheet.path, *BURSTS)
    # Physics Toolbox has gravity in gFx but not in ax, and gives its gyroscope in rad/s.
    toolbox = G_FORCE in accels
    accels = {G_FORCE: accels[G_FORCE]} if toolbox else accels
    # In names like ANECK_X and GNECK_X, only the pair shows that the first letter is the kind.
    for sensor in [s[1:] for s in unnamed if s[:1] == "a" and f"g{s[1:]}" in unnamed]:
        accels[sensor], gyros[sensor] = unnamed.pop(f"a{sensor}"), unnamed.pop(f"g{sensor}")
    # Fall back on axes of no stated kind. Then prefer sensors with gravity and with all three axes.
    accels = accels or ({"": unnamed[""]} if "" in unnamed else unnamed)
    accels = {s: at for s, at in accels.items() if not _NO_GRAVITY.search(s)} or accels
    accels = {s: at for s, at in accels.items() if len(at) == 3} or accels
    sensor = _choose_sensor(sheet, list(accels), reading.sensor)
    lone = len(accels) == 1 and len(gyros) == 1
    gyro = next(iter(gyros.values())) if lone else _gyro_of(sensor, list(accels), gyros)
    at_of = {f"a{letter}": at for letter, at in accels.get(sensor, {}).items()}
    at_of |= {f"g{letter}": at for letter, at in gyro.items()}
    units: dict[str, str | None] = dict.fromkeys(GYRO, "rad/s") if toolbox else {}
    return Columns(at_of, units, bool(_NO_GRAVITY.search(sensor)))


def _holding(part: str, names: list[str]) -> list[str]:
    """The names that start or end with `part`. imu1 is a part of imu1body, but not of imu12."""
    part = re.escape(part)
    return [name for name in names if re.search(rf"^{part}(?!\d)|(?<!\d){part}$", name)]


def _gyro_of(sensor: str, sensors: list[str], gyros: dict[str, dict[str, int]]) -> dict[str, int]:
    """The axes of the gyroscope with this sensor's name, or with a part that no other has."""
    own = [at for name, at in gyros.items() if name and _holding(name, sensors) == [sensor]]
    return gyros.get(sensor) or (own[0] if len(own) == 1 else {})


def _choose_sensor(sheet: Sheet, sensors: list[str], wanted: str | None) -> str:
    if len(sensors) < 2:
        return sensors[0] if sensors else ""
    if wanted is not None and (plain := parse_name(wanted).plain) in sensors:
        return plain
    if wanted and len(found := _holding(plain, sensors)) == 1:
        return found[0]
    raise CollarError(
        f"{sheet.path} holds the sensors {listed(sensors)}. Choose the collar's with --sensor "
        "NAME, or name its columns with --columns."
    )


def _by_position(sheet: Sheet, sample: pd.DataFrame) -> dict[str, int]:
    """Assumes [time] ax ay az [gx gy gz], and at most one column of text, which is the label."""
    cells = {
        at: sample[at].dropna() for at, name in enumerate(sheet.header) if name != ARRIVAL_COLUMN
    }
    cells = {at: column for at, column in cells.items() if len(column)}
    words = [at for at, column in cells.items() if column.str.match(r"[^\W\d]").mean() > 0.5]
    numbers = [at for at in cells if at not in words]
    if len(numbers) >= _BURST_COLUMNS:
        raise not_read(sheet.path, *BURSTS)
    if len(numbers) in (6, 7) and _are_other_sensors([cells[at] for at in numbers[-6:]]):
        del numbers[-3:]
    roles: tuple[str, ...] = AXES[: len(numbers)]
    if len(numbers) in (4, 7) and _looks_like_time(cells[numbers[0]]):
        roles = ("time", *AXES[: len(numbers) - 1])
    elif len(numbers) not in (3, 6) or _looks_like_time(cells[numbers[0]]):
        roles = ()
    if not roles or len(words) > 1:
        raise CollarError(
            f"{sheet.path} has {len(cells)} columns and no header. Say what they are, in order, "
            "like --columns time,ax,ay,az,-,label (a dash skips one)."
        )
    at_of = dict(zip(roles, numbers, strict=True)) | dict(zip(["label"], words, strict=False))
    role_at = {at: role for role, at in at_of.items()}
    order = ",".join(role_at.get(at, "-") for at in cells)
    sheet.notes.append(
        f"{sheet.path} has no header, and is read as {order}. If that is wrong, give --columns."
    )
    return at_of


def _are_other_sensors(columns: "list[pd.Series[str]]") -> bool:
    """Whether the three columns after the acceleration are such as light and temperature.

    A gyroscope turns both ways when the collar moves, and has noise on every axis when it is still.
    """
    values = pd.concat([_numbers(column) for column in columns], axis="columns").dropna()
    accel, rest = values.to_numpy()[:, :3], values.to_numpy()[:, 3:]
    if len(rest) < 20 or not rest.any() or (rest.min(axis=0) * rest.max(axis=0) < 0).any():
        return False
    moving = accel.std(axis=0).max() > 0.1 * abs(accel).max() and len(rest) >= 100
    return bool(moving or values.iloc[:, 3:].nunique().min() <= 2)


def _numbers(column: "pd.Series[str]") -> "pd.Series[float]":
    return pd.to_numeric(column.str.replace(",", "."), errors="coerce").astype(float)


def _looks_like_time(column: "pd.Series[str]") -> bool:
    """Whether a column holds clock times, or numbers that hardly ever change direction."""
    if len(column) and column.str.contains(":").mean() > 0.9:
        return True
    steps = _numbers(column).diff().dropna()
    rises, falls = (steps > 0).sum(), (steps < 0).sum()
    if falls >= 50 > rises:  # newest first. A few falling values could be a slow movement
        rises, falls = falls, rises
    return bool(falls <= 0.02 * len(steps) and rises >= max(1, min(4, len(steps))))
