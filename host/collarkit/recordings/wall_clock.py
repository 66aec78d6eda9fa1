"""Turning times within a recording into clock times."""

from datetime import timedelta, tzinfo
from typing import Literal
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from collarkit_codegen.errors import CollarError

from ..arrays import Floats
from .recording import Recording
from .times import DAY_MS, to_ms, zone_or_local

# What a recording's times can tell: the date and time, the time of day, or only the time elapsed.
Dating = Literal["date", "time of day", "elapsed"]


def dating_of(recording: Recording) -> Dating:
    origin = recording.origin
    if not origin.start or origin.joined:
        return "elapsed"
    return "date" if origin.dated else "time of day"


def stated_zone(recording: Recording) -> tzinfo | None:
    """The offset from UTC that the recording's own stamps give, if any."""
    zone = recording.origin.start.tzinfo if recording.origin.start else None
    # A named zone never comes from the stamps. It is the one that the reader assumed.
    return None if isinstance(zone, ZoneInfo) else zone


def clock_ms(recording: Recording, t_ms: Floats, zone: tzinfo) -> Floats:
    """Times from the first sample, as milliseconds from 1970 in UTC.

    `zone` is for stamps that state none. With only a time of day they count from the midnight
    before the first sample, and with no clock at all they are unchanged.
    """
    start, dating = recording.origin.start, dating_of(recording)
    if not start or dating == "elapsed":
        return t_ms
    if dating == "time of day":
        return t_ms + to_ms(start.replace(tzinfo=None)) % DAY_MS
    if start.tzinfo:
        return t_ms + to_ms(start)
    # A wall clock skips an hour when summer time begins, and that looks like a gap. So each
    # stretch between gaps is placed by its own first stamp.
    firsts_ms = recording.clock.t_ms[[run.start for run in recording.clock.runs]]
    walls = (start + timedelta(milliseconds=ms) for ms in firsts_ms.tolist())
    # The extra second keeps a repaired stamp from falling just inside the skipped hour.
    offsets = ((wall + timedelta(seconds=1)).replace(tzinfo=zone).utcoffset() for wall in walls)
    offsets_ms = np.array([1000 * (offset or timedelta()).total_seconds() for offset in offsets])
    run = (np.searchsorted(firsts_ms, t_ms + 1, side="right") - 1).clip(0)
    return np.asarray(t_ms + to_ms(start) - offsets_ms[run])


def with_clock_times(rows: pd.DataFrame, recording: Recording, zone: tzinfo | None) -> pd.DataFrame:
    """Adds `start_time` and `end_time` to rows that have `start_ms` and `end_ms`.

    Without a `zone`, they are in the one that the recording was read in, or else this computer's.
    """
    start = recording.origin.start
    zone = zone_or_local(zone or (start.tzinfo if start else None))
    dating = dating_of(recording)
    if recording.origin.joined:
        raise CollarError(
            f"The time in {recording.title} starts again, so its windows have no clock times. "
            "Split the recording there, or leave out --clock."
        )
    if dating == "elapsed":
        raise CollarError(
            f"{recording.title} has no clock times. Give the time of its first sample with "
            '--start, such as --start "2025-10-10 14:05:09".'
        )
    start_ms = clock_ms(recording, rows["start_ms"].to_numpy(float), zone)
    end_ms = start_ms + (rows["end_ms"] - rows["start_ms"]).to_numpy(float)
    rows = rows.copy()
    for name, ms in (("start_time", start_ms), ("end_time", end_ms)):
        times = pd.to_datetime(np.rint(ms).astype(np.int64), unit="ms", utc=True)
        rows[name] = times.tz_convert(zone) if dating == "date" else times.time
    return rows
