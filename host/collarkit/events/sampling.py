"""The rate and window for an event, which is sharp and so wants the fastest rate there is."""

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

# Each is a multiple of an activity model's, so that the two can share a sensor.
_RATES_HZ = [rate for rate in RATES_HZ if rate % RATES_HZ[0] == 0]
_SHORTEST_S = 0.4


def event_sampling(
    recordings: list[Recording], labels: list[str], options: Options, axes: int, notes: list[str]
) -> Sampling:
    board, settings = options.board, options.windows
    clips_s = [one.seconds for one in recordings if len(spans_of(one, labels))]
    # Resampling can cost a clip its last samples.
    clip_s = float(np.percentile(clips_s, 10, method="lower")) - 2 / min(
        r.clock.rate_hz for r in recordings
    )
    if _SHORTEST_S <= clip_s < settings.window_s:
        settings = replace(settings, window_s=clip_s)
        notes.append(f"The window is {clip_s:.2f} s, since the clips are no longer.")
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
