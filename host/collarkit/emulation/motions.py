"""Movements for an emulated sensor to play."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Floats, Mask

if TYPE_CHECKING:
    from ..recordings.recording import Recording

_LESSON = ("resting", "walking", "playing")
_CAT_HZ = 104
_SMOOTH_HZ = 100
_STILL_NOISE = (0.002,) * 3 + (0.15,) * 3  # g, and degrees a second


@dataclass(frozen=True)
class Motion:
    """Rows of three or six axes, in g and degrees a second.

    A slow recording is upsampled, with the same cubic spline that resampling uses. A modelled
    sensor interpolates linearly. At 16.5 Hz, that alone would cut the amplitude of a 5 Hz gait by a
    quarter, and a running dog would seem to walk.
    """

    name: str
    recorded: Floats
    recorded_hz: float
    rows: Mask | None = None  # those to play, if not all

    @property
    def _factor(self) -> int:
        return math.ceil(_SMOOTH_HZ / max(1, round(self.recorded_hz)))

    @property
    def rate_hz(self) -> float:
        return self.recorded_hz * self._factor

    @property
    def values(self) -> Floats:
        """They are made when asked for, since most of an emulator's motions are never played."""
        values = self.recorded if self.rows is None else self.recorded[self.rows]
        if self._factor == 1:
            return values
        from scipy.ndimage import zoom  # slow to import

        smooth = np.empty((len(values) * self._factor, values.shape[1]), values.dtype)
        for axis, column in zip(values.T, smooth.T, strict=True):
            zoom(axis, self._factor, column, mode="grid-wrap", grid_mode=True)
        return smooth


def motions(recording: Recording | None) -> list[Motion]:
    """The motions that the keys 0 to 9 choose. With no recording, they are a simulated cat's.

    The first is the whole recording with its gaps removed. Each other has one label's samples.
    """
    if recording:
        whole = Motion(recording.path.name, recording.values, recording.clock.rate_hz)
        parts = {name: recording.labels == n for n, name in enumerate(recording.label_names[:9])}
    else:
        from ..simulation.cat import simulate_cat  # slow to import

        cat = simulate_cat(0, 600, _CAT_HZ)
        whole = Motion("a simulated cat", cat.iloc[:, 1:7].to_numpy(), _CAT_HZ)
        labels = cat["label"].to_numpy()
        parts = {name: labels == name for name in (*_LESSON, *sorted(set(labels) - set(_LESSON)))}
    return [whole, *(replace(whole, name=name, rows=rows) for name, rows in parts.items())]


def faces() -> list[Motion]:
    """Lying still, with each side in turn facing up.

    There is a sensor's noise on every axis, since `doctor` takes an axis with none for a fault.
    """
    noise = np.random.default_rng(0).normal(0, _STILL_NOISE, (_SMOOTH_HZ, 6))
    noise -= noise.mean(axis=0)
    return [
        Motion(f"still, with {sign}{axis} up", factor * row + noise, _SMOOTH_HZ)
        for axis, row in zip("xyz", np.eye(3, 6), strict=True)
        for sign, factor in (("+", 1), ("-", -1))
    ]


def six_axes(motion: Floats) -> Floats:
    """The float32 rows that the modelled sensors take. A missing gyroscope reads zero."""
    if motion.shape[1] == 6:
        return np.ascontiguousarray(motion, np.float32)
    padded = np.zeros((len(motion), 6), np.float32)
    padded[:, : motion.shape[1]] = motion
    return padded
