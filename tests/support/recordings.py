"""Small made-up recordings."""

from pathlib import Path

import numpy as np
import pandas as pd

REST, WALK, RUN = ("rest", 20, 0), ("walk", 20, 0.3), ("run", 20, 0.9)


def shaking(bouts, rate_hz=26, seed=0, gyro=False):
    """Bouts of (label, seconds, size in g): a 2 Hz shake along gravity, with a little noise."""
    rng = np.random.default_rng(seed)
    counts = [round(seconds * rate_hz) for _, seconds, _ in bouts]
    t_s = np.arange(sum(counts)) / rate_hz
    axes = ["ax", "ay", "az", "gx", "gy", "gz"][: 6 if gyro else 3]
    frame = pd.DataFrame(rng.normal(0, 0.005, (len(t_s), len(axes))), columns=axes)
    frame["az"] += 1 + np.repeat([size for *_, size in bouts], counts) * np.sin(4 * np.pi * t_s)
    frame.insert(0, "t_ms", np.rint(t_s * 1000).astype(int))
    return frame.round(4).assign(label=np.repeat([label for label, *_ in bouts], counts))


def save(frame, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    frame.to_csv(path, index=False)
    return path


def record(files, **options):
    """Writes a recording in the working folder for each entry of {file name: bouts}."""
    return [
        save(shaking(bouts, seed=seed, **options), Path(name))
        for seed, (name, bouts) in enumerate(files.items())
    ]
