"""The serial port that the REPL uses. Ctrl-C is never read here, as it raises KeyboardInterrupt.

MicroPython's `write` waits for the computer to take the bytes, and meanwhile the sensor's FIFO
overflows. So what cannot be sent at once is dropped. That is safe, because a cut line fails its
checksum, and the computer asks again.

- If a program has the port open but does not read it, `poll` says that there is no room. It
  promises room for only one byte, so we write one at a time.
- If the cable is pulled, `poll` still says that there is room, and a write waits for half a
  second. An RP2040 can tell beforehand. Any other board waits once, and is then silent until it
  hears from a computer.
"""

import select
import sys
from time import ticks_diff, ticks_ms  # type: ignore[attr-defined]

from ..viper import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_WAIT_MS = const(20)  # the longest that one write waits, in total, for space in the FIFO
_STUCK_MS = const(400)  # a byte that takes this long to write means that the cable is out
# The cable is checked before each part of a write. A part is half of the FIFO, so it still fits
# without blocking if the cable is pulled in the middle of it.
_PART_BYTES = const(128)


class Usb:
    """Implements `hardware.Port`."""

    def __init__(self, unplugged: "Callable[[], bool]") -> None:
        self._from, self._to, self._unplugged = sys.stdin.buffer, sys.stdout.buffer, unplugged
        self._readable, self._writable = select.poll(), select.poll()
        self._readable.register(sys.stdin, select.POLLIN)
        self._writable.register(sys.stdout, select.POLLOUT)
        self._wait_ms = _WAIT_MS
        self._just_heard = self._stuck = False

    def read(self) -> bytes:
        data = b""
        while len(data) < 256 and self._readable.poll(0):
            data += self._from.read(1)
        self._just_heard = bool(data)
        if data:
            self._stuck = False
        return data

    def write(self, data: bytes) -> None:
        for start in range(0, len(data), _PART_BYTES):
            gone = self._stuck or (not self._just_heard and self._unplugged())
            if gone or not self._write_part(data, start):
                return
        self._wait_ms = _WAIT_MS

    def _write_part(self, data: bytes, start: int) -> bool:
        # These are looked up once, since the loop runs for every byte.
        has_room, write = self._writable.poll, self._to.write
        for at in range(start, min(start + _PART_BYTES, len(data))):
            if not has_room(0) and not self._wait_for_room():
                return False
            began_ms = ticks_ms()
            write(data, at, 1)  # type: ignore[call-overload]
            if ticks_diff(ticks_ms(), began_ms) >= _STUCK_MS:
                self._stuck = True
                return False
        return True

    def _wait_for_room(self) -> bool:
        """Waits for space in the FIFO, and returns False if the time budget runs out.

        The budget is refilled only after a complete write, so an unread port delays us just once.
        """
        while self._wait_ms:
            self._wait_ms -= 1
            if self._writable.poll(1):
                return True
        return False
