"""A pet as Home Assistant's MQTT discovery describes one: a device with a sensor for each figure.

Each figure has two topics. One has the bare value, for any program. The other, which Home
Assistant reads, is JSON that also says when the value holds. Names are only ever data in those,
never part of a template.
"""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from collarkit_codegen.spec.choices import UNKNOWN

from .battery import Battery
from .days import Days
from .quarters import Kind

ROOT = "collarkit"
ACTIVITY_LASTS_S = 900  # three of a collar's wakings
_RENEW_S = 60

# A total that is tied to its day's midnight can fall, as when stillness turns out to be `off`, and
# a new day can start above the last one's end. `total_increasing` gets both wrong.
_TOTAL = {
    "state_class": "total",
    "value_template": "{{ value_json.value }}",
    "last_reset_value_template": "{{ value_json.last_reset }}",
}
_MINUTES = _TOTAL | {"device_class": "duration", "unit_of_measurement": "min"}
_SECONDS = _MINUTES | {"unit_of_measurement": "s"}
# `expire_after` alone would let a retained activity come back whenever Home Assistant restarts.
_ACTIVITY = {
    "icon": "mdi:paw",
    "expire_after": ACTIVITY_LASTS_S,
    "value_template": (
        "{{ value_json.value if now().timestamp() < value_json.until else '" + UNKNOWN + "' }}"
    ),
}
_READING = {"entity_category": "diagnostic", "value_template": "{{ value_json.value }}"}
_PERCENT = _READING | {"device_class": "battery", "unit_of_measurement": "%"}
_VOLTS = _READING | {"device_class": "voltage", "unit_of_measurement": "V"}
_HOURS = _READING | {"device_class": "duration", "unit_of_measurement": "h"}
_LOW = _READING | {"device_class": "battery"}


class _Sensor(NamedTuple):
    path: str
    title: str
    value: object
    when: dict[str, object]
    settings: Mapping[str, object]
    platform: str = "sensor"


def slug(name: str) -> str:
    """A form of the name for topics and ids. Two names never share one."""
    if re.fullmatch("[a-z0-9]+", name):
        return name
    letters = re.sub("[^a-z0-9]+", "_", name.lower()).strip("_")
    return f"{letters}_{hashlib.sha256(name.encode()).hexdigest()[:6]}".lstrip("_")


def _totals(days: Days, day: date, word: str, folder: str) -> Iterator[_Sensor]:
    if day not in days.dates:
        return
    row = days.dates.index(day)
    when: dict[str, object] = {"last_reset": datetime.combine(day, time()).astimezone().isoformat()}
    for name, minutes in days.minutes(row).items():
        path = f"{folder}minutes/{slug(name)}"
        yield _Sensor(path, f"{name} {word}", round(minutes, 1), when, _MINUTES)
    for name, count in days.events(row).items():
        yield _Sensor(f"{folder}events/{slug(name)}", f"{name} count {word}", count, when, _TOTAL)
    in_bouts = {name for kind, name in days.measured(row) if kind == Kind.BOUTS}
    for name, seconds in days.events(row, Kind.SECONDS).items():
        if seconds or name not in in_bouts:  # bouts are not timed, so their zero means nothing
            path = f"{folder}seconds/{slug(name)}"
            yield _Sensor(path, f"{name} time {word}", seconds, when, _SECONDS)


def _battery(battery: Battery) -> Iterator[_Sensor]:
    if battery.cell_mv:
        yield _Sensor("battery/percent", "Battery", battery.percent, {}, _PERCENT)
        volts = round(battery.cell_mv / 1000, 2)
        yield _Sensor("battery/volts", "Battery voltage", volts, {}, _VOLTS)
        low = "ON" if battery.is_low else "OFF"
        yield _Sensor("battery/low", "Battery low", low, {}, _LOW, "binary_sensor")
    hours = round(battery.uptime_s / 3600, 1)
    yield _Sensor("battery/hours", "Time since charge", hours, {}, _HOURS)


def messages(
    days: Days,
    title: str,
    activity: str,
    now_s: float,
    prefix: str,
    status_topic: str | None,
    battery: Battery | None = None,
) -> dict[str, str]:
    """Each topic's payload. A sensor's description comes before its value."""
    today, until_s = days.dates[-1], int(now_s // _RENEW_S * _RENEW_S) + ACTIVITY_LASTS_S
    sensors = [
        _Sensor("activity", "Activity", activity, {"until": until_s}, _ACTIVITY),
        *_totals(days, today, "today", ""),
        # Minutes that are collected after midnight reach only these.
        *_totals(days, today - timedelta(1), "yesterday", "yesterday/"),
        *(_battery(battery) if battery else ()),
    ]
    pet, found = f"{ROOT}/{slug(days.pet)}", {}
    for sensor in sensors:
        topic = f"{pet}/{sensor.path}"
        unique_id = topic.replace("/", "-")
        found[f"{prefix}/{sensor.platform}/{unique_id}/config"] = json.dumps(
            {
                "name": sensor.title,
                "unique_id": unique_id,
                "state_topic": f"{topic}/state",
                "device": {"identifiers": [pet.replace("/", "-")], "name": title},
                **sensor.settings,
                **({"availability_topic": status_topic} if status_topic else {}),
            }
        )
        found[f"{topic}/state"] = json.dumps({"value": sensor.value, **sensor.when})
        found[topic] = str(sensor.value)
    return found
