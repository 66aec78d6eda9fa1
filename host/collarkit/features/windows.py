"""A recording cut into windows, each with its times, features and group size."""

from dataclasses import dataclass

import numpy as np

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.catalogue import Feature
from collarkit_codegen.spec.model import Sampling

from ..arrays import Floats, Ints, Mask
from ..recordings.recording import Recording
from ..recordings.resample import Run, resample
from .measure import measure


@dataclass(frozen=True)
class Windows:
    """The windows of one recording. Each array has a row for each window."""

    start_ms: Ints
    end_ms: Ints
    features: Ints
    after_gap: Mask  # marks the first window of the recording, and the first after each gap
    first_row: Ints  # the row of the recording at which it starts
    group_size: Ints  # how many recorded samples fall in it, before resampling
    in_bounds: Mask  # whether that is about as many as expected

    def __len__(self) -> int:
        return len(self.start_ms)

    def majority(self, sample_classes: Ints) -> Ints:
        """The commonest class in each window, where "unlabelled" (-1) counts as a class."""
        best, most = np.full(len(self), -1), np.zeros(len(self), np.int64)
        for candidate in np.unique(sample_classes):
            before = np.append(0, np.cumsum(sample_classes == candidate))
            count = before[self.first_row + self.group_size] - before[self.first_row]
            best[count > most] = candidate
            most = np.maximum(most, count)
        return best


def cut_windows(recording: Recording, sampling: Sampling, features: list[Feature]) -> Windows:
    return cut_runs(recording, resample(recording, sampling), sampling, features)


def cut_runs(
    recording: Recording,
    runs: list[Run],
    sampling: Sampling,
    features: list[Feature],
    gate_mg: int | None = None,
) -> Windows:
    """Like `cut_windows`, for runs that are already resampled. Each must fill a window."""
    tables: list[Ints] = [np.empty((0, len(features)), np.int16)]
    starts: list[Floats] = [np.empty(0)]
    after_gap: list[bool] = []
    for run in runs:
        tables.append(measure(run.samples, sampling, features, gate_mg))
        after_gap += [True] + [False] * (len(tables[-1]) - 1)
        starts.append(run.t_ms[:: sampling.step_samples][: len(tables[-1])])
    period_ms = 1000 / sampling.rate_hz
    length_ms = sampling.window_samples * period_ms
    start_ms = np.concatenate(starts)

    # Half a sample early, so that rounding never decides which window a sample falls in.
    clock = recording.clock
    from_ms = start_ms - min(period_ms, clock.period_ms) / 2
    first_row, end_row = np.searchsorted(clock.t_ms, [from_ms, from_ms + length_ms])
    received = end_row - first_row
    expected = length_ms / clock.period_ms
    low, high = (expected * percent / 100 for percent in sampling.group_size_percent)
    return Windows(
        start_ms=np.rint(start_ms).astype(np.int64),
        end_ms=np.rint(start_ms).astype(np.int64) + round(length_ms),
        features=np.concatenate(tables),
        after_gap=np.array(after_gap, bool),
        first_row=first_row,
        group_size=received,
        in_bounds=(received >= np.floor(low)) & (received <= np.ceil(high)),
    )


def too_short(what: object, sampling: Sampling) -> CollarError:
    seconds = sampling.window_samples / sampling.rate_hz
    return CollarError(
        f"{what} never runs for {seconds:.3g} s without a gap, which is one window. "
        "Use a longer recording."
    )
