"""Repairing time stamps.

A sensor ticks evenly, but a logger stamps each sample when it arrives, often in batches. A sample
can only arrive late. So measure each one's lateness against an even clock: delays that are caught
up again are peaks in it, and lost samples are steps that never come down. Shaving off the peaks
leaves the sensor's own clock, with its real holes.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import ndimage

from ..arrays import Floats

CATCH_UP_MS = 3000  # a longer delay counts as a loss
GAP_MS = 250  # a longer loss, of at least two samples, is a gap; a shorter one is interpolated
_HOLE_MS = 40  # a shorter loss cannot be told from jitter


@dataclass(frozen=True)
class Clock:
    """The repaired time of each sample, and where the gaps are."""

    t_ms: Floats  # measured from the first sample
    period_ms: float
    runs: list[slice]  # the rows of each stretch between gaps
    first_ms: float = 0  # the repaired time of the first sample, on the original stamps' scale

    @property
    def rate_hz(self) -> float:
        return 1000 / self.period_ms


def even_clock(samples: int, rate_hz: float) -> Clock:
    return Clock(np.arange(samples) * 1000 / rate_hz, 1000 / rate_hz, [slice(0, samples)])


def repair_clock(stamps_ms: Floats) -> Clock:
    """Recovers the sensor's clock. The stamps must never decrease, nor all be equal."""
    rough_ms = _rough_period_ms(np.diff(stamps_ms))
    t_ms = _without_jitter(stamps_ms, rough_ms)
    period_ms = _usual_step_ms(t_ms) or rough_ms
    if period_ms != rough_ms:  # again, now that the period is better known
        del t_ms
        t_ms = _without_jitter(stamps_ms, period_ms)
        period_ms = _usual_step_ms(t_ms) or period_ms
    return clock_of(t_ms, period_ms, float(stamps_ms[0]))


def clock_of(t_ms: Floats, period_ms: float, zero_ms: float = 0) -> Clock:
    """Finds the gaps in times that need no repair, and count from `zero_ms`. Overwrites them."""
    gaps = np.flatnonzero(np.diff(t_ms) > max(period_ms + GAP_MS, 2.5 * period_ms)) + 1
    runs = [slice(start, stop) for start, stop in pairwise([0, *gaps.tolist(), len(t_ms)])]
    first_ms = float(t_ms[0])
    t_ms -= first_ms
    return Clock(t_ms, period_ms, runs, zero_ms + first_ms)


def _usual_step_ms(t_ms: Floats) -> float:
    return float(np.median(np.diff(t_ms), overwrite_input=True))


def _rough_period_ms(steps_ms: Floats) -> float:
    """A first estimate of the sample period, from the steps between the raw stamps."""
    usual = float(np.median(steps_ms))
    regular = (steps_ms >= usual * 0.75) & (steps_ms <= usual * 1.25)
    # Trust the regular steps only if they last for half a second at a time on average. Samples
    # within a batch are evenly spaced too, but never for that long.
    if usual * regular.sum() / (1 + (~regular).sum()) >= 500:
        return float(steps_ms[regular].mean())
    if not usual and (period_ms := _batch_period_ms(steps_ms)):
        return period_ms
    unbroken = steps_ms[steps_ms <= CATCH_UP_MS / 2]
    return float(unbroken.mean() if unbroken.any() else steps_ms.mean())


def _batch_period_ms(steps_ms: Floats) -> float:
    """The sample period, where all the samples of a batch have the same stamp.

    Only complete batches count. One at either end, or next to a gap, may be missing samples.
    """
    changes = np.flatnonzero(steps_ms)
    unbroken = steps_ms[changes] <= CATCH_UP_MS / 2
    whole = unbroken[:-1] & unbroken[1:]
    return float(steps_ms[changes[1:]][whole].sum() / max(int(np.diff(changes)[whole].sum()), 1))


def spread_whole_seconds(stamps_ms: Floats) -> None:
    """Restores, in place, the fractions of stamps that were truncated to whole seconds.

    Truncation makes a stamp early, and `repair_clock` assumes that stamps can only be late.
    """
    steps_ms = np.diff(stamps_ms)
    firsts = np.append(0, np.flatnonzero(steps_ms) + 1)
    sizes = np.diff(firsts, append=len(stamps_ms))
    period_ms = _batch_period_ms(steps_ms) or 1000 / sizes.max()
    del steps_ms
    periods_ms = np.minimum(period_ms, 1000 / sizes)
    # Recording starts partway through a second, so the samples of the first second, and of the
    # first after a gap, belong at the end of that second.
    begins = np.diff(stamps_ms[firsts], prepend=-np.inf) > 1000
    leads_ms = np.where(begins, 1000 - sizes * periods_ms, 0)
    stamps_ms += np.repeat(leads_ms - firsts * periods_ms, sizes)
    fractions_ms = np.repeat(periods_ms, sizes)
    fractions_ms *= np.arange(len(stamps_ms), dtype=np.int32)
    stamps_ms += fractions_ms


def _without_jitter(stamps_ms: Floats, period_ms: float) -> Floats:
    """The sample times with jitter removed, measured from the first stamp.

    It reuses its arrays where it can, since each takes 70 MB for a day of samples.
    """
    count = len(stamps_ms)
    width = max(1, min(round(CATCH_UP_MS / period_ms), count))
    padded = np.empty(count + 2 * width)
    late_ms = padded[width:-width]
    np.subtract(stamps_ms, stamps_ms[0], out=late_ms)
    late_ms -= _ticks_ms(count, period_ms)
    # The last samples have no time to catch up, so only a long delay counts as a loss there.
    first_ms, last_ms = late_ms[:width].min(), late_ms[-width:].min()
    padded[:width] = first_ms
    padded[-width:] = late_ms[-1] if late_ms[-1] - last_ms > GAP_MS else last_ms
    # A morphological opening removes the peaks that are narrower than `width`, and keeps steps.
    ndimage.grey_opening(padded, width, output=padded)
    lost_ms = np.zeros(count)
    np.subtract(late_ms[1:], late_ms[:-1], out=lost_ms[1:])
    lost_ms[lost_ms <= max(_HOLE_MS, 0.75 * period_ms)] = 0
    np.cumsum(lost_ms, out=lost_ms)
    late_ms -= lost_ms
    # Smoothing removes the remaining jitter and keeps the clock's slow drift.
    ndimage.uniform_filter1d(late_ms, width, output=late_ms, mode="nearest")
    lost_ms += _ticks_ms(count, period_ms)
    lost_ms += late_ms
    return lost_ms


def _ticks_ms(count: int, period_ms: float) -> Floats:
    ticks_ms = np.arange(count, dtype=float)
    ticks_ms *= period_ms
    return ticks_ms
