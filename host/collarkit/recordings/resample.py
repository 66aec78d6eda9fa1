"""Resampling a recording into the integer samples that a board's sensor would have given."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import ndimage

from collarkit_codegen.spec.model import Sampling
from collarkit_codegen.spec.operations import DPS, G

from ..arrays import Floats, Ints
from .recording import Recording

STEPS = np.array([G.steps] * 3 + [DPS.steps] * 3)  # integer steps per g or deg/s, for each axis
BLOCK_SAMPLES = 100_000
_MARGIN_SAMPLES = 200
_SAME_RATE = 0.005  # rates that differ by no more than this fraction need no resampling
_CUTOFF = 0.42  # as a fraction of the new rate; about where the sensors' own filters cut off


@dataclass(frozen=True)
class Run:
    """Evenly spaced samples with no gap."""

    samples: Ints  # int16 rows: thousandths of a g, tenths of a degree per second
    t_ms: Floats


def resample(recording: Recording, sampling: Sampling) -> list[Run]:
    """Resamples each stretch between gaps, and drops those that are shorter than a window."""
    clock = recording.clock
    runs = []
    for rows in clock.runs:
        t_ms, values = clock.t_ms[rows], recording.values[rows, : sampling.axes]
        if (t_ms[-1] - t_ms[0]) * sampling.rate_hz / 1000 + 2 >= sampling.window_samples:
            runs.append(_resample_run(t_ms, values, clock.period_ms, sampling.rate_hz))
    return [run for run in runs if len(run.t_ms) >= sampling.window_samples]


def _resample_run(t_ms: Floats, values: Floats, period_ms: float, rate_hz: int) -> Run:
    ticks = _ticks(t_ms, period_ms)
    span_ms = float(t_ms[-1] - t_ms[0])
    as_recorded = abs(int(ticks[-1]) * 1000 / span_ms / rate_hz - 1) <= _SAME_RATE
    count = int(ticks[-1] if as_recorded else span_ms * rate_hz / 1000 + 1e-6) + 1
    run = Run(np.empty((count, values.shape[1]), np.int16), np.empty(count))
    # Work in blocks to save memory. Each has a margin on both sides, long enough for the filters'
    # edge effects to die away.
    margin = round(_MARGIN_SAMPLES * max(1, 1000 / period_ms / rate_hz))
    for start in range(0, count, BLOCK_SAMPLES):
        new = np.arange(start, min(start + BLOCK_SAMPLES, count))
        new_ms = t_ms[0] + new * 1000 / rate_hz
        ends = new[[0, -1]].astype(ticks.dtype) if as_recorded else new_ms[[0, -1]]
        first, last = np.searchsorted(ticks if as_recorded else t_ms, ends)
        rows = slice(max(first - margin, 0), last + margin)
        every_tick = np.arange(ticks[rows][0], ticks[rows][-1] + 1)
        positions = [np.interp(new_ms, t_ms[rows], ticks[rows]) - every_tick[0]]
        run.t_ms[new] = np.interp(new, ticks[rows], t_ms[rows]) if as_recorded else new_ms
        for axis in range(values.shape[1]):
            wanted = new if as_recorded else every_tick
            signal: Floats = np.interp(wanted, ticks[rows], values[rows, axis])
            if not as_recorded:
                signal = _low_pass(signal, 1000 / period_ms, rate_hz)
                signal = ndimage.map_coordinates(signal, positions, order=3, mode="mirror")
            run.samples[new, axis] = np.clip(np.rint(signal * STEPS[axis]), -32768, 32767)
    return run


def _ticks(t_ms: Floats, period_ms: float) -> Ints:
    """The index of each sample on the sensor's clock. Lost samples leave holes in the numbering."""
    steps = np.diff(t_ms)
    steps /= period_ms
    ticks = np.zeros(len(t_ms), np.int32)
    ticks[1:] = np.maximum(np.rint(steps, out=steps), 1, out=steps)
    return np.cumsum(ticks, out=ticks)


def _low_pass(signal: Floats, old_hz: float, new_hz: int) -> Floats:
    """An anti-aliasing filter. It runs forwards and backwards, so it adds no delay."""
    if old_hz <= new_hz:
        return signal
    from scipy.signal import sosfiltfilt  # slow to import

    padding = min(len(signal) - 1, round(8 * old_hz / new_hz))
    return np.asarray(sosfiltfilt(_filter(old_hz, new_hz), signal, padtype="even", padlen=padding))


@cache
def _filter(old_hz: float, new_hz: int) -> Floats:
    from scipy.signal import butter

    return np.asarray(butter(6, _CUTOFF * new_hz, fs=old_hz, output="sos"))
