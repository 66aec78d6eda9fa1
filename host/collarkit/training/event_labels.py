"""Where the labels put events, and how counted events are matched to them."""

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..recordings.label_names import label_key
from ..recordings.recording import Recording

_LEAST_MS = 300  # a shorter label, such as a point, is widened to this
SLACK_MS = 250  # how near counts as near; labels made from audio are seldom more accurate
APART_MS = 60_000  # the gap that is left between recordings that are laid end to end


def spans_of(recording: Recording, labels: list[str]) -> Floats:
    """A row of (start_ms, end_ms) for each stretch with any of these labels.

    Stretches that overlap or touch are joined, and very short ones are widened.
    """
    keys = set(map(label_key, labels))
    found = [[m.start_ms, m.end_ms] for m in recording.marks if label_key(m.label) in keys]
    wanted = np.array([*(label_key(name) in keys for name in recording.label_names), False])
    clock = recording.clock
    for run in clock.runs:
        edges = np.flatnonzero(np.diff(wanted[recording.labels[run]], prepend=False, append=False))
        t_ms = np.append(clock.t_ms[run], clock.t_ms[run][-1] + clock.period_ms)
        found += t_ms[edges].reshape(-1, 2).tolist()
    joined: list[list[float]] = []
    for start_ms, end_ms in sorted(found):
        if joined and start_ms <= joined[-1][1] + clock.period_ms:
            joined[-1][1] = max(joined[-1][1], end_ms)
        else:
            joined.append([start_ms, end_ms])
    spans = np.array(joined, float).reshape(-1, 2)
    widening = np.maximum(_LEAST_MS - np.diff(spans), 0) / 2
    return np.asarray(spans + widening * [-1, 1])


def near(start_ms: Ints | Floats, end_ms: Ints | Floats, spans: Floats) -> tuple[Ints, Ints]:
    """For each span, the first of these stretches that is near it, and the one after the last."""
    first = np.searchsorted(end_ms, spans[:, 0] - SLACK_MS, side="right")
    return first, np.searchsorted(start_ms, spans[:, 1] + SLACK_MS, side="left")


def near_any(start_ms: Ints | Floats, end_ms: Ints | Floats, spans: Floats) -> Mask:
    """Whether each of these stretches is near any of the spans."""
    found = np.zeros(len(start_ms), bool)
    for first, stop in zip(*near(start_ms, end_ms, spans), strict=True):
        found[first:stop] = True
    return found


def matches(counted: Floats, labelled: Floats) -> int:
    """How many counted events can be paired with a label that is near, using each only once.

    Both are in order of time, so giving each label the earliest event left makes the most pairs.
    """
    pairs = free = 0
    for first, stop in zip(*near(counted[:, 0], counted[:, 1], labelled), strict=True):
        if (taken := max(int(first), free)) < stop:
            pairs, free = pairs + 1, taken + 1
    return pairs
