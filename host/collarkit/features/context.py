"""Features that are computed from other features, which are called their sources.

Each source has a value for every window of one gap-free run. Matches ck_context.c.
"""

import numpy as np

from ..arrays import Ints
from .arithmetic import clamp, length, log2


def averages(sources: Ints, windows: Ints) -> Ints:
    """The running average of each column, over the number of windows given for it.

    Each window depends on the one before, so time needs a Python loop. Doing all the columns in one
    call means that the loop runs only once.
    """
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
    """The source's size on a logarithmic scale."""
    return log2(np.abs(source) + 2)


def difference(one: Ints, two: Ints) -> Ints:
    return clamp(one - two)


def distance(*parts: Ints) -> Ints:
    """The distance between two vectors, given as x, y and z of one and then of the other."""
    return length(clamp(np.column_stack(parts[:3]) - np.column_stack(parts[3:])))
