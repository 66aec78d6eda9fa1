"""Detecting sensor faults in a recording: clipping, and values that never change."""

import numpy as np

from collarkit_codegen.spec.choices import ACCEL_RANGES_G, GYRO_RANGES_DPS
from collarkit_codegen.spec.operations import AXES

from ..arrays import Floats, Mask
from .clock import GAP_MS, Clock

_CLIPPED_SHARE = 0.001
_FROZEN_S = 5
# A sensor with steps this large cannot resolve its own noise, so it may really repeat a value at
# rest. It must repeat for longer to count as frozen.
_COARSE_G = 0.02


def find_faults(values: Floats, clock: Clock) -> dict[str, str]:
    """Maps each kind of fault found to a message, worded to follow the file's name."""
    found = {"clipped": _clipped(values), "frozen": _frozen(values, clock)}
    return {kind: sentence for kind, sentence in found.items() if sentence}


def zero_rows(values: Floats) -> Mask:
    """Marks the samples whose acceleration is exactly 0,0,0."""
    zero: Mask = values[:, 0] == 0
    zero[zero] = ~values[zero, 1:3].any(axis=1)
    return zero


def asleep(values: Floats, clock: Clock) -> Mask | None:
    """Marks the stretches of 0,0,0 that a sleeping logger writes, or is None if there are none.

    Even in free fall, a sensor's noise does not give exact zeros for as long as a gap lasts.
    """
    zero = zero_rows(values)
    for first, end in np.flatnonzero(np.diff(zero, prepend=False, append=False)).reshape(-1, 2):
        zero[first:end] = (end - first) * clock.period_ms > GAP_MS and end - first > 2
    return zero if 0 < zero.sum() < len(zero) - 1 else None


def peak_of(values: Floats) -> float:
    """The largest size of any value. An axis at a time, since numpy is slow along short rows."""
    return max((float(np.abs(axis).max(initial=0)) for axis in values.T), default=0)


def _clipped(values: Floats) -> str | None:
    for first, ranges, unit in ((0, ACCEL_RANGES_G, "g"), (3, GYRO_RANGES_DPS, "deg/s")):
        sensor = values[:, first : first + 3]
        if not sensor.size:
            continue
        peak = peak_of(sensor)
        limit = min(ranges, key=lambda limit: abs(peak - limit))
        if abs(peak / limit - 1) >= 0.05:
            continue
        edge = 0.995 * min(peak, limit)
        at_edge = np.count_nonzero(np.any([np.abs(axis) >= edge for axis in sensor.T], axis=0))
        if at_edge >= max(5, _CLIPPED_SHARE * len(values)):
            return (
                f"is clipped at {limit} {unit} in {at_edge / len(values):.1%} of its samples. "
                "Record with a wider range."
            )
    return None


def _frozen(values: Floats, clock: Clock) -> str | None:
    changed = np.ascontiguousarray((values[1:] != values[:-1]).T)
    edges = np.flatnonzero(np.diff(changed[:3].any(axis=0), prepend=True, append=True))
    starts, lengths = edges[::2], edges[1::2] - edges[::2] + 1
    steps = np.abs(np.diff(values[:100_000, :3], axis=0))
    coarse = steps.any() and np.percentile(steps[steps > 0], 5) > _COARSE_G
    min_samples = _FROZEN_S * (12 if coarse else 1) * clock.rate_hz
    long = lengths >= min(min_samples, max(len(values), 20))
    if long.any():
        return (
            f"has a frozen sensor: the same values for {lengths[long].sum() / clock.rate_hz:,.1f} s"
            f", first at {clock.t_ms[starts[long][0]] / 1000:,.1f} s. Leave that unlabelled, and "
            "check the wiring."
        )
    stuck = [axis for axis, moves in zip(AXES, changed, strict=False) if not moves.any()]
    if stuck and len(values) >= min_samples:
        return f"has a frozen sensor: no change at all in {', '.join(stuck)}. Check the sensor."
    return None
