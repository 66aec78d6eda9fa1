"""Undoing what loggers and spreadsheets do to time stamps, before the clock is repaired.

Counters and clock faces wrap around, and one stamp may stand for a whole burst or minute of
samples. Each function here changes the stamps in place.
"""

import numpy as np

from ..arrays import Floats, Ints
from .times import DAY_MS, HOUR_MS

_FULL = 0.95  # samples that fill this share of the time to the next stamp have no gap after them


def shift_after(stamps: Floats, rows: Ints, by: Floats) -> None:
    """Adds each of `by` to all the stamps from the matching one of `rows` onwards."""
    ends = [*rows[1:], len(stamps)]
    for start, end, total in zip(rows, ends, np.cumsum(by), strict=False):
        stamps[start:end] += total


def is_descending(stamps: Floats) -> bool:
    steps = np.diff(stamps[:100_000])
    return bool((steps < 0).sum() > max(2, 10 * (steps > 0).sum()))


def unwrap_counter(stamps: Floats) -> None:
    """Carries on where a counter of 16 bits or more, such as Arduino's micros(), overflows."""
    rows = np.flatnonzero(stamps[1:] < stamps[:-1]) + 1
    steps = np.diff(stamps[:100_000])
    if not len(rows) or not (steps > 0).any():
        return
    falls = stamps[rows - 1] - stamps[rows]
    turns = 2 ** np.ceil(np.log2(falls))
    # A logger that restarts falls by any amount. A counter falls by one turn, less about one step.
    slack = np.minimum(10 * np.median(steps[steps > 0]), turns / 100)
    wraps = (turns >= 2**16) & (turns - falls <= slack)
    shift_after(stamps, rows[wraps], turns[wraps])


def unwrap_clock_face(stamps_ms: Floats) -> None:
    """Carries on where times with no date wrap: at midnight, at 12:59 or, as mm:ss, at 59:59."""
    rows = np.flatnonzero(stamps_ms[1:] < stamps_ms[:-1]) + 1
    before_ms = stamps_ms[rows - 1]
    falls_ms = before_ms - stamps_ms[rows]
    wraps = [
        falls_ms > DAY_MS / 2,
        (falls_ms >= DAY_MS / 2 - 60_000) & (before_ms < 13 * HOUR_MS),
        (falls_ms >= HOUR_MS - 60_000) & (before_ms < HOUR_MS),
    ]
    shift_after(stamps_ms, rows, np.select(wraps, [DAY_MS, DAY_MS / 2, HOUR_MS]))


def shared_stamps(stamps_ms: Floats) -> tuple[float, float]:
    """How many samples usually share a stamp, and the usual time between stamps, or two zeros."""
    steps_ms = np.diff(stamps_ms[:200_000])
    changes = np.flatnonzero(steps_ms)
    if not 0 < len(changes) <= len(steps_ms) / 4:
        return 0, 0
    sizes = np.diff(changes, prepend=-1, append=len(steps_ms))
    # The lower quartile, so that the gaps between a few short bouts do not count as usual.
    step_ms = np.percentile(steps_ms[changes], 25, method="lower")
    return float(np.percentile(sizes, 75, method="higher")), float(step_ms)


def spread_at_rate(stamps_ms: Floats, rate_hz: float, size: float, step_ms: float) -> None:
    """Spaces out the samples that share a stamp. `size` and `step_ms` are from `shared_stamps`."""
    firsts = np.append(0, np.flatnonzero(np.diff(stamps_ms)) + 1)
    sizes = np.diff(firsts, append=len(stamps_ms))
    starts_ms = stamps_ms[firsts]
    room_ms = np.diff(starts_ms, append=starts_ms[-1] + step_ms)
    periods_ms = np.full(len(firsts), 1000 / rate_hz)
    full = sizes * periods_ms >= _FULL * room_ms
    periods_ms[full] = (room_ms / sizes)[full]
    if size * 1000 / rate_hz >= _FULL * step_ms:
        # These are times cut to the minute, say. A bout starts partway through its first minute.
        begins = (np.diff(starts_ms, prepend=-np.inf) > step_ms) & (room_ms == step_ms)
        starts_ms += np.where(begins, room_ms - sizes * periods_ms, 0)
    stamps_ms[:] = np.repeat(starts_ms - firsts * periods_ms, sizes)
    stamps_ms += np.repeat(periods_ms, sizes) * np.arange(len(stamps_ms))
