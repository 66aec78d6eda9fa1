"""The twin of ck_context.c. Each source has a value for every window of one run."""

import numpy as np

from ..arrays import Ints
from .arithmetic import clamp, length, log2


def averages(sources: Ints, windows: Ints) -> Ints:
    """A column for each average. They go together, since each window must wait for the last."""
    result = np.empty_like(sources)
    average, longest = sources[0], int(windows.max())
    for index, values in enumerate(sources):
        if index < longest:
            count = np.minimum(windows, index + 1)
            twice = 2 * count
        change = values - average
        average = result[index] = average + (2 * change + count - (change < 0)) // twice
    return result


def level(source: Ints) -> Ints:
    return log2(np.abs(source) + 2)


def difference(one: Ints, two: Ints) -> Ints:
    return clamp(one - two)


def distance(*parts: Ints) -> Ints:
    return length(clamp(np.column_stack(parts[:3]) - np.column_stack(parts[3:])))
