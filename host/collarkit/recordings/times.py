"""Parsing clock times, in the many ways that people and loggers write them.

A day of samples has millions of stamps but only 1,440 distinct minutes. So the seconds are split
off in one vectorised step, and only the distinct minutes go through dateutil's slow, general
parser.
"""

import re
import warnings
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
from dateutil import parser  # type: ignore[import-untyped, unused-ignore]
from pyarrow import compute
from tzlocal import get_localzone

from collarkit_codegen.errors import CollarError

from ..arrays import Floats
from .extract import Extractor

HOUR_MS = 3_600_000
DAY_MS = 24 * HOUR_MS
EPOCH = datetime(1970, 1, 1)
# A placeholder is the minute's index times this, plus the milliseconds within that minute.
_SLOT_MS = 65_536
# The text up to the minute, the seconds, their fraction, and the rest.
_PARTS = r"(?a)(.*?\d:\d\d)(?::(\d?\d)(?:[.,:](\d+))?)?(\D.*|)"
# A zone's name after the time: Europe/Oslo, or anything in brackets.
_ZONE_NAME = re.compile(r"\s*(?:[\[(]([^\[\]()]+)[\])]|\b([A-Z][a-z]+(?:/[A-Z][\w-]+)+))$")
_DAY_AND_MONTH = re.compile(r"(?<![\d:/.-])(\d\d?)([/.-])(\d\d?)\2\d\d")


@dataclass(frozen=True)
class ClockTimes:
    """Parsed clock times.

    `ms` counts from 1970: in UTC if there is a zone, and in wall-clock time if there is none. For
    times with no date, it counts from midnight.
    """

    ms: Floats
    dated: bool
    zone: tzinfo | None


class ClockReader:
    """Parses clock times in two passes, since any date may be the one that shows the date order.

    `add` turns each block of text into numeric placeholders. Once all the blocks have been seen,
    `resolve` turns the placeholders into times.
    """

    def __init__(self) -> None:
        self._minutes: dict[str, int] = {}
        self._parts = Extractor(_PARTS)

    def add(self, text: "pd.Series[str]") -> Floats:
        """Returns a placeholder for each text, or NaN where the text is not a clock time."""
        minute, whole, fraction, rest = self._parts.groups(pa.array(text, pa.large_string()))
        minutes = _joined(minute, rest).dictionary_encode()
        numbers = np.array([self._minute_index(one) for one in minutes.dictionary.to_pylist()])
        seconds = _joined(whole.fill_null("0"), ".", fraction.fill_null("0")).cast(pa.float64())
        within_ms = seconds.to_numpy() * 1000
        within_ms[within_ms >= 61_000] = np.nan
        return np.asarray(numbers.take(minutes.indices.to_numpy()) * _SLOT_MS + within_ms)

    def _minute_index(self, minute: str) -> float:
        if minute not in self._minutes and _parse_minute(minute, day_first=False) is None:
            return np.nan
        return self._minutes.setdefault(minute, len(self._minutes))

    def resolve(self, placeholders: Floats, order: str | None, source: object) -> ClockTimes:
        """Turns the placeholders into times, in place. `source` names the file in messages."""
        day_first = _day_first(list(self._minutes), order, source)
        times = [_parse_minute(minute, day_first) or (EPOCH, False) for minute in self._minutes]
        kinds = [(dated, time.tzinfo is not None) for time, dated in times]
        if odd := next((m for m, k in zip(self._minutes, kinds, strict=True) if k != kinds[0]), ""):
            raise CollarError(
                f"{source} has times like {next(iter(self._minutes))!r} and like {odd!r}. Give "
                "all of them a date and a zone, or none."
            )
        shifts = np.array([to_ms(time) - at * _SLOT_MS for at, (time, _) in enumerate(times)])
        placeholders += shifts[(placeholders // _SLOT_MS).astype(np.int32)]
        return ClockTimes(placeholders, times[0][1], times[0][0].tzinfo)


def _joined(*parts: pa.Array | str) -> pa.Array:
    """Concatenates the parts of each text. A missing part counts as empty."""
    texts = (pa.scalar(p, pa.large_string()) if isinstance(p, str) else p for p in (*parts, ""))
    return compute.binary_join_element_wise(*texts, null_handling="replace")


def to_ms(time: datetime) -> float:
    """Milliseconds from 1970: in UTC if the time has a zone, and otherwise in wall-clock time."""
    return (time - (EPOCH.replace(tzinfo=UTC) if time.tzinfo else EPOCH)).total_seconds() * 1000


def from_ms(ms: float, zone: tzinfo | None) -> datetime:
    time = EPOCH + timedelta(milliseconds=ms)
    return time.replace(tzinfo=UTC).astimezone(zone) if zone else time


def zone_or_local(zone: tzinfo | None) -> tzinfo:
    return zone or get_localzone()


def read_clock_time(text: str, order: str | None, source: object) -> ClockTimes:
    reader = ClockReader()
    placeholder = reader.add(pd.Series([text.strip()], dtype="str"))
    if np.isnan(placeholder[0]):
        raise CollarError(
            f"{source}: {text[:40]!r} is not a clock time. Write it like 14:05:09.25, or like "
            "2025-10-10 14:05:09.25."
        )
    return reader.resolve(placeholder, order, source)


def _parse_minute(text: str, day_first: bool) -> tuple[datetime, bool] | None:
    """Parses a time without its seconds. Returns it and whether it has a date, or None."""
    if found := re.fullmatch(r"(\d{1,3}):([0-5]\d)", text.strip()):
        return EPOCH + timedelta(hours=int(found[1]), minutes=int(found[2])), False
    if re.search(r":\d\d[.,]\d", text):  # minutes and seconds, with no hour
        return None
    if named := _ZONE_NAME.search(text):
        text = text[: named.start()]
    # Dateutil would read UTC+2 with the opposite sign, as POSIX does.
    text = re.sub(r"(UTC|GMT)(?=[-+])", "", text).replace("_", " ")
    day_first = day_first and bool(_DAY_AND_MONTH.search(text))
    try:
        with warnings.catch_warnings():
            # Dateutil only warns about a zone abbreviation that it does not know. Refuse those,
            # since several zones share one such as IST.
            warnings.simplefilter("error")
            # The default year, 1904, shows afterwards that the text had no year.
            time = parser.parse(text, default=EPOCH.replace(year=1904), dayfirst=day_first)
        if named and not time.tzinfo:
            offset = time.replace(tzinfo=ZoneInfo(named[1] or named[2])).utcoffset()
            time = time.replace(tzinfo=timezone(offset or timedelta()))
        time.utcoffset()  # raises ValueError if the offset is out of range
    except (ValueError, OverflowError, Warning, KeyError, OSError):
        return None
    if time.year != 1904:
        return time, True
    return (time.replace(year=1970), False) if (time.month, time.day) == (1, 1) else None


def _day_first(texts: list[str], order: str | None, source: object) -> bool:
    """Whether the day comes before the month. A number over 12 settles it, or else `order` does."""
    dates = [found for text in texts if (found := _DAY_AND_MONTH.search(text))]
    shown = {"dmy" for date in dates if int(date[1]) > 12}
    shown |= {"mdy" for date in dates if int(date[3]) > 12}
    if len(shown) > 1:
        raise CollarError(
            f"{source} has the day first in some dates and second in others. Write them all "
            "the same way."
        )
    order = next(iter(shown), order)
    # Nobody writes the month first with dots.
    doubtful = [date for date in dates if int(date[1]) != int(date[3]) and date[2] != "."]
    if doubtful and not order:
        raise CollarError(
            f"{source} has the date {doubtful[0].string[:30]!r}, which can be read in two ways. "
            "Give --date-order dmy for the day first, or mdy for the month first."
        )
    return order != "mdy"
