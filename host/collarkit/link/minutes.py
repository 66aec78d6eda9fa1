"""Fetching the minutes that the diary lacks from a collar's log."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Self

from collarkit_codegen.spec.choices import MAX_EVENTS, MAX_LABELS, OFF, STILL_NAME, UNKNOWN

from ..diary.pets import Source
from ..diary.store import ClockDoubt, Diary, Minute, ModelNames
from ..diary.timing import Contact
from ..diary.words import duration
from .connection import Connection, Hello
from .messages import Garbled

_BATCH_MINUTES = 5000  # in one transaction


@dataclass(frozen=True)
class Status:
    """A collar's reply to `status`, and the computer's time when it arrived."""

    log: int
    next_sequence: int
    boot: int
    uptime_s: float
    radio_failed: bool
    name: str
    activity_id: str | None  # which the first firmware does not send
    utc_s: float

    def source(self, hello: Hello) -> Source:
        return Source(hello.collar_id, self.log, self.name, hello.simulated)


def ask_status(connection: Connection) -> Status:
    reply = connection.request("status")
    return Status(
        reply.number("log"),
        reply.number("next_sequence"),
        reply.number("boot"),
        60 * reply.number("minutes") + reply.number("milliseconds") / 1000,
        bool(reply.number("radio_failed")),
        reply.text("name"),
        f"{reply.number('activity_id'):08x}" if reply.has("activity_id") else None,
        reply.arrived_s,
    )


@dataclass(frozen=True)
class Legend:
    """The names of the counters in one model's minutes."""

    classes: list[str]
    events: list[str]
    still_minutes: int  # If not 0, the last class is the `off` that so long a stillness gives.
    timed: list[str] = field(default_factory=list)  # the events that have seconds too

    @classmethod
    def of(cls, names: list[str], classes: int) -> Self:
        """After the events' names, each timed event's comes twice more."""
        events = list(dict.fromkeys(names[classes:]))
        repeats = names[classes + len(events) :]
        if repeats[::2] != repeats[1::2] or names[classes:] != events + repeats:
            raise Garbled("class")
        still = classes and re.fullmatch(STILL_NAME.format(r"(\d{1,4})"), names[classes - 1])
        if still:
            return cls([*names[: classes - 1], OFF], events, int(still[1]), repeats[::2])
        return cls(names[:classes], events, 0, repeats[::2])

    @property
    def counters(self) -> int:
        return len(self.classes) + 1 + len(self.events) + 2 * len(self.timed)

    def names(self, activity_id: str) -> ModelNames:
        return ModelNames(activity_id, self.classes, self.events, self.timed)

    def minute(
        self, sequence: int, boot: int, uptime_s: int, model: str, counters: Sequence[int]
    ) -> Minute:
        """The counters are each class's seconds, the unknown seconds and each event's count. Then
        each timed event has its seconds, and its count's high byte.
        """
        labels = [*self.classes, UNKNOWN]
        if len(counters) != self.counters or sum(counters[: len(labels)]) != 60:
            raise Garbled("minutes")
        seconds: Counter[str] = Counter()
        for name, count in zip(labels, counters, strict=False):
            seconds[name] += count
        counts = Counter(dict(zip(self.events, counters[len(labels) :], strict=False)))
        more, times = counters[len(labels) + len(self.events) :], {}
        for name, time_s, high in zip(self.timed, more[::2], more[1::2], strict=True):
            counts[name] += 256 * high
            if counts[name] or time_s:
                times[name] = time_s
        still_minutes = self.still_minutes if counters[len(self.classes) - 1] else 0
        place = sequence, boot, uptime_s, model
        return Minute(*place, dict(+seconds), dict(+counts), still_minutes, times)


def _unpack(data: bytes, counters: int) -> Iterator[list[int]]:
    """Each minute is a bit for every counter, then the counters that are not zero."""
    at, mask_bytes = 0, (counters + 7) // 8
    while at < len(data):
        mask = int.from_bytes(data[at : at + mask_bytes], "little")
        at += mask_bytes
        if mask >> counters or at + mask.bit_count() > len(data):
            raise Garbled("minutes")
        values = iter(data[at : at + mask.bit_count()])
        at += mask.bit_count()
        yield [next(values) if mask >> i & 1 else 0 for i in range(counters)]


def _past_legend(connection: Connection, sequence: int) -> Legend:
    first = connection.request("legend", sequence, 0, echoes=2)
    classes, events = first.number("classes"), first.number("events")
    if classes > MAX_LABELS or events > 3 * MAX_EVENTS:
        raise Garbled("legend")
    rest = (
        connection.request("legend", sequence, index, echoes=2)
        for index in range(1, classes + events)
    )
    return Legend.of([reply.text("name") for reply in (first, *rest)], classes)


class _Fetcher:
    """Reads blocks of minutes. A MicroPython collar's log may hold those of earlier models."""

    def __init__(self, connection: Connection, hello: Hello, status: Status, diary: Diary) -> None:
        self._connection, self._hello, self._status, self._diary = connection, hello, status, diary
        self._legends: dict[str, Legend] = {}

    def _legend(self, model: str, sequence: int) -> Legend:
        if model not in self._legends:
            if model == self._hello.model_id:
                legend = Legend.of(self._connection.class_names(self._hello), self._hello.classes)
                activity_id = self._status.activity_id or model
            else:
                legend, activity_id = _past_legend(self._connection, sequence), model
            self._diary.add_model(model, legend.names(activity_id))
            self._legends[model] = legend
        return self._legends[model]

    def block(self, wanted: int) -> list[Minute]:
        """The next minutes from this sequence number on, or none at the log's end."""
        reply = self._connection.request("minutes", wanted, echoes=1)
        if not reply.has("log") or reply.number("log") != self._status.log:
            return []
        first, boot, uptime = map(reply.number, ("first", "boot", "uptime"))
        if first < wanted:
            raise Garbled("minutes")
        model = f"{reply.number('model_id'):08x}"
        legend = self._legend(model, first)
        rows = _unpack(reply.data("minutes"), legend.counters)
        return [
            legend.minute(first + i, boot, 60 * (uptime + i), model, counters)
            for i, counters in enumerate(rows)
        ]


@dataclass(frozen=True)
class Collected:
    pet: str
    minutes: int
    overwritten: int  # before they could be fetched
    untimed: int
    estimated: int
    uncertainty_s: float
    warnings: list[str]
    status: Status

    def __str__(self) -> str:
        text = f"{self.pet}: {self.minutes:,} new minute{'s' * (self.minutes != 1)}."
        if self.estimated:
            text += (
                f" The times of {self.estimated:,} are estimated, to within "
                f"{duration(self.uncertainty_s)}."
            )
        if self.untimed:
            text += f" {self.untimed:,} have no time. `collarkit diary` shows how to date them."
        if self.overwritten:
            text += f" {self.overwritten:,} older ones were no longer in its log."
        return text


def _clock_warning(doubt: ClockDoubt, name: str) -> str:
    way = "behind" if doubt.behind_s > 0 else "ahead of"
    done = (
        "Its minutes now follow this clock. If that is wrong, set it, and later contacts will "
        "correct them."
        if doubt.is_trusted
        else "This reading of it is not trusted. Check the computer's date and time."
    )
    return (
        f"This computer's clock is about {duration(abs(doubt.behind_s))} {way} what its earlier "
        f"contacts with {name} show. {done}"
    )


def record_contact(status: Status, hello: Hello, diary: Diary) -> list[str]:
    """Notes both clocks in the diary. Returns a warning if the computer's seems to be wrong."""
    contact = Contact(status.uptime_s, status.utc_s)
    doubt = diary.add_contact(status.source(hello), status.boot, status.next_sequence, contact)
    return [_clock_warning(doubt, status.name)] if doubt else []


def collect(connection: Connection, hello: Hello, diary: Diary) -> Collected:
    """The collar keeps no note of what was fetched, so either side may die at any moment."""
    status = ask_status(connection)
    source, warnings = status.source(hello), record_contact(status, hello, diary)
    wanted = start = diary.next_sequence(source)
    fetcher, batch = _Fetcher(connection, hello, status, diary), list[Minute]()
    added = overwritten = 0
    try:
        while wanted < status.next_sequence and (block := fetcher.block(wanted)):
            overwritten += block[0].sequence - wanted
            wanted = block[-1].sequence + 1
            if len(batch := batch + block) >= _BATCH_MINUTES:
                full, batch = batch, []
                added += diary.add_minutes(source, full)
    finally:  # so that a weak radio link still makes progress
        added += diary.add_minutes(source, batch)
    loose = diary.loosely_timed(source, start)
    warnings += diary.other_boards(source)
    return Collected(diary.pet_of(source), added, overwritten, *loose, warnings, status)
