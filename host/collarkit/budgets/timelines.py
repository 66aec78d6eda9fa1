"""Placing one animal's recordings on timelines, so that their overlaps can be seen.

Recordings with dates all lie on the calendar. Any other has a timeline of its own, unless it shares
samples with another recording. The shared samples then say where it lies on that one's timeline.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from .pieces import Details, Piece

_END_PROBES, _MIDDLE_PROBES = 16, 32
_SLACK_MS = 1000  # two copies may have had their clocks repaired differently


@dataclass(frozen=True)
class Placed:
    """A recording on a timeline. Adding `shift_ms` to its own times gives the timeline's."""

    piece: Piece
    load: Callable[[], Details]
    shift_ms: float = 0

    @property
    def start_ms(self) -> float:
        return self.piece.start_ms + self.shift_ms

    @property
    def end_ms(self) -> float:
        return self.piece.end_ms + self.shift_ms


def make_timelines(recordings: list[Placed], notes: list[str]) -> list[list[Placed]]:
    """The recordings on each timeline. The first of each has the clock that the others follow."""
    dated = [n for n, one in enumerate(recordings) if one.piece.dating == "date"]
    others = [n for n, one in enumerate(recordings) if one.piece.dating != "date"]
    others.sort(key=lambda n: recordings[n].piece.dating == "elapsed")
    partners = _partners(recordings) if others and recordings[1:] else {}
    placed: dict[int, Placed] = {}
    timelines = []
    for first in [dated, *([number] for number in others)]:
        members = [number for number in first if number not in placed]
        placed |= {number: recordings[number] for number in members}
        for number in members:  # the list grows as partners are found
            for other in sorted(partners.get(number, set()) - set(placed)):
                one, partner = placed[number], recordings[other]
                if (shift_ms := _shift_ms(one, partner)) is None:
                    notes.append(
                        f"{one.piece.path} and {partner.piece.path} share a few samples, but do "
                        "not line up as parts of one recording. Both are counted in full."
                    )
                else:
                    placed[other] = replace(partner, shift_ms=one.shift_ms + shift_ms)
                    members.append(other)
        if members:
            timelines.append([placed[number] for number in members])
    return timelines


def _partners(recordings: list[Placed]) -> dict[int, set[int]]:
    """For each recording, the others that share samples with it.

    An overlap includes the start or the end of a file, so a few landmarks of each are enough.
    """
    probes = []
    for one in recordings:
        hashes = one.load().landmarks
        middle = hashes[:: len(hashes) // _MIDDLE_PROBES + 1]
        probes.append(np.concatenate([hashes[:_END_PROBES], middle, hashes[-_END_PROBES:]]))
    owners = np.repeat(np.arange(len(probes)), list(map(len, probes)))
    wanted = pd.Index(np.concatenate(probes))
    partners: dict[int, set[int]] = {}
    for number, one in enumerate(recordings):
        for other in set(owners[wanted.isin(one.load().landmarks)].tolist()) - {number}:
            partners.setdefault(number, set()).add(other)
            partners.setdefault(other, set()).add(number)
    return partners


def _shift_ms(one: Placed, other: Placed) -> float | None:
    """What to add to the other's times to get this one's, or None if no shift lines them up."""
    ours, theirs = one.load(), other.load()
    _, here, there = np.intersect1d(ours.landmarks, theirs.landmarks, return_indices=True)
    shifts_ms = ours.landmarks_ms[here] - theirs.landmarks_ms[there]
    shift_ms = float(np.sort(shifts_ms)[len(shifts_ms) // 2])
    # The matches must run through most of the overlap that this shift would give.
    times_ms = theirs.landmarks_ms + shift_ms
    matched_ms = times_ms[there]
    overlapping = (times_ms >= one.piece.start_ms) & (times_ms <= one.piece.end_ms)
    spanned = (times_ms >= matched_ms.min() - _SLACK_MS) & (
        times_ms <= matched_ms.max() + _SLACK_MS
    )
    return shift_ms if 2 * spanned.sum() >= overlapping.sum() else None
