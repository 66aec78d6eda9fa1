"""A pseudo-terminal that programs open as they would a board's serial port."""

import os
import select
import termios
import tty
from contextlib import suppress


class PseudoPort:
    def __init__(self) -> None:
        self._ours, theirs = os.openpty()
        tty.setraw(theirs)
        self.name = os.ttyname(theirs)
        os.close(theirs)  # so that we can tell when a program has it open
        os.set_blocking(self._ours, False)
        self._unsent = self._unread = b""

    def is_open(self) -> bool:
        """Whether a program has the port open. It tries a read, as macOS cannot `poll` devices."""
        try:
            self._unread = self._unread or os.read(self._ours, 4096)
        except BlockingIOError:  # it is open, and nothing is waiting
            return True
        except OSError:  # with no program on the port, Linux raises and macOS returns no bytes
            return False
        return bool(self._unread)

    def wait(self, seconds: float) -> None:
        """Ends early when a byte arrives."""
        watched = [self._ours] if self.is_open() else []
        select.select(watched, [], [], 0 if self._unread else seconds)

    def read(self) -> bytes:
        self.is_open()
        data, self._unread = self._unread, b""
        return data

    def write(self, data: bytes) -> None:
        """Like a wire, it drops what nobody reads."""
        self._unsent = (self._unsent + data)[-65536:]
        with suppress(OSError):
            self._unsent = self._unsent[os.write(self._ours, self._unsent) :]

    def discard(self) -> None:
        self._unsent = self._unread = b""
        termios.tcflush(self._ours, termios.TCIOFLUSH)
