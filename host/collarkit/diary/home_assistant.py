"""A pet as Home Assistant's MQTT discovery describes one: a device with a sensor for each figure.

Each sensor has a topic of its own and a bare value, so no name ever lands in a template.
"""

import hashlib
import json
import re

from collarkit_codegen.spec.choices import OFF, UNKNOWN

from .days import Days

ROOT = "collarkit"


def slug(name: str) -> str:
    """For topics and ids. Two names never share one."""
    if re.fullmatch("[a-z0-9]+", name):
        return name
    letters = re.sub("[^a-z0-9]+", "_", name.lower()).strip("_")
    return f"{letters}_{hashlib.sha256(name.encode()).hexdigest()[:6]}".lstrip("_")


def messages(days: Days, activity: str, prefix: str, status_topic: str | None) -> dict[str, str]:
    """Each topic's payload, with every description before its value."""
    rising = {"state_class": "total_increasing"}
    duration = {"device_class": "duration", "unit_of_measurement": "min"}
    sensors: list[tuple[str, str, object, dict[str, str]]] = [
        ("activity", "Activity", activity, {"icon": "mdi:paw"})
    ]
    for name, minutes in days.minutes(-1).items():
        # These two fall as late minutes come in, which a rising total would take for a new day.
        kind = duration if name in (OFF, UNKNOWN) else duration | rising
        sensors.append((f"minutes/{slug(name)}", f"{name} today", round(minutes, 1), kind))
    for name, count in days.events(-1).items():
        sensors.append((f"events/{slug(name)}", f"{name} count today", count, rising))

    pet, found = f"{ROOT}/{slug(days.pet)}", {}
    for path, title, value, kind in sensors:
        topic = f"{pet}/{path}"
        unique_id = topic.replace("/", "-")
        found[f"{prefix}/sensor/{unique_id}/config"] = json.dumps(
            {
                "name": title,
                "unique_id": unique_id,
                "state_topic": topic,
                "device": {"identifiers": [pet.replace("/", "-")], "name": days.pet},
                **kind,
                **({"availability_topic": status_topic} if status_topic else {}),
            }
        )
        found[topic] = str(value)
    return found
