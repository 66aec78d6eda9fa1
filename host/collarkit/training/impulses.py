"""Learning from labels how big an event's impulses are, and how far apart.

Each label is taken to be one event. A bark's label holds one impulse, so the spacing can stay
short. A shake's holds many peaks, and the spacing must bridge them. Slow scratching may have no
impulse at all, and is then counted by the stretch.
"""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np

from collarkit_codegen.spec.model import MAX_IMPULSE_MG, Impulses, Sampling

from ..arrays import Floats, Ints, Mask
from ..inference.events import Jolts, count_impulses
from .event_labels import matches, near_any

USUAL_SPACING_S = 0.25  # bridges the peaks of a shake, and separates two barks a second
# The candidates, with the preferred ones first. A size is a share of the weaker events' peaks.
_SPACINGS_S = (USUAL_SPACING_S, 0.15, 0.08, 0.5, 1, 2, 4)
_SIZES = (0.6, 0.8, 0.4, 0.25)
_WEAKER_PERCENT = 10
_TOLERANCE = 0.05  # of the events. A candidate must miscount this many fewer to displace another

_FIT_IMPULSES = 4
_FIT_CONTRAST = 5  # between the weakest impulse of a fit and its median jolt
_FIT_UNEVENNESS = 0.5  # the deviation of its pauses, over their mean


def spacing_samples(seconds: float, sampling: Sampling) -> int:
    """At least 2, since a board cannot judge the first sample of a window."""
    return max(math.floor(seconds * sampling.rate_hz), 2)


def _peaks(sizes_mg: Ints, sampling: Sampling) -> Ints:
    """The peak jolt of one label, or of each impulse if the label covers a whole fit of them.

    A fit is longer than a window, and is a regular train of impulses with quiet between them.
    """
    sharp = np.flatnonzero(sizes_mg >= sizes_mg.max() / 3)
    firsts = sharp[np.diff(sharp, prepend=-math.inf) > spacing_samples(USUAL_SPACING_S, sampling)]
    peaks, pauses = np.maximum.reduceat(sizes_mg, firsts), np.diff(firsts)
    is_fit = (
        len(sizes_mg) > sampling.window_samples
        and len(peaks) >= _FIT_IMPULSES
        and peaks.min() > _FIT_CONTRAST * np.median(sizes_mg)
        and pauses.std() < _FIT_UNEVENNESS * pauses.mean()
    )
    return np.asarray(peaks if is_fit else peaks.max(keepdims=True))


@dataclass(frozen=True)
class Evidence:
    """Some windows, and the labelled events among them."""

    jolts: Jolts
    start_ms: Ints  # of each window
    events: Floats  # a row of (start_ms, end_ms) for each

    def _sizes(self) -> list[Ints]:
        """The jolts within each event."""
        length_ms = 1000 * self.jolts.sampling.window_samples / self.jolts.sampling.rate_hz
        close = near_any(self.start_ms, self.start_ms + length_ms, self.events)
        samples, windows = self.jolts.within(close)
        edges = np.searchsorted(self.jolts.times_ms(samples, windows, self.start_ms), self.events)
        return [self.jolts.sizes_mg[samples[first:stop]] for first, stop in edges]

    def peaks(self) -> list[Ints]:
        """For each event, its peak jolt. A fit has several, and an event in a gap has none."""
        return [_peaks(own, self.jolts.sampling) if len(own) else own for own in self._sizes()]

    def miscounts(self, flagged: Mask, impulses: Impulses, events: Floats) -> int:
        """How many of these events are missed, plus how many are counted more than once.

        False alarms are left out. A long spacing would hide some, but only by merging real events.
        """
        counted = count_impulses(self.jolts, flagged, impulses).spans_ms(self.start_ms)
        near_events = int(near_any(counted[:, 0], counted[:, 1], events).sum())
        return len(events) + near_events - 2 * matches(counted, events)


def choose_impulses(evidence: Evidence, flagged: Mask) -> Impulses:
    """The impulses that count the labelled events best, given the windows that a model flags."""
    sampling, peaks = evidence.jolts.sampling, evidence.peaks()
    if not any(map(len, peaks)):
        return Impulses(size_mg=0, spacing_samples=spacing_samples(USUAL_SPACING_S, sampling))
    weaker_mg = np.percentile(np.concatenate(peaks), _WEAKER_PERCENT)
    sizes_mg = [min(int(share * weaker_mg), MAX_IMPULSE_MG) for share in _SIZES]
    spacings = [spacing_samples(seconds, sampling) for seconds in _SPACINGS_S]
    # Whole stretches come last, since they merge any events that are less than a window apart.
    pairs = [*product(spacings, sizes_mg), *product(spacings, [0])]
    candidates = [Impulses(size_mg=size_mg, spacing_samples=n) for n, size_mg in pairs]
    # A label over a whole fit does not say how many events it holds.
    single = evidence.events[[len(own) == 1 for own in peaks]]
    errors = np.array([evidence.miscounts(flagged, one, single) for one in candidates])
    return candidates[int((errors <= errors.min() + _TOLERANCE * len(single)).argmax())]
