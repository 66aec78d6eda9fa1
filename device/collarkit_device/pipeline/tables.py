"""Loads a model's trees or centroids from collar_tables.bin.

If the heap is too small to hold them, they stay in the file, and are read a block at a time for
each window. A block holds whole trees or centroid rows, as little-endian words, and then a
zero. Its last word says how many words those come to.
"""

import gc
from array import array
from binascii import crc32

from ..viper import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

_SPARE_BYTES = const(65536)  # of the heap, for the firmware and the radio
_JOINED_WORDS = const(4096)  # a longer array might find no gap in the heap


class Tables:
    """The file's tables, one for each model. `counts` has the number of blocks in each.

    `check` is the CRC-32 that the model expects of the file.
    """

    def __init__(
        self, module_path: str, block_bytes: int, counts: "tuple[int, ...]", check: int
    ) -> None:
        self._path = module_path[: module_path.rfind("collar_model")] + "collar_tables.bin"
        self._block, self._counts = array("H", bytes(block_bytes)), counts
        self._kept: list[list[array[int]]] = [[] for _ in counts]
        free = gc.mem_free() if hasattr(gc, "mem_free") else 1 << 29
        has_room = 2 * block_bytes * sum(counts) + _SPARE_BYTES < free
        found = 0
        for table in range(len(counts)):
            kept = self._kept[table]
            for block in self._read(table):
                found = crc32(block, found)
                if has_room:
                    rows = block[: block[-1]]
                    if kept and len(kept[-1]) < _JOINED_WORDS:  # fewer blocks mean fewer calls
                        rows = kept.pop()[:-1] + rows
                    kept.append(rows)
        if has_room:
            self._block = array("H")  # nothing more is read, so its memory is freed
        if found != check:  # a wrong table would make viper read and write out of bounds
            raise ValueError("collar_tables.bin is not this model's: copy them both again")

    def blocks(self, table: int) -> "Iterable[array[int]]":
        return self._kept[table] or self._read(table)

    def _read(self, table: int) -> "Iterator[array[int]]":
        block = self._block
        with open(self._path, "rb") as file:
            file.seek(2 * len(block) * sum(self._counts[:table]))
            for _ in range(self._counts[table]):
                file.readinto(block)
                yield block
