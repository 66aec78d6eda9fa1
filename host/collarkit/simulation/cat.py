"""A simulated cat: bouts of five behaviours, as a six-axis sensor on its collar would feel them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from collarkit_codegen.spec.operations import AXES

from ..arrays import Floats


@dataclass(frozen=True)
class Behaviour:
    """How a typical cat moves during one behaviour. The beat is its rhythm, such as its steps."""

    bout_s: float  # its mean duration
    pitch_deg: float  # how far the head hangs
    beat_hz: float
    beat_g: tuple[float, float, float]  # forwards, sideways, upwards
    sway_deg: float  # how far the body rocks
    jostle_g: float  # movement with no rhythm


BEHAVIOURS = {
    "resting": Behaviour(40, 10, 0.5, (0.002, 0.002, 0.006), 0.3, 0.004),
    "walking": Behaviour(20, 15, 1.9, (0.12, 0.07, 0.18), 4, 0.04),
    "eating": Behaviour(25, 45, 2.8, (0.06, 0.02, 0.04), 1.5, 0.03),
    "grooming": Behaviour(25, 35, 2.2, (0.08, 0.08, 0.05), 3, 0.04),
    "playing": Behaviour(12, 10, 3.1, (0.45, 0.25, 0.55), 9, 0.30),
}


def simulate_cat(seed: int, seconds: float, rate_hz: float = 52) -> pd.DataFrame:
    """A labelled recording. Each seed is another cat, with its own gait, collar fit and sensor."""
    rng = np.random.default_rng(seed)
    count = round(seconds * rate_hz)
    labels, plan = _plan(rng, count, rate_hz)
    pitch_deg, roll_deg, beat_hz, sway_deg, jostle_g = plan[:, :5].T
    beat_g = plan[:, 5:]

    def wander(smooth_s: float) -> Floats:
        """Three columns of smooth noise, with a standard deviation of 1."""
        noise = gaussian_filter1d(rng.normal(size=(count, 3)), smooth_s * rate_hz, axis=0)
        return np.asarray(noise / noise.std())

    phase = 2 * np.pi * np.cumsum(beat_hz * (1 + 0.08 * wander(1)[:, 0])) / rate_hz
    # The body rolls once for every two steps.
    beat = np.stack([np.sin(phase + 1), np.sin(phase / 2), np.sin(phase)], axis=1)
    angles = sway_deg[:, None] * (beat[:, [1, 0, 1]] + 1.5 * wander(0.4))
    angles += np.stack([roll_deg, pitch_deg, np.zeros(count)], axis=1)
    collar = Rotation.from_rotvec(rng.normal(0, 10, 3), degrees=True)
    pose = Rotation.from_euler("xyz", angles, degrees=True) * collar

    felt_g = beat_g * beat + jostle_g[:, None] * wander(0.03) + [0, 0, 1]
    accel = pose.inv().apply(felt_g) * rng.normal(1, 0.02, 3) + rng.normal(0, 0.02, 3)
    turning = (pose[:-1].inv() * pose[1:]).as_rotvec(degrees=True) * rate_hz
    gyro = np.vstack([turning, turning[-1:]]) + rng.normal(0, 1, 3)
    noise = rng.normal(size=(count, 6)) * ([0.004] * 3 + [0.3] * 3)
    frame = pd.DataFrame(np.hstack([accel, gyro]) + noise, columns=list(AXES)).round(3)
    frame.insert(0, "t_ms", np.rint(np.arange(count) * 1000 / rate_hz).astype(int))
    return frame.assign(label=labels)


def _plan(rng: np.random.Generator, count: int, rate_hz: float) -> tuple[list[str], Floats]:
    """Each sample's label, and its row of pitch, roll, beat_hz, sway, jostle and three beat_g."""
    pace, vigour = rng.lognormal(0, [0.12, 0.2])
    labels: list[str] = []
    rows: list[list[float]] = []
    while len(labels) < count:
        for name in rng.permutation(list(BEHAVIOURS)).tolist():
            usual = BEHAVIOURS[name]
            effort = vigour * rng.lognormal(0, 0.25)
            posture = [usual.pitch_deg + rng.normal(0, 8), rng.normal(0, 10)]
            sizes = effort * np.array([usual.sway_deg, usual.jostle_g, *usual.beat_g])
            length = round(usual.bout_s * rng.uniform(0.5, 1.5) * rate_hz)
            labels += [name] * length
            rows += [[*posture, usual.beat_hz * pace * rng.lognormal(0, 0.08), *sizes]] * length
    # One behaviour blends into the next.
    return labels[:count], gaussian_filter1d(np.array(rows[:count]), 0.3 * rate_hz, axis=0)
