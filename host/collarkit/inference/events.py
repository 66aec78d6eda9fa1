"""Counting events, with their models beside the main one. The twin of ck_watch.c."""

import numpy as np

from collarkit_codegen.spec.model import Sampling

from ..arrays import Ints, Mask
from ..features.arithmetic import divide


def onsets(shown: Mask, fresh: Mask, sampling: Sampling) -> Mask:
    """The windows at which an event is counted: none that shows it overlaps them from before."""
    at = np.flatnonzero(shown)
    later = max((sampling.window_samples - 1) // sampling.step_samples, 1)
    apart = np.diff(at, prepend=-later - 1) > later
    counted = np.zeros(len(shown), bool)
    counted[at] = apart | (np.diff(np.cumsum(fresh)[at], prepend=-1) > 0)
    return counted


def slowed(samples: Ints, ratio: int) -> Ints:
    """The mean of each `ratio` samples."""
    if ratio == 1:
        return samples
    groups = samples[: len(samples) // ratio * ratio].reshape(-1, ratio, samples.shape[1])
    means = np.empty((len(groups), samples.shape[1]), np.int16)
    for axis in range(samples.shape[1]):  # one at a time, since a day's working is large
        means[:, axis] = divide(groups[..., axis].sum(axis=1, dtype=np.int32), ratio)
    return means


def checks(rows: Ints) -> Ints:
    """After each row, a check of every number so far."""
    powers = np.array([pow(31, n, 32768) for n in range(rows.shape[1], -1, -1)])
    check, result = 0, []
    for part in (rows.astype(np.int64) @ powers[1:]).tolist():
        result.append(check := (check * int(powers[0]) + part) % 32768)
    return np.array(result, np.int64)
