"""Telling a collar on a shelf from one on a sleeping animal. Matches ck_stillness.c."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from collarkit_codegen.spec.model import Sampling

from ..arrays import Ints, Mask

_BLOCK_WINDOWS = 4096  # the windows overlap, so those of a whole day would not fit in memory


def still_windows(samples: Ints, sampling: Sampling, limit_mg: int) -> Mask:
    """For each window of one run, whether it is still."""
    length, step = sampling.window_samples, sampling.step_samples
    stride = _BLOCK_WINDOWS * step
    firsts = range(0, len(samples) - length + 1, stride)
    blocks = (samples[first : first + stride - step + length] for first in firsts)
    return np.concatenate([np.empty(0, bool), *(_still(b, sampling, limit_mg) for b in blocks)])


def _still(samples: Ints, sampling: Sampling, limit_mg: int) -> Mask:
    length, step = sampling.window_samples, sampling.step_samples
    starts = np.arange(0, len(samples) - length + 1, step)
    still, most_mg = np.ones(len(starts), bool), 1000 * sampling.accel_range_g
    for axis in range(3):
        values = samples[:, axis].clip(-most_mg, most_mg).astype(np.int64)
        sums, squares = (np.append(0, terms.cumsum()) for terms in (values, values**2))
        total, total_squares = (one[starts + length] - one[starts] for one in (sums, squares))
        still &= total_squares * length - total**2 <= (limit_mg * length) ** 2
        windows = sliding_window_view(values.astype(np.int16), length)[starts[still]]
        still[still] = (np.abs(windows - windows[:, :1]) <= 8 * limit_mg).all(axis=1)
    return still
