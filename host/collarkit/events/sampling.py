"""The rate and window for an event model. Events are brief, so it takes the fastest rate it can."""

from dataclasses import replace

import numpy as np

from collarkit_codegen.spec import sizing
from collarkit_codegen.spec.boards import RATE_TOLERANCE
from collarkit_codegen.spec.catalogue import FEATURES
from collarkit_codegen.spec.choices import MAX_WINDOW, RATES_HZ
from collarkit_codegen.spec.model import Sampling

from ..recordings.recording import Recording
from ..training.event_labels import spans_of
from ..training.options import Options
from ..training.sampling import choose_sampling

# Only multiples of the slowest rate, so that an activity model can share the sensor by averaging.
_RATES_HZ = [rate for rate in RATES_HZ if rate % RATES_HZ[0] == 0]
_SHORTEST_S = 0.4  # the window is never shortened to less than this
_LONG_S = 4  # the window for events that last twice as long, which a glimpse would mistake


def event_sampling(
    recordings: list[Recording], labels: list[str], options: Options, axes: int, notes: list[str]
) -> Sampling:
    """The window grows for a long event, and shrinks for clips that are shorter than it."""
    board, settings = options.board, options.windows
    lengths_s = np.diff(np.vstack([spans_of(one, labels) for one in recordings])) / 1000
    fits_longer = (settings.rate_hz or 0) * _LONG_S <= MAX_WINDOW
    if not settings.is_window_given and np.median(lengths_s) >= 2 * _LONG_S and fits_longer:
        settings = replace(settings, window_s=_LONG_S)
        notes.append(f"The events are long, so the window is {_LONG_S} s. --window sets another.")
    clips_s = [one.seconds for one in recordings if len(spans_of(one, labels))]
    # Resampling can cost a clip its last samples.
    clip_s = float(np.percentile(clips_s, 10, method="lower")) - 2 / min(
        r.clock.rate_hz for r in recordings
    )
    if _SHORTEST_S <= clip_s < settings.window_s:
        settings = replace(settings, window_s=clip_s)
        notes.append(f"The window is {clip_s:.2f} s, shortened to fit the clips.")
    # The rate must leave enough RAM for at least a minimal detector.
    least = [FEATURES[name] for name in ("jolt", "jerk_3d_max", "magnitude_std")]
    return choose_sampling(
        recordings,
        settings,
        board,
        axes,
        lambda one: sizing.pipeline_ram_bytes(board, one, least, 2, events=1),
        rates_hz=_RATES_HZ,
        clock_slack=1 + RATE_TOLERANCE,
    )
