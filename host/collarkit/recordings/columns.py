"""Which column plays which role: found by name, or by place where there is no header."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

import pandas as pd

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.operations import ACCEL, AXES, GYRO

from .label_names import label_key
from .names import Name, parse_axis, parse_name
from .options import Reading
from .sheet import Sheet, listed

ARRIVAL = "arrival time"  # the Serial Monitor's stamp, which a board's own time beats
# For each role, the names that it goes by, best first.
_NAMES = {
    "time": (
        r"(date|unix|epoch|utc|local|logging)?(time|timestamp)(utc|local)?|t|ts|epoch|unix",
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
_NO_GRAVITY = re.compile("linear|lin$|user|dynamic")


@dataclass
class Columns:
    at: dict[str, int]  # role -> position. A "date" goes before the time
    units: dict[str, str | None] = field(default_factory=dict)  # role -> the header's unit
    gravity_removed: bool = False


def choose_columns(sheet: Sheet, sample: pd.DataFrame, reading: Reading) -> Columns:
    """`sample` is the first rows, as text."""
    names = [parse_name(name) for name in sheet.header]
    given = {role: _position(sheet, name) for role, name in reading.columns.items() if name}
    columns = Columns({})
    if not set(sheet.header) - {"", ARRIVAL} and not set(ACCEL) <= set(given):
        columns.at = _by_place(sheet, sample)
    elif not set(ACCEL) <= set(given):
        columns = _motion(sheet, names, reading, set(given.values()))
    elif set(GYRO).isdisjoint(given):  # a plainly named gyroscope needs no naming again
        plain = [name.plain for name in names]
        columns.at = {axis: plain.index(axis) for axis in GYRO if axis in plain}
    taken = {*columns.at.values(), *given.values()}
    for role in _NAMES:
        if role not in reading.columns and role not in columns.at:
            columns.at |= _by_name(sheet, names, role, taken)
    if "animal" in columns.at and _numbers_rows(sample[columns.at["animal"]]):
        del columns.at["animal"]
    columns.at = {r: at for r, at in columns.at.items() if r not in reading.columns} | given
    if reading.gyro_unit == "none":
        columns.at = {role: at for role, at in columns.at.items() if role not in GYRO}
    _check_axes(sheet, columns.at)
    dates = [at for at, name in enumerate(names) if name.plain == "date"]
    if dates and columns.at.get("time", dates[0]) != dates[0]:
        columns.at["date"] = dates[0]
    columns.units = {role: names[at].unit for role, at in columns.at.items()}
    return columns


def _position(sheet: Sheet, name: str) -> int:
    keys = [label_key(cell) for cell in sheet.header]
    if label_key(name) in keys:
        return keys.index(label_key(name))
    hidden = keys.count(ARRIVAL)  # it comes last, so that numbers count what the board printed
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
        if role == "time":  # any of them tells the time, and a stated unit tells it best
            found = sorted(found, key=lambda at: names[at].unit is None)[:1]
        if len(found) > 1:
            raise CollarError(
                f"{sheet.path} could have its {role} in {listed(sheet.header[at] for at in found)}"
                f". Choose one with --columns {role}=NAME."
            )
        if found:
            return {role: found[0]}
    return {}


def _numbers_rows(ids: "pd.Series[str]") -> bool:
    return bool(ids.nunique() > max(ids.count() * 0.9, 1))


def _motion(sheet: Sheet, names: list[Name], reading: Reading, taken: set[int]) -> Columns:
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
    accels, gyros, others = found["a"], found["g"], found[""]
    for sensor in [s[1:] for s in others if s[:1] == "a" and f"g{s[1:]}" in others]:
        accels[sensor], gyros[sensor] = others.pop(f"a{sensor}"), others.pop(f"g{sensor}")
    accels = accels or ({"": others[""]} if "" in others else others)
    accels = {s: at for s, at in accels.items() if not _NO_GRAVITY.search(s)} or accels
    accels = {s: at for s, at in accels.items() if len(at) == 3} or accels
    sensor = _one_sensor(sheet, list(accels), reading.sensor)
    lone = len(accels) == 1 and len(gyros) == 1
    gyro = next(iter(gyros.values())) if lone else gyros.get(sensor, {})
    at_of = {f"a{letter}": at for letter, at in accels.get(sensor, {}).items()}
    at_of |= {f"g{letter}": at for letter, at in gyro.items()}
    return Columns(at_of, gravity_removed=bool(_NO_GRAVITY.search(sensor)))


def _one_sensor(sheet: Sheet, sensors: list[str], wanted: str | None) -> str:
    if len(sensors) < 2:
        return sensors[0] if sensors else ""
    if wanted is not None and (plain := parse_name(wanted).plain) in sensors:
        return plain
    raise CollarError(
        f"{sheet.path} holds the sensors {listed(sensors)}. Choose the collar's with --sensor "
        "NAME, or name its columns with --columns."
    )


def _by_place(sheet: Sheet, sample: pd.DataFrame) -> dict[str, int]:
    """[time] ax ay az [gx gy gz], with at most one column of words, which is the label."""
    cells = {at: sample[at].dropna() for at, name in enumerate(sheet.header) if name != ARRIVAL}
    cells = {at: column for at, column in cells.items() if len(column)}
    words = [at for at, column in cells.items() if column.str.match(r"[^\W\d]").mean() > 0.5]
    numbers = [at for at in cells if at not in words]
    roles: tuple[str, ...] = AXES[: len(numbers)]
    if len(numbers) in (4, 7) and _counts_up(cells[numbers[0]]):
        roles = ("time", *AXES[: len(numbers) - 1])
    elif len(numbers) not in (3, 6) or _counts_up(cells[numbers[0]]):
        roles = ()
    if not roles or len(words) > 1:
        raise CollarError(
            f"{sheet.path} has {len(cells)} columns and no header. Say what they are, in order, "
            "like --columns time,ax,ay,az,-,label (a dash skips one)."
        )
    at_of = dict(zip(roles, numbers, strict=True)) | dict(zip(["label"], words, strict=False))
    order = ",".join(sorted(at_of, key=at_of.__getitem__))
    sheet.notes.append(
        f"{sheet.path} has no header, and is read as {order}. If that is wrong, give --columns."
    )
    return at_of


def _counts_up(column: "pd.Series[str]") -> bool:
    if column.str.contains(":").all():
        return True
    steps = pd.to_numeric(column.str.replace(",", "."), errors="coerce").diff().dropna()
    return bool(
        (steps < 0).sum() <= 0.02 * len(steps) and (steps > 0).sum() >= max(1, min(4, len(steps)))
    )
