"""Ground truth for events: where the labels put them, and so which windows are positive."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from collarkit_codegen.spec.model import Sampling

from ..arrays import Floats, Ints, Mask
from ..features.windows import Windows
from ..labels.class_map import NOT_BEHAVIOURS
from ..recordings.label_names import label_key
from ..recordings.recording import Recording
from ..training.splits import ByEvent, Split, choose_split

_LEAST_MS = 300  # a shorter label, such as a point, is widened to this
_SLACK_MS = 250  # how near counts as near; labels made from audio are seldom more accurate
_APART_MS = 60_000  # the gap that is left between recordings on a timeline


@dataclass(frozen=True)
class Timeline:
    """The windows and events of several recordings, laid end to end.

    A window that is neither positive nor negative is not trained on, and is never a false alarm.
    """

    sampling: Sampling
    start_ms: Ints
    end_ms: Ints
    after_gap: Mask
    recording: Ints
    features: Ints
    events: Floats  # a row of (start_ms, end_ms) for each event; other arrays have one per window
    positive: Mask  # the window holds most of an event, or an event fills most of it
    negative: Mask  # it is near no event or unsure stretch, and received the expected samples

    def __len__(self) -> int:
        return len(self.start_ms)

    def near(self, spans: Floats) -> tuple[Ints, Ints]:
        """The first window that is near each span, and the window after the last that is."""
        return _near(self.start_ms, self.end_ms, spans)

    def split(self, animals: list[str]) -> Split:
        """Folds with similar numbers of events. `animals` names the animal of each recording."""
        first, stop = self.near(self.events)
        return choose_split(self, animals, ByEvent((first + stop - 1) // 2, self.negative))


def _near(start_ms: Ints, end_ms: Ints, spans: Floats) -> tuple[Ints, Ints]:
    first = np.searchsorted(end_ms, spans[:, 0] - _SLACK_MS, side="right")
    return first, np.searchsorted(start_ms, spans[:, 1] + _SLACK_MS, side="left")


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


def make_timeline(
    recordings: list[Recording],
    labels: list[str],
    sampling: Sampling,
    cut: Callable[[Recording], Windows],
) -> Timeline:
    """Cuts each recording into windows with `cut`, and marks them as positive or negative.

    Any time that is not labelled as the event, or as unsure, is assumed to hold no event.
    """
    parts, offset_ms = [], 0
    for index, recording in enumerate(recordings):
        windows, events = cut(recording), spans_of(recording, labels)
        start_ms, end_ms = windows.start_ms, windows.end_ms
        positive, negative = np.zeros(len(windows), bool), windows.in_bounds.copy()
        unsure = spans_of(recording, list(NOT_BEHAVIOURS))
        for first, stop in zip(*_near(start_ms, end_ms, np.vstack([events, unsure])), strict=True):
            negative[first:stop] = False
        seen = []
        for span, first, stop in zip(events, *_near(start_ms, end_ms, events), strict=True):
            starts, ends = start_ms[first:stop], end_ms[first:stop]
            shared_ms = np.minimum(ends, span[1]) - np.maximum(starts, span[0])
            positive[first:stop] |= shared_ms >= 0.7 * np.minimum(ends - starts, span[1] - span[0])
            seen.append(bool((shared_ms > 0).any()))  # an event in a gap is dropped
        parts.append(
            (
                *(start_ms + offset_ms, end_ms + offset_ms, windows.after_gap),
                *(np.full(len(windows), index), windows.features),
                *(events[np.array(seen, bool)] + offset_ms, positive & windows.in_bounds, negative),
            )
        )
        offset_ms += round(recording.clock.t_ms[-1]) + _APART_MS
    return Timeline(sampling, *map(np.concatenate, zip(*parts, strict=True)))
