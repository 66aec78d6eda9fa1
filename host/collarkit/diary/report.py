"""All that a report says about each pet, whatever form it then takes."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta, tzinfo
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np

from collarkit_codegen.errors import CollarError

from ..arrays import Floats, Ints, Mask
from ..recordings.label_names import label_key
from .battery import Battery, latest_battery
from .days import LONGEST_DAYS, Days, Series, Timeline, midnight_s, read_days
from .notices import Notices, find_notices
from .pets import title_of
from .quarters import Kind
from .store import Diary, LeftOut
from .stretches import LEAST_DAYS
from .undated import Undated, stretch_totals, undated_stretches
from .usual import hourly_rates
from .words import counted, duration, figure, long_date, short_date

USUAL_DAYS = 28
SHOWN_DAYS = 35
_MOST_REMARKS = 3  # of each kind


class UndatedTotals(NamedTuple):
    stretch: Undated
    minutes: dict[str, float]
    events: dict[str, int]
    event_seconds: dict[str, int]

    def describe(self, zone: tzinfo | None) -> str:
        parts = [f"{name} {figure(amount)}" for name, amount in self.minutes.items()]
        for name, count in self.events.items():
            if (time_s := self.event_seconds.get(name)) is None:
                parts.append(f"{name} {counted(count, 'bout')}")
            else:
                parts.append(f"{name} {counted(count, 'time')} in {counted(time_s, 'second')}")
        return (
            f"{counted(self.stretch.minutes, 'minute')} from sometime {self.stretch.when(zone)}: "
            f"{', '.join(parts)}."
        )


@dataclass(frozen=True)
class PetReport:
    days: Days
    timeline: Timeline
    notices: Notices
    simulated: bool
    zone: tzinfo | None
    latest: datetime | None  # when its last minute ended
    untimed: int  # minutes
    misdated: int
    undated: list[UndatedTotals]
    left_out: list[LeftOut]
    known_names: list[str]  # of the whole diary, in the order that gives them their colours
    battery: Battery | None  # only in a report up to today

    @property
    def title(self) -> str:
        return title_of(self.days.pet, self.simulated)

    @cached_property
    def noticed(self) -> dict[tuple[int, Series], bool]:
        """For each row and series that a notice is about, whether it had more than usual."""
        return {
            ((day - self.days.dates[0]).days, notice.series): notice.more
            for notice in self.notices.current + self.notices.earlier
            for day in notice.dates
            if notice.series
        }

    @cached_property
    def _ordinary(self) -> tuple[Ints, Mask]:
        """The latest well-worn rows, and for each series those of them that were not odd."""
        days, rows = self.days, self.days.well_worn[-USUAL_DAYS:]
        odd = [[(row, one) in self.noticed for one in days.series] for row in rows.tolist()]
        return rows, days.can_show[rows] & ~np.array(odd, bool).reshape(len(rows), len(days.series))

    @property
    def usual_days(self) -> int:
        return len(self._ordinary[0])

    @cached_property
    def usual_rates(self) -> Floats | None:
        """For each hour and series, the amount in a worn minute, lately."""
        return hourly_rates(self.days, *self._ordinary) if self.usual_days else None

    def usual_in(self, worn_hourly: Floats) -> dict[Series, float]:
        """What is usual in these minutes of each hour, for the series with enough days to tell."""
        if self.usual_rates is None:
            return {}
        enough = self._ordinary[1].sum(axis=0) >= LEAST_DAYS
        return dict(
            compress(zip(self.days.series, worn_hourly @ self.usual_rates, strict=True), enough)
        )

    @cached_property
    def usual_totals(self) -> dict[Series, float]:
        """For a day that is worn as much as this pet's days usually are."""
        if not self.usual_days:
            return {}
        return self.usual_in(np.median(self.days.worn_hourly[self._ordinary[0]], axis=0))

    @cached_property
    def today(self) -> list[tuple[Series, str, str]]:
        """Each series, its amount, and what is usual in the hours worn.

        It is empty if nothing has been collected, since a zero would be taken for a measurement.
        """
        days = self.days
        if not days.worn[-1] and not days.off[-1]:
            return []
        usual = self.usual_in(days.worn_hourly[-1])
        gone = set(days.series) - days.measured(-1)
        amounts = {Series(Kind.ACTIVITY, name): n for name, n in days.minutes(-1).items()}
        pairs = zip(days.series, days.totals[-1], strict=True)
        amounts |= {one: round(total) for one, total in pairs if one.is_event}
        return [
            (one, figure(amount), figure(usual[one]) if one in usual else "")
            for one, amount in amounts.items()
            if one not in gone
        ]

    @property
    def battery_line(self) -> str:
        if not self.battery:
            return ""
        heard = datetime.fromtimestamp(self.battery.utc_s, self.zone)
        return f"{self.battery} That was at {heard:%H:%M} on {short_date(heard.date())}."

    def _estimate_remark(self) -> list[str]:
        days = self.days
        recent = {row: own for row, own in days.estimated.items() if row >= len(days.dates) - 7}
        if not recent:
            return []
        first, last = (short_date(days.dates[row]) for row in (min(recent), max(recent)))
        when = f"on {first}" if first == last else f"from {first} to {last}"
        minutes, uncertainties_s = zip(*recent.values(), strict=True)
        return [
            f"The times of {counted(round(sum(minutes)), 'minute')} {when} are estimated, to "
            f"within {duration(max(uncertainties_s))}, as no computer met the collar between two "
            "power cuts."
        ]

    @property
    def remarks(self) -> list[str]:
        """What the totals leave out, or only estimate."""
        lines = []
        if self.latest and self.latest.date() < self.days.dates[-1]:
            lines.append(f"Nothing has been logged since {long_date(self.latest.date())}.")
        lines += self._estimate_remark()
        for one in self.undated[-_MOST_REMARKS:]:
            cure = f"`collarkit diary date {one.stretch.number} --began TIME`"
            lines.append(f"Undated: {one.describe(self.zone)} To count them, run {cure}.")
        if rest := self.untimed - sum(one.stretch.minutes for one in self.undated[-_MOST_REMARKS:]):
            lines.append(
                f"Undated: {counted(rest, 'earlier minute')}, which `collarkit diary` lists."
            )
        if self.misdated:
            lines.append(
                f"Left out: {counted(self.misdated, 'minute')} dated after today or over ten "
                "years ago. Check the computer's clock, and see `collarkit diary`."
            )
        lines += [f"Left out: {one.describe(self.zone)}." for one in self.left_out]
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
    end_s, shown_s = (midnight_s(day + timedelta(n), zone) for n in (1, -SHOWN_DAYS))
    reports = []
    for pet, simulated in _chosen(diary, pets).items():
        with diary.snapshot():
            days, timeline = read_days(diary, pet, earliest, day, now_s, zone)
            last = diary.latest_minute(pet, end_s)
            untimed, misdated = diary.minutes_outside(pet, from_s, to_s)
            stretches = undated_stretches(diary, now_s, only_untimed=True)
            undated = [
                UndatedTotals(s, *stretch_totals(diary, s)) for s in stretches if s.pet == pet
            ]
            left_out = [one for one in diary.left_out() if one.pet == pet]
            names = diary.names()
            battery = latest_battery(diary, pet) if day == today else None
        has_latest = last and last[0] > from_s
        reports.append(
            PetReport(
                days=days,
                timeline=timeline,
                notices=find_notices(days),
                simulated=simulated,
                zone=zone,
                latest=datetime.fromtimestamp(last[0] - 1, zone) if last and has_latest else None,
                untimed=untimed,
                misdated=misdated,
                undated=undated,
                left_out=[s for s in left_out if s.to_utc_s > shown_s and s.from_utc_s < end_s],
                known_names=names,
                battery=battery,
            )
        )
    return reports
