"""Converting a label file's times to a recording's time, and checking that the labels fit it.

A time such as 12.5 or 10:30:21 does not say what it is measured from. That point is called its
zero: the first sample, midnight, or the 0 of the recording's time column. Each zero that the format
allows is tried, and the one that puts the most labels within the recording is used.
"""

from datetime import datetime, tzinfo

import numpy as np

from collarkit_codegen.errors import CollarError

from ..arrays import Floats, Mask
from ..recordings.label_names import label_key
from ..recordings.options import Reading
from ..recordings.recording import Recording
from ..recordings.times import DAY_MS, HOUR_MS, from_ms, read_clock_time, to_ms, zone_or_local
from .entries import LabelFile
from .timing import Timing

ZERO_TITLES = {
    "start": "from the first sample",
    "midnight": "by time of day",
    "column": "in the time column's numbers",
    "clock": "by clock time",
}
_SAME_MS = 250  # two zeros that place the labels this close together are equivalent
_ROUNDING_MS = 50  # a shorter overlap is only a rounding error


def end_ms(recording: Recording) -> float:
    """When the recording ends, one period after its last sample, measured from its first."""
    return float(recording.clock.t_ms[-1]) + recording.clock.period_ms


def overlaps_recording(times_ms: Floats, recording: Recording) -> Mask:
    """For each row of start and end, whether any of it lies within the recording."""
    starts, ends = times_ms.T
    return np.asarray((starts < end_ms(recording)) & ((ends > 0) | (starts >= 0)))


def place(
    file: LabelFile, timing: Timing, recording: Recording, reading: Reading
) -> tuple[Floats, str]:
    """Returns each label's start and end, measured from the first sample, and the zero used."""
    options = reading.labels
    offset_ms = (options.offset_s or 0) * 1000
    if timing.dated or timing.zone:
        return _by_clock(file, timing, recording, reading) + offset_ms, "clock"
    zeros = [options.zero] if options.zero and file.form != "collarkit" else file.zeros
    found = {zero: _from_zero(zero, file, timing, recording, reading) for zero in zeros}
    candidates = {zero: times + offset_ms for zero, times in found.items() if times is not None}
    if not candidates:
        raise _no_clock(file, recording)
    counts = {
        zero: int(overlaps_recording(times, recording).sum()) for zero, times in candidates.items()
    }
    # If no zero puts any label within the recording, the nearest gives the most useful message.
    best, *others = sorted(
        candidates,
        key=lambda z: (-counts[z], 0 if counts[z] else abs(candidates[z]).min(initial=np.inf)),
    )
    for other in others:
        if (
            2 * counts[other] > counts[best]
            and np.abs(candidates[other] - candidates[best]).max() > _SAME_MS
        ):
            raise CollarError(
                f"{file.path} fits {recording.title} both {ZERO_TITLES[best]} and "
                f"{ZERO_TITLES[other]}. Say which with --label-zero {best} or {other}."
            )
    return candidates[best], best


def clock_time_ms(text: str, recording: Recording, reading: Reading) -> float:
    """Converts a clock time that the user typed to milliseconds from the first sample."""
    if not recording.origin.start or recording.origin.joined:
        raise CollarError(
            f"{recording.title} has no clock times. Mark a tap instead, or give its first "
            "sample's time with --start TIME."
        )
    time = read_clock_time(text, reading.date_order, "The frame's time")
    timing = Timing(None, np.repeat(time.ms, 2)[None], time.dated, time.zone)
    if not time.dated and end_ms(recording) > DAY_MS + HOUR_MS:
        raise CollarError(f"{recording.title} lasts for over a day. Type the date too.")
    return float(_by_clock(LabelFile(recording.path, "", []), timing, recording, reading)[0, 0])


def _no_clock(file: LabelFile, recording: Recording) -> CollarError:
    return CollarError(
        f"{file.path} has clock times, and {recording.title} has none to match. Give the time of "
        "its first sample with --start TIME."
    )


def _from_zero(
    zero: str, file: LabelFile, timing: Timing, recording: Recording, reading: Reading
) -> Floats | None:
    """The times from the first sample if they count from `zero`, or None if they cannot."""
    origin, elapsed_ms = recording.origin, timing.elapsed_ms
    if zero == "midnight" and timing.clock_ms is not None:
        return _by_clock(file, timing, recording, reading) if origin.start else None
    if elapsed_ms is None or zero == "start":
        return elapsed_ms
    if zero == "column":
        if origin.column_ms is None:
            return elapsed_ms if file.unit == "column" else None
        return elapsed_ms - origin.column_ms
    if not origin.start:
        return None
    midnight = origin.start.replace(hour=0, minute=0, second=0, microsecond=0, tzinfo=None)
    wall = Timing(clock_ms=elapsed_ms + to_ms(midnight), dated=True)
    return _by_clock(file, wall, recording, reading)


def _by_clock(file: LabelFile, timing: Timing, recording: Recording, reading: Reading) -> Floats:
    """Converts clock times to times from the first sample, supplying any missing date or zone."""
    start, times_ms = recording.origin.start, timing.clock_ms
    if not start or times_ms is None:
        raise _no_clock(file, recording)
    own_zone = timing.zone or reading.labels.zone
    if own_zone and not start.tzinfo:
        if not recording.origin.dated and timing.dated:
            start = datetime.combine(from_ms(float(times_ms.min()), None), start.time())
        start = start.replace(tzinfo=zone_or_local(reading.zone))
    zone = None if timing.zone else own_zone or start.tzinfo
    if not (timing.dated and recording.origin.dated):
        if end_ms(recording) > DAY_MS + HOUR_MS and not timing.dated:
            raise CollarError(
                f"{file.path} has times of day, and {recording.title} lasts for over a day. Add "
                "the dates or, if they count from the first sample, give --label-zero start."
            )
        # Each label goes on the day that brings it nearest to the recording.
        middle = from_ms(to_ms(start) + end_ms(recording) / 2, zone or start.tzinfo)
        middle_ms = to_ms(middle if timing.zone else middle.replace(tzinfo=None))
        times_ms = (
            times_ms - np.rint((times_ms.mean(axis=1) - middle_ms) / DAY_MS)[:, None] * DAY_MS
        )
    return (_in_utc(times_ms, zone, start, end_ms(recording)) if zone else times_ms) - to_ms(start)


def _in_utc(wall_ms: Floats, zone: tzinfo, start: datetime, length_ms: float) -> Floats:
    """Converts wall-clock times to UTC.

    When summer time ends, an hour occurs twice. A time in it is taken as the one nearer to the
    middle of the recording.
    """
    middle_ms = to_ms(start) + length_ms / 2

    def one(ms: float) -> float:
        wall = from_ms(min(max(ms, 0), 1e14), None)
        twins = [to_ms(wall.replace(tzinfo=zone, fold=fold)) for fold in (0, 1)]
        return min(twins, key=lambda twin: abs(twin - middle_ms))

    return np.array([one(ms) for ms in wall_ms.ravel().tolist()]).reshape(-1, 2)


def zone_shift_h(times_ms: Floats, recording: Recording) -> float | None:
    """A shift in hours, as between time zones, that puts every label within the recording.

    Whole hours are preferred to half hours, and small shifts to large ones. None if no shift does.
    """
    shifts = sorted(np.arange(-28, 29) / 2, key=lambda hours: (hours % 1, abs(hours)))
    return next(
        (h for h in shifts if h and overlaps_recording(times_ms + h * HOUR_MS, recording).all()),
        None,
    )


def describe_miss(file: LabelFile, times_ms: Floats, recording: Recording) -> str:
    """A message about the first label that lies outside the recording, counting the others."""
    missed = np.flatnonzero(~overlaps_recording(times_ms, recording))
    entry, (start_ms, stop_ms) = file.entries[missed[0]], times_ms[missed[0]]
    how = f"ends {_duration(-stop_ms)} before its start"
    if start_ms > 0:
        how = f"starts {_duration(start_ms - end_ms(recording))} after its end"
    count = f" So do {len(missed) - 1:,} more of the {len(times_ms):,}." if missed[1:].size else ""
    began = f", which starts at {began}" if (began := recording.origin.describe()) else ""
    return f"{file.place(entry)}: {entry.label!r} misses {recording.title}{began}: it {how}.{count}"


def _duration(ms: float) -> str:
    units = ((2 * DAY_MS, DAY_MS, "days"), (2 * HOUR_MS, HOUR_MS, "h"), (120_000, 60_000, "min"))
    size, unit = next(((size, unit) for least, size, unit in units if ms >= least), (1000, "s"))
    return f"{abs(ms) / size:,.1f} {unit}"


def describe_overlaps(file: LabelFile, times_ms: Floats) -> list[str]:
    """A note about spans of different labels that overlap, or an empty list if none do."""
    pairs = []
    open_spans: dict[str, int] = {}  # for each label, the row of its latest-ending span so far
    for row in np.argsort(times_ms[:, 0], kind="stable"):
        start_ms, stop_ms = times_ms[row]
        if stop_ms - start_ms <= _ROUNDING_MS:
            continue
        key = label_key(file.entries[row].label)
        open_spans = {
            k: r for k, r in open_spans.items() if times_ms[r, 1] - start_ms > _ROUNDING_MS
        }
        pairs += [(earlier, row) for k, earlier in open_spans.items() if k != key][:1]
        if key not in open_spans or stop_ms > times_ms[open_spans[key], 1]:
            open_spans[key] = row
    if not pairs:
        return []
    earlier, later = (file.entries[row] for row in pairs[0])
    others = listed_places(file, [row for _, row in pairs[1:]])
    return [
        f"{file.place(later)}: {later.label!r} overlaps {earlier.label!r} of {earlier.place}."
        f"{f' More overlaps: {others}.' if others else ''} What they share is left unlabelled."
    ]


def listed_places(file: LabelFile, rows: list[int], most: int = 5) -> str:
    """Lists where some entries are in the file, such as "line 3, line 9 and 2 more"."""
    more = f" and {len(rows) - most:,} more" if len(rows) > most else ""
    return ", ".join(file.entries[row].place for row in rows[:most]) + more
