"""Keeping the stored times of a log's minutes in step with the evidence about them."""

from collections import defaultdict
from typing import Any

from .boots import Boot, Placing, place_boots
from .database import Database
from .quarters import sum_again
from .timing import Chain, Contact, agree, lag_s

_CONTACTS_EVERY_S = 3600
_CLOSE_ENOUGH_S = 1  # so that days of minutes are not written again at every contact


def note_boot(
    db: Database, log_id: int, boot: int, sequence: int, from_s: float, to_s: float
) -> None:
    """Records that this boot was running between these uptimes, from this place in the log."""
    db.rows(
        "INSERT INTO boots (log_id, boot, sequence, from_uptime_s, to_uptime_s) "
        "VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (log_id, boot) DO UPDATE SET "
        "sequence = min(sequence, ?3), from_uptime_s = min(from_uptime_s, ?4), "
        "to_uptime_s = max(to_uptime_s, ?5)",
        *(log_id, boot, sequence, from_s, to_s),
    )


def note_contact(db: Database, collar: str, boot: int, new: Contact, *, simulated: bool) -> None:
    """While a collar is followed, only a contact an hour and the latest are kept."""
    own = "FROM contacts WHERE collar = ? AND boot = ?"
    query = f"SELECT uptime_s, utc_s {own} ORDER BY 1 DESC LIMIT 2"
    last = [Contact(*row) for row in db.rows(query, collar, boot)]
    if simulated and last and new.utc_s >= last[0].utc_s and lag_s(last[0], new) < -60:
        # An emulator can run faster than real time, so its minutes are counted back from now.
        db.rows(f"DELETE {own}", collar, boot)
        db.rows(
            "UPDATE minutes SET timing = 'extended' WHERE collar = ? AND boot = ?", collar, boot
        )
    elif (
        len(last) == 2
        and new.uptime_s - last[1].uptime_s < _CONTACTS_EVERY_S
        and agree(last[1], last[0])
        and agree(last[0], new)
    ):
        db.rows(f"DELETE {own} AND uptime_s = ?", collar, boot, last[0].uptime_s)
    db.rows("REPLACE INTO contacts VALUES (?, ?, ?, ?, 1, 0)", collar, boot, *new)


def _previous_log_end_s(db: Database, collar: str, log_id: int) -> float | None:
    """An upload starts a new log, which cannot have begun before the last one ended."""
    query = (
        "SELECT latest_utc_s FROM boots JOIN logs ON log_id = logs.id WHERE collar = ?1 "
        "AND log_id < ?2 AND timing = 'met' AND pet = (SELECT pet FROM logs WHERE id = ?2) "
        "ORDER BY log_id DESC, sequence DESC, boots.id DESC LIMIT 1"
    )
    end_s: float | None = db.one(query, collar, log_id)
    return end_s


def _earlier_pace(db: Database, collar: str, log_id: int) -> float | None:
    """An upload starts a new log, but the collar's clock runs as fast or slow as it did before."""
    query = (
        "SELECT min(uptime_s), min(utc_s), max(uptime_s), max(utc_s) FROM contacts "
        "WHERE collar = ?1 AND trusted AND boot IN "
        "(SELECT boot FROM boots JOIN logs ON log_id = logs.id WHERE collar = ?1 AND log_id < ?2) "
        "GROUP BY boot ORDER BY 4 DESC"
    )
    ends = ([Contact(*row[:2]), Contact(*row[2:])] for row in db.rows(query, collar, log_id))
    return next((pace for contacts in ends if (pace := Chain(contacts).pace)), None)


def _has_moved(stored: list[Any], placing: Placing) -> bool:
    timing, *old = stored
    new = placing.earliest_utc_s, placing.latest_utc_s
    return timing != placing.timing or any(
        abs((old_s or 0) - (new_s or 0)) >= _CLOSE_ENOUGH_S
        for old_s, new_s in zip(old, new, strict=True)
    )


def retime_log(db: Database, log_id: int, touched: set[int] | None = None) -> None:
    """Places the log's boots afresh, and moves the minutes of those whose place has changed.

    `touched` are the boots that have new minutes or contacts. None checks every minute.
    """
    ((collar, log),) = db.rows("SELECT collar, log FROM logs WHERE id = ?", log_id)
    contacts: defaultdict[int, dict[Contact, int]] = defaultdict(dict)
    query = (
        "SELECT boot, uptime_s, utc_s, trusted FROM contacts WHERE collar = ? "
        "AND boot IN (SELECT boot FROM boots WHERE log_id = ?) ORDER BY 1, 2"
    )
    for boot, uptime_s, utc_s, trusted in db.rows(query, collar, log_id):
        contacts[boot][Contact(uptime_s, utc_s)] = trusted
    rows = db.rows(
        "SELECT boot, from_uptime_s, to_uptime_s, timing, earliest_utc_s, latest_utc_s "
        "FROM boots WHERE log_id = ? ORDER BY sequence, id",
        log_id,
    )
    boots = [Boot(row[1], row[2], list(contacts[row[0]])) for row in rows]
    after_s = _previous_log_end_s(db, collar, log_id)
    placings = place_boots(boots, after_s, _earlier_pace(db, collar, log_id))
    for (boot, _, _, *stored), placing in zip(rows, placings, strict=True):
        trust_changed = _store_trust(db, collar, boot, contacts[boot], placing)
        wholly = trust_changed or touched is None
        if wholly or boot in (touched or ()) or _has_moved(stored, placing):
            db.rows(
                "UPDATE boots SET timing = ?, earliest_utc_s = ?, latest_utc_s = ? "
                "WHERE log_id = ? AND boot = ?",
                *(placing.timing, placing.earliest_utc_s, placing.latest_utc_s, log_id, boot),
            )
            _move_minutes(db, (collar, log, boot), log_id, placing, wholly=wholly)


def _store_trust(
    db: Database, collar: str, boot: int, contacts: dict[Contact, int], placing: Placing
) -> bool:
    """Returns True if any contact has gained or lost trust."""
    trusted = set(placing.clock.contacts if placing.clock and placing.timing == "met" else ())
    changed = [contact for contact, was in contacts.items() if was != (contact in trusted)]
    for contact in changed:
        query = "UPDATE contacts SET trusted = ? WHERE collar = ? AND boot = ? AND uptime_s = ?"
        db.rows(query, contact in trusted, collar, boot, contact.uptime_s)
    return bool(changed)


def _time_of(placing: Placing, uptime_s: int) -> tuple[str, float | None, float | None]:
    """A minute's timing, start and real length."""
    if not (clock := placing.clock):
        return "unknown", None, None
    timing = "between" if clock.is_between(uptime_s) else "extended"
    timing = "estimated" if placing.timing == "estimated" else timing
    return timing, clock.utc_s(uptime_s), clock.length_s(uptime_s)


def _move_minutes(
    db: Database, key: tuple[str, int, int], log_id: int, placing: Placing, *, wholly: bool
) -> None:
    """A minute between two contacts stays where it is for as long as both are trusted."""
    query = "SELECT id, pet, uptime_s, timing, start_utc_s FROM minutes "
    if wholly:
        # A boot's minutes are consecutive, so this need not read the rest of the log.
        query += (
            "JOIN (SELECT sequence AS first, (to_uptime_s - from_uptime_s) / 60 AS most FROM boots "
            "WHERE log_id = ?4 AND boot = ?3) WHERE sequence BETWEEN first AND first + most"
        )
    else:
        query += "INDEXED BY minutes_to_retime WHERE timing != 'between'"
    query += " AND collar = ?1 AND log = ?2 AND boot = ?3"
    rows = db.rows(query, *key, *[log_id] * wholly)
    times = [_time_of(placing, row[2]) for row in rows]
    has_shifted = placing.timing == "estimated" or any(
        row[4] is not None and new[1] is not None and abs(row[4] - new[1]) >= _CLOSE_ENOUGH_S
        for row, new in zip(rows, times, strict=True)
    )
    changed = []
    for (row, pet, _, old_timing, old_s), new in zip(rows, times, strict=True):
        if has_shifted or new[0] != old_timing:
            db.rows(
                "UPDATE minutes SET timing = ?, start_utc_s = ?, length_s = ?, uncertainty_s = ? "
                "WHERE id = ?",
                *(*new, placing.uncertainty_s, row),
            )
            changed += [(pet, old_s), (pet, new[1])]
    sum_again(db, changed)
