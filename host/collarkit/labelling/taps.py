"""Synchronising a video with a recording, by finding the same taps on the collar in both.

A tap is a sharp peak in the sound ("heard") and in the acceleration ("felt"). Both have other sharp
peaks too, so a single peak proves nothing, but a rhythm of several does. Every offset and clock
drift is tried. The one that lines up the most peaks is proposed, provided that no other does as
well and that the match is unlikely to be chance.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ..arrays import Floats, Ints
from ..recordings.recording import Recording
from .media import SOUND_STEP_MS, Sound

_APART_MS = 120  # peaks closer than this are the ringing of one tap
_MIN_PROMINENCE = 6  # a peak must be this many times the median level around it
# Taps are among the strongest peaks, but their number is unknown, so each of these is tried.
_PEAK_COUNTS = (4, 8, 16, 32)
_MAX_DRIFT = 0.003
_DRIFT_OVER_MS = 10_000  # taps must span this long to measure drift
_MAX_CHANCE = 0.2  # a match is rejected unless its odds of arising by chance are below this


@dataclass(frozen=True)
class Taps:
    """A proposed sync, and how many taps support it."""

    count: int
    # Pairs of (media time, recording time) in ms: one gives an offset, and two give a drift too.
    pairs: list[tuple[float, float]]


def propose_sync(sound: Sound, recording: Recording) -> Taps | None:
    """Matches the peaks of the sound with those of the acceleration. None if no match is clear."""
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
        for most in _PEAK_COUNTS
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
        if level[row] > _MIN_PROMINENCE * np.median(level[max(row - around, 0) : row + around]):
            first = max(row - near // 2, 0)
            begins_ms = t_ms[first + np.argmax(level[first : row + 1] > level[row] / 2)]
            if all(abs(begins_ms - other) > _APART_MS for other in found[: _PEAK_COUNTS[-1]]):
                found.append(begins_ms)
    return np.array(found)


def _match(heard_ms: Floats, felt_ms: Floats, slack_ms: float) -> tuple[float, Taps] | None:
    """Finds the one best alignment of the peaks. Returns its odds of being chance, and the sync."""
    if min(len(heard_ms), len(felt_ms)) < 2:
        return None
    steps = int(_MAX_DRIFT * np.ptp(heard_ms) / slack_ms * 2)
    drifts = np.linspace(-_MAX_DRIFT, _MAX_DRIFT, 2 * steps + 1) if steps else np.zeros(1)
    # The best matches so far. Each is a set of (heard, felt) pairs, as indexes into offsets_ms.
    best: set[frozenset[int]] = set()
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
        if odds < _MAX_CHANCE
        else None
    )


def _by_chance(felt_ms: Floats, matched: Ints, slack_ms: float) -> float:
    """The chance that a random time falls on a peak, given the spacing near the matched ones."""
    apart_ms = np.diff(felt_ms)
    nearest_ms = np.minimum(np.append(apart_ms, [np.inf]), np.append([np.inf], apart_ms))[matched]
    return min(1.0, slack_ms / 2 / float(np.exp(np.log(nearest_ms).mean())))


def _pairs(heard_ms: Floats, felt_ms: Floats, slack_ms: float) -> list[tuple[float, float]]:
    """Fits the matched taps with an offset, and a drift if they are far apart and need one."""
    offsets_ms = felt_ms - heard_ms
    if np.ptp(heard_ms) < _DRIFT_OVER_MS or np.ptp(offsets_ms) < slack_ms:
        return [(float(heard_ms[0]), float(heard_ms[0] + offsets_ms.mean()))]
    line = np.polynomial.Polynomial.fit(heard_ms, felt_ms, 1)
    return [(float(ms), float(line(ms))) for ms in heard_ms[[0, -1]]]
