"""Whose minutes a board's are.

A log goes to the pet that the owner chose for its collar, or else to one with the collar's name.
Two things never share a pet by default: a simulated board and a real one, and two boards that
were running at the same time.
"""

import re
from dataclasses import dataclass
from itertools import count, permutations

from collarkit_codegen.errors import CollarError

from ..recordings.label_names import label_key
from .database import Database
from .quarters import starts_by_quarter, sum_again
from .timing import WORST_DRIFT

SIMULATED_MARK = " (simulated)"
SIMULATED_PREFIX = "emulated:"
_LEAST_OVERLAP_S = 90
_STILL_IN_USE_S = 7 * 86_400


@dataclass(frozen=True)
class Source:
    """One log of one board."""

    board_id: str
    log: int
    name: str  # the collar's
    simulated: bool = False

    @property
    def collar(self) -> str:
        """An emulator may have a real collar's id, so the diary files it under another."""
        return SIMULATED_PREFIX * self.simulated + self.board_id


def title_of(pet: str, simulated: bool) -> str:
    return pet + SIMULATED_MARK * (simulated and SIMULATED_MARK not in pet)


def typed_name(typed: str) -> str:
    name = " ".join(typed.split())
    if not name or not name.replace("\u200d", "").isprintable():  # which joins emoji
        raise CollarError(f"A pet cannot be named {typed!r}. Give a name in plain text.")
    return name


def same_name(db: Database, name: str) -> tuple[str, bool] | None:
    """The pet that differs from this name only in case or spacing, and whether it is simulated."""
    rows = db.rows("SELECT name, simulated FROM pets ORDER BY name != ?", name)
    return next(
        ((own, bool(mark)) for own, mark in rows if label_key(own) == label_key(name)), None
    )


def pet_named(db: Database, name: str, *, simulated: bool) -> str:
    """Finds or makes the pet. Where a real and a simulated one clash, the real one has the name."""
    if found := same_name(db, name):
        if found[1] == simulated:
            return found[0]
        stand_in = pet_named(db, found[0] + SIMULATED_MARK, simulated=True)
        if simulated:
            return stand_in
        hand_over(db, found[0], stand_in)
    db.rows("INSERT INTO pets VALUES (?, ?)", name, simulated)
    return name


def hand_over(db: Database, old: str, new: str) -> None:
    """Gives all that one pet has to another, and removes the first."""
    for table in ("labels", "logs", "left_out"):
        db.rows(f"UPDATE {table} SET pet = ? WHERE pet = ?", new, old)
    move_minutes(db, new, "pet = ?", old)
    # The time that was left out for one is now left out for both.
    for ends_s in db.rows("SELECT from_utc_s, to_utc_s FROM left_out WHERE pet = ?", new):
        condition = "pet = ? AND start_utc_s BETWEEN ? AND ?"
        sum_again(db, starts_by_quarter(db, condition, new, *ends_s))
    db.rows("DELETE FROM pets WHERE name = ?", old)


def move_minutes(db: Database, pet: str, condition: str, *values: object) -> int:
    """Gives this pet the minutes that meet an SQL condition, and returns how many they are."""
    moved = starts_by_quarter(db, condition, *values)
    db.rows(f"UPDATE minutes SET pet = ? WHERE {condition}", pet, *values)
    sum_again(db, [*moved, *((pet, start_s) for _, start_s in moved)])
    return sum(moved.values())


def register(db: Database, source: Source, pet: str | None = None) -> tuple[int, str]:
    """The log's row and its pet. A collar's new log goes to the pet of the one last seen."""
    query = "SELECT id, pet FROM logs WHERE collar = ? AND log = ?"
    if not db.rows(query, source.collar, source.log):
        latest = (
            "SELECT pet FROM logs LEFT JOIN boots ON log_id = logs.id AND timing = 'met' "
            "WHERE collar = ? ORDER BY latest_utc_s DESC, logs.id DESC LIMIT 1"
        )
        pet = pet or db.one(latest, source.collar)
        pet = pet or pet_named(db, source.name, simulated=source.simulated)
        values = source.collar, source.log, source.name, pet
        db.rows("INSERT INTO logs (collar, log, name, pet) VALUES (?, ?, ?, ?)", *values)
    ((log_id, pet),) = db.rows(query, source.collar, source.log)
    return log_id, pet


def choose_pet(db: Database, log_id: int, pet: str) -> None:
    db.rows("UPDATE logs SET pet = ?, chosen = 1, apart_from = NULL WHERE id = ?", pet, log_id)


@dataclass(frozen=True)
class _Log:
    id: int
    collar: str
    log: int
    pet: str
    chosen: bool
    apart_from: int | None
    began_s: float  # at the latest
    seen_s: float

    def overlaps(self, other: "_Log") -> bool:
        shared_s = min(self.seen_s, other.seen_s) - max(self.began_s, other.began_s)
        return shared_s > _LEAST_OVERLAP_S


def _dated_logs(db: Database) -> dict[int, _Log]:
    """A log is at least as old as the number of minutes that it has counted."""
    query = (
        "SELECT logs.id, collar, log, pet, chosen, apart_from, "
        "min(latest_utc_s - ? * (to_uptime_s - from_uptime_s + 60 * sequence)), max(latest_utc_s) "
        "FROM logs JOIN boots ON log_id = logs.id WHERE timing = 'met' GROUP BY 1"
    )
    return {row[0]: _Log(*row) for row in db.rows(query, 1 - WORST_DRIFT)}


def _reassign(db: Database, log: _Log, pet: str, apart_from: int | None) -> None:
    move_minutes(db, pet, "collar = ? AND log = ? AND pet = ?", log.collar, log.log, log.pet)
    db.rows("UPDATE logs SET pet = ?, apart_from = ? WHERE id = ?", pet, apart_from, log.id)


def _is_meant(earlier: _Log, later: _Log, chosen_collars: set[str]) -> bool:
    """An owner may give one pet a spare collar, and that choice outlasts an upload."""
    if earlier.collar == later.collar:
        return later.chosen
    return bool(chosen_collars & {earlier.collar, later.collar})


def keep_apart(db: Database, log_id: int) -> None:
    """Of two logs that ran at once, the later to be seen gets a pet of its own.

    A wrong clock can fake an overlap, so this is undone if better times show that there was none.
    """
    logs = _dated_logs(db)
    chosen = {collar for (collar,) in db.rows("SELECT collar FROM logs WHERE chosen")}
    for other_id in logs.keys() - {log_id} if log_id in logs else ():
        earlier, later = logs[min(log_id, other_id)], logs[max(log_id, other_id)]
        if later.apart_from == earlier.id and not later.overlaps(earlier):
            _reassign(db, later, earlier.pet, None)
        elif (
            later.pet == earlier.pet
            and later.overlaps(earlier)
            and not _is_meant(earlier, later, chosen)
        ):
            _reassign(db, later, _own_pet(db, later, list(logs.values())), earlier.id)
        else:
            continue
        logs = _dated_logs(db)


def _own_pet(db: Database, log: _Log, logs: list[_Log]) -> str:
    """If two boards already share this identity, a new log belongs to the one that is silent."""
    busy = {other.pet for other in logs if other.overlaps(log)}
    shared = [other for other in logs if other.collar == log.collar and other is not log]
    twins = [one for one, two in permutations(shared, 2) if one.overlaps(two)]
    if silent := [other for other in twins if other.pet not in busy]:
        return max(silent, key=lambda other: other.seen_s).pet
    stem = re.sub(r" \(\d+\)$", "", log.pet)  # after "Tom (2)" comes "Tom (3)"
    stem = stem if same_name(db, stem) else log.pet
    names = (f"{stem} ({number})" for number in count(2))
    name = next(name for name in names if not _is_in_use(db, name))
    return pet_named(db, name, simulated=log.collar.startswith(SIMULATED_PREFIX))


def _is_in_use(db: Database, name: str) -> bool:
    found = same_name(db, name)
    query = (
        "SELECT 1 FROM logs WHERE pet = ?1 UNION ALL SELECT 1 FROM minutes WHERE pet = ?1 LIMIT 1"
    )
    return bool(found and db.one(query, found[0]))


def other_boards(db: Database, log_id: int) -> list[str]:
    """Warnings about boards in use that have this one's identity, or had its pet."""
    logs = _dated_logs(db)
    if not (own := logs.get(log_id)):
        return []
    lines = []
    for other in logs.values():
        if other is own or not own.overlaps(other) or other.seen_s < own.seen_s - _STILL_IN_USE_S:
            continue
        whose = f"This one's minutes go to {own.pet!r}, and the other's to {other.pet!r}."
        if other.collar == own.collar:
            lines.append(
                f"Two boards are running with one collar's identity. {whose} Give one of them its "
                "own with `collarkit flash --collar NAME`."
            )
        elif own.id == other.apart_from or other.id == own.apart_from:
            lines.append(
                f"Two collars with one name are running at once. {whose} `collarkit diary` can "
                "rename or merge those pets."
            )
    return lines


def twin_pets(db: Database, log_ids: list[int]) -> str:
    """The pets of any of these logs that ran at once, as a list for a message."""
    logs = [log for log in _dated_logs(db).values() if log.id in log_ids]
    names = {
        one.pet for one, two in permutations(logs, 2) if one.overlaps(two) and one.pet != two.pet
    }
    return ", ".join(map(repr, sorted(names)))
