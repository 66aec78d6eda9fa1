"""Labels typed one to a line: `2025-10-10T10:30:21.356 - 2025-10-10T10:30:24.555 - EATING`."""

import re
from pathlib import Path

from collarkit_codegen.errors import CollarError

from .entries import Entry, LabelFile

_DASH = r"(?:[-\u2010-\u2015\u2212]+>?|\u2192|\bto\b)"
_DATE = r"(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|\d\d? [A-Za-z]{3,9} \d{4}|[A-Za-z]{3,9} \d\d?,? \d{4})"
_CLOCK = r"\d+:\d\d(?::\d\d)?(?:[.,]\d+)?(?: ?[AaPp][Mm]\b)?"
_TIME = rf"{_DATE}(?:T|,? +){_CLOCK}(?:Z|[-+]\d\d:?\d\d(?![\d:]))?|{_CLOCK}"
_SECONDS = r"\d+(?:[.,]\d+)?"
_BEFORE_LABEL = rf"(?:\s*(?:{_DASH}|[:,;=])\s*|\s+)"
_LINES = [
    re.compile(rf"(?:[*•-]\s+)?{pattern}")
    for pattern in (
        rf"({_TIME})\s*{_DASH}\s*({_TIME})(?![\d:.,]\d){_BEFORE_LABEL}(.+)",
        rf"({_SECONDS}) ?s?\s*{_DASH}\s*({_SECONDS}) ?s?{_BEFORE_LABEL}([^\W\d].*)",
        # A point. An arrow after the time would make it a line from the Serial Monitor.
        rf"({_TIME})()\s*(?!->){_DASH}\s*([^\W\d][^:=]*)",
    )
]


def read_typed(path: Path, lines: list[str]) -> LabelFile | None:
    """Reads typed labels. Returns None if the lines are mostly in some other format."""
    written = {
        n: text for n, line in enumerate(lines, 1) if (text := line.strip()) and text[0] != "#"
    }
    found = {
        n: next(filter(None, (p.fullmatch(t) for p in _LINES)), None) for n, t in written.items()
    }
    entries = [
        Entry(f"line {number}", line[1], line[2] or line[1], line[3])
        for number, line in found.items()
        if line
    ]
    # A line with no time in it is a title or a remark.
    unread = [n for n, line in found.items() if not line and re.search(r"^\d|\d:\d\d", written[n])]
    if len(entries) < max(1, len(unread)):
        return None
    if unread := [n for n in unread if written[n][0].isdigit() or n > _first_label_line(found)]:
        raise CollarError(
            f"{path}, line {unread[0]}: {written[unread[0]][:70]!r} is not a start, an end and a "
            "label. Write it like 10:30:21.4 - 10:30:24.6 - eating."
        )
    return LabelFile(path, "typed labels", entries)


def _first_label_line(found: dict[int, re.Match[str] | None]) -> int:
    return next(number for number, line in found.items() if line)
