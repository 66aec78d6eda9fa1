"""Writing tables as CSV."""

import gzip
import sys
from collections import defaultdict
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa

from collarkit_codegen.output import new_file

from ..arrays import Ints
from .threads import in_threads

_BLOCK_CELLS = 1_000_000
_USUAL_DISTINCT = 50_000  # floats in a block. Without a hint, pandas makes room for every cell


def spreadsheet_text(text: str) -> str:
    """Puts a quote before text that a spreadsheet would otherwise run as a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text


def write_csv(frame: pd.DataFrame, path: Path | None) -> None:
    """Writes to `path`, or to standard output if it is None. Both get UTF-8 in any locale."""
    if path is None:
        _write(frame, sys.stdout.buffer)
        return
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    with new_file(path) as draft, opener(draft, "wb") as file:
        _write(frame, file)


def _write(frame: pd.DataFrame, file: IO[bytes]) -> None:
    """Writes the same text as `DataFrame.to_csv`, which is ten times slower."""
    file.write(frame.head(0).to_csv(index=False, lineterminator="\n").encode())
    rows = _BLOCK_CELLS // frame.shape[1]
    blocks = (frame.iloc[start : start + rows] for start in range(0, len(frame), rows))
    file.writelines(in_threads(_lines, blocks))


def _lines(block: pd.DataFrame) -> pa.Buffer:
    """Values repeat a great deal, so each is formatted once, with the separator that follows it.

    The lines are then those texts, copied in the order of the cells.
    """
    # Floats are the slowest to format, so their columns share their texts.
    groups: dict[tuple[object, str], list[int]] = defaultdict(list)
    for at, dtype in enumerate(block.dtypes):
        separator = "," if at < block.shape[1] - 1 else "\n"
        groups[dtype if dtype.kind == "f" else at, separator].append(at)
    texts: list[str] = []
    cells = np.empty(block.shape[::-1], np.int32)
    for (_, separator), positions in groups.items():
        codes, distinct = _factorized(block.iloc[:, positions])
        cells[positions] = codes.reshape(len(positions), -1) + len(texts)
        texts += [text + separator for text in distinct]
    lines = pa.array(texts, pa.large_string()).take(cells.T.ravel())
    _, offsets, data = lines.buffers()
    return data[: int(np.frombuffer(offsets, np.int64)[len(lines)])]


def _factorized(columns: pd.DataFrame) -> tuple[Ints, list[str]]:
    """A code for each cell, one column after another, and the text for each code."""
    first = columns.iloc[:, 0]
    if first.dtype.kind == "f":
        values = columns.to_numpy().T.ravel()
        # Compare the bits, to keep the sign of a zero.
        codes, bits = pd.factorize(values.view(f"i{values.itemsize}"), size_hint=_USUAL_DISTINCT)
        return codes, ["" if x == "nan" else x for x in map(str, bits.view(values.dtype))]
    codes, distinct = pd.factorize(first, use_na_sentinel=False)
    texts = distinct.astype(str).fillna("").tolist()
    return codes, texts if first.dtype.kind in "iu" else [*map(_quoted, texts)]


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if any(c in text for c in ',"\r\n') else text
