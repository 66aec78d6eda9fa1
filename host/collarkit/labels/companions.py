"""Telling recordings from the other files in their folder or container."""

import re
from collections.abc import Collection
from pathlib import Path

from collarkit_codegen.errors import CollarError

from ..recordings import text
from ..recordings.containers import is_container, members, stored_file
from ..recordings.delimited import find_header, find_rows
from ..recordings.edge_impulse import LABEL_LISTS
from ..recordings.foreign import is_binary, is_media
from ..recordings.forms import SENSOR_LOGGER_FILE
from ..recordings.sensor_files import partner, sensor_of
from ..recordings.serial_log import open_serial_log
from .files import is_label_file

# Why a file is not read as a recording. Each completes "Passed over, as ...".
LABELS = "labels that are not named after any recording"
PACKED_LABELS = "labels that are read only if their archive or workbook is given as --labels"
MEDIA = "video, sound or pictures"
OTHER_SENSOR = "an app's other sensors or its metadata"
UNKNOWN = "not a recording that collarkit can read (`collarkit inspect FILE` says why)"
ACCOUNTED_FOR = "read with another file, or collarkit's own"  # these need no note
_OWN_OUTPUT = re.compile(
    r'.{0,200}"format":\s*"collarkit-|start_ms,end_ms,(?!label$|label,animal$)'
    r"|animal,day,behaviour,minutes,"
)


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _head(path: Path) -> list[str]:
    if stored_file(path) == path and not path.is_file():  # a pipe can be read only once
        return []
    try:
        return text.head(path)
    except (CollarError, OSError):  # if it is read as a recording, the reader reports that
        return []


def companion_kind(path: Path, beside: Collection[Path] = ()) -> str | None:
    """Why a file is known not to be a recording, if it is. `beside` is its folder's files."""
    if _suffix(path) == ".toml" or path.name in LABEL_LISTS:
        return ACCOUNTED_FOR
    if is_media(path):
        return MEDIA
    if partner(path, "accel", beside):
        return ACCOUNTED_FOR if sensor_of(path)[0] == "gyro" else OTHER_SENSOR
    if _suffix(path) == ".parquet":
        return None
    lines = _head(path)
    if _OWN_OUTPUT.match("".join(lines[: 5 if text.is_json(lines) else 1])):
        return ACCOUNTED_FOR
    if is_label_file(path):
        return LABELS if stored_file(path) == path else PACKED_LABELS
    return None


def why_not_recording(path: Path, beside: Collection[Path] = ()) -> str | None:
    """Why a file that was found in a folder or a container is not to be read, or None if it is.

    A CSV, TSV or Parquet file in a folder is a recording unless it is known to be something else,
    so that a damaged one is reported and not skipped. Any other file must look like a recording.
    """
    if kind := companion_kind(path, beside):
        return kind
    export = all(path.with_name(name) in beside for name in (SENSOR_LOGGER_FILE, "Metadata.csv"))
    if export or (path.parent.name == "meta" and path.name in ("device.csv", "time.csv")):
        return None if path.name == SENSOR_LOGGER_FILE else OTHER_SENSOR
    if is_container(path):
        try:
            return None if None in sort_members(path).values() else UNKNOWN
        except (CollarError, OSError):
            return UNKNOWN
    loose = stored_file(path) == path
    if loose and _suffix(path) in (".csv", ".tsv", ".parquet"):
        return None
    if loose and _suffix(path) not in (".txt", ".log", ".json"):
        return UNKNOWN
    return None if _looks_like_samples(path, needs_names=not loose) else UNKNOWN


def sort_members(container: Path) -> dict[Path, str | None]:
    """The result of `why_not_recording` for each member."""
    inside = dict.fromkeys(members(container))
    return {member: why_not_recording(member, inside) for member in inside}


def _looks_like_samples(path: Path, needs_names: bool) -> bool:
    lines = _head(path)
    if text.is_json(lines) or is_binary(lines):
        return any('"interval_ms"' in line for line in lines)
    layout = find_rows(lines)
    rows = [line for line in lines[layout.skip :] if line.strip()] if layout else []
    # A text file of notes may have a few numbers too, but not in most of its lines.
    mostly_numbers = 2 * sum(len(re.findall(r"\d+", row)) >= 3 for row in rows) > len(rows) >= 3
    bare = not needs_names and len(rows) > len(lines) / 2
    return bool((mostly_numbers and (find_header(lines) or bare)) or open_serial_log(path, lines))
