"""Counting events, and running event models alongside the main model. Matches ck_watch.c."""

import numpy as np

from collarkit_codegen.spec.model import Sampling

from ..arrays import Ints, Mask
from ..features.arithmetic import divide


def onsets(flagged: Mask, after_gap: Mask, sampling: Sampling) -> Mask:
    """The windows at which an event is counted.

    Several overlapping windows see the same event, so a flagged window counts only if no earlier
    flagged window overlaps it.
    """
    at = np.flatnonzero(flagged)
    overlapping = max((sampling.window_samples - 1) // sampling.step_samples, 1)
    apart = np.diff(at, prepend=-overlapping - 1) > overlapping
    counted = np.zeros(len(flagged), bool)
    counted[at] = apart | (np.diff(np.cumsum(after_gap)[at], prepend=-1) > 0)
    return counted


def slowed(samples: Ints, ratio: int) -> Ints:
    """Downsamples by taking the mean of each group of `ratio` samples."""
    if ratio == 1:
        return samples
    groups = samples[: len(samples) // ratio * ratio].reshape(-1, ratio, samples.shape[1])
    means = np.empty((len(groups), samples.shape[1]), np.int16)
    for axis in range(samples.shape[1]):  # one at a time, to limit the memory for a day's data
        means[:, axis] = divide(groups[..., axis].sum(axis=1, dtype=np.int32), ratio)
    return means


def checks(rows: Ints) -> Ints:
    """For each row, a running checksum of every number up to the end of that row.

    A board keeps the same checksum of an event model's results, so that `verify` can compare them.
    """
    powers = np.array([pow(31, n, 32768) for n in range(rows.shape[1], -1, -1)])
    check, result = 0, []
    for part in (rows.astype(np.int64) @ powers[1:]).tolist():
        result.append(check := (check * int(powers[0]) + part) % 32768)
    return np.array(result, np.int64)
