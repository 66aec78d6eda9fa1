"""Keeping each sample once, so that no copy of a held-out sample can be trained on.

A recording that only repeats others is left out. Where two overlap in part, the overlap is cut out
of the later one. Those two must also be of one animal, whatever their folders say.
"""

from dataclasses import replace

import numpy as np

from ..arrays import Mask
from ..recordings.recording import Recording
from ..recordings.shared import Place, shared_stretches

# A recording is a mere copy if the samples that are its own come to less than both of these.
_OWN_SHARE, _OWN_S = 0.1, 10

Pairs = list[tuple[Place, Place]]


def without_duplicates(recordings: list[Recording], notes: list[str]) -> list[Recording]:
    """The recordings with no stretch of samples left in twice. Notes what was left out."""
    unique: dict[str, Recording] = {}
    for recording in recordings:
        if (first := unique.setdefault(recording.fingerprint, recording)) is not recording:
            notes.append(_copy_note(recording, [first]))
    recordings = list(unique.values())
    pairs = shared_stretches([recording.values for recording in recordings])
    copies, pairs = _drop_copies(recordings, pairs, notes)
    recordings = _join_animals(recordings, pairs, notes)
    kept = []
    for number, recording in enumerate(recordings):
        repeats = [(first, second) for first, second in pairs if second.recording == number]
        if repeats:
            repeated = _covered(recording, [second for _, second in repeats])
            sources = dict.fromkeys(first.recording for first, _ in repeats)
            titles = [
                "its own" if n == number else f"those of {recordings[n].title}" for n in sources
            ]
            seconds = repeated.sum() / recording.clock.rate_hz
            notes.append(
                f"Left out: {seconds:,.0f} s of {recording.title}, "
                f"where the samples repeat {' and '.join(titles)}."
            )
            if not repeated.all():
                kept.append(recording.only(~repeated))
        elif number not in copies:
            kept.append(recording)
    return kept


def _copy_note(copy: Recording, originals: list[Recording]) -> str:
    more = f" and {len(originals) - 1} more" if originals[1:] else ""
    return f"Left out, as it has the same samples as {originals[0].title}{more}: {copy.title}"


def _covered(recording: Recording, places: list[Place]) -> Mask:
    mask = np.zeros(len(recording.values), bool)
    for place in places:
        mask[place.rows] = True
    return mask


def _drop_copies(
    recordings: list[Recording], pairs: Pairs, notes: list[str]
) -> tuple[set[int], Pairs]:
    """The recordings that only repeat others, and the pairs that remain without them."""
    links: dict[int, list[tuple[Place, int]]] = {}
    for pair in pairs:
        for own, other in (pair, pair[::-1]):
            if own.recording != other.recording:
                links.setdefault(own.recording, []).append((own, other.recording))

    def worth(number: int) -> tuple[int, ...]:
        # A file that joins several others goes first, since the parts say which animal is which.
        # Of two plain copies, the one with more labels stays.
        recording, partners = recordings[number], {other for _, other in links[number]}
        labelled = int((recording.labels >= 0).sum())
        return -len(partners), labelled, len(recording.marks), len(recording.values), -number

    copies: dict[int, list[int]] = {}
    for number in sorted(links, key=worth):
        recording = recordings[number]
        left = [(place, other) for place, other in links[number] if other not in copies]
        is_own = ~_covered(recording, [place for place, _ in left])
        if is_own.mean() < _OWN_SHARE and is_own.sum() < _OWN_S * recording.clock.rate_hz:
            copies[number] = sorted({other for _, other in left})
    for number, others in sorted(copies.items()):
        originals = [other for other in others if other not in copies] or others
        notes.append(_copy_note(recordings[number], [recordings[other] for other in originals]))
    return set(copies), [p for p in pairs if not {p[0].recording, p[1].recording} & set(copies)]


def _join_animals(recordings: list[Recording], pairs: Pairs, notes: list[str]) -> list[Recording]:
    """Gives one animal to the recordings that overlap, and to the others of their animals."""
    for first, second in pairs:
        one, other = recordings[first.recording], recordings[second.recording]
        if one.animal != other.animal:
            notes.append(
                f"{one.title} and {other.title} share samples, so their animals count as one."
            )
            recordings = [
                replace(each, same_animal_as=one.animal) if each.animal == other.animal else each
                for each in recordings
            ]
    return recordings
