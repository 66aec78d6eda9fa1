"""A simulated dog that barks. It also has head shakes and collar tugs, which are as sharp as barks.

The waveforms are guesses, since no recording of real barks was available.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from collarkit_codegen.spec.operations import AXES

from ..arrays import Floats

_GAITS = {"resting": (0.4, 0.004), "walking": (1.8, 0.09), "trotting": (2.7, 0.2)}  # Hz, g
_BURSTS = ("bark", "bark", "shake", "adjustment")


def simulate_dog(
    seed: int, seconds: float, rate_hz: float = 104, fit: float = 1, every_s: float | None = None
) -> pd.DataFrame:
    """A labelled recording. `fit` scales how much of each burst reaches the sensor.

    Barks come alone or in fits, each with its own label. With `every_s`, the dog instead lies
    still, and does nothing but bark at that pace.
    """
    rng = np.random.default_rng(seed)
    count = round(seconds * rate_hz)
    labels, motion = _gaits(rng, count, rate_hz, [1, 0, 0] if every_s else [0.55, 0.35, 0.1])
    fit *= rng.lognormal(0, 0.15)
    for at_s, name in _bursts(rng, seconds, every_s):
        at = round(at_s * rate_hz)
        burst = _MAKERS[name](rng, rate_hz) * rng.lognormal(0, 0.35)
        motion[at : at + len(burst)] += burst * ([fit] * 3 + [1] * 3)
        labels[at : at + len(burst)] = name
    motion[:, 2] += 1
    collar = Rotation.from_rotvec(rng.normal(0, 25, 3), degrees=True)
    felt = collar.apply(motion.reshape(-1, 3)).reshape(-1, 6)
    noise = rng.normal(size=(count, 6)) * ([0.003] * 3 + [0.3] * 3)
    frame = pd.DataFrame(felt + noise, columns=list(AXES)).round(3)
    frame.insert(0, "t_ms", np.rint(np.arange(count) * 1000 / rate_hz).astype(int))
    return frame.assign(label=labels)


def _bursts(
    rng: np.random.Generator, seconds: float, every_s: float | None
) -> Iterator[tuple[float, str]]:
    """The time and name of each burst."""
    at_s = 5.0
    while at_s < seconds - 5:
        name = "bark" if every_s else str(rng.choice(_BURSTS))
        yield at_s, name
        if name == "bark" and not every_s:
            pause_s = rng.uniform(0.45, 1)
            for _ in range(rng.choice([0, 0, 1, 3, 9])):
                if (at_s := at_s + pause_s) < seconds - 5:
                    yield at_s, name
        at_s += every_s or rng.uniform(7, 21)


def _wander(rng: np.random.Generator, count: int, smooth_samples: float) -> Floats:
    """Six columns of smooth noise, with a standard deviation of 1."""
    noise = gaussian_filter1d(rng.normal(size=(count, 6)), smooth_samples, axis=0)
    return np.asarray(noise / noise.std())


def _gaits(
    rng: np.random.Generator, count: int, rate_hz: float, shares: list[float]
) -> tuple[np.ndarray[tuple[int], np.dtype[np.object_]], Floats]:
    """Each sample's label and motion, for bouts of resting, walking and trotting."""
    labels, plan = np.empty(count, object), np.empty((count, 2))
    at = 0
    while at < count:
        name = str(rng.choice(list(_GAITS), p=shares))
        bout = slice(at, at := at + round(rng.uniform(10, 40) * rate_hz))
        labels[bout], plan[bout] = name, np.multiply(_GAITS[name], rng.lognormal(0, [0.1, 0.2]))
    beat_hz, size_g = gaussian_filter1d(plan, 0.4 * rate_hz, axis=0).T
    phase = 2 * np.pi * np.cumsum(beat_hz)[:, None] / rate_hz
    beat = np.sin(phase * [1, 0.5, 1, 0.5, 1, 0.5] + np.arange(6))
    sizes = size_g[:, None] * [0.6, 0.4, 1, 150, 120, 100]
    return labels, sizes * (beat + 0.25 * _wander(rng, count, 0.04 * rate_hz))


def _bark(rng: np.random.Generator, rate_hz: float) -> Floats:
    """A thrust forwards and up, with a nod."""
    t_s = np.arange(round(rng.uniform(0.2, 0.35) * rate_hz)) / rate_hz
    thrust = np.sin(2 * np.pi * rng.uniform(7, 12) * t_s) * np.exp(-t_s / 0.07)
    return np.outer(
        thrust, np.array([0.3, 0, 0.2, 0, 45, 0]) + rng.normal(0, [0.06] * 3 + [12] * 3)
    )


def _shake(rng: np.random.Generator, rate_hz: float) -> Floats:
    """The head rolls to and fro."""
    t_s = np.arange(round(rng.uniform(0.5, 1.6) * rate_hz)) / rate_hz
    phase, swell = 2 * np.pi * rng.uniform(4, 6.5) * t_s, np.hanning(len(t_s))[:, None]
    waves = np.column_stack(
        [np.sin(2 * phase), np.cos(phase), np.cos(2 * phase), *[np.sin(phase)] * 3]
    )
    return np.asarray(swell * waves * [0.1, 0.7, 0.3, 350, 30, 80])


def _adjustment(rng: np.random.Generator, rate_hz: float) -> Floats:
    """Someone tugs the collar, with no rhythm."""
    count = round(rng.uniform(0.4, 2) * rate_hz)
    tugs = np.abs(_wander(rng, count, 0.1 * rate_hz)[:, :1]) * np.hanning(count)[:, None]
    return np.asarray(tugs * _wander(rng, count, 0.02 * rate_hz) * ([0.15] * 3 + [35] * 3))


_MAKERS = {"bark": _bark, "shake": _shake, "adjustment": _adjustment}
