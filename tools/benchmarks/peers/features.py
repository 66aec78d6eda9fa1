"""The `axes` set against floating point: in C on the boards, and in pandas on the computer."""

import time

import numpy as np
import pandas as pd

from collarkit.arrays import Floats, Ints
from collarkit.emulation.replay import sample_words
from collarkit.features.measure import measure
from collarkit_codegen.spec.catalogue import SETS
from collarkit_codegen.spec.model import Model, Sampling
from collarkit_codegen.spec.operations import ACCEL, AXES, GYRO

from .rig import HERE, PROCESSORS, cost, ours

SAMPLING = Sampling(rate_hz=104, axes=6, window_samples=104, step_samples=26)
_WINDOWS = 12


def compare_on_boards(model: Model, samples: Ints) -> dict[tuple[str, str], float]:
    """Cycles for each second of data. The two must give the same features, to be comparable."""
    model = model.model_copy(update={"sampling": SAMPLING})
    words = sample_words([samples[: 104 + 26 * (_WINDOWS - 1)]])
    codes = {"ours": ours("measure"), "float": (HERE / "float_axes.c").read_text()}
    cycles: dict[tuple[str, str], float] = {}
    for processor in PROCESSORS:
        found = {
            name: cost(processor, model, code, words, role="MEASURE")
            for name, code in codes.items()
        }
        one, two = (np.asarray(own.output, float)[:, :-2] for own in found.values())
        if one.shape != (_WINDOWS, 52) or not np.allclose(one, two, atol=40, rtol=0.01):
            raise SystemExit(f"The floating-point features differ from ours on the {processor}.")
        cycles |= {
            (processor, name): 4 * (own.cycles or 0) / _WINDOWS for name, own in found.items()
        }
    return cycles


def _in_pandas(window: pd.DataFrame, rate_hz: int) -> Floats:
    """One window's features. Calls on the whole frame are the fastest way to do it per window."""
    means, accel = window.mean(), window[list(ACCEL)]
    body, pairs = accel - means[list(ACCEL)], np.triu_indices(3, 1)
    gravity, gyro = means.to_numpy()[:3], means.to_numpy()[3:]
    across = np.hypot(gravity[[1, 2]], gravity[[2, 0]])
    return np.hstack(
        [
            *(means, window.min(), window.max(), window.std(ddof=0), window.skew(), window.kurt()),
            *(window[list(axes)].corr().to_numpy()[pairs] for axes in (ACCEL, GYRO)),
            *(part.abs().sum(axis=1).mean() for part in (accel, body)),
            *(np.linalg.norm(part, axis=1).mean() for part in (body, accel)),
            np.degrees(np.arctan2(gravity[:2], across)),
            np.cross(gravity, gyro)[:2] / across * len(window) / rate_hz,
        ]
    )


def compare_on_host(samples: Ints) -> tuple[float, float]:
    """Seconds for an hour at 100 Hz, in 1 s windows every 0.25 s: ours, and pandas'."""
    hour = np.resize(samples, (360_000, 6))
    sampling = Sampling(rate_hz=100, axes=6, window_samples=100, step_samples=25)
    started = time.process_time()
    measure(hour, sampling, SETS["axes"])
    halfway = time.process_time()
    frame = pd.DataFrame(hour.astype(float), columns=list(AXES))
    for start in range(0, len(frame) - 99, 25):
        _in_pandas(frame.iloc[start : start + 100], 100)
    return halfway - started, time.process_time() - halfway
