"""One pet's diary as local days. Every minute of a day is an activity, collar off, or unknown."""

from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta, tzinfo
from functools import cached_property
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np

from collarkit_codegen.spec.choices import OFF, UNKNOWN

from ..arrays import Floats, Ints, Mask
from .quarters import QUARTER_S, Kind, Quarter
from .store import Diary, ModelNames

ENOUGH_WEAR_MINUTES = 12 * 60
LONGEST_DAYS = 3660
_BLURRED_S = 3600  # of uncertainty, from which a day's hours cannot be told apart
_NEARLY_ALL_DAY_MINUTES = 22 * 60
_QUARTER_MINUTES = QUARTER_S / 60


class Series(NamedTuple):
    """An activity in minutes, or an event's count or seconds.

    An event's bouts are a series of their own, so they never meet its count in a comparison.
    """

    kind: Kind
    name: str

    @property
    def is_event(self) -> bool:
        return self.kind != Kind.ACTIVITY

    @property
    def unit(self) -> str:
        return ("minutes", "bouts", "times", "seconds")[self.kind]

    @property
    def title(self) -> str:
        """For a table in which the figures are minutes unless they say otherwise."""
        return f"{self.name}, {self.unit}" if self.is_event else self.name


def change_rows(models: list[list[str]]) -> list[int]:
    """The rows in which a model follows a different one."""
    worn = [(row, model) for row, own in enumerate(models) for model in own]
    return sorted({row for (_, old), (row, new) in pairwise(worn) if old != new})


@dataclass(frozen=True)
class Days:
    """Arrays have a row for each date. The last date is today, which may not be over."""

    pet: str
    dates: list[date]
    series: list[Series]  # the activities, most time first; then the events, by name
    hourly: Floats  # date, hour on the clock, series
    off: Floats
    unknown: Floats
    models: list[list[str]]  # those worn on each date, in order
    today_is_over: bool = False
    listed: dict[str, ModelNames] = field(default_factory=dict)  # the models whose names are known
    # For the rows that have minutes with estimated times: how many, and the uncertainty in seconds.
    estimated: dict[int, tuple[float, float]] = field(default_factory=dict)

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
    def well_worn(self) -> Ints:
        """The rows of the finished days that can be compared with others.

        Comparisons allow for which hours a day lacks, so a partly worn day needs exact times.
        """
        usable = self.over & ~self.little_wear
        for row, (_, uncertainty_s) in self.estimated.items():
            usable[row] &= uncertainty_s < _BLURRED_S or self.worn[row] >= _NEARLY_ALL_DAY_MINUTES
        return np.flatnonzero(usable)

    @cached_property
    def activity_models(self) -> list[list[str]]:
        """Like `models`, but those that differ only in their events count as one."""
        ids = {model: names.activity_id for model, names in self.listed.items()}
        return [list(dict.fromkeys(ids.get(one, one) for one in own)) for own in self.models]

    def models_of(self, series: Series) -> list[list[str]]:
        return self.models if series.is_event else self.activity_models

    @cached_property
    def model_changes(self) -> dict[int, str]:
        """The rows of the dates on which another activity model took over, and its id."""
        return {row: self.models[row][-1] for row in change_rows(self.activity_models)}

    @cached_property
    def given_by(self) -> dict[str, Mask]:
        """The series that each model is known to give: by its names, or because it has."""
        given = {one: np.zeros(len(self.series), bool) for own in self.models for one in own}
        for models, totals in zip(self.models, self.totals, strict=True):
            if len(models) == 1:
                given[models[0]] |= totals > 0
        for model in given.keys() & self.listed.keys():
            amounts = self.listed[model].amounts
            given[model] |= np.array([one in amounts for one in self.series], bool)
        return given

    @cached_property
    def can_show(self) -> Mask:
        """For each date and series, whether all of that day's models could have given it.

        A model whose names are not known is taken to have the activities that were seen before
        it. Otherwise a pet that stopped eating would pass for a model that lacks eating.
        """
        is_activity = np.arange(len(self.series)) < self.activities
        seen_before = np.logical_or.accumulate(self.totals > 0) & is_activity
        shown = np.zeros(self.totals.shape, bool)
        for row, models in enumerate(self.models):
            if models:
                each = [
                    self.given_by[m] | seen_before[row] & (m not in self.listed) for m in models
                ]
                shown[row] = np.all(each, axis=0)
        return shown

    def measured(self, row: int) -> set[Series]:
        """A zero is a measurement only if the collar was worn, and its model has the series."""
        given = [self.given_by[model] for model in self.models[row]]
        return set(compress(self.series, np.any([self.totals[row] > 0, *given], axis=0).tolist()))

    def minutes(self, row: int) -> dict[str, float]:
        """They add up to the day's length, or for today to the time so far."""
        pairs = zip(self.series[: self.activities], self.totals[row], strict=False)
        named = {one.name: total for one, total in pairs}
        named |= {OFF: self.off[row], UNKNOWN: self.unknown[row]}
        return {name: round(float(total), 2) for name, total in named.items()}

    def events(self, row: int, *kinds: Kind) -> dict[str, int]:
        """Each event's amount of these kinds. By default that is its count, however it was made."""
        found: dict[str, int] = {}
        for one, total in zip(self.series, self.totals[row], strict=True):
            if one.kind in (kinds or (Kind.BOUTS, Kind.COUNT)):
                found[one.name] = found.get(one.name, 0) + round(total)
        return found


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


def _by_quarter(rows: list[Quarter], first: int, count: int) -> tuple[list[Series], Floats, Floats]:
    """The series, their amounts, and the minutes off."""
    seen: dict[tuple[int, str], int] = {(Kind.ACTIVITY, OFF): 0, (Kind.ACTIVITY, UNKNOWN): 1}
    columns = [seen.setdefault((row[2], row[3]), len(seen)) for row in rows]
    table = np.zeros((count, len(seen)))
    at = np.array([row[0] for row in rows], int) - first, np.array(columns, int)
    np.add.at(table, at, [row[4] for row in rows])
    found, sums = [Series(Kind(kind), name) for kind, name in seen], table.sum(axis=0)
    order = sorted(range(2, len(found)), key=lambda k: -sums[k])
    order.sort(key=lambda k: (found[k].name * found[k].is_event, found[k].kind))
    series = [found[k] for k in order]
    return series, table[:, order] / [1 if one.is_event else 60 for one in series], table[:, 0] / 60


def _models(rows: list[Quarter], first: int, day_of: list[int]) -> list[list[str]]:
    models: list[list[str]] = [[] for _ in range(day_of[-1] + 1)]
    for quarter, model, _, name, _ in rows:
        if model not in (own := models[day_of[quarter - first]]) and name not in (OFF, UNKNOWN):
            own.append(model)
    return models


def _local_days(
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


def read_days(
    diary: Diary, pet: str, first: date, today: date, now_s: float, zone: tzinfo | None
) -> tuple[Days, Timeline]:
    """From the first date since `first` that has any minutes, to `today`."""
    start, end = _first_quarter(first, zone), _first_quarter(today + timedelta(1), zone)
    with diary.snapshot():
        rows, listed = diary.quarters(pet, start, end - 1), diary.models()
        loose = diary.estimated(pet, start * QUARTER_S, end * QUARTER_S)
    days, timeline = _local_days(pet, rows, today, now_s, zone)
    estimated: dict[int, tuple[float, float]] = {}
    for quarter, length_s, uncertainty_s in loose:
        row = (datetime.fromtimestamp(quarter * QUARTER_S, zone).date() - days.dates[0]).days
        minutes, worst_s = estimated.get(row, (0, 0))
        if row >= 0:  # or else it was all left out
            estimated[row] = minutes + length_s / 60, max(worst_s, uncertainty_s)
    return replace(days, listed=listed, estimated=estimated), timeline


def recent_days(diary: Diary, pet: str, now_s: float) -> Days:
    """The last week in this computer's zone, so that an activity not yet seen today is a zero."""
    today = date.fromtimestamp(now_s)
    return read_days(diary, pet, today - timedelta(7), today, now_s, None)[0]
