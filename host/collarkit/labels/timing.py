"""Parsing a label file's times into numbers, before they are aligned with a recording."""

import re
from dataclasses import dataclass
from datetime import UTC, tzinfo

import numpy as np
import pandas as pd

from collarkit_codegen.errors import CollarError

from ..arrays import Floats
from ..recordings.options import STATED_TIME_UNITS, TIME_UNITS, Reading
from ..recordings.timeline import EPOCH_RANGE_MS, SPREADSHEET_DAYS
from ..recordings.times import DAY_MS, ClockReader
from .entries import NUMBER, LabelFile, elapsed_s, is_time, number

_ELAPSED = r"\d+(:[0-5]\d){1,2}([.,]\d+)?"


@dataclass(frozen=True)
class Timing:
    """Each entry's start and end, in one or both of two interpretations.

    A time such as 10:30:21 may be an elapsed time or a time of day, so it fills both arrays.
    """

    elapsed_ms: Floats | None = None  # measured from a zero that align.py has yet to choose
    clock_ms: Floats | None = None  # clock times, counted as in ClockTimes
    dated: bool = False
    zone: tzinfo | None = None

    @property
    def any_ms(self) -> Floats:
        """Whichever interpretation exists, for uses that need only the durations."""
        times = self.clock_ms if self.elapsed_ms is None else self.elapsed_ms
        assert times is not None
        return times


def read_timing(file: LabelFile, reading: Reading, column_unit: str | None = None) -> Timing:
    """Parses and checks the file's times. `column_unit` is that of the recording's time column."""
    texts = [text for entry in file.entries for text in (entry.start, entry.end or entry.start)]
    for position, text in enumerate(texts):
        if not is_time(text) or (":" in text) != (":" in texts[0]):
            raise _not_a_time(file, position, text)
    if texts and ":" in texts[0]:
        timing, unit_ms = _parse_clock_times(file, texts, reading), 1000.0
    else:
        unit_ms = _unit_ms(file, column_unit if file.unit == "column" else file.unit, reading)
        timing, unit_ms = _parse_numbers(file, texts, unit_ms)
        if not file.unit and file.end_unit not in (None, "s") and not timing.dated:
            raise CollarError(
                f"{file.path} states the unit of its durations, but not of its starts. Add it to "
                "the header, as in start (s)."
            )
    if file.end_unit and file.end_unit != file.unit:
        own_ms = _unit_ms(file, file.end_unit, reading)
        if ":" not in "".join(texts[:1]):
            ends = [entry.end not in ("", entry.start) for entry in file.entries]
            timing.any_ms[np.array(ends, bool), 1] *= own_ms / unit_ms
        unit_ms = own_ms
    for row, entry in enumerate(file.entries):
        if entry.length and not re.fullmatch(f"{NUMBER}|{_ELAPSED}", entry.length):
            raise _not_a_time(file, 2 * row, entry.length)
        length_ms = elapsed_s(entry.length or "0") * (1000 if ":" in entry.length else unit_ms)
        for times in (timing.elapsed_ms, timing.clock_ms):
            if times is not None:
                times[row, 1] += length_ms
    for row in np.flatnonzero(timing.any_ms[:, 1] < timing.any_ms[:, 0]).tolist():
        entry = file.entries[row]
        raise CollarError(
            f"{file.place(entry)}: {entry.label!r} is reversed: it ends at "
            f"{entry.end or entry.length}, before it starts at {entry.start}. Correct the times."
        )
    return timing


def _not_a_time(file: LabelFile, position: int, text: str) -> CollarError:
    return CollarError(
        f"{file.place(file.entries[position // 2])}: {text[:40]!r} is not a time like the others. "
        "Write all as seconds (12.5), as 14:05:09.25, or as 2025-10-10 14:05:09.25."
    )


def _unit_ms(file: LabelFile, unit: str | None, reading: Reading) -> float:
    if unit == "frames":
        if not reading.labels.fps:
            raise CollarError(
                f"{file.path} counts video frames or samples. Give their rate with --fps."
            )
        return 1000 / reading.labels.fps
    return STATED_TIME_UNITS[unit or "s"]


def _parse_numbers(file: LabelFile, texts: list[str], unit_ms: float) -> tuple[Timing, float]:
    """Returns the times and their unit in ms. Numbers as large as a Unix time are clock times."""
    grouped = [bool(re.fullmatch(r"[1-9]\d{0,2}[,.]\d{3}", text)) for text in texts]
    plain = [text for text, is_grouped in zip(texts, grouped, strict=True) if not is_grouped]
    whole = all(map(str.isdecimal, plain)) and (unit_ms <= 1 or any(len(t) > 2 for t in plain))
    if any(grouped) and whole and file.form == "spreadsheet":
        entry = file.entries[grouped.index(True) // 2]
        raise CollarError(
            f"{file.place(entry)}: {texts[grouped.index(True)]!r} can be read in two ways. Save "
            "the times without thousands separators."
        )
    numbers = np.array([number(text) for text in texts]).reshape(-1, 2)
    for position in np.flatnonzero(~np.isfinite(numbers)).tolist():
        raise _not_a_time(file, position, texts[position])
    days = ((numbers > SPREADSHEET_DAYS[0]) & (numbers < SPREADSHEET_DAYS[1])).all()
    if days and not file.unit and 0 < np.diff(numbers).max(initial=0) < 0.1:
        raise CollarError(
            f"{file.path} has a spreadsheet's day numbers in place of times. Format those cells "
            "as yyyy-mm-dd hh:mm:ss.000, and save it again."
        )
    for scale_ms in [unit_ms] if file.unit else TIME_UNITS.values():
        if numbers.size and EPOCH_RANGE_MS[0] < np.median(numbers) * scale_ms < EPOCH_RANGE_MS[1]:
            return Timing(clock_ms=numbers * scale_ms, dated=True, zone=UTC), scale_ms
    return Timing(numbers * unit_ms), unit_ms


def _parse_clock_times(file: LabelFile, texts: list[str], reading: Reading) -> Timing:
    elapsed_ms = None
    if all(re.fullmatch(_ELAPSED, text) for text in texts):
        elapsed_ms = np.array([elapsed_s(text) * 1000 for text in texts]).reshape(-1, 2)
        if any(re.fullmatch(r"\d+:\d\d[.,]\d+", text) for text in texts):
            return Timing(elapsed_ms)
    undated_ends = [bool(re.match(r"\d+:", text)) for text in texts[1::2]]
    for end in range(1, len(texts), 2):  # an end with no date takes the date of its start
        if re.match(r"\d+:", texts[end]) and (date := re.match(r"(.*?[ T])\d+:", texts[end - 1])):
            texts[end] = date[1] + texts[end]
    reader = ClockReader()
    placeholders = reader.add(pd.Series(texts, dtype="str"))
    for position in np.flatnonzero(np.isnan(placeholders)).tolist():
        raise _not_a_time(file, position, texts[position])
    times = reader.resolve(placeholders, reading.date_order, file.path)
    clock_ms = times.ms.reshape(-1, 2)
    # An end long before its start, with no date of its own, is on the next day.
    overnight = (clock_ms[:, 0] - clock_ms[:, 1] > DAY_MS / 2) & undated_ends
    clock_ms[overnight, 1] += DAY_MS
    return Timing(None if overnight.any() else elapsed_ms, clock_ms, times.dated, times.zone)
