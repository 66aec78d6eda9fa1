"""The rate and window for an event model. Events are brief, so it takes the fastest rate it can."""

from dataclasses import replace

import numpy as np

from collarkit_codegen.spec import sizing
from collarkit_codegen.spec.boards import RATE_TOLERANCE
from collarkit_codegen.spec.catalogue import FEATURES
from collarkit_codegen.spec.choices import RATES_HZ
from collarkit_codegen.spec.model import Sampling

from ..recordings.recording import Recording
from ..training.options import Options
from ..training.sampling import choose_sampling
from .truth import spans_of

# Only multiples of the slowest rate, so that an activity model can share the sensor by averaging.
_RATES_HZ = [rate for rate in RATES_HZ if rate % RATES_HZ[0] == 0]
_SHORTEST_S = 0.4  # the window is never shortened to less than this


def event_sampling(
    recordings: list[Recording], labels: list[str], options: Options, axes: int, notes: list[str]
) -> Sampling:
    """If the events come as clips that are shorter than a window, the window shrinks to match."""
    board, settings = options.board, options.windows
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
