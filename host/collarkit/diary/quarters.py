"""The sums over each quarter of an hour, which reports read in place of the minutes."""

from collections import defaultdict
from collections.abc import Iterable
from enum import IntEnum

from .database import Database

QUARTER_S = 900

Quarter = tuple[int, str, int, str, float]  # quarter, model, kind, name, amount
Start = tuple[str, float | None]  # a minute's pet, and its time if it has one


class Kind(IntEnum):
    """What an amount measures. Amounts of different kinds are never compared."""

    ACTIVITY = 0
    BOUTS = 1  # of an event, from a model that does not tell its impulses apart
    COUNT = 2
    SECONDS = 3  # of an event


def starts_by_quarter(db: Database, condition: str, *values: object) -> dict[Start, int]:
    """How many minutes meet an SQL condition in each quarter, under the first of them.

    That one stands for the others in `sum_again`, so years of minutes need not be held in memory.
    """
    query = (
        f"SELECT pet, min(start_utc_s), count(*) FROM minutes WHERE {condition} "
        f"GROUP BY pet, CAST(start_utc_s / {QUARTER_S} AS INTEGER)"
    )
    return {(pet, start_s): count for pet, start_s, count in db.rows(query, *values)}


def sum_again(db: Database, changed: Iterable[Start]) -> None:
    """Takes the pet and start of each minute that changed, from before and after the change."""
    by_pet: defaultdict[str, set[int]] = defaultdict(set)
    for pet, start_s in changed:
        if start_s is not None:
            by_pet[pet].add(int(start_s // QUARTER_S))
    for pet, quarters in by_pet.items():
        firsts = sorted(quarter for quarter in quarters if quarter - 1 not in quarters)
        # A minute may run on into the next quarter.
        lasts = sorted(quarter + 1 for quarter in quarters if quarter + 1 not in quarters)
        for first, last in zip(firsts, lasts, strict=True):
            db.run_script("sum_quarters", pet=pet, first=first, last=last)
