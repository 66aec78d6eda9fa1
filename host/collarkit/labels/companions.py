"""Telling recordings from the other files in their folder."""

import mimetypes
import re
from pathlib import Path

from collarkit_codegen.errors import CollarError

from ..recordings import text
from ..recordings.delimited import find_header, find_rows
from ..recordings.forms import SENSOR_LOGGER_FILE
from ..recordings.serial_log import open_serial_log
from .files import is_label_file


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _head(path: Path) -> list[str]:
    try:
        return text.head(path)
    except CollarError:  # not text, which the reader will say if the file is meant
        return []


def is_companion(path: Path) -> bool:
    """Labels, a video, a class map, a model, or what collarkit itself wrote about a recording."""
    kind = mimetypes.guess_type(path.name)[0] or ""
    if _suffix(path) == ".toml" or kind.startswith(("video/", "audio/", "image/")):
        return True
    start = "".join(_head(path)[:5])[:200] if _suffix(path) != ".parquet" else ""
    own = re.search(r'"format":\s*"collarkit-', start) or start.startswith("start_ms,end_ms,")
    return bool(own) or is_label_file(path)


def is_recording(path: Path) -> bool:
    """A table counts unless it is known to be something else, so that a damaged one is reported."""
    if is_companion(path):
        return False
    if path.with_name(SENSOR_LOGGER_FILE).exists() and path.with_name("Metadata.csv").exists():
        return path.name == SENSOR_LOGGER_FILE
    if path.parent.name == "meta" and path.name in ("device.csv", "time.csv"):  # phyphox's
        return False
    if _suffix(path) in (".csv", ".tsv", ".parquet"):
        return True
    lines = _head(path)
    if _suffix(path) == ".json":
        return any('"interval_ms"' in line for line in lines)
    layout = find_rows(lines)
    rows = [line for line in lines[layout.skip :] if line.strip()] if layout else []
    # Notes may hold a few numbers too, but not in most of their lines.
    mostly_numbers = 2 * sum(len(re.findall(r"\d+", row)) >= 3 for row in rows) > len(rows) >= 3
    header = find_header(lines)
    return bool(
        (mostly_numbers and (header or len(rows) > len(lines) / 2)) or open_serial_log(path, lines)
    )
