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
    except CollarError:  # not text. If it is read as a recording, the reader reports that
        return []


def is_companion(path: Path) -> bool:
    """Whether a file is a known non-recording: labels, media, a class map or collarkit's output."""
    kind = mimetypes.guess_type(path.name)[0] or ""
    if _suffix(path) == ".toml" or kind.startswith(("video/", "audio/", "image/")):
        return True
    start = "".join(_head(path)[:5])[:200] if _suffix(path) != ".parquet" else ""
    own = re.search(r'"format":\s*"collarkit-', start) or start.startswith("start_ms,end_ms,")
    return bool(own) or is_label_file(path)


def is_recording(path: Path) -> bool:
    """Whether a file found in a folder should be read as a recording.

    A CSV, TSV or Parquet file is one unless it is known to be something else, so that a damaged
    recording is reported and not skipped. Any other file must look like a recording.
    """
    if is_companion(path):
        return False
    if path.with_name(SENSOR_LOGGER_FILE).exists() and path.with_name("Metadata.csv").exists():
        return path.name == SENSOR_LOGGER_FILE
    if path.parent.name == "meta" and path.name in ("device.csv", "time.csv"):  # phyphox's metadata
        return False
    if _suffix(path) in (".csv", ".tsv", ".parquet"):
        return True
    lines = _head(path)
    if _suffix(path) == ".json":
        return any('"interval_ms"' in line for line in lines)
    layout = find_rows(lines)
    rows = [line for line in lines[layout.skip :] if line.strip()] if layout else []
    # A text file of notes may have a few numbers too, but not in most of its lines.
    mostly_numbers = 2 * sum(len(re.findall(r"\d+", row)) >= 3 for row in rows) > len(rows) >= 3
    header = find_header(lines)
    return bool(
        (mostly_numbers and (header or len(rows) > len(lines) / 2)) or open_serial_log(path, lines)
    )
