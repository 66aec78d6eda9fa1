"""Resampling a recording into the integer samples that a board's sensor would have given.

A sensor's filter is gentle, and the firmware then only averages its readings. So some quick
movement folds down into a board's samples, and training has to see that too. A recording that is
already at the model's rate is taken to be a board's own samples, and is left as it is. The
exception is 25 Hz, which other loggers use and the collar's sensor does not have.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import ndimage

from collarkit_codegen.spec.model import Sampling
from collarkit_codegen.spec.operations import DPS, G

from ..arrays import Floats, Ints
from .recording import Recording
from .threads import for_each

STEPS = np.array([G.steps] * 3 + [DPS.steps] * 3)  # integer steps per g or deg/s, for each axis
BLOCK_SAMPLES = 100_000
_MARGIN_SAMPLES = 200
SAME_RATE = 0.005  # rates that differ by no more than this fraction need no resampling
_OTHER_LOGGERS_HZ = 25
_SHARP_CUTOFF = 0.42  # as a fraction of the new rate
_FILTER_REACH_S, _LEAST_REACH_SAMPLES = 0.2, 8  # on each side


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
            runs.append(_resample_run(t_ms, values, clock.period_ms, sampling))
    return [run for run in runs if len(run.t_ms) >= sampling.window_samples]


def _resample_run(t_ms: Floats, values: Floats, period_ms: float, sampling: Sampling) -> Run:
    ticks, rate_hz = _ticks(t_ms, period_ms), sampling.rate_hz
    span_ms = float(t_ms[-1] - t_ms[0])
    as_recorded = abs(int(ticks[-1]) * 1000 / span_ms / rate_hz - 1) <= SAME_RATE
    count = int(ticks[-1] if as_recorded else span_ms * rate_hz / 1000 + 1e-6) + 1
    run = Run(np.empty((count, values.shape[1]), np.int16), np.empty(count))
    # Work in blocks to save memory. Each has a margin on both sides, long enough for the filters'
    # edge effects to die away.
    margin = round(_MARGIN_SAMPLES * max(1, 1000 / period_ms / rate_hz))

    def fill(start: int) -> None:
        new = np.arange(start, min(start + BLOCK_SAMPLES, count))
        own = slice(start, start + len(new))
        new_ms = t_ms[0] + new * 1000 / rate_hz
        ends = new[[0, -1]].astype(ticks.dtype) if as_recorded else new_ms[[0, -1]]
        first, last = np.searchsorted(ticks if as_recorded else t_ms, ends)
        rows = slice(max(first - margin, 0), last + margin)
        every_tick = np.arange(ticks[rows][0], ticks[rows][-1] + 1)
        positions = np.interp(new_ms, t_ms[rows], ticks[rows])[None] - every_tick[0]
        run.t_ms[own] = np.interp(new, ticks[rows], t_ms[rows]) if as_recorded else new_ms
        for axis in range(values.shape[1]):
            signal: Floats = values[rows, axis].astype(float)
            if len(signal) < len(every_tick):  # some samples were lost
                signal = np.interp(every_tick, ticks[rows], signal)
            if not as_recorded or (sampling.filter_hz and rate_hz == _OTHER_LOGGERS_HZ):
                signal = _filtered(signal, 1000 / period_ms, sampling)
            if as_recorded:
                signal = signal[new - every_tick[0]]
            else:
                signal = ndimage.map_coordinates(signal, positions, order=3, mode="mirror")
            run.samples[own, axis] = np.clip(np.rint(signal * STEPS[axis]), -32768, 32767)

    for_each(fill, range(0, count, BLOCK_SAMPLES))
    return run


def _ticks(t_ms: Floats, period_ms: float) -> Ints:
    """The index of each sample on the sensor's clock. Lost samples leave holes in the numbering."""
    steps = np.diff(t_ms)
    steps /= period_ms
    ticks = np.zeros(len(t_ms), np.int32)
    ticks[1:] = np.maximum(np.rint(steps, out=steps), 1, out=steps)
    return np.cumsum(ticks, out=ticks)


def _filtered(signal: Floats, old_hz: float, sampling: Sampling) -> Floats:
    """Neither filter adds any delay."""
    if sampling.filter_hz:
        taps = _sensor_taps(old_hz, sampling.rate_hz, sampling.filter_hz)
        return np.asarray(ndimage.convolve1d(signal, taps, mode="mirror"))
    if old_hz <= sampling.rate_hz:
        return signal
    from scipy.signal import sosfiltfilt  # slow to import

    padding = min(len(signal) - 1, round(8 * old_hz / sampling.rate_hz))
    sections = _sharp_filter(old_hz, sampling.rate_hz)
    return np.asarray(sosfiltfilt(sections, signal, padtype="even", padlen=padding))


@cache
def _sensor_taps(old_hz: float, new_hz: int, filter_hz: int) -> Floats:
    """A one-pole filter, and the mean of the readings that the drivers take for each sample."""
    reach = max(round(_FILTER_REACH_S * old_hz), _LEAST_REACH_SAMPLES)
    hz = np.fft.rfftfreq(2 * reach + 1, 1 / old_hz)
    readings = 4 if new_hz < 20 else 2 if new_hz < 40 else 1
    offsets_s = (np.arange(readings) - (readings - 1) / 2) / (readings * new_hz)
    gains = np.cos(2 * np.pi * np.outer(hz, offsets_s)).mean(axis=1) / np.hypot(1, hz / filter_hz)
    return np.fft.fftshift(np.fft.irfft(gains, 2 * reach + 1))


@cache
def _sharp_filter(old_hz: float, new_hz: int) -> Floats:
    from scipy.signal import butter

    return np.asarray(butter(6, _SHARP_CUTOFF * new_hz, fs=old_hz, output="sos"))
