"""Staying connected to a board, and writing to the diary as it goes."""

import struct
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from collarkit_codegen.spec.boards import BOARDS
from collarkit_codegen.spec.choices import UNKNOWN

from ..diary.backlog import Backlog
from ..diary.battery import note_battery
from ..diary.pets import Source
from ..diary.store import Diary
from .battery import ask_battery
from .connection import Connection, Hello
from .messages import Garbled, Message
from .minutes import Legend, ask_status, collect
from .transport import LinkLost
from .watcher import Label, Watcher

_COLLECT_EVERY_S = 30
_RETRY_DIARY_S = 2
_WORST_DRIFT_S = 3
_LONGEST_MINUTE_S = 70
_EMULATED = "This board is emulated, so its minutes are marked as simulated."


@dataclass
class Follower:
    """Follows one board for as long as one connection lasts."""

    connection: Connection
    diary: Diary
    say: Callable[[str], None]
    pet: str | None  # the owner's choice, which the diary remembers
    uno_name: str = "classroom"  # an UNO has no name of its own
    watcher: Watcher = field(default_factory=Watcher)
    # These can outlast the connection.
    backlog: Backlog | None = None
    warned: set[str] = field(default_factory=set)
    told_battery: dict[str, object] = field(default_factory=dict)  # the gist, for each collar

    def run(
        self, keep_going: Callable[[], bool], *, once: bool, hello: Hello | None = None
    ) -> None:
        """With `once`, it returns after one collection, or after an UNO's next minute."""
        self._backlog = self.backlog or Backlog(self.say)
        self._now_s = self.connection.transport.now_s
        self._hello = hello = hello or self.connection.hello()
        self._legend, self._last_label = Legend([], [], 0), ""
        self._has_collected = False
        if has_log := BOARDS[hello.board].has_log:
            self._source = ask_status(self.connection).source(hello)
        else:  # an UNO has no id either, so it is known by its port
            port = self.connection.transport.name
            self._source = Source(f"uno:{port}", 0, self.uno_name, hello.simulated)
        self._pet = self.pet or self._source.name  # until the diary can be asked
        self._backlog.add(self._find_pet)
        (self._follow_collar if has_log else self._follow_uno)(keep_going, once)
        if once:
            self._backlog.flush()

    def _find_pet(self) -> None:
        before = self.diary.choose_pet(self._source, self.pet) if self.pet else None
        self._pet = self.diary.pet_of(self._source)
        if before:
            self.say(
                f"This board's minutes go to {self._pet!r} from now on. Its earlier ones stay with "
                f"{before!r}: if that is the same animal, see `collarkit diary merge --help`."
            )

    def _warn(self, warnings: list[str]) -> None:
        """Each is said only once."""
        for text in [*warnings, *[_EMULATED] * self._source.simulated]:
            if text not in self.warned:
                self.warned.add(text)
                self.say(text)

    def _check(self) -> None:
        """Asks again what the board runs, since teaching changes its model. This also renews
        `live`, which lapses after a minute or a reset.
        """
        before, self._hello = self._hello, self.connection.hello()
        if not self._legend.classes or self._hello.model_id != before.model_id:
            self._legend = Legend.of(self.connection.class_names(self._hello), self._hello.classes)
            names = self._legend.names(self._hello.model_id)
            self._backlog.add(partial(self.diary.add_model, self._hello.model_id, names))
        self.connection.request("live", 1)
        listed = self._legend.classes + self._legend.events
        self.watcher.checked(self._pet, self.connection, self._hello, listed)
        self._check_due_s = self._now_s() + self.watcher.check_every_s

    def _listen(self) -> list[Message]:
        """Handles a moment's events. Returns those in which an UNO reports a minute."""
        if self._now_s() >= self._check_due_s:
            self._check()
        events = self.connection.events(0.25)
        for event in events:
            if event.name == "label":
                self._note_label(event)
            elif event.name == "event":
                self._note_event(event)
        return [event for event in events if event.name == "passed"]

    def _collect(self) -> None:
        collected = collect(self.connection, self._hello, self.diary)
        self._pet = collected.pet
        battery = ask_battery(self.connection, collected.status)
        note_battery(self.diary, self._source, battery)
        self.watcher.logged(self._pet)
        if collected.minutes or not self._has_collected:
            self.say(str(collected))
        self._has_collected = True
        if self.told_battery.get(self._source.collar) != battery.gist:
            self.told_battery[self._source.collar] = battery.gist
            self.say(f"{self._pet}: {battery}")
        self._warn(collected.warnings)

    def _follow_collar(self, keep_going: Callable[[], bool], once: bool) -> None:
        if once:
            self._backlog.flush()
            self._collect()
        else:
            self._check()
            tried_s = self._now_s()
            self._backlog.catch_up(self._collect)
            while keep_going():
                self._listen()
                every_s = _RETRY_DIARY_S if self._backlog.is_stuck else _COLLECT_EVERY_S
                if self._now_s() >= tried_s + every_s:
                    self._backlog.catch_up(self._collect)
                    tried_s = self._now_s()
        self.connection.send("bye")

    def _give_time(self) -> None:
        now_s = round(self._now_s())
        self.connection.request("time", now_s, now_s + time.localtime(now_s).tm_gmtoff)

    def _follow_uno(self, keep_going: Callable[[], bool], once: bool) -> None:
        """An UNO has no log. It reports each minute as it ends, by the time that we gave it."""
        self._give_time()
        self._check()
        self.say(f"{self._pet}: an UNO keeps no log, so its minutes are taken as they end.")
        self._warn([])
        heard_s = tried_s = self._now_s()
        while keep_going():
            for event in self._listen():
                self._note_minute(event)
                if once:
                    return
                if abs(event.arrived_s - 60 * (event.number("minute") + 1)) > _WORST_DRIFT_S:
                    self._give_time()
                heard_s = self._now_s()
            if self._backlog.is_stuck and self._now_s() >= tried_s + _RETRY_DIARY_S:
                self._backlog.catch_up()
                tried_s = self._now_s()
            if self._now_s() > heard_s + _LONGEST_MINUTE_S:
                raise LinkLost(
                    f"{self._pet} has stopped reporting its minutes, as it does after a reset."
                )

    def _note_minute(self, event: Message) -> None:
        number, model = event.number("minute"), f"{event.number('model_id'):08x}"
        legend = replace(self._legend, events=[], timed=[])  # an UNO does not report them
        minute = legend.minute(number, 0, 60 * number, model, event.data("seconds"))

        def write() -> None:
            self.diary.add_minutes(self._source, [minute], in_utc=True)
            self._pet = self.diary.pet_of(self._source)
            self.watcher.logged(self._pet)

        self._backlog.add(write)
        parts = ", ".join(f"{name} {seconds} s" for name, seconds in minute.seconds.items())
        self.say(f"{self._pet}: {parts}")

    def _note_label(self, event: Message) -> None:
        """The watcher hears every label, but the diary keeps only the changes."""
        if event.number("label") > self._hello.classes:
            raise Garbled("label")
        name = [*self._legend.classes, UNKNOWN][event.number("label")]
        data = event.data("features", multiple_of=2) if event.has("features") else b""
        features = struct.unpack(f"<{len(data) // 2}h", data)
        label = Label(name, event.number("confidence") / 1000, features)
        self.watcher.label(self._pet, label)
        if name != self._last_label:
            self._last_label = name
            # A window that the lesson records, or that is unknown, has no confidence.
            sure = f" ({label.confidence:.0%})" if label.confidence else ""
            self.say(f"{self._pet}: {name}{sure}")
            values = (event.arrived_s, self._hello.model_id, name, label.confidence)
            self._backlog.add(partial(self.diary.add_label, self._source, *values))

    def _note_event(self, event: Message) -> None:
        if event.number("event") >= len(self._legend.events):
            raise Garbled("event")
        name = self._legend.events[event.number("event")]
        self.watcher.event(self._pet, name, event.number("confidence") / 1000)
