"""The stretches whose time no computer witnessed, which an owner may date."""

from dataclasses import dataclass
from datetime import tzinfo

from .database import Database
from .words import counted, duration, moment

# A boot's minutes are consecutive in its log.
_ITS_MINUTES = (
    "minutes.collar = logs.collar AND minutes.log = logs.log AND minutes.boot = boots.boot AND "
    "minutes.sequence BETWEEN boots.sequence "
    "AND boots.sequence + (to_uptime_s - from_uptime_s) / 60"
)
_TEN_YEARS_S = 3660 * 86_400


@dataclass(frozen=True)
class Undated:
    """One pet's minutes from one boot."""

    number: int
    pet: str
    state: str  # "undated", "estimated", "misdated", or "dated by you"
    minutes: int
    earliest_utc_s: float | None  # it began no earlier than this
    latest_utc_s: float | None  # and ended no later than this
    uncertainty_s: float | None

    def when(self, zone: tzinfo | None) -> str:
        early, late = (
            utc_s and moment(utc_s, zone) for utc_s in (self.earliest_utc_s, self.latest_utc_s)
        )
        if early and late:
            return f"between {early} and {late}"
        return f"after {early}" if early else f"before {late}" if late else "in the past"

    def describe(self, zone: tzinfo | None) -> str:
        within = f" to within {duration(self.uncertainty_s)}" if self.uncertainty_s else ""
        return f"{counted(self.minutes, 'minute')} {self.when(zone)}, {self.state}{within}"


def undated_stretches(db: Database, now_s: float, *, only_untimed: bool = False) -> list[Undated]:
    """The earliest first."""
    query = f"""
        WITH doubtful AS (
          SELECT boots.id AS number, CASE
            WHEN timing = 'unknown' THEN 'undated'
            WHEN ?2 THEN NULL
            WHEN timing = 'estimated' THEN 'estimated'
            WHEN (collar, boot) IN (SELECT collar, boot FROM contacts WHERE by_owner AND trusted)
              THEN 'dated by you'
            WHEN latest_utc_s NOT BETWEEN ?1 - {_TEN_YEARS_S} AND ?1 + 86400 THEN 'misdated'
          END AS state FROM boots JOIN logs ON log_id = logs.id WHERE state IS NOT NULL
        )
        SELECT number, minutes.pet, state, count(*), earliest_utc_s, latest_utc_s,
          max(uncertainty_s)
        FROM doubtful CROSS JOIN boots ON boots.id = number CROSS JOIN logs ON log_id = logs.id
        CROSS JOIN minutes ON {_ITS_MINUTES}
        GROUP BY 1, 2 ORDER BY log_id, boots.sequence
    """
    return [Undated(*row) for row in db.rows(query, now_s, only_untimed)]


def stretch_totals(
    db: Database, stretch: Undated
) -> tuple[dict[str, float], dict[str, int], dict[str, int]]:
    """Each class's minutes, the most first, each event's count, and each timed event's seconds."""
    own = (
        f"FROM boots CROSS JOIN logs ON log_id = logs.id CROSS JOIN minutes ON {_ITS_MINUTES} "
        "CROSS JOIN {} ON minute = minutes.id WHERE boots.id = ? AND minutes.pet = ?"
    )
    classes = (
        "SELECT CASE WHEN not_worn THEN 'off' ELSE label END, round(sum(seconds) / 60.0, 2) "
        f"{own.format('totals')} GROUP BY 1 ORDER BY 2 DESC"
    )
    events = f"SELECT events.name, sum({{}}) {own.format('events')} AND NOT not_worn GROUP BY 1"
    key = stretch.number, stretch.pet
    counts, seconds = (db.rows(events.format(column), *key) for column in ("count", "seconds"))
    timed = {name: time_s for name, time_s in seconds if time_s is not None}
    return dict(db.rows(classes, *key)), dict(counts), timed
