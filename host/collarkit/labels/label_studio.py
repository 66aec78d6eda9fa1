"""Label Studio's JSON export, of time series, audio or video."""

import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from collarkit_codegen.errors import CollarError

from ..recordings.text import read_json
from .entries import Entry, LabelFile

_UNITS = {"timeserieslabels": "column", "timelinelabels": "frames", "labels": "s"}


def read_label_studio(path: Path) -> LabelFile:
    tasks = read_json(path)
    entries: list[Entry] = []
    units, notes = set(), []
    try:
        for number, task in enumerate(tasks if isinstance(tasks, list) else [tasks], 1):
            place = f"task {task.get('id', number)}"
            # Read only the annotations. A task's "predictions" come from a model and are not
            # labels.
            kept = [one for one in task["annotations"] if not one.get("was_cancelled")]
            if len(kept) > 1:
                notes.append(f"{path}, {place} was labelled {len(kept)} times. The last is read.")
            for count, result in enumerate(kept[-1]["result"] if kept else [], 1):
                value = result.get("value", {})
                for kind in _UNITS.keys() & value.keys():
                    units.add(_UNITS[kind])
                    entries += [
                        Entry(
                            f"{place}, result {count}", *times, str(label), part=_name(task, place)
                        )
                        for times in _times(value)
                        for label in value[kind]
                    ]
    except (KeyError, TypeError, AttributeError) as error:
        raise CollarError(
            f"{path} is not Label Studio's export of spans. Export it as JSON, not JSON-MIN."
        ) from error
    if len(units) > 1:
        raise CollarError(f"{path} mixes frames and times. Export one kind of label at a time.")
    unit = next(iter(units), "s")
    zero = "column" if unit == "column" else "start"
    return LabelFile(path, "Label Studio", entries, (zero,), unit, "task", notes)


def _times(value: dict[str, Any]) -> list[tuple[str, str]]:
    if "ranges" in value:  # frames count from 1, and the last is included
        return [(str(one["start"] - 1), str(one["end"])) for one in value["ranges"]]
    return [(str(value["start"]), str(value["start" if value.get("instant") else "end"]))]


def _name(task: dict[str, Any], place: str) -> str:
    """The name of the labelled file, without the prefix that Label Studio adds on upload."""
    texts = [text for text in task.get("data", {}).values() if isinstance(text, str)]
    files = [text for text in texts if re.search(r"\.\w{2,7}$", text)]
    tables = [file for file in files if file.endswith((".csv", ".tsv"))]
    name = unquote(next(iter(tables + files), place)).rsplit("/")[-1]
    return re.sub(r"^[0-9a-f]{8}-", "", name)
