"""Adding up the recordings on one timeline by day, with each moment counted once."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta
from itertools import pairwise

import numpy as np

from ..arrays import Floats, Ints
from ..recordings.times import DAY_MS, from_ms, to_ms
from .timelines import Placed

MINUTE_MS = 60_000
_SLIVER_MS = 500  # a recording that reaches no further into a day than this does not begin it


@dataclass(frozen=True)
class Day:
    """One animal's totals for one day. The arrays have an entry for each behaviour."""

    name: str
    length_minutes: float
    minutes: Floats
    events: Ints


def add_up(
    timeline: list[Placed], title: str, behaviours: int
) -> tuple[list[Day], list[tuple[Placed, float]]]:
    """The days, and the minutes of each recording that an earlier one had already covered.

    `title` goes into the names of days that have no date.
    """
    names, edges_ms = _days(timeline, title)
    minutes = np.zeros((len(names), behaviours))
    events = np.zeros((len(names), behaviours), np.int64)
    covered_ms: Floats = np.empty((0, 2))
    repeats = []
    for placed in sorted(timeline, key=lambda one: (one.start_ms, -one.end_ms)):
        details = placed.load()
        bouts_ms, events_ms = (
            details.bouts_ms + placed.shift_ms,
            details.events_ms + placed.shift_ms,
        )
        covered_ms = covered_ms[covered_ms[:, 1] > placed.start_ms]
        repeated_ms = 0.0
        for day, (start_ms, end_ms) in enumerate(pairwise(edges_ms)):
            if start_ms < placed.end_ms and end_ms > placed.start_ms:
                within_ms = bouts_ms.clip(start_ms, end_ms)
                again_ms = np.diff(_covered_before(within_ms, covered_ms))[:, 0]
                new_ms = (np.diff(within_ms)[:, 0] - again_ms).clip(0)
                minutes[day] += np.bincount(details.bout_labels, new_ms, behaviours) / MINUTE_MS
                repeated_ms += again_ms.sum()
        is_new = np.searchsorted(covered_ms.ravel(), events_ms, side="right") % 2 == 0
        days = np.searchsorted(edges_ms[1:-1], events_ms[is_new], side="right")
        np.add.at(events, (days, details.event_labels[is_new]), 1)
        covered_ms = _merged(np.vstack([covered_ms, bouts_ms]))
        if repeated_ms > _SLIVER_MS:
            repeats.append((placed, repeated_ms / MINUTE_MS))
    lengths = (np.diff(edges_ms) / MINUTE_MS).tolist()
    return [Day(*one) for one in zip(names, lengths, minutes, events, strict=True)], repeats


def _days(timeline: list[Placed], title: str) -> tuple[list[str], list[float]]:
    """The name of each day from the first recording to the last, and the times between them."""
    lead = timeline[0].piece
    start_ms = min(one.start_ms for one in timeline)
    end_ms = max(one.end_ms for one in timeline)
    early_ms, late_ms = start_ms + _SLIVER_MS, max(end_ms - _SLIVER_MS, start_ms + _SLIVER_MS)
    if lead.dating == "date":
        first, last = (from_ms(ms, lead.zone).date() for ms in (early_ms, late_ms))
        dates = [first + timedelta(days=n) for n in range((last - first).days + 2)]
        midnights_ms = [to_ms(datetime.combine(one, time(), lead.zone)) for one in dates]
        return [one.isoformat() for one in dates[:-1]], midnights_ms
    first_ms = start_ms if lead.dating == "elapsed" else early_ms // DAY_MS * DAY_MS
    count = int((late_ms - first_ms) // DAY_MS) + 1
    edges_ms = [first_ms + n * DAY_MS for n in range(count + 1)]
    if lead.dating == "elapsed":
        edges_ms[-1] = min(edges_ms[-1], end_ms)
    return [f"day {n + 1} of {title}" for n in range(count)], edges_ms


def _merged(spans_ms: Floats) -> Floats:
    """Rows of (start, end) in order, with those that touch or overlap joined."""
    starts_ms, ends_ms = spans_ms[np.argsort(spans_ms[:, 0])].T
    ends_ms = np.maximum.accumulate(ends_ms)
    apart = starts_ms[1:] > ends_ms[:-1] + 0.01  # allowing for rounding
    return np.column_stack([starts_ms[np.append(True, apart)], ends_ms[np.append(apart, True)]])


def _covered_before(times_ms: Floats, spans_ms: Floats) -> Floats:
    """How much of the merged spans lies before each time."""
    if not len(spans_ms):
        return np.zeros_like(times_ms)
    totals_ms = np.append(0, np.cumsum(np.diff(spans_ms)))
    return np.asarray(np.interp(times_ms, spans_ms.ravel(), np.repeat(totals_ms, 2)[1:-1]))
