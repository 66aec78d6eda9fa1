"""Counting events, and running event models alongside the main model. Matches ck_watch.c."""

from dataclasses import dataclass

import numpy as np

from collarkit_codegen.spec.model import MAX_IMPULSE_MG, Impulses, Sampling

from ..arrays import Floats, Ints, Mask
from ..features.arithmetic import divide


@dataclass(frozen=True)
class Jolts:
    """How far the acceleration moves at each sample of some runs, laid end to end."""

    sampling: Sampling
    sizes_mg: Ints  # for each sample, the length of its change from the one before, rounded down
    firsts: Ints  # for each window, its first sample
    runs: Ints  # for each window, its run

    @classmethod
    def of(cls, runs: list[Ints], sampling: Sampling) -> "Jolts":
        limit_mg, nothing = 1000 * sampling.accel_range_g, np.empty(0, np.int64)
        sizes, firsts, at = [np.empty(0, np.int16)], [], 0
        for run in runs:
            squares = np.zeros(len(run), np.int32)
            for axis in range(3):  # one at a time, to limit the memory for a day's data
                change = np.diff(run[:, axis].clip(-limit_mg, limit_mg)).astype(np.int32)
                squares[1:] += change.clip(-MAX_IMPULSE_MG, MAX_IMPULSE_MG) ** 2
            sizes.append(np.sqrt(squares).astype(np.int16))
            last = len(run) - sampling.window_samples
            firsts.append(at + np.arange(0, last + 1, sampling.step_samples))
            at += len(run)
        numbers = np.repeat(np.arange(len(runs)), np.array(list(map(len, firsts)), np.int64))
        return cls(sampling, np.concatenate(sizes), np.concatenate([nothing, *firsts]), numbers)

    def within(self, flagged: Mask) -> tuple[Ints, Ints]:
        """The samples of these windows, each once, and the first of the windows that has each.

        A window's first sample is left out, since a board no longer has the one before it.
        """
        windows = np.flatnonzero(flagged)
        ends = self.firsts[windows] + self.sampling.window_samples
        counts = ends - np.maximum(self.firsts[windows] + 1, np.append(0, ends)[:-1])
        samples = np.arange(counts.sum()) + np.repeat(ends - counts.cumsum(), counts)
        return samples, np.repeat(windows, counts)

    def times_ms(self, samples: Ints, windows: Ints, start_ms: Ints) -> Floats:
        """When these samples of these windows came, given when every window starts."""
        since_ms = (samples - self.firsts[windows]) * 1000 / self.sampling.rate_hz
        return np.asarray(start_ms[windows] + since_ms)


@dataclass(frozen=True)
class Counted:
    """The events in some windows. The arrays have a row for each sharp sample."""

    jolts: Jolts
    samples: Ints
    windows: Ints  # the window in which a board finds it
    begins: Mask  # whether it begins an event
    time_samples: Ints  # what it adds to the event's time

    def __len__(self) -> int:
        return int(self.begins.sum())

    def spans_ms(self, start_ms: Ints) -> Floats:
        """A row of (start, end) for each event, given when every window starts."""
        t_ms = self.jolts.times_ms(self.samples, self.windows, start_ms)
        period_ms = 1000 / self.jolts.sampling.rate_hz
        return np.column_stack([t_ms[self.begins] - period_ms, t_ms[np.roll(self.begins, -1)]])

    def running(self, amounts: Ints | Mask) -> Ints:
        """The total of `begins` or `time_samples` after each window. It wraps as a board's does."""
        each = np.bincount(self.windows, amounts, minlength=len(self.jolts.firsts))
        return np.asarray(each.astype(np.int64).cumsum() % 32768)


def count_impulses(jolts: Jolts, flagged: Mask, impulses: Impulses) -> Counted:
    """Divides the flagged windows into separate events.

    The time runs from one sharp sample to the next, unless they are separate events and more than
    a window apart. So a fit of barking lasts from its first bark to its last.
    """
    samples, windows = jolts.within(flagged)
    sharp = jolts.sizes_mg[samples] >= impulses.size_mg
    samples, windows = samples[sharp], windows[sharp]
    pauses, after_gap = np.diff(samples, prepend=0), np.diff(jolts.runs[windows], prepend=-1) > 0
    begins = after_gap | (pauses > impulses.spacing_samples)
    apart = after_gap | begins & (pauses > jolts.sampling.window_samples)
    return Counted(jolts, samples, windows, begins, np.where(apart, 1, pauses))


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
