"""`live` holds the port, so it also does the Serial Monitor's job, and a lesson can go on."""

import re
import sys
import threading
from collections.abc import Callable
from queue import SimpleQueue

from ..link.transport import Transport

_LONGEST_LINE = 400
# The board's sentences start with a capital, and the protocol's lines end with a checksum.
_WHOLE_SENTENCE = re.compile(r"[A-Z][^*]*")


def typed_lines() -> SimpleQueue[str]:
    lines: SimpleQueue[str] = SimpleQueue()

    def read() -> None:
        # Unbuffered, since Python cannot shut down while a thread holds the buffer's lock.
        try:
            with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as keys:
                for line in keys:
                    lines.put(line.decode(errors="replace"))
        except (OSError, ValueError):
            pass  # there is no keyboard

    threading.Thread(target=read, daemon=True).start()
    return lines


class Monitor:
    """A transport that also sends what is typed, and passes on the board's plain text."""

    def __init__(
        self, transport: Transport, typed: SimpleQueue[str], tell: Callable[[str], None]
    ) -> None:
        self._transport, self._typed, self._tell = transport, typed, tell
        self.name = transport.name
        self._unfinished = b""
        self._is_first_line = (
            True  # whose start was missed, unless opening the port reset the board
        )

    def read(self, timeout_s: float) -> bytes:
        while not self._typed.empty():
            # Only letters, since a control key could stop a MicroPython board.
            word = "".join(filter(str.isalnum, self._typed.get()))[:20]
            self.write(word.encode("ascii", "replace") + b"\n")
        data = self._transport.read(timeout_s)
        *lines, rest = (self._unfinished + data).split(b"\n")
        self._unfinished = rest[:_LONGEST_LINE]
        for line in lines:
            text = "".join(filter(str.isprintable, line.decode(errors="replace")))
            if self._is_first_line:
                text, self._is_first_line = text.lstrip("\ufffd"), False  # a reset can send noise
                text = text if _WHOLE_SENTENCE.fullmatch(text) else ""
            if text and "@" not in text:
                self._tell(text)
        return data

    def write(self, data: bytes) -> None:
        self._transport.write(data)

    def now_s(self) -> float:
        return self._transport.now_s()

    def close(self) -> None:
        self._transport.close()
