"""Applying a regular expression to millions of texts that differ mostly in their digits.

Capturing groups takes microseconds for each text, which would be most of the time to read a log.
But a text's shape, which is the text with every digit turned to 0, seldom varies. So the expression
runs once for each shape, and all the texts of that shape are cut at the same places.
"""

import re
from array import array
from functools import lru_cache

import numpy as np
import pyarrow as pa

_TO_SHAPE = bytes.maketrans(b"123456789", b"000000000")
_MOST_SHAPES = 50_000  # that are remembered from one block to the next


class Extractor:
    """A pattern for whole texts. It must treat all digits alike, as `\\d` does."""

    def __init__(self, pattern: str) -> None:
        self._pattern = re.compile(pattern)
        self._spans_of = lru_cache(_MOST_SHAPES)(self._spans)

    def groups(self, texts: pa.Array | pa.ChunkedArray) -> list[pa.Array]:
        """What each group captures in each text. It is null where the group matches nothing."""
        texts = texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts
        texts = texts.cast(pa.large_string()).fill_null("")
        count = len(texts)
        if not count:
            return [texts] * self._pattern.groups
        _, offsets, data = texts.buffers()
        zeroed = pa.py_buffer(data.to_pybytes().translate(_TO_SHAPE))
        shapes = pa.LargeStringArray.from_buffers(count, offsets, zeroed, offset=texts.offset)
        shapes = shapes.dictionary_encode()
        packed = b"".join(map(self._spans_of, shapes.dictionary.to_pylist()))
        table = np.frombuffer(packed, np.int64).reshape(-1, 2 * self._pattern.groups).T
        codes = shapes.indices.to_numpy().astype(np.intp)
        firsts = np.frombuffer(offsets, np.int64, count, 8 * texts.offset)
        groups = []
        for starts, ends in zip(table[::2], table[1::2], strict=True):
            # Seen with these edges, the same bytes alternate between a group and what follows it.
            edges = np.column_stack([firsts + at.clip(0).take(codes) for at in (starts, ends)])
            pieces = pa.LargeStringArray.from_buffers(2 * count - 1, pa.py_buffer(edges), data)
            absent = (starts < 0).take(codes) if starts.min() < 0 else None
            groups.append(pieces.take(pa.array(np.arange(0, 2 * count, 2), mask=absent)))
        return groups

    def _spans(self, shape: str) -> bytes:
        """Where each group starts and ends in the shape's UTF-8, or -1, as 64-bit integers."""
        found = self._pattern.fullmatch(shape)
        spans = sum(found.regs[1:], ()) if found else (-1, -1) * self._pattern.groups
        if not shape.isascii():
            spans = tuple(len(shape[:at].encode()) if at > 0 else at for at in spans)
        return array("q", spans).tobytes()
