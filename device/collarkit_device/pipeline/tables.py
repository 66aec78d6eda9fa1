"""Loads a model's trees or centroids from collar_tables.bin.

If the heap is too small to hold them, they stay in the file, and are read a block at a time for
each window. A block holds whole trees or centroid rows, as little-endian words, padded with zeros.
"""

import gc
from array import array
from binascii import crc32

from ..viper import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

_SPARE_BYTES = const(65536)  # of the heap, for the firmware and the radio


class Tables:
    """The file's `count` blocks. `check` is the CRC-32 that the model expects of them."""

    def __init__(self, module_path: str, block_bytes: int, count: int, check: int) -> None:
        self._path = module_path[: module_path.rfind("collar_model")] + "collar_tables.bin"
        self._block = array("H", bytes(block_bytes))
        self._kept = []
        free = gc.mem_free() if hasattr(gc, "mem_free") else 1 << 29
        found = 0
        for block in self._read(0, count):
            found = crc32(block, found)
            if 2 * block_bytes * count + _SPARE_BYTES < free:
                self._kept.append(block[:])
        if found != check:  # a wrong table would make viper read and write out of bounds
            raise ValueError("collar_tables.bin is not this model's: copy them both again")

    def blocks(self, first: int, count: int) -> "Iterable[array[int]]":
        return self._kept[first : first + count] or self._read(first, count)

    def _read(self, first: int, count: int) -> "Iterator[array[int]]":
        block = self._block
        with open(self._path, "rb") as file:
            file.seek(2 * first * len(block))
            for _ in range(count):
                file.readinto(block)
                yield block
