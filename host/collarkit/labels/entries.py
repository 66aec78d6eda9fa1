"""The structure that every label format is read into: entries whose times are still text."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from ..recordings.names import parse_name, unit_named
from ..recordings.options import STATED_TIME_UNITS

NUMBER = r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?"


@dataclass(frozen=True)
class Entry:
    """One labelled span or point, as the file gives it."""

    place: str  # such as "line 7"
    start: str
    end: str  # equal to `start` for a point
    label: str
    subject: str = ""  # the animal, if the file names it
    part: str = ""  # its Label Studio task, BORIS observation or ELAN tier
    length: str = ""  # a duration, for files that give one in place of an end
    category: str = ""  # its group of behaviours, such as posture


@dataclass(frozen=True)
class LabelFile:
    """A label file's entries, and what its format implies about their times."""

    path: Path
    form: str  # the format's name, as `inspect` shows it
    entries: list[Entry]
    # What its times may be measured from. See align.py.
    zeros: tuple[str, ...] = ("start", "midnight", "column")
    # The unit of numeric times: one of STATED_TIME_UNITS, "frames", or "column" for the unit of
    # the recording's time column. None means that it is not stated, and seconds are assumed.
    unit: str | None = None
    part_word: str = "part"  # what this format calls a part, for messages
    notes: list[str] = field(default_factory=list)
    end_unit: str | None = None  # the unit of the ends or the durations, if their header has one

    def place(self, entry: Entry) -> str:
        """An entry's location for a message, such as "cat.txt, line 7"."""
        return f"{self.path}, {entry.place}"


def split_unit(header: str) -> tuple[str, str | None]:
    """A column's name as plain letters, and the unit of time that any word of it names.

    `Start (min)`, `minutes_start` and `start in mins` all give "start" and "min".
    """
    name = parse_name(
        re.sub(r"(?i)[(\[]\s*(h+:)?m+(:s+([.,]\w+)?)?\s*[)\]]", _clock_unit, header[:80])
    )
    units = [
        "frames" if re.fullmatch("n?(frame|sample)s?", word) else unit_named(word)
        for word in name.words
    ]
    timely = [unit in STATED_TIME_UNITS or unit == "frames" for unit in units]
    unit = name.unit if name.unit in STATED_TIME_UNITS else None
    unit = unit or next((unit for unit, hit in zip(units, timely, strict=True) if hit), None)
    rest = [word for word, hit in zip(name.words, timely, strict=True) if not hit]
    if not unit and rest[:1] in (["start"], ["end"], ["stop"]) and rest[-1] in ("index", "idx"):
        unit = "frames"
    return "".join(
        w for w in rest if not (unit and w in ("in", "no", "number", "index", "idx"))
    ), unit


def _clock_unit(found: re.Match[str]) -> str:
    """(m) is minutes here, not metres. A pattern such as (mm:ss) names no unit of numbers."""
    return "" if ":" in found[0] else " (min)"


def is_time(text: str) -> bool:
    return bool(re.fullmatch(NUMBER, text) or re.search(r"\d:\d\d", text))


def number(text: str) -> float:
    """Parses a number that may have a decimal comma."""
    return float(text.replace(",", "."))


def elapsed_s(text: str) -> float:
    """Parses seconds, m:ss or h:mm:ss."""
    *larger, seconds = text.split(":")
    return number(seconds) + sum(int(n) * 60**power for power, n in enumerate(larger[::-1], 1))
