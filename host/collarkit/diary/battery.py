"""What a collar last said of its cell, and the words for that."""

from dataclasses import dataclass
from itertools import pairwise

from .database import Database
from .pets import Source
from .words import duration

LOW_MV = 3700  # about a day is left, on a 3.3 V regulator
# A rough curve for a lightly loaded LiPo cell: millivolts, and the percentage that is left above
# the voltage at which the collar stops.
_CHARGE = ((3400, 0), (3600, 5), (3700, 15), (3800, 40), (3900, 65), (4100, 90), (4200, 100))


@dataclass(frozen=True)
class Battery:
    utc_s: float
    uptime_s: float
    cell_mv: int | None = None  # None with no divider, and 0 if the divider shows no cell
    is_flat: bool = False  # so the collar has stopped, unless it is on USB

    @property
    def has_divider(self) -> bool:
        return self.cell_mv is not None

    @property
    def is_low(self) -> bool:
        return self.is_flat or 0 < (self.cell_mv or 0) <= LOW_MV

    @property
    def percent(self) -> int | None:
        """To the nearest 5, since a voltage tells no more."""
        if not self.cell_mv:
            return None
        for (low_mv, low), (high_mv, high) in pairwise(_CHARGE):
            if self.cell_mv <= high_mv:
                part = max(self.cell_mv - low_mv, 0) / (high_mv - low_mv)
                return 5 * round((low + part * (high - low)) / 5)
        return 100

    @property
    def gist(self) -> tuple[object, ...]:
        """This changes only when there is news: not with each reading's noise, or each minute."""
        hours = None if self.cell_mv else self.uptime_s // 3600 // 6
        return self.percent, self.is_low, self.is_flat, self.has_divider, hours

    def __str__(self) -> str:
        if not self.cell_mv:
            # The board's clock starts with its power, and is taken to be switched off to charge.
            since = f"{duration(self.uptime_s)} since the last charge or power cut."
            loose = " Its divider shows no battery." * self.has_divider
            return f"Battery: {since}{loose}"
        volts = f"{self.cell_mv / 1000:.2f} V"
        if self.is_flat:
            return f"Battery flat ({volts}). The collar has stopped until it is charged."
        if self.is_low:
            return f"Battery low: about {self.percent}% ({volts}). Charge it today."
        return f"Battery: about {self.percent}% ({volts})."


def note_battery(db: Database, source: Source, battery: Battery) -> None:
    """Only each log's latest reading is kept. The log must already be in the diary."""
    with db.change():
        db.rows(
            "UPDATE logs SET battery_utc_s = ?, battery_uptime_s = ?, battery_mv = ?, "
            "battery_flat = ? WHERE collar = ? AND log = ?",
            *(battery.utc_s, battery.uptime_s, battery.cell_mv, battery.is_flat),
            *(source.collar, source.log),
        )


def latest_battery(db: Database, pet: str) -> Battery | None:
    rows = db.rows(
        "SELECT battery_utc_s, battery_uptime_s, battery_mv, battery_flat FROM logs "
        "WHERE pet = ? AND battery_utc_s IS NOT NULL ORDER BY battery_utc_s DESC LIMIT 1",
        pet,
    )
    found = (Battery(utc_s, uptime_s, mv, bool(flat)) for utc_s, uptime_s, mv, flat in rows)
    return next(found, None)
