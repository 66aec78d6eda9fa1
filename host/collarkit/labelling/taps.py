"""Finding the same taps of the collar in the sound and in the signal.

Each has other sharp peaks too, so no single peak proves anything. Their rhythm does: every offset
and drift is tried, and the one that lines up the most peaks is proposed, if it has no equal and
chance would hardly have done as well.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ..arrays import Floats, Ints
from ..recordings.recording import Recording
from .media import SOUND_STEP_MS, Sound

_APART_MS = 120  # closer peaks are one tap, ringing
_STANDS_OUT = 6  # times the usual level around it
_STRONGEST = (4, 8, 16, 32)  # taps are among the strongest peaks, but how many there are is unknown
_MAX_DRIFT = 0.003
_DRIFT_OVER_MS = 10_000  # taps any closer say nothing of drift
_CHANCE = 0.2


@dataclass(frozen=True)
class Taps:
    count: int
    pairs: list[tuple[float, float]]  # media, recording: one for an offset, two for a drift


def propose_sync(sound: Sound, recording: Recording) -> Taps | None:
    clock = recording.clock
    jolts = np.zeros(len(clock.t_ms), np.float32)
    for axis in range(3):
        jolts[1:] += np.diff(recording.values[:, axis]) ** 2
    jolts[[run.start for run in clock.runs]] = 0
    felt_ms = _peaks(clock.t_ms, np.sqrt(jolts), clock.period_ms)
    heard_ms = _peaks(sound.t_ms, sound.peaks, SOUND_STEP_MS)
    if len(felt_ms) == len(heard_ms) == 1:
        return Taps(1, [(float(heard_ms[0]), float(felt_ms[0]))])
    slack_ms = 20 + clock.period_ms
    found = [
        match
        for most in _STRONGEST
        if (match := _match(np.sort(heard_ms[:most]), np.sort(felt_ms[:most]), slack_ms))
    ]
    return min(found, key=lambda match: match[0])[1] if found else None


def _peaks(t_ms: Floats, level: Floats, step_ms: float) -> Floats:
    """When each sharp peak begins, strongest first."""
    if not level.any():
        return np.empty(0)
    near, around = max(1, round(_APART_MS / step_ms)), round(1000 / step_ms)
    tops = level == ndimage.maximum_filter1d(level, 2 * near + 1)
    rows = np.flatnonzero(tops & (level > level.max() / 10))
    found: list[float] = []
    for row in rows[np.argsort(-level[rows], kind="stable")][:2000]:
        if level[row] > _STANDS_OUT * np.median(level[max(row - around, 0) : row + around]):
            first = max(row - near // 2, 0)
            begins_ms = t_ms[first + np.argmax(level[first : row + 1] > level[row] / 2)]
            if all(abs(begins_ms - other) > _APART_MS for other in found[: _STRONGEST[-1]]):
                found.append(begins_ms)
    return np.array(found)


def _match(heard_ms: Floats, felt_ms: Floats, slack_ms: float) -> tuple[float, Taps] | None:
    """The best, with the odds that chance gave it."""
    if min(len(heard_ms), len(felt_ms)) < 2:
        return None
    steps = int(_MAX_DRIFT * np.ptp(heard_ms) / slack_ms * 2)
    drifts = np.linspace(-_MAX_DRIFT, _MAX_DRIFT, 2 * steps + 1) if steps else np.zeros(1)
    best: set[frozenset[int]] = set()  # each a set of pairs, as places in the table of offsets
    most = 0
    for drift in drifts:
        offsets_ms = (felt_ms - heard_ms[:, None] * (1 + drift)).ravel()
        order = np.argsort(offsets_ms)
        ends = np.searchsorted(offsets_ms[order], offsets_ms[order] + slack_ms)
        counts = ends - np.arange(len(ends))
        if counts.max() > most:
            most, best = int(counts.max()), set()
        best |= {frozenset(order[at : ends[at]].tolist()) for at in np.flatnonzero(counts == most)}
    if most < 2 or len(best) > 1:
        return None
    heard, felt = np.divmod(sorted(best.pop()), len(felt_ms))
    tries: float = len(felt_ms) * math.comb(len(heard_ms), most)
    tries *= max(1.0, 2 * _MAX_DRIFT * float(np.ptp(heard_ms[heard])) / slack_ms)
    odds = tries * most * _by_chance(felt_ms, felt, slack_ms) ** (most - 1)
    return (
        (odds, Taps(most, _pairs(heard_ms[heard], felt_ms[felt], slack_ms)))
        if odds < _CHANCE
        else None
    )


def _by_chance(felt_ms: Floats, matched: Ints, slack_ms: float) -> float:
    """That a moment falls on a peak, as crowded as they are around those matched."""
    apart_ms = np.diff(felt_ms)
    nearest_ms = np.minimum(np.append(apart_ms, [np.inf]), np.append([np.inf], apart_ms))[matched]
    return min(1.0, slack_ms / 2 / float(np.exp(np.log(nearest_ms).mean())))


def _pairs(heard_ms: Floats, felt_ms: Floats, slack_ms: float) -> list[tuple[float, float]]:
    offsets_ms = felt_ms - heard_ms
    if np.ptp(heard_ms) < _DRIFT_OVER_MS or np.ptp(offsets_ms) < slack_ms:
        return [(float(heard_ms[0]), float(heard_ms[0] + offsets_ms.mean()))]
    line = np.polynomial.Polynomial.fit(heard_ms, felt_ms, 1)
    return [(float(ms), float(line(ms))) for ms in heard_ms[[0, -1]]]
