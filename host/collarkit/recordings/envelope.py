"""Reducing a signal for drawing. Each pixel column keeps its minimum and maximum, so peaks show."""

import numpy as np

from ..arrays import Floats


def envelope(t_ms: Floats, values: Floats, edges_ms: Floats) -> tuple[Floats, Floats]:
    """The lowest and the highest value of each channel between each pair of neighbouring edges.

    Both arrays have a row for each interval, which is NaN if the interval has no sample.
    """
    rows = np.searchsorted(t_ms, edges_ms)
    filled = rows[1:] > rows[:-1]
    low, high = np.full((2, len(filled), values.shape[1]), np.nan, np.float32)
    if filled.any():
        within, starts = values[rows[0] : rows[-1]], rows[:-1][filled] - rows[0]
        low[filled] = np.minimum.reduceat(within, starts)
        high[filled] = np.maximum.reduceat(within, starts)
    return low, high
