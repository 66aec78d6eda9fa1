"""Ground truth for events: where the labels put them, and so which windows are positive."""

from dataclasses import dataclass

import numpy as np

from collarkit_codegen.spec.catalogue import Feature
from collarkit_codegen.spec.model import Sampling

from ..arrays import Floats, Ints, Mask
from ..features.windows import cut_runs
from ..inference.events import Jolts
from ..labels.class_map import NOT_BEHAVIOURS
from ..recordings.recording import Recording
from ..recordings.resample import Run
from ..training.event_labels import APART_MS, near, near_any, spans_of
from ..training.splits import ByEvent, Split, choose_split


@dataclass(frozen=True)
class Timeline:
    """The windows and events of several recordings, laid end to end.

    A window that is neither positive nor negative is not trained on, and is never a false alarm.
    """

    jolts: Jolts
    start_ms: Ints
    end_ms: Ints
    after_gap: Mask
    recording: Ints
    features: Ints
    events: Floats  # a row of (start_ms, end_ms) for each event; other arrays have one per window
    unsure: Floats  # likewise, for each stretch that may hold events
    positive: Mask  # the window holds most of an event, or an event fills most of it
    negative: Mask  # it is near no event or unsure stretch, and received the expected samples

    def __len__(self) -> int:
        return len(self.start_ms)

    def near(self, spans: Floats) -> tuple[Ints, Ints]:
        """The first window that is near each span, and the window after the last that is."""
        return near(self.start_ms, self.end_ms, spans)

    def split(self, animals: list[str]) -> Split:
        """Folds with similar numbers of events. `animals` names the animal of each recording."""
        first, stop = self.near(self.events)
        return choose_split(self, animals, ByEvent((first + stop - 1) // 2, self.negative))


def make_timeline(
    recordings: list[Recording],
    labels: list[str],
    sampling: Sampling,
    runs: list[list[Run]],
    features: list[Feature],
    gate_mg: int | None = None,
) -> Timeline:
    """Cuts each recording's `runs` into windows, and marks them as positive or negative.

    Any time that is not labelled as the event, or as unsure, is assumed to hold no event.
    """
    parts, offset_ms = [], 0
    for index, recording in enumerate(recordings):
        windows = cut_runs(recording, runs[index], sampling, features, gate_mg)
        events, unsure = spans_of(recording, labels), spans_of(recording, list(NOT_BEHAVIOURS))
        start_ms, end_ms = windows.start_ms, windows.end_ms
        positive = np.zeros(len(windows), bool)
        negative = windows.in_bounds & ~near_any(start_ms, end_ms, np.vstack([events, unsure]))
        seen = []
        for span, first, stop in zip(events, *near(start_ms, end_ms, events), strict=True):
            starts, ends = start_ms[first:stop], end_ms[first:stop]
            shared_ms = np.minimum(ends, span[1]) - np.maximum(starts, span[0])
            positive[first:stop] |= shared_ms >= 0.7 * np.minimum(ends - starts, span[1] - span[0])
            seen.append(bool((shared_ms > 0).any()))  # an event in a gap is dropped
        parts.append(
            (
                *(start_ms + offset_ms, end_ms + offset_ms, windows.after_gap),
                *(np.full(len(windows), index), windows.features),
                *(events[np.array(seen, bool)] + offset_ms, unsure + offset_ms),
                *(positive & windows.in_bounds, negative),
            )
        )
        offset_ms += round(recording.clock.t_ms[-1]) + APART_MS
    jolts = Jolts.of([run.samples for own in runs for run in own], sampling)
    return Timeline(jolts, *map(np.concatenate, zip(*parts, strict=True)))
