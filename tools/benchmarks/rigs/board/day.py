"""Runs the exported main.py for hours, on minimal modelled hardware, so that the firmware accounts
for nearly all of the heap. A computer fetches the newest minutes each hour.
"""

import gc

from collarkit_device.link.protocol import encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import BinaryIO


class _Board:
    """One object that acts as the bus, LSM6DSOX, USB port and radio. Nobody connects by radio."""

    state = ms = entries = lines = reset_cause = 0
    heard = b""

    def __init__(self, fifo: "BinaryIO", entries_hz: int, folder: str) -> None:
        self.file, self.rate_hz, self.folder, self.usb = fifo, entries_hz, folder, self
        self.now_ms = lambda: self.ms
        self.open_bus = self.open_radio = lambda: self
        self.on = self.off = self.light = lambda *_: True

    def writeto_mem(self, *_: object) -> None:
        self.entries = self.ms * self.rate_hz // 2000 * 2

    def readfrom_mem_into(self, _: int, register: int, into: bytearray) -> None:
        if register == 0x78:
            self.entries += 1
            while not self.file.readinto(into):  # type: ignore[attr-defined]
                self.file.seek(0)
        else:
            into[0] = 0x6C if register == 0x0F else self.ms * self.rate_hz // 1000 - self.entries

    def read(self) -> bytes:
        data, self.heard = self.heard, b""
        return data

    def write(self, data: bytes) -> None:
        self.lines += len(data) > 60


def run(fifo_path: str, entries_hz: int, folder: str, hours: int) -> None:
    """After each hour, prints the minutes logged, the blocks fetched, and the heap in use."""
    from main import build  # type: ignore[import-not-found]

    with open(fifo_path, "rb") as fifo:
        board = _Board(fifo, entries_hz, folder)
        gc.threshold(512)  # type: ignore[attr-defined]  # as `board.run` does
        collar = build(board)
        while board.ms < 1000:
            board.ms += collar.poll()
        gc.threshold(-1)  # type: ignore[attr-defined]
        for hour in range(1, hours + 1):
            while board.ms < hour * 3600000 + 1000:
                board.ms += collar.poll()
            board.heard = encode("minutes", collar.log.next_sequence - 60)
            collar.poll()
            gc.collect()
            held = gc.mem_alloc()  # type: ignore[attr-defined]
            print(collar.log.next_sequence, board.lines, held)
