"""Finding the stretches of samples that occur twice, in two recordings or in one.

A matching fingerprint says where to look. The samples themselves are then compared in both
directions from there, which confirms the match and finds its ends.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Floats
from . import fingerprints

_TOLERANCE_G = 0.0056  # a little more than rounding to two decimals can move a value
_FEWEST_ROWS = 32


@dataclass(frozen=True)
class Place:
    """Some rows of one recording."""

    recording: int  # a position in the list of recordings
    start: int
    stop: int

    @property
    def rows(self) -> slice:
        return slice(self.start, self.stop)


def shared_stretches(samples: Sequence[Floats]) -> list[tuple[Place, Place]]:
    """Pairs of places that hold the same samples. The earlier recording, or row, comes first."""
    chosen = [
        fingerprints.choose(values).drop_duplicates("hash").assign(source=number)
        for number, values in enumerate(samples)
    ]
    known = pd.concat(chosen).rename(columns={"row": "source_row"})
    wanted = pd.Index(known["hash"].unique())
    pairs: dict[tuple[Place, Place], None] = {}
    for number, values in enumerate(samples):
        found = fingerprints.without_cycles(fingerprints.find(values, wanted))
        matches = found.merge(known, on="hash")
        matches = matches[(matches["source"] != number) | (matches["source_row"] != matches["row"])]
        for source in matches["source"].unique().tolist():
            own = matches[matches["source"] == source]
            pairs |= dict.fromkeys(_confirmed(samples, source, number, own))
    return list(pairs)


def _confirmed(
    samples: Sequence[Floats], source: int, number: int, matches: pd.DataFrame
) -> Iterator[tuple[Place, Place]]:
    """The whole stretch around each match, once."""
    one, other, done = samples[source], samples[number], 0
    for row, source_row in sorted(zip(matches["row"], matches["source_row"], strict=True)):
        if row < done:
            continue
        before = _agreeing(one[:source_row][::-1], other[:row][::-1])
        after = _agreeing(one[source_row:], other[row:])
        if before + after >= _FEWEST_ROWS:
            done = row + after
            first, second = sorted([(source, source_row), (number, row)])
            yield (
                Place(first[0], first[1] - before, first[1] + after),
                Place(second[0], second[1] - before, second[1] + after),
            )


def _agreeing(one: Floats, other: Floats) -> int:
    """How many samples agree before the first that does not."""
    count, start, size = min(len(one), len(other)), 0, 256
    while start < count:
        rows = slice(start, min(start + size, count))
        differs = (np.abs(one[rows, :3] - other[rows, :3]) > _TOLERANCE_G).any(axis=1)
        if differs.any():
            return start + int(differs.argmax())
        start, size = rows.stop, min(2 * size, 200_000)
    return count
