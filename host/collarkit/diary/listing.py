"""What `collarkit diary` shows: the pets, their collars, and the stretches that have numbers."""

from collections.abc import Iterator
from datetime import tzinfo
from typing import Any

from .pets import SIMULATED_PREFIX, title_of
from .store import Diary
from .undated import undated_stretches
from .words import counted, moment


def _pet(diary: Diary, name: str, simulated: bool, zone: tzinfo | None) -> dict[str, Any]:
    query = (
        "SELECT count(*), min(start_utc_s), max(start_utc_s + length_s) FROM minutes WHERE pet = ?"
    )
    ((minutes, first_s, last_s),) = diary.rows(query, name)
    query = "SELECT collar, name, max(id) FROM logs WHERE pet = ? GROUP BY 1 ORDER BY 3"
    return {
        "pet": name,
        "simulated": simulated,
        "minutes": minutes,
        "first": first_s and moment(first_s, zone),
        "last": last_s and moment(last_s, zone),
        "collars": [
            {"name": own, "id": key.removeprefix(SIMULATED_PREFIX)}
            for key, own, _ in diary.rows(query, name)
        ],
    }


def read_listing(diary: Diary, now_s: float, zone: tzinfo | None) -> dict[str, Any]:
    with diary.snapshot():
        return {
            "pets": [_pet(diary, *pair, zone) for pair in diary.pets().items()],
            "left_out": [
                {"number": one.number, "pet": one.pet, "text": one.describe(zone)}
                for one in diary.left_out()
            ],
            "stretches": [
                {
                    "number": one.number,
                    "pet": one.pet,
                    "state": one.state,
                    "minutes": one.minutes,
                    "text": one.describe(zone),
                }
                for one in undated_stretches(diary, now_s)
            ],
        }


def as_lines(listing: dict[str, Any]) -> Iterator[str]:
    if not listing["pets"]:
        yield "The diary has no minutes yet."
    for pet in listing["pets"]:
        span = f", from {pet['first']} to {pet['last']}" if pet["first"] else ""
        yield f"{title_of(pet['pet'], pet['simulated'])}: {counted(pet['minutes'], 'minute')}{span}"
        yield from (f"  wears collar {one['name']!r} ({one['id']})" for one in pet["collars"])
    headings = {
        "left_out": "Left out. `collarkit diary put-back NUMBER` counts one again.",
        "stretches": "Uncertain times. `collarkit diary date NUMBER --began TIME` dates one.",
    }
    for key, heading in headings.items():
        if listing[key]:
            yield from ("", heading)
            yield from (f"  {one['number']}. {one['pet']}: {one['text']}" for one in listing[key])
