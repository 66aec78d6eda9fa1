"""Corrections that an owner makes to the diary. None of them deletes a minute."""

from collarkit_codegen.errors import CollarError

from ..recordings.label_names import label_key
from . import pets
from .quarters import starts_by_quarter, sum_again
from .retime import retime_log
from .store import Diary
from .undated import Undated

_FOR_EVER_S = 1e12


def find_pet(diary: Diary, name: str) -> tuple[str, bool]:
    """Its name as the diary spells it, and whether it is simulated."""
    if found := pets.same_name(diary, name):
        return found
    known = ", ".join(map(repr, diary.pets())) or "none"
    raise CollarError(f"The diary has no pet named {name!r} (it has {known}).")


def rename_pet(diary: Diary, old: str, new: str) -> None:
    with diary.change():
        old, simulated = find_pet(diary, old)
        if (taken := pets.same_name(diary, new)) and taken[0] != old:
            raise CollarError(
                f"There is already a pet named {taken[0]!r}. If they are one animal, use "
                "`collarkit diary merge`."
            )
        if new != old:
            diary.rows("INSERT INTO pets VALUES (?, ?)", new, simulated)
            diary.rows("UPDATE logs SET apart_from = NULL WHERE pet = ?", old)
            pets.hand_over(diary, old, new)


def merge_pets(diary: Diary, pet: str, into: str) -> str:
    with diary.change():
        (pet, simulated), (into, into_simulated) = find_pet(diary, pet), find_pet(diary, into)
        if pet == into:
            raise CollarError(f"Both names are {pet!r}. Give two different pets.")
        if simulated != into_simulated:
            raise CollarError("One of them is simulated, and a real pet cannot have its minutes.")
        diary.rows("UPDATE logs SET chosen = 1, apart_from = NULL WHERE pet IN (?, ?)", pet, into)
        pets.hand_over(diary, pet, into)
    return into


def _logs_of(diary: Diary, collar: str, known_id: str | None, simulated: bool | None) -> list[int]:
    """A real collar is meant, unless only an emulator has that name or the pet is simulated."""
    found: dict[bool, list[int]] = {False: [], True: []}
    for log_id, key, name in diary.rows("SELECT id, collar, name FROM logs"):
        board_id = key.removeprefix(pets.SIMULATED_PREFIX)
        if board_id in (collar, known_id) or label_key(name) == label_key(collar):
            found[key != board_id].append(log_id)
    if simulated is not None and not found[simulated] and found[not simulated]:
        raise CollarError("Minutes cannot move between a simulated pet and a real one.")
    if logs := found[True] if simulated else found[False] or found[True]:
        return logs
    raise CollarError(f"The diary has no collar {collar!r}. `collarkit diary` lists them.")


def move_stretch(
    diary: Diary,
    collar: str,
    known_id: str | None,
    pet: str,
    between_s: tuple[float | None, float | None],
    only_of: str | None = None,
) -> tuple[str, int]:
    """With no end, the collar's later minutes go to this pet too. Returns the pet and the count."""
    from_s, to_s = between_s
    with diary.change():
        existing = pets.same_name(diary, pet)
        log_ids = _logs_of(diary, collar, known_id, existing[1] if existing else None)
        only_of = find_pet(diary, only_of)[0] if only_of else None
        logs = [diary.rows("SELECT * FROM logs WHERE id = ?", one)[0] for one in log_ids]
        if not only_of and (twins := pets.twin_pets(diary, log_ids)):
            raise CollarError(f"Two boards are {collar!r}. Give --of one of {twins}.")
        simulated = logs[0][1].startswith(pets.SIMULATED_PREFIX)
        pet, moved = pets.pet_named(diary, pet, simulated=simulated), 0
        condition = "collar = ? AND log = ? AND pet != ? AND pet = coalesce(?, pet)"
        ends_s: tuple[float, ...] = ()
        if between_s != (None, None):  # with neither, even undated minutes move
            condition += " AND start_utc_s >= ? AND start_utc_s < ?"
            ends_s = from_s or 0, to_s or _FOR_EVER_S
        for log_id, key, log, _, own_pet, *_ in logs:
            moved += pets.move_minutes(diary, pet, condition, key, log, pet, only_of, *ends_s)
            if to_s is None and only_of in (None, own_pet):
                pets.choose_pet(diary, log_id, pet)
        if not moved and to_s is not None:
            raise CollarError(
                f"{collar!r} has no minutes in that time to move. Check the times, and that "
                "`collarkit log` has collected them."
            )
    return pet, moved


def _sum_stretch(diary: Diary, pet: str, from_s: float, to_s: float) -> int:
    condition = "pet = ? AND start_utc_s >= ? AND start_utc_s < ?"
    sum_again(diary, starts := starts_by_quarter(diary, condition, pet, from_s, to_s))
    return sum(starts.values())


def leave_out(diary: Diary, pet: str, from_s: float, to_s: float, reason: str) -> tuple[int, int]:
    """It holds for minutes that are collected later too. Returns its number, and its minutes."""
    with diary.change():
        pet = find_pet(diary, pet)[0]
        diary.rows("INSERT INTO left_out VALUES (NULL, ?, ?, ?, ?)", pet, from_s, to_s, reason)
        return diary.one("SELECT max(id) FROM left_out"), _sum_stretch(diary, pet, from_s, to_s)


def put_back(diary: Diary, number: int) -> int:
    with diary.change():
        rows = diary.rows("SELECT pet, from_utc_s, to_utc_s FROM left_out WHERE id = ?", number)
        if not rows:
            raise CollarError(f"No stretch {number} is left out. `collarkit diary` lists them.")
        diary.rows("DELETE FROM left_out WHERE id = ?", number)
        return _sum_stretch(diary, *rows[0])


def date_stretch(diary: Diary, stretch: Undated, utc_s: float, *, is_end: bool) -> bool:
    """The owner's word replaces that boot's contacts. False if it clashes with its neighbours."""
    query = (
        "SELECT log_id, collar, boot, from_uptime_s, to_uptime_s "
        "FROM boots JOIN logs ON log_id = logs.id WHERE boots.id = ?"
    )
    met = "SELECT id FROM boots WHERE log_id = ? AND timing = 'met'"
    with diary.change():
        ((log_id, collar, boot, *uptimes_s),) = diary.rows(query, stretch.number)
        wanted = {*diary.rows(met, log_id), (stretch.number,)}
        diary.rows("SAVEPOINT dating")
        diary.rows("DELETE FROM contacts WHERE collar = ? AND boot = ?", collar, boot)
        values = collar, boot, uptimes_s[is_end], utc_s
        diary.rows("INSERT INTO contacts VALUES (?, ?, ?, ?, 0, 1)", *values)
        retime_log(diary, log_id, {boot})
        if not (fits := wanted <= set(diary.rows(met, log_id))):
            diary.rows("ROLLBACK TO dating")
    return fits
