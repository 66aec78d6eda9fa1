"""Fetching the minutes that the diary lacks from a collar's log."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from collarkit_codegen.spec.choices import MAX_CLASSES, MAX_EVENTS, UNKNOWN

from ..diary.store import Diary, Minute
from .connection import Connection, Hello
from .messages import Garbled, Message


@dataclass(frozen=True)
class Status:
    log: int
    next_sequence: int
    boot: int
    uptime_s: float
    radio_failed: bool
    name: str
    utc_s: float


def ask_status(connection: Connection) -> Status:
    reply = connection.request("status")
    return Status(
        reply.number("log"),
        reply.number("next_sequence"),
        reply.number("boot"),
        60 * reply.number("minutes") + reply.number("milliseconds") / 1000,
        bool(reply.number("radio_failed")),
        reply.text("name"),
        reply.arrived_s,
    )


def named_counts(
    counters: Sequence[int], names: list[str], classes: int
) -> tuple[dict[str, int], dict[str, int]]:
    """The counters are each class's seconds, the unknown seconds, then each event's count."""
    if len(counters) != len(names) + 1 or sum(counters[: classes + 1]) != 60:
        raise Garbled("minutes")
    seconds: Counter[str] = Counter()
    for name, count in zip([*names[:classes], UNKNOWN], counters, strict=False):
        seconds[name] += count
    events = zip(names[classes:], counters[classes + 1 :], strict=True)
    return dict(+seconds), {name: count for name, count in events if count}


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


class _Legends:
    """The names in each model's minutes. A MicroPython collar's log outlives its model."""

    def __init__(self, connection: Connection, hello: Hello) -> None:
        self._connection, self._hello = connection, hello
        self._known: dict[str, tuple[list[str], int]] = {}

    def of(self, model: str, sequence: int) -> tuple[list[str], int]:
        """The names, and how many of them are classes."""
        if model not in self._known:
            present = model == self._hello.model_id
            self._known[model] = self._present() if present else self._past(sequence)
        return self._known[model]

    def _present(self) -> tuple[list[str], int]:
        return self._connection.class_names(self._hello), self._hello.classes

    def _past(self, sequence: int) -> tuple[list[str], int]:
        first = self._connection.request("legend", sequence, 0, echoes=2)
        classes, events = first.number("classes"), first.number("events")
        if classes > MAX_CLASSES or events > MAX_EVENTS:
            raise Garbled("legend")
        rest = (
            self._connection.request("legend", sequence, index, echoes=2)
            for index in range(1, classes + events)
        )
        return [reply.text("name") for reply in (first, *rest)], classes


def _read_minutes(reply: Message, legends: _Legends) -> list[Minute]:
    log, first, boot, uptime = map(reply.number, ("log", "first", "boot", "uptime"))
    if first < reply.number("asked"):
        raise Garbled("minutes")
    model = f"{reply.number('model_id'):08x}"
    names, classes = legends.of(model, first)
    counted = (
        named_counts(c, names, classes) for c in _unpack(reply.data("minutes"), len(names) + 1)
    )
    return [
        Minute(log, first + i, boot, 60 * (uptime + i), model, seconds, events)
        for i, (seconds, events) in enumerate(counted)
    ]


@dataclass(frozen=True)
class Collected:
    pet: str
    minutes: int
    overwritten: int  # before they could be fetched
    untimed: int

    def __str__(self) -> str:
        text = f"{self.pet}: {self.minutes:,} new minute{'s' * (self.minutes != 1)}."
        if self.untimed:
            text += f" {self.untimed:,} have no time, as no computer met it between two power cuts."
        if self.overwritten:
            text += f" {self.overwritten:,} older ones were no longer in its log."
        return text


def collect(
    connection: Connection, hello: Hello, diary: Diary, pet: str | None = None
) -> Collected:
    """The collar keeps no note of what was fetched, so either side may die at any moment."""
    status = ask_status(connection)
    pet = pet or status.name
    diary.add_contact(hello.collar_id, status.boot, status.uptime_s, status.utc_s)
    wanted = start = diary.next_sequence(hello.collar_id, status.log)
    legends = _Legends(connection, hello)
    added = overwritten = 0
    while wanted < status.next_sequence:
        reply = connection.request("minutes", wanted, echoes=1)
        minutes = _read_minutes(reply, legends) if reply.has("log") else []
        if not minutes or minutes[0].log != status.log:
            break
        added += diary.add_minutes(pet, hello.collar_id, minutes)
        overwritten += minutes[0].sequence - wanted
        wanted = minutes[-1].sequence + 1
    return Collected(
        pet, added, overwritten, diary.untimed_minutes(hello.collar_id, status.log, start)
    )
