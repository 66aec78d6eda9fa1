"""Fingerprints of short stretches of samples, by which a copy of them is recognised.

A fingerprint is a hash of the acceleration in about 16 samples. It ignores their times and their
place in the file, so it survives trimming, joining and a new clock. The values are first rounded to
a hundredth of a g, so it also survives saving with fewer decimals. A resting animal hardly shows on
that grid, so there is a second grid of a thousandth of a g.

Only a few fingerprints of a recording are kept. The recording that is searched for them is hashed
at every sample, so it does not matter where a copy begins. A stretch is kept only if most of its
samples differ from each other, since flat or flickering stillness looks the same on any animal.
"""

import base64
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..arrays import Floats, Ints, Mask

Hashes = NDArray[np.uint64]

# Model files store fingerprints, so the grids, the length and the hash must never change.
_GRIDS_MG = (10, 1)
_LENGTH = 16  # in readings, where a reading is one sample or several equal ones in a row
_FEWEST_DIFFERENT = 12
_BLOCK_ROWS, _MARGIN_ROWS = 200_000, 2_000  # long recordings are hashed in blocks, to save memory
_LONGEST_CYCLE_ROWS = 256
_MOST_STORED = 2048  # 22 kB of a model file
CLOSEST_ROWS = 48  # kept fingerprints are at least this far apart, on average


@dataclass(frozen=True)
class _Stretches:
    """Every stretch of one block on one grid."""

    hashes: Hashes
    rows: Ints  # where each begins
    varied: Mask  # whether it is varied enough to be told from any other
    risk: Ints  # the lower this is, the likelier that its hash survives rounding


def _mixed(numbers: Hashes) -> Hashes:
    """The last step of the SplitMix64 generator, in which every bit changes every other."""
    numbers = (numbers ^ (numbers >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    numbers = (numbers ^ (numbers >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return numbers ^ (numbers >> np.uint64(31))


def _on_grid(mg: Ints, grid_mg: int, first_row: int) -> _Stretches | None:
    cells = ((mg + grid_mg // 2) // grid_mg) & 0xFFFF
    codes = cells[:, 0] << 32 | cells[:, 1] << 16 | cells[:, 2]
    # The first and last readings are left out, as a copy may have cut them short.
    edges = np.flatnonzero(np.diff(codes)) + 1
    if len(edges) <= _LENGTH:
        return None
    readings = codes[edges[:-1]]
    hashes = _mixed(readings.astype(np.uint64) | np.diff(edges).astype(np.uint64) << np.uint64(48))
    for width in (1, 2, 4, 8):  # each pass doubles the number of readings in a hash
        hashes = _mixed(hashes[:-width] * np.uint64(3) + hashes[width:])
    is_new = np.ones(len(readings), bool)
    for back in range(2, _LENGTH):
        is_new[back:] &= readings[back:] != readings[:-back]
    new = np.append(0, np.cumsum(is_new))
    starts, stops = edges[:-_LENGTH], edges[_LENGTH:]
    if grid_mg == 1:
        risk = np.full(len(hashes), _BLOCK_ROWS)
    else:
        # A value that is halfway between two cells may be rounded to either.
        halfway = np.append(0, np.cumsum((mg % grid_mg == grid_mg // 2).sum(axis=1)))
        risk = halfway[stops] - halfway[starts]
    varied = new[_LENGTH:] - new[:-_LENGTH] >= _FEWEST_DIFFERENT
    return _Stretches(hashes, starts + first_row, varied, risk)


def _stretches(values: Floats) -> Iterator[_Stretches]:
    for start in range(0, len(values), _BLOCK_ROWS):
        block = values[start : start + _BLOCK_ROWS + _MARGIN_ROWS, :3]
        mg = np.rint(block.astype(float).clip(-1e6, 1e6) * 1000).astype(np.int64)
        yield from filter(None, (_on_grid(mg, grid_mg, start) for grid_mg in _GRIDS_MG))


def _table(parts: Sequence[tuple[Hashes, Ints]]) -> pd.DataFrame:
    hashes = np.concatenate([np.empty(0, np.uint64), *(part[0] for part in parts)])
    rows = np.concatenate([np.empty(0, np.int64), *(part[1] for part in parts)])
    table = pd.DataFrame({"hash": hashes, "row": rows})
    return table.drop_duplicates().sort_values("row", kind="stable", ignore_index=True)


def choose(values: Floats, every_rows: int = CLOSEST_ROWS) -> pd.DataFrame:
    """The `hash` and `row` of the sturdiest stretch in each section of `every_rows` samples."""

    def sturdiest(hashes: Hashes, rows: Ints, risk: Ints) -> tuple[Hashes, Ints, Ints]:
        order = np.lexsort((risk, rows // every_rows))
        best = order[np.diff(rows[order] // every_rows, prepend=-1) > 0]
        return hashes[best], rows[best], risk[best]

    parts = [
        sturdiest(one.hashes[one.varied], one.rows[one.varied], one.risk[one.varied])
        for one in _stretches(values)
    ]
    if not parts:
        return _table([])
    return _table([sturdiest(*map(np.concatenate, zip(*parts, strict=True)))[:2]])


def landmarks(values: Floats, one_in: int) -> pd.DataFrame:
    """The `hash` and `row` of each stretch whose hash is a multiple of `one_in`.

    Two recordings have the same landmarks in the samples that they share, so they can be compared
    when neither is in memory any longer.
    """
    parts = []
    for one in _stretches(values):
        kept = one.varied & (one.hashes % np.uint64(one_in) == 0)
        parts.append((one.hashes[kept], one.rows[kept]))
    return _table(parts)


def find(values: Floats, wanted: "pd.Index[int]") -> pd.DataFrame:
    """The `hash` and `row` of each place where one of the `wanted` hashes occurs.

    `wanted` must list each hash once.
    """
    parts = []
    for one in _stretches(values):
        found = wanted.get_indexer(pd.Index(one.hashes)) >= 0
        parts.append((one.hashes[found], one.rows[found]))
    return _table(parts)


def without_cycles(found: pd.DataFrame) -> pd.DataFrame:
    """Drops the hashes that recur within moments. They come from a steady tone, not a copy."""
    recurs = found.groupby("hash")["row"].diff() <= _LONGEST_CYCLE_ROWS
    return found[~found["hash"].isin(found["hash"][recurs])]


def to_text(samples: Sequence[Floats]) -> str:
    """Fingerprints from all over the recordings with these samples, as a model file stores them."""
    every_rows = max(CLOSEST_ROWS, -(-sum(map(len, samples)) // _MOST_STORED))
    hashes = np.concatenate([choose(values, every_rows)["hash"] for values in samples])
    return base64.b64encode(np.unique(hashes).astype("<u8").tobytes()).decode()


def from_text(texts: Sequence[str]) -> "pd.Index[int]":
    """The hashes in several results of `to_text`, ready for `find`."""
    content = b"".join(map(base64.b64decode, texts))
    hashes: pd.Index[int] = pd.Index(np.frombuffer(content, "<u8"))
    return hashes.unique()
