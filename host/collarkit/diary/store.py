"""What goes into the diary and comes out. Each change is one transaction, so a kill is harmless."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import tzinfo
from itertools import groupby

from collarkit_codegen.spec.choices import OFF

from . import pets
from .database import Database
from .pets import Source
from .quarters import QUARTER_S, Kind, Quarter, sum_again
from .retime import note_boot, note_contact, retime_log
from .timing import Contact, lag_s
from .words import moment


@dataclass(frozen=True)
class Minute:
    sequence: int
    boot: int
    uptime_s: int
    model: str
    seconds: dict[str, int]
    events: dict[str, int]
    # Set if the board found in this minute that it had lain still for so many minutes.
    still_minutes: int = 0
    # An event that is counted, and has no entry here, was counted in bouts.
    event_seconds: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class ModelNames:
    """What a model can report. A class that it has, and never gives, is a true zero."""

    activity_id: str  # the same for models that differ only in their events
    classes: list[str] = field(default_factory=list)
    events: list[str] = field(default_factory=list)
    timed: list[str] = field(default_factory=list)  # the other events are counted in bouts

    @property
    def amounts(self) -> list[tuple[Kind, str]]:
        """The kind and name of each amount that the model gives."""
        return [
            *((Kind.ACTIVITY, name) for name in self.classes),
            *((Kind.COUNT if name in self.timed else Kind.BOUTS, name) for name in self.events),
            *((Kind.SECONDS, name) for name in self.timed),
        ]


@dataclass(frozen=True)
class ClockDoubt:
    """The latest contact disagrees with the others."""

    behind_s: float  # how far the computer's clock is behind them. It is negative if ahead
    is_trusted: bool


@dataclass(frozen=True)
class LeftOut:
    """A stretch that the owner has taken out of a pet's totals."""

    number: int
    pet: str
    from_utc_s: float
    to_utc_s: float
    reason: str

    def describe(self, zone: tzinfo | None) -> str:
        reason = f" ({self.reason})" if self.reason else ""
        return f"{moment(self.from_utc_s, zone)} to {moment(self.to_utc_s, zone)}{reason}"


class Diary(Database):
    def _after_upgrade(self) -> None:
        for (log_id,) in self.rows("SELECT id FROM logs ORDER BY 1"):
            retime_log(self, log_id)

    def next_sequence(self, source: Source) -> int:
        query = "SELECT coalesce(max(sequence) + 1, 0) FROM minutes WHERE collar = ? AND log = ?"
        return int(self.one(query, source.collar, source.log))

    def pet_of(self, source: Source) -> str:
        with self.change():
            return pets.register(self, source)[1]

    def choose_pet(self, source: Source, name: str) -> str | None:
        """For all of this collar's minutes from now on. Returns the pet who had them till now."""
        with self.change():
            query = "SELECT pet FROM minutes WHERE collar = ? ORDER BY id DESC LIMIT 1"
            pet = pets.pet_named(self, name, simulated=source.simulated)
            pets.choose_pet(self, pets.register(self, source, pet)[0], pet)
            before: str | None = self.one(query, source.collar)
        return before if before != pet else None

    def add_model(self, model: str, names: ModelNames) -> None:
        with self.change():
            # Older firmware cannot tell its activity id, so the model's own id stands in for it.
            query = "REPLACE" if names.activity_id != model else "INSERT OR IGNORE"
            self.rows(f"{query} INTO models VALUES (?, ?)", model, names.activity_id)
            for kind, name in names.amounts:
                query = "INSERT OR IGNORE INTO model_names VALUES (NULL, ?, ?, ?)"
                self.rows(query, model, int(kind), name)

    def add_contact(
        self, source: Source, boot: int, next_sequence: int, contact: Contact
    ) -> ClockDoubt | None:
        """Notes what both clocks say, and times again the minutes that this tells about."""
        with self.change():
            log_id, _ = pets.register(self, source)
            self.rows("UPDATE logs SET name = ? WHERE id = ?", source.name, log_id)
            note_boot(self, log_id, boot, next_sequence, contact.uptime_s, contact.uptime_s)
            note_contact(self, source.collar, boot, contact, simulated=source.simulated)
            before = self._other_trusted_contact(source, log_id, boot, contact)
            retime_log(self, log_id, {boot})
            pets.keep_apart(self, log_id)
            return self._doubt(source.collar, boot, contact, before)

    def _other_trusted_contact(
        self, source: Source, log_id: int, boot: int, contact: Contact
    ) -> tuple[int, Contact] | None:
        """The log's latest before this one, with its boot."""
        rows = self.rows(
            "SELECT boot, uptime_s, utc_s FROM contacts JOIN boots USING (boot) "
            "WHERE collar = ? AND log_id = ? AND trusted AND (boot, uptime_s) != (?, ?) "
            "ORDER BY sequence DESC, id DESC, uptime_s DESC LIMIT 1",
            *(source.collar, log_id, boot, contact.uptime_s),
        )
        return next(((own, Contact(*times)) for own, *times in rows), None)

    def _doubt(
        self, collar: str, boot: int, contact: Contact, before: tuple[int, Contact] | None
    ) -> ClockDoubt | None:
        if not before:
            return None
        query = "SELECT trusted FROM contacts WHERE collar = ? AND boot = ? AND uptime_s = ?"
        is_trusted = bool(self.one(query, collar, boot, contact.uptime_s))
        if is_trusted and self.one(query, collar, before[0], before[1].uptime_s):
            return None
        # An earlier boot's contact came before this boot began, so that gives the least error.
        earlier = before[1] if before[0] == boot else Contact(0, before[1].utc_s)
        return ClockDoubt(-lag_s(earlier, contact), is_trusted)

    def add_minutes(
        self, source: Source, minutes: Iterable[Minute], *, in_utc: bool = False
    ) -> int:
        """Returns how many were new. With `in_utc`, their uptime is already the computer's time."""
        with self.change():
            log_id, pet = pets.register(self, source)
            new = [one for one in minutes if self._insert(source, pet, one, in_utc=in_utc)]
            changed = [(pet, one.uptime_s) for one in new if in_utc]
            sum_again(self, [*changed, *self._mark_not_worn(source, new)])
            if new and not in_utc:
                for boot, group in groupby(new, lambda one: one.boot):
                    own = list(group)
                    ends_s = own[0].uptime_s, own[-1].uptime_s + 60
                    note_boot(self, log_id, boot, own[0].sequence, *ends_s)
                retime_log(self, log_id, {one.boot for one in new})
                pets.keep_apart(self, log_id)
        return len(new)

    def _insert(self, source: Source, pet: str, minute: Minute, *, in_utc: bool) -> bool:
        time = ("between", minute.uptime_s, 60) if in_utc else ("unknown", None, None)
        place = source.collar, source.log, minute.sequence, minute.boot, minute.uptime_s
        cursor = self._db.execute(
            "INSERT OR IGNORE INTO minutes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, 0)",
            (pet, *place, minute.model, *time),
        )
        if not cursor.rowcount:
            return False
        totals = [(cursor.lastrowid, *pair) for pair in minute.seconds.items()]
        self._db.executemany("INSERT INTO totals VALUES (?, ?, ?)", totals)
        events = [
            (cursor.lastrowid, name, minute.events.get(name, 0), minute.event_seconds.get(name))
            for name in minute.events | minute.event_seconds
        ]
        self._db.executemany("INSERT INTO events VALUES (?, ?, ?, ?)", events)
        return True

    def _mark_not_worn(self, source: Source, new: list[Minute]) -> list[tuple[str, float | None]]:
        """A board can say `off` only after a long stillness, but it was off from the start.

        Returns the pet and start of each minute that this changes. Their totals are kept.
        """
        condition = "collar = ? AND log = ? AND sequence > ? AND sequence < ? AND NOT not_worn"
        changed, done = [], -1
        for minute in new:
            if minute.still_minutes:
                after = max(minute.sequence - minute.still_minutes, done)
                values = source.collar, source.log, after, minute.sequence
                query = f"SELECT pet, start_utc_s FROM minutes WHERE {condition}"
                changed += self.rows(query, *values)
                self.rows(f"UPDATE minutes SET not_worn = 1 WHERE {condition}", *values)
                done = minute.sequence - 1
        return changed

    def add_label(
        self, source: Source, utc_s: float, model: str, label: str, confidence: float
    ) -> None:
        with self.change():
            values = (self.pet_of(source), utc_s, model, label, confidence)
            self.rows("INSERT INTO labels VALUES (?, ?, ?, ?, ?)", *values)

    def other_boards(self, source: Source) -> list[str]:
        with self.change():
            return pets.other_boards(self, pets.register(self, source)[0])

    def loosely_timed(self, source: Source, since_sequence: int) -> tuple[int, int, float]:
        """Of the log's minutes from there on: how many are undated, how many are estimated, and
        the greatest uncertainty of those.
        """
        query = (
            "SELECT count(*) - count(start_utc_s), count(uncertainty_s), "
            "coalesce(max(uncertainty_s), 0) FROM minutes "
            "WHERE collar = ? AND log = ? AND sequence >= ?"
        )
        counts: tuple[int, int, float] = self.rows(
            query, source.collar, source.log, since_sequence
        )[0]
        return counts

    def pets(self) -> dict[str, bool]:
        """The name of each pet that has minutes, and whether that animal is simulated."""
        rows = self.rows(
            "SELECT name, simulated FROM pets "
            "WHERE EXISTS (SELECT 1 FROM minutes WHERE pet = name) ORDER BY name COLLATE NOCASE"
        )
        return {name: bool(simulated) for name, simulated in rows}

    def left_out(self) -> list[LeftOut]:
        return [LeftOut(*row) for row in self.rows("SELECT * FROM left_out ORDER BY from_utc_s")]

    def models(self) -> dict[str, ModelNames]:
        """Those that a board has told of, which a diary from version 2 lacks."""
        found = {model: ModelNames(own) for model, own in self.rows("SELECT * FROM models")}
        for _, model, kind, name in self.rows("SELECT * FROM model_names ORDER BY id"):
            own = found[model]
            {Kind.ACTIVITY: own.classes, Kind.SECONDS: own.timed}.get(kind, own.events).append(name)
        return found

    def names(self) -> list[str]:
        """All classes and events, in the order in which the diary first met them."""
        query = "SELECT name FROM model_names WHERE name != ? GROUP BY 1 ORDER BY min(id)"
        return [name for (name,) in self.rows(query, OFF)]

    def quarters(self, pet: str, first: int, last: int) -> list[Quarter]:
        query = (
            "SELECT quarter, model, kind, name, amount FROM quarters "
            "WHERE pet = ? AND quarter BETWEEN ? AND ? ORDER BY quarter"
        )
        return self.rows(query, pet, first, last)

    def estimated(self, pet: str, from_s: float, to_s: float) -> list[tuple[int, float, float]]:
        """For each quarter that has estimated minutes: its number, their length in seconds, and
        their greatest uncertainty.
        """
        query = (
            "SELECT CAST(start_utc_s / ? AS INTEGER), sum(length_s), max(uncertainty_s) "
            "FROM minutes INDEXED BY minutes_estimated WHERE timing = 'estimated' "
            "AND pet = ? AND start_utc_s >= ? AND start_utc_s < ? GROUP BY 1"
        )
        return self.rows(query, QUARTER_S, pet, from_s, to_s)

    def latest_minute(self, pet: str, before_s: float) -> tuple[float, str] | None:
        """When it ended, and the label that took most of it."""
        query = (
            "SELECT start_utc_s + length_s, label FROM minutes JOIN totals ON minute = id "
            "WHERE pet = ? AND start_utc_s < ? ORDER BY start_utc_s DESC, seconds DESC LIMIT 1"
        )
        return next(iter(self.rows(query, pet, before_s)), None)

    def minutes_outside(self, pet: str, from_s: float, to_s: float) -> tuple[int, int]:
        """How many have no time, and how many have one outside these."""
        query = "SELECT count(*) FROM minutes WHERE pet = ? AND start_utc_s "
        early, late = self.one(query + "< ?", pet, from_s), self.one(query + ">= ?", pet, to_s)
        return self.one(query + "IS NULL", pet), early + late
