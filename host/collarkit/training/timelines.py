"""The report's timelines, and the way that it writes a place in a recording.

Labelled clips may be spread thinly over hours, so a timeline lays the scored windows end to end,
and marks where time was left out.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..arrays import Ints

SLICES = 400  # the most that a timeline is drawn in
_MOST_CUTS = 200  # more marks than this would merge into a line


@dataclass(frozen=True)
class Bar:
    """A stretch of one class. `left` and `width` are shares of the timeline's length."""

    left: float
    width: float
    label: int
    start_ms: int


@dataclass(frozen=True)
class Timeline:
    truth: list[Bar]
    predicted: list[Bar]
    start_ms: int
    end_ms: int
    shown_ms: int  # the time that the windows cover
    stretches: int  # how many unbroken stretches they form
    cuts: list[float]  # where one stretch meets the next, as shares of the length


def timeline(truth: Ints, predicted: Ints, start_ms: Ints, end_ms: Ints) -> Timeline:
    """Each argument has an entry for each scored window of one recording, in order of time."""
    gaps_ms = start_ms[1:] - end_ms[:-1]
    cut = gaps_ms > 1  # times are rounded, so windows that touch can be 1 ms apart
    cuts = (np.flatnonzero(cut) + 1) / len(truth)
    return Timeline(
        truth=_bars(truth, start_ms),
        predicted=_bars(predicted, start_ms),
        start_ms=int(start_ms[0]),
        end_ms=int(end_ms[-1]),
        shown_ms=int(end_ms[-1] - start_ms[0] - gaps_ms[cut].sum()),
        stretches=len(cuts) + 1,
        cuts=cuts.tolist() if len(cuts) <= _MOST_CUTS else [],
    )


def _bars(labels: Ints, start_ms: Ints) -> list[Bar]:
    """Cuts the windows into slices. Each takes its commonest label, and equal neighbours join."""
    count = len(labels)
    place = np.arange(count) * min(count, SLICES) // count
    votes = np.zeros((place[-1] + 1, labels.max() + 1), np.int64)
    np.add.at(votes, (place, labels), 1)
    shown = votes.argmax(axis=1)[place]
    edges = [0, *(np.flatnonzero(np.diff(shown)) + 1).tolist(), count]
    return [
        Bar(a / count, (b - a) / count, int(shown[a]), int(start_ms[a])) for a, b in pairwise(edges)
    ]


def duration(ms: int) -> str:
    """Such as "1 h 5 min 20 s", which unlike 1:05:20 cannot be taken for a time of day."""
    seconds = round(ms / 1000)
    parts = ((seconds // 3600, "h"), (seconds // 60 % 60, "min"), (seconds % 60, "s"))
    return " ".join(f"{count} {unit}" for count, unit in parts if count) or "0 s"
