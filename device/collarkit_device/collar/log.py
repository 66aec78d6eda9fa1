"""The collar's minutes, in a bounded ring of files. docs/micropython.md has the layout.

Each minute is appended as it ends, and nothing is ever rewritten. The log outlives the model, so
each file carries the names that go with its minutes.
"""

import os
from binascii import crc32
from struct import pack, unpack

from ..viper import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import BinaryIO, TypeAlias

    from ..classifier import Model

    Found: TypeAlias = tuple[tuple[int | bytes, ...], int, list[bytes]]

FILES = 64
FILE_BYTES = 4096  # one block of flash
_VERSION = const(1)
_REPLY_BYTES = const(120)
_ENOSPC = const(28)  # which MicroPython's errno does not name

# The kinds of record.
_MODEL = const(1)
_NAME = const(2)
_CLOCK = const(3)
_MINUTE = const(4)
_SHORTEST_MINUTE = const(6)


def new_id() -> int:
    return int.from_bytes(os.urandom(4), "little") | 1


def _record(kind: int, content: bytes) -> bytes:
    record = bytes((kind, len(content))) + content
    return record + pack("<H", crc32(record, _VERSION) & 0xFFFF)


def _next_record(file: "BinaryIO") -> "tuple[int, bytes]":
    """Its kind and its content. The kind is 0 at the end of the file, and at any damage."""
    if len(head := file.read(2)) == 2:
        content, check = file.read(head[1]), file.read(2)
        expected = crc32(content, crc32(head, _VERSION)) & 0xFFFF
        if len(check) == 2 and check[0] | check[1] << 8 == expected:
            return head[0], content
    return 0, b""


class _Place:
    """A place in one file. Its fields describe `minute`, the last one that it has come to."""

    def __init__(self, path: str) -> None:
        self.path, self.minute = path, b""
        self.sequence = int(path[-8:], 16) - 1
        self.whole_bytes = self.boot = self.uptime = self.model_id = self.classes = 0
        self.names: list[bytes] = []

    def advance(self, file: "BinaryIO") -> bool:
        """To the next minute. False if there is none."""
        while True:
            kind, content = _next_record(file)
            if not kind:
                return False
            self.whole_bytes += len(content) + 4
            if kind == _MINUTE:
                self.sequence += 1
                self.uptime += 1
                self.minute = content
                return True
            if kind == _MODEL:
                self.model_id, self.classes = unpack("<IB", content)
                self.names = []
            elif kind == _NAME:
                self.names.append(content)
            else:
                self.boot, self.uptime = unpack("<II", content)
                self.uptime -= 1


class Log:
    def __init__(self, folder: str, collar_id: int) -> None:
        self._folder = folder + "/"
        self._prefix = f"log{_VERSION}-{collar_id:08x}-"
        self.id, self.next_sequence = new_id(), 0
        self._path = ""  # of the file that takes the next minute, if there is one
        self._bytes = self._model_id = 0
        self._clock = (0, 0)  # that minute's, if it follows the last
        self._place: _Place | None = None  # at the first minute of the last reply
        if newest := max(self._names(), default=""):
            self._carry_on(self._folder + newest)

    def _names(self, own: bool = True) -> "Iterator[str]":
        """Of this collar's files, or of the others. One ends with the log's id and its first
        minute's number. MicroPython can give them one at a time, which spares the heap.
        """
        for entry in getattr(os, "ilistdir", os.listdir)(self._folder):
            name = entry if isinstance(entry, str) else entry[0]
            if name.startswith("log") and (name[:-17] == self._prefix) == own:
                yield name

    def _carry_on(self, path: str) -> None:
        end = _Place(path)
        with open(path, "rb") as file:
            while end.advance(file):
                pass
        damaged = os.stat(path)[6] - end.whole_bytes
        self.id = int(path[-17:-9], 16)
        # A computer may hold what has since been damaged, so those numbers are never used again.
        self.next_sequence = end.sequence + 1 - -damaged // _SHORTEST_MINUTE
        if not damaged:
            self._path, self._bytes, self._model_id = path, end.whole_bytes, end.model_id

    def add(self, model: "Model", boot: int, uptime: int, counters: "list[int]") -> None:
        """A full disk costs the oldest minutes; or, with none left, this one and an OSError."""
        minute = bytearray((len(counters) + 7) // 8)
        for index, count in enumerate(counters):
            if count:
                minute[index >> 3] |= 1 << (index & 7)
                minute.append(count)
        while True:
            try:
                if self._append(model, boot, uptime, _record(_MINUTE, bytes(minute))):
                    return
                self._path = ""
            except OSError as error:
                self._path = ""  # nothing may follow what could be half a record
                if error.errno != _ENOSPC or not self._remove_oldest(1):
                    raise

    def _append(self, model: "Model", boot: int, uptime: int, records: bytes) -> bool:
        """False if the file has no room."""
        fresh = not self._path
        if fresh or self._clock != (boot, uptime):
            records = _record(_CLOCK, pack("<II", boot, uptime)) + records
        if fresh or self._model_id != model.id:
            names = b"".join([_record(_NAME, name.encode()) for name in model.names])
            records = _record(_MODEL, pack("<IB", model.id, len(model.labels))) + names + records
        if fresh:
            while self._remove_oldest(FILES - 1):
                pass
            self._path = f"{self._folder}{self._prefix}{self.id:08x}-{self.next_sequence:08x}"
            self._bytes = 0
        elif self._bytes + len(records) > FILE_BYTES:
            return False
        with open(self._path, "wb" if fresh else "ab") as file:
            file.write(records)
        self._bytes += len(records)
        self._model_id, self._clock = model.id, (boot, uptime + 1)
        self.next_sequence += 1
        return True

    def _remove_oldest(self, keeping: int) -> bool:
        """An earlier collar's files go first. Our newest stays, since it holds the log's place."""
        if sum([1 for own in (True, False) for _ in self._names(own)]) <= keeping:
            return False
        self._place = None  # it may be in that file
        os.remove(self._folder + (min(self._names(False), default="") or min(self._names())))
        return True

    def read(self, sequence: int) -> "Found | None":
        """The oldest minutes from this one on, as a reply's fields; their classes; their names.

        Walking to the end of a file takes a Pico a large part of a second. But a computer asks
        for what follows the last reply, or for that reply again, so the walk carries on from there.
        """
        place, self._place = self._place, None
        # A reply holds fewer minutes than bytes.
        near = place and 0 <= sequence - place.sequence <= _REPLY_BYTES
        if place and near and (found := self._read(place, sequence)):
            return found
        wanted = f"{self._prefix}{self.id:08x}-{sequence:08x}"
        name = max((name for name in self._names() if name <= wanted), default="")
        while not (found := self._read(_Place(self._folder + name), sequence) if name else None):
            if not (name := min((later for later in self._names() if later > name), default="")):
                break
        return found

    def _read(self, place: _Place, sequence: int) -> "Found | None":
        with open(place.path, "rb") as file:
            file.seek(place.whole_bytes)
            while place.sequence < sequence or not place.minute:
                if not place.advance(file):
                    return None
            block = place.minute
            # A reply has one clock and one model, so it ends at any other kind of record.
            while len(block) < _REPLY_BYTES and (record := _next_record(file))[0] == _MINUTE:
                block += record[1]
        self._place = place
        head = (self.id, place.sequence, place.boot, place.uptime, place.model_id)
        return head + (block,), place.classes, place.names
