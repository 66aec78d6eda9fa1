"""Balancing the classes, so that common ones do not swamp rare ones.

Only training data is balanced. Held-out data keeps its real mix of classes.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..arrays import Ints

_MOST_WINDOWS = 9000  # over all classes. Windows overlap, so more would add little but time
_LEAST_TARGET = 600  # for each class


@dataclass(frozen=True)
class Balance:
    """Both methods thin out common classes. `resample` also adds synthetic windows to rare ones."""

    method: Literal["weights", "resample"] = "weights"
    target: int | None = None  # windows of each class


def chosen_rows(classes: Ints, balance: Balance, source: Ints | int = 0) -> tuple[Ints, int]:
    """Thins each class down to a target size. Returns the rows that are kept, and that target.

    `source` numbers the table that each row came from: the recordings, or an augmented copy. The
    rows kept are spread evenly over time and over those sources.
    """
    counts = np.unique(classes, return_counts=True)[1]
    target = max(_MOST_WINDOWS // len(counts), _LEAST_TARGET)
    if balance.method == "resample":
        target = min(target, round(counts.mean()))
    target = balance.target or target
    kept = []
    for label in np.unique(classes):
        parts = [np.flatnonzero((classes == label) & (source == one)) for one in np.unique(source)]
        remaining = target
        # Small sources go first, so that larger ones can take up any share that they leave unused.
        for done, rows in enumerate(sorted(parts, key=len)):
            count = min(len(rows), remaining // (len(parts) - done))
            kept.append(rows[np.arange(count) * len(rows) // max(count, 1)])
            remaining -= count
    return np.sort(np.concatenate(kept)), target


def filled_up(features: Ints, classes: Ints, target: int) -> tuple[Ints, Ints]:
    """Brings each class up to the target by SMOTE, which interpolates between similar windows."""
    from imblearn.over_sampling import SMOTE

    labels, counts = np.unique(classes, return_counts=True)
    short = (counts > 1) & (counts < target)
    if not short.any():
        return features, classes
    neighbours = min(5, int(counts[short].min()) - 1)
    smote = SMOTE(
        sampling_strategy=dict.fromkeys(labels[short], target),
        k_neighbors=neighbours,
        random_state=0,
    )
    # Standardise first, or the features with the biggest numbers would decide what is similar.
    spreads = features.std(axis=0).clip(1)
    made, classes = smote.fit_resample(features / spreads, classes)
    return np.rint(made * spreads).astype(np.int16), classes
