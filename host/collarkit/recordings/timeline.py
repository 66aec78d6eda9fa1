"""Turning a file's time column, in any format, into a repaired clock and a start time."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import numpy as np

from collarkit_codegen.errors import CollarError

from ..arrays import Floats
from . import stamps
from .clock import CATCH_UP_MS, Clock, clock_of, even_clock, repair_clock, spread_whole_seconds
from .names import unit_named
from .options import MAX_RATE_HZ, MIN_RATE_HZ, STATED_TIME_UNITS, TIME_UNITS, Reading
from .table import Table
from .times import DAY_MS, HOUR_MS, ClockTimes, from_ms, read_clock_time, zone_or_local

EPOCH_RANGE_MS = (1e12, 4.2e12)  # the years 2001 to 2103
SPREADSHEET_DAYS = (36_900, 74_200)  # the same years, as a spreadsheet's serial day numbers
# The number of 1 January 1970, where times are days: in a spreadsheet, in MATLAB, and as Julian.
_DAY_ZEROS = (25_569, 719_529, 2_440_587.5)
_MAX_STEP_BACK_MS = 500  # a smaller step back in time is jitter
# A time unit is inferred only if it gives a rate below this. A faster rate could equally be a slow
# logger's, with its times in a unit a thousand times larger.
_MAX_INFERRED_HZ = 490
# A bout is one continuous stretch of an animal's samples. If the bouts average fewer samples than
# this, the rows are just out of order.
_MIN_BOUT_SAMPLES = 20
_BETWEEN_BOUTS_MS = 3 * CATCH_UP_MS  # long enough for `repair_clock` to see a gap


@dataclass(frozen=True)
class Origin:
    """The time of the first sample, on each of the clocks that a label file may use."""

    start: datetime | None = None  # local wall-clock time if it has no zone
    dated: bool = False  # false if only the time of day is known
    column_ms: float | None = None  # its value in the time column, if that holds numbers
    unit: str | None = None  # the unit of that column
    joined: bool = False  # bouts were placed end to end, so the file's own times no longer apply

    def describe(self) -> str | None:
        """The start as text to the millisecond, with its date if that is known."""
        if not self.start:
            return None
        text = (self.start + timedelta(microseconds=500)).isoformat(" ", "milliseconds")
        return text if self.dated else text[11:]


def read_timeline(table: Table, reading: Reading, notes: list[str]) -> tuple[Clock, Origin]:
    """Builds the clock from the time column, or else from the rate. Overwrites `table.times`."""
    sheet, times = table.sheet, table.times
    if times is None or (reading.rate_hz and _why_unusable(table, times, reading)):
        clock, origin = _by_rate(table, reading, notes), Origin()
    elif why := _why_unusable(table, times, reading):
        raise CollarError(f"{sheet.path} has {why}. Give its rate with --rate HZ.")
    else:
        clock, origin = _by_stamps(table, times, reading, notes)
    if reading.rate_hz and abs(clock.rate_hz / reading.rate_hz - 1) > 0.05:
        notes.append(
            f"{sheet.path} has its own times ({clock.rate_hz:.4g} Hz), so --rate is ignored."
        )
    if text := reading.start or (None if origin.start else sheet.start):
        source = "--start" if reading.start else sheet.path
        start = read_clock_time(text, reading.date_order or sheet.date_order, source)
        origin = replace(
            origin, start=_start_datetime(start, start.ms[0], reading), dated=start.dated
        )
    return clock, origin


def _start_datetime(times: ClockTimes, ms: float, reading: Reading) -> datetime:
    """The start time, in the zone that will be assumed for labels that do not state one.

    That is the recording's own zone, unless --timezone is given. Stamps in UTC do not say where the
    recording was made, so they take this computer's zone.
    """
    zone = times.zone
    if zone and (reading.zone or not from_ms(ms, zone).utcoffset()):
        zone = zone_or_local(reading.zone)
    return from_ms(ms, zone)


def _stated_unit(table: Table, reading: Reading) -> str | None:
    named = table.columns.units.get("time") or unit_named(table.name("time"))
    named = named or ("s" if "second" in table.name("time").lower() else None)
    return named if named in STATED_TIME_UNITS and not reading.time_unit else reading.time_unit


def _why_unusable(table: Table, times: Floats, reading: Reading) -> str | None:
    if times.min() == times.max():
        return "times that never advance"
    numeric = not table.clock_reader and not _stated_unit(table, reading)
    if numeric and times[0] < 1e9 and (np.diff(times[:1000]) == 1).mean() > 0.9:
        return f"row numbers in {table.name('time')}, not times (if they are, give --time-unit)"
    return None


def _by_rate(table: Table, reading: Reading, notes: list[str]) -> Clock:
    """An even clock for a file with no usable times."""
    if not (rate_hz := table.sheet.rate_hz or reading.rate_hz):
        raise CollarError(
            f"{table.sheet.path} has no column of times. Give its rate with --rate HZ, or name "
            "the column with --columns time=NAME."
        )
    if clock := _by_row_numbers(table, rate_hz, notes):
        return clock
    clock = even_clock(len(table.values), rate_hz)
    # Where another animal's rows come in between, this animal's recording has a gap.
    breaks = np.flatnonzero(np.diff(table.lines) > _MIN_BOUT_SAMPLES) + 1
    if "animal" not in table.words or not 0 < len(breaks) < len(table.lines) / _MIN_BOUT_SAMPLES:
        return clock
    stamps.shift_after(clock.t_ms, breaks, np.full(len(breaks), float(_BETWEEN_BOUTS_MS)))
    return repair_clock(clock.t_ms)


def _by_row_numbers(table: Table, rate_hz: float, notes: list[str]) -> Clock | None:
    """Sorts the rows by a column that numbers them, and leaves a hole where numbers are missing.

    Returns None if there is no such column, or if its numbers restart or repeat in good order.
    """
    numbers = table.order
    if numbers is None or not np.isfinite(numbers).all():
        return None
    falls = (np.diff(numbers) < 0).mean()
    steps = np.diff(np.sort(numbers))
    step = float(np.median(steps))
    if not steps.all() or (steps == step).mean() < 0.5:
        if falls < 0.3:
            return None
        raise CollarError(
            f"{table.sheet.path}: {table.name('order')} shows that the rows are out of order, and "
            "it repeats or skips too much to sort them by. Use the rows as they were recorded or, "
            "if that column does not number them, give --columns order=."
        )
    if falls:
        table.reorder(np.argsort(numbers))
        notes.append(
            f"{table.sheet.path} has its rows out of order. They are sorted by "
            f"{table.name('order')}. If that is wrong, give --columns order=."
        )
    return clock_of((numbers - numbers[0]) * (1000 / rate_hz / step), 1000 / rate_hz)


def _in_ms(table: Table, times: Floats, reading: Reading) -> tuple[ClockTimes, str | None]:
    """Turns the stamps into milliseconds, oldest first. Also returns the unit of plain numbers."""
    sheet, read = table.sheet, None
    if table.clock_reader:
        read = table.clock_reader.resolve(times, sheet.date_order or reading.date_order, sheet.path)
    if stamps.is_descending(times):
        table.reorder(np.arange(len(times))[::-1])
    if read:
        return _undo_clock_changes(read, reading), None
    stamps.unwrap_counter(times)
    unit = _stated_unit(table, reading)
    # In any other unit, steps this small would be far too fast for a sensor.
    if not unit and 2 < np.diff(times[:1000]).mean() * DAY_MS < 250:
        unit = "days"
    for zero in _DAY_ZEROS if unit == "days" else ():
        if EPOCH_RANGE_MS[0] < (times[0] - zero) * DAY_MS < EPOCH_RANGE_MS[1]:
            times[:] = ((times - zero) * DAY_MS).round(1)
            return _undo_clock_changes(ClockTimes(times, True, None), reading), None
    unit = unit or _infer_unit(table, times, reading.rate_hz)
    times *= STATED_TIME_UNITS[unit]
    return ClockTimes(times, True, zone_or_local(reading.zone)), unit


def _by_shared_stamps(table: Table, stamps_ms: Floats, reading: Reading) -> Clock | None:
    """The clock where a stamp stands for seconds of samples, or None if the stamps are finer.

    Bursts with a pause between them look the same as unbroken samples whose times were cut to the
    minute, so the rate must be given.
    """
    size, step_ms = stamps.shared_stamps(stamps_ms)
    rate_hz = table.sheet.rate_hz or reading.rate_hz
    if step_ms <= CATCH_UP_MS / (2 if rate_hz else 1):
        return None
    unbroken_hz = size * 1000 / step_ms
    if not rate_hz or rate_hz < 0.9 * unbroken_hz:
        hint = f" If it never paused, that is {unbroken_hz:.4g}." * (unbroken_hz >= MIN_RATE_HZ)
        raise CollarError(
            f"{table.sheet.path} has one time for every {size:,.0f} samples, "
            f"{step_ms / 1000:,.6g} s apart, as when a burst has one stamp or a spreadsheet has "
            f"cut off the seconds. Give its {'true ' * bool(rate_hz)}rate with --rate HZ.{hint}"
        )
    stamps.spread_at_rate(stamps_ms, rate_hz, size, step_ms)
    return clock_of(stamps_ms, float(np.median(np.diff(stamps_ms))))


def _by_stamps(
    table: Table, times: Floats, reading: Reading, notes: list[str]
) -> tuple[Clock, Origin]:
    path = table.sheet.path
    read, unit = _in_ms(table, times, reading)
    if joined := _join_bouts(table, times):
        notes.append(
            f"{table.place(joined[0])}: the time starts again, in {len(joined):,} place(s). Each "
            "bout is read as coming after a gap."
        )
    if not (clock := _by_shared_stamps(table, times, reading)):
        if not (times[:100_000] % 1000).any():
            spread_whole_seconds(times)
        clock = repair_clock(times)
    if not MIN_RATE_HZ * 0.99 <= clock.rate_hz <= MAX_RATE_HZ:
        check = f"Check that {table.name('time')} is in {unit}, or give --time-unit."
        raise CollarError(
            f"{path} has {clock.rate_hz:,.4g} samples a second, and collarkit takes {MIN_RATE_HZ} "
            f"to {MAX_RATE_HZ}. {check if unit else 'Export the raw samples.'}"
        )
    first_ms = clock.first_ms
    on_a_clock = not unit or EPOCH_RANGE_MS[0] < first_ms < EPOCH_RANGE_MS[1]
    start = _start_datetime(read, first_ms, reading) if on_a_clock else None
    return clock, Origin(start, read.dated, first_ms if unit else None, unit, bool(joined))


def _undo_clock_changes(times: ClockTimes, reading: Reading) -> ClockTimes:
    """Removes the jumps back that a wall clock makes, in place.

    Times with no date jump at midnight, and times with no zone at the end of summer time.
    """
    if not times.dated:
        stamps.unwrap_clock_face(times.ms)
    elif not times.zone:
        zone = zone_or_local(reading.zone)
        for row in np.flatnonzero(np.abs(np.diff(times.ms) + HOUR_MS) < 60_000)[:1] + 1:
            again = from_ms(times.ms[row], None).replace(tzinfo=zone)
            summer, winter = again.utcoffset(), again.replace(fold=1).utcoffset()
            if summer != winter and summer is not None:
                times.ms[row:] += HOUR_MS
                times.ms[:] -= summer.total_seconds() * 1000
                return ClockTimes(times.ms, True, zone)
    return times


def _infer_unit(table: Table, times: Floats, rate_hz: float | None) -> str:
    """Infers the unit of a numeric time column from the sample rate that each unit would give.

    The units are a factor of 1,000 apart and the accepted rates span less, so at most one fits.
    """
    steps = np.diff(times[:100_000])
    forward = steps[steps > 0] if (steps > 0).any() else np.abs(steps[steps != 0])
    step = (
        float(forward[forward <= 50 * np.median(forward)].sum()) / len(steps) if len(forward) else 0
    )
    for unit, unit_ms in TIME_UNITS.items():
        epoch = EPOCH_RANGE_MS[0] < times[0] * unit_ms < EPOCH_RANGE_MS[1]
        fastest_hz = MAX_RATE_HZ if epoch else _MAX_INFERRED_HZ
        # Unix times that repeat may be those of bursts, which are far apart.
        slowest_ms = (
            30_000 if epoch and len(forward) < len(steps) / 4 else 1000 / (MIN_RATE_HZ * 0.9)
        )
        # Other long bursts could be in any unit, so they must agree with a rate that is given.
        bursts = not epoch and len(forward) < len(steps) / 16
        if bursts and rate_hz and abs(step * unit_ms * rate_hz / 1000 - 1) > 0.2:
            continue
        if 1000 / fastest_hz <= step * unit_ms <= slowest_ms:
            return unit
    raise CollarError(
        f"{table.sheet.path}: {table.name('time')} goes up by {step:.4g} a sample, and its unit is "
        f"not stated. Give --time-unit {', '.join(TIME_UNITS)}."
    )


def _join_bouts(table: Table, stamps_ms: Floats) -> list[int]:
    """Makes the stamps non-decreasing, in place, and returns the rows at which time restarted.

    Time may restart only in a file with an animal column, where each bout can have its own zero.
    Any other step back that is larger than jitter is an error.
    """
    steps_ms = np.diff(stamps_ms)
    rows = np.flatnonzero(steps_ms < -_MAX_STEP_BACK_MS) + 1
    # If time jumps forward again on the next row, that is one bad stamp and not a new bout.
    slips = (steps_ms[np.minimum(rows, len(steps_ms) - 1)] > _MAX_STEP_BACK_MS).any()
    bouts = "animal" in table.words and len(rows) < len(stamps_ms) / _MIN_BOUT_SAMPLES and not slips
    if bouts:
        stamps.shift_after(stamps_ms, rows, _BETWEEN_BOUTS_MS - steps_ms[rows - 1])
    del steps_ms
    latest_ms = np.maximum.accumulate(stamps_ms)
    if (back := latest_ms - stamps_ms > _MAX_STEP_BACK_MS).any():
        at = int(back.argmax())
        raise CollarError(
            f"{table.place(at)}: {table.name('time')} goes back by "
            f"{(latest_ms[at] - stamps_ms[at]) / 1000:,.6g} s. Sort the rows by time, remove any "
            "thousands separators or, if the logger restarted, split the file there."
        )
    stamps_ms[:] = latest_ms
    return rows.tolist() if bouts else []
