"""The files that release 0.1.0 wrote, and its answers. tests/released/README.md describes them."""

import gzip
import json
from pathlib import Path

import numpy as np
import pandas as pd

FILES = Path(__file__).parents[1] / "released" / "0.1.0"
MOTION_HZ = 104
# Seconds, how far the head hangs in degrees, beats a second, and their size in g.
_BOUTS = [
    (11, 10, 0.5, 0.004),
    (6, 15, 1.9, 0.17),
    (5, 10, 3.1, 0.6),
    (6, 45, 2.8, 0.04),
    (6, 35, 2.2, 0.08),
    (6, 10, 3.1, 0.8),
]
_BARKS_S = (1.5, 1.8, 14, 25, 25.3, 31)


def content(name):
    """The file's bytes. A large one is kept gzipped."""
    if (FILES / name).exists():
        return (FILES / name).read_bytes()
    return gzip.decompress((FILES / f"{name}.gz").read_bytes())


def copy(name, folder="."):
    """Tests open a copy, because opening may upgrade it."""
    path = Path(folder, Path(name).name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content(name))
    return path


def answer(name):
    return json.loads(content(name))


def eeprom(name):
    return np.frombuffer(bytes.fromhex(content(f"uno/{name}").decode()), np.uint8)


def motion():
    """The 40 s that the release gave its answers for. So this must never change."""
    seconds, *plan = zip(*_BOUTS, strict=True)
    pitch_deg, beat_hz, size_g = np.repeat(plan, np.multiply(seconds, MOTION_HZ), axis=1)[..., None]
    index = np.arange(len(size_g))[:, None]
    t_s, pitch = index / MOTION_HZ, np.radians(pitch_deg)
    beat = np.sin(2 * np.pi * beat_hz * t_s * [1, 0.5, 1, 0.5, 1, 0.5] + np.arange(6))
    noise = (index * index * [31, 37, 41, 43, 47, 53] % 1009) / 1009 - 0.5
    values = (size_g * beat + (0.01 + size_g / 2) * noise) * [0.7, 0.4, 1, 150, 200, 100]
    values[:, [0, 2]] += np.hstack([-np.sin(pitch), np.cos(pitch)])
    for start_s in _BARKS_S:
        since_s = (t_s - start_s).clip(0)
        values += np.sin(60 * since_s) * np.exp(-since_s / 0.07) * [0.45, 0, 0.3, 0, 60, 0]
    frame = pd.DataFrame(values.round(3), columns=["ax", "ay", "az", "gx", "gy", "gz"])
    frame.insert(0, "t_ms", index[:, 0] * 1000 // MOTION_HZ)
    return frame


def save_motion(path):
    """With a gap, after which a model's smoothing, rules and context start again."""
    frame = motion()
    frame[frame["t_ms"] // 1000 != 19].to_csv(path, index=False)
    return path
