"""Carrying on while the diary is locked or the disk is full.

Whatever no board keeps, such as an UNO's minutes, waits in memory until it can be written.
"""

from collections import deque
from collections.abc import Callable

from .database import DiaryUnavailable

_QUIET_FAILURES = 2  # since a report locks the diary for a moment, which is no news


class Backlog:
    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say
        self._writes: deque[Callable[[], object]] = deque()
        self._failures = 0

    @property
    def is_stuck(self) -> bool:
        return self._failures > 0

    def add(self, write: Callable[[], object]) -> None:
        """It is written at once, unless earlier writes are waiting for `catch_up`."""
        self._writes.append(write)
        if not self.is_stuck:
            self.catch_up()

    def flush(self) -> None:
        while self._writes:
            self._writes[0]()
            self._writes.popleft()

    def catch_up(self, then: Callable[[], object] = lambda: None) -> None:
        """`then` is not kept if it fails, so it suits minutes that a collar still has."""
        try:
            self.flush()
            then()
        except DiaryUnavailable as error:
            if self._failures == _QUIET_FAILURES:
                self._say(f"{error} Still trying: leave this running, and nothing is lost.")
            self._failures += 1
        else:
            self._failures = 0
