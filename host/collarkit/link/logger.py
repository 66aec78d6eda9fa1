"""Logging from several boards at once: a thread for each USB port, and one for the radio."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ..diary.backlog import Backlog
from ..diary.database import LONG_WAIT_S, SHORT_WAIT_S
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
_LONGEST_WAIT_S = 660  # a collar's radio wakes twice in this time


@dataclass
class Logger:
    diary_path: Path
    once: bool
    say: Callable[[str], None]
    pet: str | None = None
    watcher: Watcher = field(default_factory=Watcher)
    hold_radio: bool = False  # for live labels, at the cost of the collar's battery
    _stop: threading.Event = field(default_factory=threading.Event)
    _warned: set[str] = field(default_factory=set)
    _told_battery: dict[str, object] = field(default_factory=dict)
    # The collar id that each port answered with, or "" if it has none or cannot be reached.
    _on_usb: dict[str, str] = field(default_factory=dict)

    def run(self, ports: list[str], collars: list[Collar], *, radio_is_extra: bool = False) -> None:
        """Until Ctrl-C, or with `once` until each has been collected.

        With `radio_is_extra`, nobody asked for the collars by name, so missing them is no failure.
        """
        jobs = [partial(self._follow_port, port, len(ports) > 1) for port in ports]
        jobs += [partial(self._use_radio, collars, ports, radio_is_extra)] if collars else []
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

    @contextmanager
    def _diary(self, *, has_live_labels: bool) -> Iterator[tuple[Diary, Backlog]]:
        """Labels must not wait on a locked diary, so then its writes wait in the backlog."""
        backlog = Backlog(self.say)
        with Diary(self.diary_path, SHORT_WAIT_S if has_live_labels else LONG_WAIT_S) as diary:
            yield diary, backlog
            diary.wait_up_to(LONG_WAIT_S)
            backlog.flush()

    def _follower(
        self, connection: Connection, diary: Diary, backlog: Backlog, uno_name: str = ""
    ) -> Follower:
        lasting = (backlog, self._warned, self._told_battery)
        return Follower(connection, diary, self.say, self.pet, uno_name, self.watcher, *lasting)

    def _follow_port(self, port: str, one_of_many: bool) -> None:
        uno_name = f"classroom {Path(port).name}" if one_of_many else "classroom"
        told = ""
        try:
            with self._diary(has_live_labels=not self.once) as (diary, backlog):
                while self._going():
                    try:
                        with Connection(self.watcher.wrap(UsbTransport(port))) as connection:
                            hello = connection.hello()
                            self._on_usb[port] = "" if hello.simulated else hello.collar_id
                            follower = self._follower(connection, diary, backlog, uno_name)
                            return follower.run(self._going, once=self.once, hello=hello)
                    except LinkLost as error:
                        self._on_usb[port] = ""
                        if self.once:
                            raise
                        self.watcher.lost(str(error))
                        if told != (told := str(error)):
                            self.say(f"{error} Still trying.")
                        self._stop.wait(_RETRY_S)
        finally:
            self._on_usb.setdefault(port, "")  # so that the radio does not wait for it

    def _use_radio(self, collars: list[Collar], ports: list[str], is_extra: bool) -> None:
        while self._going() and len(self._on_usb) < len(ports):
            self._stop.wait(_WAIT_S / 4)
        # A collar that is unplugged later is then listened for, unless this is a single round.
        while self._going() and not self._unplugged(collars):
            if self.once:
                return
            self._stop.wait(_RETRY_S)
        from .ble import NoBluetooth, NotInRange  # slow to import

        try:
            self._listen(collars)
        except (NoBluetooth, NotInRange) as error:
            if not is_extra:
                raise
            self.say(str(error))

    def _unplugged(self, collars: list[Collar]) -> list[Collar]:
        return [collar for collar in collars if collar.id not in list(self._on_usb.values())]

    def _listen(self, collars: list[Collar]) -> None:
        from .ble import BleTransport, NotInRange
        from .keys import Untrusted, unlock

        def names() -> str:
            return ", ".join(collar.name for collar in self._unplugged(waiting))

        waiting, deadline_s = list(collars), time.monotonic() + _LONGEST_WAIT_S
        if not self._going():
            return
        self.say(
            f"Listening for {names()}. A collar's radio wakes every 5 minutes, or when you turn it "
            "over three times."
        )
        with self._diary(has_live_labels=self.hold_radio) as (diary, backlog):
            while self._going() and (self._unplugged(waiting) or not self.once):
                if self.once and time.monotonic() > deadline_s:
                    raise NotInRange(
                        f"Could not collect from {names()}. Bring it near, or plug it in. For a "
                        "collar that is no longer used, run `collarkit collars forget NAME`."
                    )
                try:
                    radio = BleTransport(self._unplugged(waiting), _SCAN_S)
                    with Connection(radio) as connection:
                        unlock(connection, radio.collar)
                        follower = self._follower(connection, diary, backlog)
                        visit = partial(follower.run, self._going, once=not self.hold_radio)
                        visit() if self.once or self.hold_radio else backlog.catch_up(visit)
                    waiting = [c for c in waiting if not self.once or c is not radio.collar]
                except NotInRange:
                    pass
                except (LinkLost, Untrusted) as error:  # an impostor must not end the logging
                    self.watcher.lost(str(error))
                    self.say(str(error))
