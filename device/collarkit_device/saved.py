"""Saves small records as JSON files. A power cut during a save leaves the old or the new one."""

import json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_VERSION = 1


def save(path: str, fields: "dict[str, Any]") -> None:
    fields["version"] = _VERSION
    text = json.dumps(fields)
    with open(path, "wb") as file:  # littlefs keeps the old content until the file is closed
        file.write(text.encode())


def load(path: str) -> "dict[str, Any] | None":
    try:
        with open(path, "rb") as file:
            fields = json.loads(file.read())
    except (OSError, ValueError):
        return None
    return fields if isinstance(fields, dict) and fields.get("version") == _VERSION else None
