"""95 % confidence intervals for macro F1.

Neighbouring windows share their errors, and so do the windows of one animal. The error of a score
therefore comes from a jackknife over large parts: whole animals, or long stretches of one.
"""

import numpy as np
from scipy.special import stdtrit

from ..arrays import Ints
from .scores import confusion, macro_f1

PARTS = 10
Interval = tuple[float, float]


def counts_by_part(truth: Ints, predicted: Ints, classes: int) -> Ints:
    """A confusion matrix for each tenth of the windows. Each class is cut up in order of time."""
    part = np.zeros(len(truth), np.int64)
    for label in np.unique(truth):
        rows = np.flatnonzero(truth == label)
        part[rows] = np.arange(len(rows)) * PARTS // len(rows)
    return np.stack(
        [confusion(truth[part == n], predicted[part == n], classes) for n in range(PARTS)]
    )


def f1_interval(counts: Ints, windows_overlapping: float) -> Interval:
    """The interval for all of `counts`, which has the result of `counts_by_part` for each animal.

    It is the widest of three: between animals, between parts, and Wilson's interval for the number
    of separate windows. The last keeps a faultless score on little data from looking certain.
    """
    total = counts.sum(axis=(0, 1))
    value = float(macro_f1(total))
    half = max(_jackknife(counts.sum(axis=1)), _jackknife(counts.sum(axis=0)))
    z2 = 1.96**2 / max(total.sum() / windows_overlapping, 1)
    middle, spread = value + z2 / 2, np.sqrt(z2 * value * (1 - value) + z2**2 / 4)
    low = min(value - half, (middle - spread) / (1 + z2))
    high = max(value + half, (middle + spread) / (1 + z2))
    return round(float(max(low, 0)), 4), round(float(min(high, 1)), 4)


def _jackknife(parts: Ints) -> float:
    """Half the width of the interval, from the scores with each confusion matrix left out."""
    parts = parts[parts.any(axis=(1, 2))]
    if len(parts) < 2:
        return 0
    without = macro_f1(parts.sum(axis=0) - parts)
    return float(stdtrit(len(parts) - 1, 0.975) * without.std() * np.sqrt(len(parts) - 1))
