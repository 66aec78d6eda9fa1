"""Features that are computed from other features, which are called their sources.

Each source has a value for every window of one gap-free run. Matches ck_context.c.
"""

from itertools import chain, repeat

import numpy as np

from ..arrays import Ints
from .arithmetic import clamp, length, log2


def averages(sources: Ints, windows: Ints) -> Ints:
    """The running average of each column, over the number of windows given for it.

    Each window depends on the one before, so time needs a Python loop. Doing all the columns in one
    call means that the loop runs only once.
    """
    # Floats take fewer calls than integers, and are exact for changes of up to 17 bits. The shares
    # are a shade too large, so that halves round away from zero.
    counts = np.minimum(windows, np.arange(1, windows.max() + 1)[:, None])
    shares = ((1 + 2**-20) / counts).astype(np.float32)
    result = sources.astype(np.float32)
    average = result[0]
    for row, share in zip(result[1:], chain(shares[1:], repeat(shares[-1])), strict=False):
        row -= average
        row *= share
        np.rint(row, row)
        row += average
        average = row
    return result.astype(sources.dtype)


def level(source: Ints) -> Ints:
    """The source's size on a logarithmic scale."""
    return log2(np.abs(source) + 2)


def difference(one: Ints, two: Ints) -> Ints:
    return clamp(one - two)


def distance(*parts: Ints) -> Ints:
    """The distance between two vectors, given as x, y and z of one and then of the other."""
    return length(clamp(np.column_stack(parts[:3]) - np.column_stack(parts[3:])))
