"""The samples of a library's self-test.

A table of samples would not fit a small board. So each trial's samples are made from one short
wave, which is scaled and read at a different speed. `self_test.c.jinja` makes the same samples.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...spec.model import Model

# One turn of a sine, with a roughness that gives the jerk and the spectrum something to measure.
WAVE = [round(80 * np.sin(np.pi * at / 32)) + at * at * 7 % 41 - 20 for at in range(64)]
AXIS_LAG = 11  # how much further along the wave each axis is than the one before
GAIN_ONE = 8

_RESTS_MG = ((0, 0, 1000), (700, -100, 700), (-200, 950, -200), (-600, -600, -500), (990, 0, -100))
# From perfectly still to 30 g and 3,000 degrees a second, which is beyond every sensor's range.
_GAINS = (0, 1, 3, 8, 20, 50, 130, 250, 500, 2400)
_STRIDES = (1, 3, 7, 13, 29)
_STEPS = 4  # beyond the first window, so that smoothing and running averages take part


@dataclass(frozen=True)
class Trial:
    """One run of samples, which follows a gap."""

    rest_mg: tuple[int, int, int]  # the acceleration that the wave is added to
    gains: tuple[int, int]  # for the first window, and after it
    stride: int  # how far along the wave each sample is from the one before

    def samples(self, model: Model) -> NDArray[np.int16]:
        axes = model.sensor.axes
        at = np.arange(trial_samples(model))[:, None]
        gain = np.where(at < model.sensor.window_samples, *self.gains)
        along = (at * self.stride + AXIS_LAG * np.arange(axes)) % len(WAVE)
        swing = np.trunc(np.array(WAVE)[along] * gain / GAIN_ONE)
        return np.asarray(swing + [*self.rest_mg, 0, 0, 0][:axes], np.int16)


@dataclass(frozen=True)
class Known:
    """A trial, and what the computer makes of it."""

    trial: Trial
    label: int  # of the last window
    confidence: int  # likewise
    checksum: int  # of every number that is reported for every window


def trial_samples(model: Model) -> int:
    """The length of every trial, which gives the model and each event model several windows."""
    every = [model.sensor, *(other.sampling for other in model.beside)]
    longest = max(one.window_samples + _STEPS * one.step_samples for one in every)
    return longest + model.sensor.step_samples  # the main model reports on the others a step later


def candidate_trials() -> list[Trial]:
    """Every gain at every speed, after a different gain, with the sensor lying in various ways."""
    return [
        Trial(_RESTS_MG[(size + speed) % len(_RESTS_MG)], (_GAINS[size - 1 - speed], gain), stride)
        for speed, stride in enumerate(_STRIDES)
        for size, gain in enumerate(_GAINS)
    ]
