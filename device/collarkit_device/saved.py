"""Saves small records as JSON files. A power cut during a save leaves the old or the new one."""

import json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def save(path: str, fields: "dict[str, Any]", version: int = 1) -> None:
    fields["version"] = version
    text = json.dumps(fields)
    with open(path, "wb") as file:  # littlefs keeps the old content until the file is closed
        file.write(text.encode())


def load(path: str, version: int = 1) -> "dict[str, Any] | None":
    try:
        with open(path, "rb") as file:
            fields = json.loads(file.read())
    except (OSError, ValueError):
        return None
    return fields if isinstance(fields, dict) and fields.get("version") == version else None
