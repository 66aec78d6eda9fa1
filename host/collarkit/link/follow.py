"""Staying with a board, and writing to the diary as it goes."""

import struct
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from collarkit_codegen.spec.boards import BOARDS
from collarkit_codegen.spec.choices import UNKNOWN

from ..diary.backlog import Backlog
from ..diary.store import Diary, Minute
from .connection import Connection
from .messages import Garbled, Message
from .minutes import ask_status, collect, named_counts
from .transport import LinkLost
from .watcher import Label, Watcher

_COLLECT_EVERY_S = 30
_WORST_DRIFT_S = 3
_LONGEST_MINUTE_S = 70


@dataclass
class Follower:
    connection: Connection
    diary: Diary
    say: Callable[[str], None]
    pet: str | None  # else the collar's own name, or `unnamed`
    unnamed: str = "classroom"
    watcher: Watcher = field(default_factory=Watcher)
    backlog: Backlog | None = None  # one that outlasts this connection

    def run(self, keep_going: Callable[[], bool], *, once: bool) -> None:
        """With `once`, it returns after one collection, or an UNO's next minute."""
        self._backlog = self.backlog or Backlog(self.say)
        self._now_s = self.connection.transport.now_s
        self._hello, self._names = self.connection.hello(), list[str]()
        self._last_label = ""
        if BOARDS[self._hello.board].has_log:
            self._pet = self.pet or ask_status(self.connection).name
            self._follow_collar(keep_going, once)
        else:
            self._pet = self.pet or self.unnamed
            self._follow_uno(keep_going, once)
        self._backlog.flush()

    def _check(self) -> None:
        """Teaching changes a board's model, and a reset ends its labels."""
        before, self._hello = self._hello, self.connection.hello()
        if not self._names or self._hello.model_id != before.model_id:
            self._names = self.connection.class_names(self._hello)
        self.connection.request("live", 1)
        self.watcher.checked(self._pet, self.connection, self._hello, self._names)
        self._check_due_s = self._now_s() + self.watcher.check_every_s

    def _listen(self) -> list[Message]:
        """For a moment. Returns the minutes that an UNO told."""
        if self._now_s() >= self._check_due_s:
            self._check()
        events = self.connection.events(0.25)
        for event in events:
            if event.name == "label":
                self._note_label(event)
            elif event.name == "event":
                self._note_event(event)
        return [event for event in events if event.name == "passed"]

    def _collect(self, *, quietly: bool) -> None:
        collected = collect(self.connection, self._hello, self.diary, self._pet)
        self.watcher.logged(self._pet)
        if collected.minutes or not quietly:
            self.say(str(collected))

    def _follow_collar(self, keep_going: Callable[[], bool], once: bool) -> None:
        if once:
            self._collect(quietly=False)
        else:
            self._check()
            self._backlog.catch_up(partial(self._collect, quietly=False))
            due_s = self._now_s() + _COLLECT_EVERY_S
            while keep_going():
                self._listen()
                if self._now_s() >= due_s:
                    self._backlog.catch_up(partial(self._collect, quietly=True))
                    due_s = self._now_s() + _COLLECT_EVERY_S
        self.connection.send("bye")

    def _give_time(self) -> None:
        now_s = round(self._now_s())
        self.connection.request("time", now_s, now_s + time.localtime(now_s).tm_gmtoff)

    def _follow_uno(self, keep_going: Callable[[], bool], once: bool) -> None:
        """An UNO has no log: it tells each minute as it ends, by the time that we gave it."""
        self._give_time()
        self._check()
        self.say(f"{self._pet}: an UNO keeps no log, so its minutes are taken as they end.")
        heard_s = self._now_s()
        while keep_going():
            for event in self._listen():
                self._note_minute(event)
                if once:
                    return
                if abs(event.arrived_s - 60 * (event.number("minute") + 1)) > _WORST_DRIFT_S:
                    self._give_time()
                heard_s = self._now_s()
            if self._now_s() > heard_s + _LONGEST_MINUTE_S:
                raise LinkLost(
                    f"{self._pet} has stopped telling its minutes, as it does after a reset."
                )

    def _note_minute(self, event: Message) -> None:
        pet, number, classes = self._pet, event.number("minute"), self._hello.classes
        seconds, _ = named_counts(event.data("seconds"), self._names[:classes], classes)
        minute = Minute(0, number, 0, 60 * number, f"{event.number('model_id'):08x}", seconds, {})
        self._backlog.add(partial(self.diary.add_minutes, pet, f"uno:{pet}", [minute], in_utc=True))
        self._backlog.catch_up()
        self.watcher.logged(pet)
        self.say(f"{pet}: " + ", ".join(f"{name} {s} s" for name, s in seconds.items()))

    def _note_label(self, event: Message) -> None:
        """Only a change is written."""
        if event.number("label") > self._hello.classes:
            raise Garbled("label")
        name = [*self._names[: self._hello.classes], UNKNOWN][event.number("label")]
        data = event.data("features", multiple_of=2) if event.has("features") else b""
        label = Label(
            name, event.number("confidence") / 1000, struct.unpack(f"<{len(data) // 2}h", data)
        )
        self.watcher.label(self._pet, label)
        if name != self._last_label:
            self._last_label = name
            values = (self._pet, event.arrived_s, self._hello.model_id, name, label.confidence)
            self._backlog.add(partial(self.diary.add_label, *values))
            self.say(f"{self._pet}: {name} ({label.confidence:.0%})")

    def _note_event(self, event: Message) -> None:
        if event.number("event") >= self._hello.events:
            raise Garbled("event")
        name = self._names[self._hello.classes + event.number("event")]
        self.watcher.event(self._pet, name, event.number("confidence") / 1000)
