"""Movements for an emulated sensor to play."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..recordings.recording import Recording
from ..simulation.cat import simulate_cat

_LESSON = ("resting", "walking", "playing")
_CAT_HZ = 104
_SMOOTH_HZ = 100


@dataclass(frozen=True)
class Motion:
    """Rows of three or six axes, in g and degrees a second."""

    name: str
    values: Floats
    rate_hz: float


def smooth(name: str, values: Floats, rate_hz: float) -> Motion:
    """Upsamples a slow recording, with the same cubic spline that resampling uses.

    A modelled sensor interpolates linearly. At 16.5 Hz, that alone would cut the amplitude of a
    5 Hz gait by a quarter, and a running dog would seem to walk.
    """
    if (factor := math.ceil(_SMOOTH_HZ / max(1, round(rate_hz)))) > 1:
        from scipy.ndimage import zoom  # slow to import

        columns = [zoom(axis, factor, mode="grid-wrap", grid_mode=True) for axis in values.T]
        values = np.column_stack(columns)
    return Motion(name, values, rate_hz * factor)


def motions(recording: Recording | None) -> list[Motion]:
    """The motions that the keys 0 to 9 choose. With no recording, they are a simulated cat's.

    The first is the whole recording with its gaps removed. Each other has one label's samples.
    """
    if recording:
        whole = Motion(recording.path.name, recording.values, recording.clock.rate_hz)
        labels = np.array([*recording.label_names, ""])[recording.labels]
        names = recording.label_names[:9]
    else:
        cat = simulate_cat(0, 600, _CAT_HZ)
        whole = Motion("a simulated cat", cat.iloc[:, 1:7].to_numpy(), _CAT_HZ)
        labels = cat["label"].to_numpy()
        names = [*_LESSON, *sorted(set(labels) - set(_LESSON))]
    parts = [(name, whole.values[labels == name]) for name in names]
    return [smooth(*part, whole.rate_hz) for part in [(whole.name, whole.values), *parts]]


def faces() -> list[Motion]:
    """Lying still, with each side in turn facing up."""
    return [
        Motion(f"still, with {sign}{axis} up", np.tile(factor * row, (_SMOOTH_HZ, 1)), _SMOOTH_HZ)
        for axis, row in zip("xyz", np.eye(3), strict=True)
        for sign, factor in (("+", 1), ("-", -1))
    ]


def six_axes(motion: Floats) -> Floats:
    """The float32 rows that the modelled sensors take. A missing gyroscope reads zero."""
    padded = np.zeros((len(motion), 6), np.float32)
    padded[:, : motion.shape[1]] = motion
    return padded
