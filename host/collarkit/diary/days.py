"""One pet's diary as local days. Every minute of a day is an activity, collar off, or unknown."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np

from collarkit_codegen.spec.choices import OFF, UNKNOWN

from ..arrays import Floats, Ints, Mask
from .database import QUARTER_S
from .store import Diary, Quarter

ENOUGH_WEAR_MINUTES = 12 * 60
LONGEST_DAYS = 3660
_QUARTER_MINUTES = QUARTER_S / 60


class Series(NamedTuple):
    """An activity, in minutes, or an event, as a count."""

    is_event: bool
    name: str


@dataclass(frozen=True)
class Days:
    """Arrays have a row for each date. The last date is today, which may not be over."""

    pet: str
    dates: list[date]
    series: list[Series]  # the activities, most time first; then the events
    hourly: Floats  # date, hour on the clock, series
    off: Floats
    unknown: Floats
    models: list[list[str]]  # those worn on each date, in order
    today_is_over: bool = False

    @cached_property
    def activities(self) -> int:
        return sum(not one.is_event for one in self.series)

    @cached_property
    def totals(self) -> Floats:
        return np.asarray(self.hourly.sum(axis=1))

    @cached_property
    def worn_hourly(self) -> Floats:
        return np.asarray(self.hourly[:, :, : self.activities].sum(axis=2))

    @cached_property
    def worn(self) -> Floats:
        return np.asarray(self.worn_hourly.sum(axis=1))

    @cached_property
    def over(self) -> Mask:
        return np.arange(len(self.dates)) < len(self.dates) - (not self.today_is_over)

    @cached_property
    def little_wear(self) -> Mask:
        return self.over & (self.worn.round() < ENOUGH_WEAR_MINUTES)

    @cached_property
    def comparable(self) -> dict[str, Ints]:
        """For each model, the finished days that were well worn with it alone."""
        rows: dict[str, list[int]] = {}
        for row in np.flatnonzero(self.over & ~self.little_wear):
            if len(self.models[row]) == 1:
                rows.setdefault(self.models[row][0], []).append(int(row))
        return {model: np.array(own) for model, own in rows.items()}

    @cached_property
    def model_changes(self) -> dict[int, str]:
        """The rows of the dates on which another model took over, and its id."""
        changes, last = {}, None
        for row, models in enumerate(self.models):
            for model in models:
                if last not in (None, model):
                    changes[row] = model
                last = model
        return changes

    @cached_property
    def given_by(self) -> defaultdict[str, Mask]:
        """The series that each model is known to give."""
        given: defaultdict[str, Mask] = defaultdict(lambda: np.zeros(len(self.series), bool))
        for models, totals in zip(self.models, self.totals, strict=True):
            if len(models) == 1:
                given[models[0]] |= totals > 0
        return given

    def measured(self, row: int, models: list[str] | None = None) -> set[Series]:
        """A zero is a measurement only if the day's model can give that series at all."""
        given = [self.given_by[model] for model in models or self.models[row]]
        return set(compress(self.series, np.any([self.totals[row] > 0, *given], axis=0).tolist()))

    @property
    def model(self) -> str:
        """The one that was worn last."""
        return next((models[-1] for models in reversed(self.models) if models), "")

    def minutes(self, row: int) -> dict[str, float]:
        """They add up to the day's length, or for today to the time so far."""
        pairs = zip(self.series[: self.activities], self.totals[row], strict=False)
        named = {one.name: total for one, total in pairs}
        named |= {OFF: self.off[row], UNKNOWN: self.unknown[row]}
        return {name: round(float(total), 2) for name, total in named.items()}

    def events(self, row: int) -> dict[str, int]:
        pairs = zip(self.series, self.totals[row], strict=True)
        return {one.name: round(total) for one, total in pairs if one.is_event}


@dataclass(frozen=True)
class Timeline:
    """Today by the quarter of an hour, of which there are 92 or 100 when the clocks change."""

    starts: list[datetime]
    minutes: Floats  # quarter; then the activities, off and unknown


def midnight_s(day: date, zone: tzinfo | None) -> float:
    """A zone of None is this computer's."""
    return datetime.combine(day, time(), zone).timestamp()


def _first_quarter(day: date, zone: tzinfo | None) -> int:
    return int(midnight_s(day, zone) // QUARTER_S)


def read_quarters(
    diary: Diary, pet: str, first: date, today: date, zone: tzinfo | None
) -> list[Quarter]:
    tomorrow = today + timedelta(1)
    return diary.quarters(pet, _first_quarter(first, zone), _first_quarter(tomorrow, zone) - 1)


def _by_quarter(rows: list[Quarter], first: int, count: int) -> tuple[list[Series], Floats, Floats]:
    """The series, their amounts, and the minutes off."""
    seen: dict[tuple[int, str], int] = {(False, OFF): 0, (False, UNKNOWN): 1}
    columns = [seen.setdefault((row[2], row[3]), len(seen)) for row in rows]
    table = np.zeros((count, len(seen)))
    at = np.array([row[0] for row in rows], int) - first, np.array(columns, int)
    np.add.at(table, at, [row[4] for row in rows])
    found, sums = [Series(bool(is_event), name) for is_event, name in seen], table.sum(axis=0)
    order = sorted(range(2, len(found)), key=lambda k: (found[k].is_event, -sums[k]))
    series = [found[k] for k in order]
    return series, table[:, order] / [1 if one.is_event else 60 for one in series], table[:, 0] / 60


def _models(rows: list[Quarter], first: int, day_of: list[int]) -> list[list[str]]:
    models: list[list[str]] = [[] for _ in range(day_of[-1] + 1)]
    for quarter, model, _, name, _ in rows:
        if model not in (own := models[day_of[quarter - first]]) and name not in (OFF, UNKNOWN):
            own.append(model)
    return models


def local_days(
    pet: str, rows: list[Quarter], today: date, now_s: float, zone: tzinfo | None
) -> tuple[Days, Timeline]:
    """From the first date that `rows` has anything for, to `today`."""
    start = datetime.fromtimestamp(rows[0][0] * QUARTER_S, zone).date() if rows else today
    dates = [start + timedelta(n) for n in range((today - start).days + 1)]
    edges = [_first_quarter(day, zone) for day in (*dates, today + timedelta(1))]
    quarters = np.arange(edges[0], edges[-1])
    day_of = np.repeat(np.arange(len(dates)), np.diff(edges))
    clock = [datetime.fromtimestamp(quarter * QUARTER_S, zone) for quarter in quarters.tolist()]

    series, amounts, off = _by_quarter(rows, edges[0], len(quarters))
    activities = sum(not one.is_event for one in series)
    # Two collars may be logged as one pet, but no time is counted twice, and the worn one wins.
    logged = amounts[:, :activities].sum(axis=1)
    worn = np.minimum(logged, _QUARTER_MINUTES)
    amounts /= np.maximum(logged / _QUARTER_MINUTES, 1)[:, None]
    off = np.minimum(off, _QUARTER_MINUTES - worn)
    passed = np.clip(now_s / QUARTER_S - quarters, 0, 1) * _QUARTER_MINUTES
    unknown = np.maximum(passed - worn - off, 0)

    hourly = np.zeros((len(dates), 24, len(series)))
    np.add.at(hourly, (day_of, np.array([moment.hour for moment in clock])), amounts)
    days = Days(
        pet,
        dates,
        series,
        hourly,
        np.asarray(np.bincount(day_of, off), float),
        np.asarray(np.bincount(day_of, unknown), float),
        _models(rows, edges[0], day_of.tolist()),
        today_is_over=now_s >= edges[-1] * QUARTER_S,
    )
    since = edges[-2] - edges[0]
    minutes = np.column_stack([amounts[:, :activities], off, unknown])
    return days, Timeline(clock[since:], minutes[since:])


def recent_days(diary: Diary, pet: str, now_s: float) -> Days:
    """The last week in this computer's zone, so that an activity not yet seen today is a zero."""
    today = date.fromtimestamp(now_s)
    rows = read_quarters(diary, pet, today - timedelta(7), today, None)
    return local_days(pet, rows, today, now_s, None)[0]
