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
    """Reads a record's kind and content. The kind is 0 at the end of the file, or at damage."""
    if len(head := file.read(2)) == 2:
        content, check = file.read(head[1]), file.read(2)
        expected = crc32(content, crc32(head, _VERSION)) & 0xFFFF
        if len(check) == 2 and check[0] | check[1] << 8 == expected:
            return head[0], content
    return 0, b""


class _Cursor:
    """A read position in one file. Its fields describe `minute`, the last minute that it read."""

    def __init__(self, path: str) -> None:
        self.path, self.minute = path, b""
        self.sequence = int(path[-8:], 16) - 1
        self.whole_bytes = self.boot = self.uptime = self.model_id = self.classes = 0
        self.names: list[bytes] = []

    def advance(self, file: "BinaryIO") -> bool:
        """Reads on to the next minute. Returns False if there is none."""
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
    """One collar's minutes, numbered in sequence, in the files of `folder`."""

    def __init__(self, folder: str, collar_id: int) -> None:
        self._folder = folder + "/"
        self._prefix = f"log{_VERSION}-{collar_id:08x}-"
        self.id, self.next_sequence = new_id(), 0
        self._path = ""  # of the file that takes the next minute, if there is one
        self._bytes = self._model_id = 0
        self._clock = (0, 0)  # the (boot, uptime) for which the next minute needs no clock record
        self._cursor: _Cursor | None = None  # at the first minute of the last reply
        if newest := max(self._names(), default=""):
            self._resume(self._folder + newest)

    def _names(self, own: bool = True) -> "Iterator[str]":
        """Yields the names of this collar's log files or, if `own` is false, of other collars'.

        A name ends with the log's id and its first minute's number. MicroPython's `ilistdir` gives
        them one at a time, which saves heap.
        """
        for entry in getattr(os, "ilistdir", os.listdir)(self._folder):
            name = entry if isinstance(entry, str) else entry[0]
            if name.startswith("log") and (name[:-17] == self._prefix) == own:
                yield name

    def _resume(self, path: str) -> None:
        """Continues the log from its newest file, or in a new file if that one is damaged."""
        end = _Cursor(path)
        with open(path, "rb") as file:
            while end.advance(file):
                pass
        damaged = os.stat(path)[6] - end.whole_bytes
        self.id = int(path[-17:-9], 16)
        # A computer may have fetched minutes that were damaged later. So skip as many sequence
        # numbers as the damaged bytes could have held, and never use them again.
        self.next_sequence = end.sequence + 1 - -damaged // _SHORTEST_MINUTE
        if not damaged:
            self._path, self._bytes, self._model_id = path, end.whole_bytes, end.model_id

    def add(self, model: "Model", boot: int, uptime: int, counters: "list[int]") -> None:
        """Appends a minute. If the disk is full, the oldest files are deleted to make space.

        If there is none left to delete, the minute is lost and OSError is raised.
        """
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
                self._path = ""  # the file may end in half a record, so start a new one
                if error.errno != _ENOSPC or not self._remove_oldest(1):
                    raise

    def _append(self, model: "Model", boot: int, uptime: int, records: bytes) -> bool:
        """Writes a minute, after any model and clock records that it needs.

        Returns False if the current file is too full to take them.
        """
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
        """Deletes the oldest file if there are more than `keeping`. Returns True if it did.

        An earlier collar's files go first. This collar's newest file must stay, since it holds the
        log's id and next sequence number.
        """
        if sum([1 for own in (True, False) for _ in self._names(own)]) <= keeping:
            return False
        self._cursor = None  # it may be in that file
        os.remove(self._folder + (min(self._names(False), default="") or min(self._names())))
        return True

    def read(self, sequence: int) -> "Found | None":
        """Finds the oldest stored minutes whose number is `sequence` or later, or returns None.

        The result is the fields of a `minutes` reply, and the number of classes and the names of
        the model that made those minutes.

        Reading to the end of a file takes a Pico a large part of a second. But a computer asks
        either for what follows the last reply or for that reply again, so reading resumes from
        there.
        """
        cursor, self._cursor = self._cursor, None
        # A minute takes at least a byte, so _REPLY_BYTES also bounds the minutes in a reply.
        near = cursor and 0 <= sequence - cursor.sequence <= _REPLY_BYTES
        if cursor and near and (found := self._read(cursor, sequence)):
            return found
        wanted = f"{self._prefix}{self.id:08x}-{sequence:08x}"
        name = max((name for name in self._names() if name <= wanted), default="")
        while not (found := self._read(_Cursor(self._folder + name), sequence) if name else None):
            if not (name := min((later for later in self._names() if later > name), default="")):
                break
        return found

    def _read(self, cursor: _Cursor, sequence: int) -> "Found | None":
        with open(cursor.path, "rb") as file:
            file.seek(cursor.whole_bytes)
            while cursor.sequence < sequence or not cursor.minute:
                if not cursor.advance(file):
                    return None
            block = cursor.minute
            # A reply has one clock and one model, so it ends at any other kind of record.
            while len(block) < _REPLY_BYTES and (record := _next_record(file))[0] == _MINUTE:
                block += record[1]
        self._cursor = cursor
        head = (self.id, cursor.sequence, cursor.boot, cursor.uptime, cursor.model_id)
        return head + (block,), cursor.classes, cursor.names
