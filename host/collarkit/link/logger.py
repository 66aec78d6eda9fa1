"""Logging from several boards at once: a thread for each USB port, and one for the radio."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ..diary.backlog import Backlog
from ..diary.store import Diary
from .connection import Connection
from .follow import Follower
from .transport import LinkLost
from .usb import UsbTransport
from .watcher import Watcher

if TYPE_CHECKING:
    from collarkit_codegen.spec.collar import Collar

_RETRY_S = 2
_WAIT_S = 0.2
_SCAN_S = 10
_LONGEST_WAIT_S = 660  # two of a collar's wakings


@dataclass
class Logger:
    diary_path: Path
    once: bool
    say: Callable[[str], None]
    pet: str | None = None
    watcher: Watcher = field(default_factory=Watcher)
    hold_radio: bool = False  # for live labels, at the cost of the collar's battery
    _stop: threading.Event = field(default_factory=threading.Event)

    def run(self, ports: list[str], collars: list[Collar]) -> None:
        """Until Ctrl-C, or with `once` until each has been collected."""
        jobs = [partial(self._follow_port, port, len(ports) > 1) for port in ports]
        jobs += [partial(self._listen, collars)] if collars else []
        futures = []
        with ThreadPoolExecutor(len(jobs)) as pool:
            try:
                futures += [pool.submit(job) for job in jobs]
                # With `once`, one board's failure must not cost the others their turn.
                # It waits in short spells, since on Windows Ctrl-C cannot end a wait.
                while (progress := wait(futures, _WAIT_S)).not_done:
                    if not self.once and any(job.exception() for job in progress.done):
                        break
            except KeyboardInterrupt:
                self.say("")
            finally:
                self._stop.set()
        for future in futures:
            future.result()

    def _going(self) -> bool:
        return not self._stop.is_set()

    def _follow_port(self, port: str, one_of_many: bool) -> None:
        unnamed = f"classroom {Path(port).name}" if one_of_many else "classroom"
        told, backlog = "", Backlog(self.say)
        with Diary(self.diary_path) as diary:
            while self._going():
                try:
                    with Connection(self.watcher.wrap(UsbTransport(port))) as connection:
                        return Follower(
                            connection, diary, self.say, self.pet, unnamed, self.watcher, backlog
                        ).run(self._going, once=self.once)
                except LinkLost as error:
                    if self.once:
                        raise
                    self.watcher.lost(str(error))
                    if told != (told := str(error)):
                        self.say(f"{error} Still trying.")
                    self._stop.wait(_RETRY_S)
            return backlog.flush()

    def _listen(self, collars: list[Collar]) -> None:
        from .ble import BleTransport, NotInRange  # slow to import
        from .keys import Untrusted, unlock

        wanted, deadline_s = list(collars), time.monotonic() + _LONGEST_WAIT_S
        self.say(
            f"Listening for {', '.join(collar.name for collar in wanted)}. A collar's radio wakes "
            "every 5 minutes, or when you turn it over three times."
        )
        backlog = Backlog(self.say)
        with Diary(self.diary_path) as diary:
            while wanted and self._going():
                if self.once and time.monotonic() > deadline_s:
                    names = ", ".join(collar.name for collar in wanted)
                    raise LinkLost(f"Could not collect from {names}. Bring it near, or plug it in.")
                try:
                    radio = BleTransport(wanted, _SCAN_S)
                    with Connection(radio) as connection:
                        unlock(connection, radio.collar)
                        follower = Follower(
                            connection, diary, self.say, self.pet, "", self.watcher, backlog
                        )
                        visit = partial(follower.run, self._going, once=not self.hold_radio)
                        visit() if self.once or self.hold_radio else backlog.catch_up(visit)
                    wanted = [c for c in wanted if not self.once or c is not radio.collar]
                except NotInRange:
                    pass
                except (LinkLost, Untrusted) as error:  # an impostor must not end the logging
                    self.watcher.lost(str(error))
                    self.say(str(error))
