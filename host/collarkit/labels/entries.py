"""The structure that every label format is read into: entries whose times are still text."""

import re
from dataclasses import dataclass, field
from pathlib import Path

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


@dataclass(frozen=True)
class LabelFile:
    """A label file's entries, and what its format implies about their times."""

    path: Path
    form: str  # the format's name, as `inspect` shows it
    entries: list[Entry]
    # What its times may be measured from. See align.py.
    zeros: tuple[str, ...] = ("start", "midnight", "column")
    # The unit of numeric times: one of TIME_UNITS, "frames", or "column" for the unit of the
    # recording's time column. None means that it is not stated, and seconds are assumed.
    unit: str | None = None
    part_word: str = "part"  # what this format calls a part, for messages
    notes: list[str] = field(default_factory=list)

    def place(self, entry: Entry) -> str:
        """An entry's location for a message, such as "cat.txt, line 7"."""
        return f"{self.path}, {entry.place}"


def is_time(text: str) -> bool:
    return bool(re.fullmatch(NUMBER, text) or re.search(r"\d:\d\d", text))


def number(text: str) -> float:
    """Parses a number that may have a decimal comma."""
    return float(text.replace(",", "."))


def elapsed_s(text: str) -> float:
    """Parses seconds, m:ss or h:mm:ss."""
    *larger, seconds = text.split(":")
    return number(seconds) + sum(int(n) * 60**power for power, n in enumerate(larger[::-1], 1))
