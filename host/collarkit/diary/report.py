"""All that a report says about each pet, whatever form it then takes."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta, tzinfo
from functools import cached_property

from collarkit_codegen.errors import CollarError

from ..arrays import Floats
from ..recordings.label_names import label_key
from .days import LONGEST_DAYS, Days, Timeline, local_days, midnight_s, read_quarters
from .notices import Notices, counted, figure, find_notices, long_date
from .store import Diary
from .stretches import LEAST_DAYS
from .usual import hourly_rates

USUAL_DAYS = 28


@dataclass(frozen=True)
class PetReport:
    days: Days
    timeline: Timeline
    notices: Notices
    simulated: bool
    latest: datetime | None  # when its last minute ended
    untimed: int  # minutes
    misdated: int

    @property
    def title(self) -> str:
        return self.days.pet + " (simulated)" * self.simulated

    @cached_property
    def usual_days(self) -> int:
        return min(len(self.days.comparable.get(self.days.model, ())), USUAL_DAYS)

    @cached_property
    def usual_rates(self) -> Floats | None:
        """For each hour and series, the amount in a worn minute, lately."""
        if not self.usual_days:
            return None
        return hourly_rates(self.days, self.days.comparable[self.days.model][-USUAL_DAYS:])

    @cached_property
    def today(self) -> list[tuple[str, bool, str, str]]:
        """Each name, whether it is an event, its amount, and what is usual in the hours worn."""
        days, usual = self.days, {}
        if self.usual_rates is not None and self.usual_days >= LEAST_DAYS and days.worn[-1]:
            amounts = days.worn_hourly[-1] @ self.usual_rates
            usual = {tuple(one): figure(n) for one, n in zip(days.series, amounts, strict=True)}
        gone = set(days.series) - days.measured(-1, [days.model])
        return [
            (name, is_event, figure(amount), usual.get((is_event, name), ""))
            for is_event, amounts in ((False, days.minutes(-1)), (True, days.events(-1)))
            for name, amount in amounts.items()
            if (is_event, name) not in gone
        ]

    @property
    def remarks(self) -> list[str]:
        """What the totals leave out."""
        lines = []
        if self.latest and self.latest.date() < self.days.dates[-1]:
            lines.append(f"Nothing has been logged since {long_date(self.latest.date())}.")
        if self.untimed:
            lines.append(
                f"Left out: {counted(self.untimed, 'minute')} with no time, as no computer met "
                "the collar between two power cuts."
            )
        if self.misdated:
            lines.append(
                f"Left out: {counted(self.misdated, 'minute')} dated after today or over ten "
                "years ago. Check the computer's clock."
            )
        return lines


def _chosen(diary: Diary, wanted: tuple[str, ...]) -> dict[str, bool]:
    pets = diary.pets()
    if not pets:
        raise CollarError(f"{diary.path} has no minutes yet. Collect some with `collarkit log`.")
    for name in wanted:
        if label_key(name) not in map(label_key, pets):
            known = ", ".join(map(repr, pets))
            raise CollarError(f"The diary has no pet named {name!r}. Give one of {known}.")
    keys = set(map(label_key, wanted or pets))
    return {pet: simulated for pet, simulated in pets.items() if label_key(pet) in keys}


def read_reports(
    diary: Diary,
    now_s: float,
    zone: tzinfo | None = None,
    pets: tuple[str, ...] = (),
    day: date | None = None,
) -> list[PetReport]:
    """Up to now, or to the end of an earlier `day`."""
    today = datetime.fromtimestamp(now_s, zone).date()
    earliest, day = today - timedelta(LONGEST_DAYS), day or today
    if not earliest <= day <= today:
        raise CollarError(f"--date must be in the last ten years. Today is {today}.")
    from_s, to_s = midnight_s(earliest, zone), midnight_s(today + timedelta(1), zone)
    reports = []
    for pet, simulated in _chosen(diary, pets).items():
        with diary.snapshot():
            rows = read_quarters(diary, pet, earliest, day, zone)
            last = diary.latest_minute(pet, midnight_s(day + timedelta(1), zone))
            left_out = diary.minutes_outside(pet, from_s, to_s)
        days, timeline = local_days(pet, rows, day, now_s, zone)
        latest = datetime.fromtimestamp(last[0] - 1, zone) if last and rows else None
        reports.append(PetReport(days, timeline, find_notices(days), simulated, latest, *left_out))
    return reports
