"""A simulated pet's months: how much of each thing it does every day, and when."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta, tzinfo

import numpy as np

from collarkit_codegen.spec.choices import OFF, RESTING

from ..arrays import Floats
from ..diary.days import Days, Series, midnight_s
from ..diary.pets import Source
from ..diary.quarters import Kind
from ..diary.store import Diary, Minute

NOISE = 0.2


@dataclass(frozen=True)
class Habit:
    name: str
    usual: float  # minutes, or for an event times, on a weekday
    hours: tuple[float, ...]  # around which it happens
    weekend: float = 1  # times as much
    is_event: bool = False

    @property
    def by_hour(self) -> Floats:
        away = (np.arange(24)[:, None] + 0.5 - np.array(self.hours) + 12) % 24 - 12
        weights = np.exp(-((away / 1.8) ** 2)).sum(axis=1) + 0.06
        return np.asarray(weights / weights.sum())


# The rest of the day is rest.
CAT = (
    Habit("grooming", 110, (1, 9, 14, 21)),
    Habit("walking", 95, (6.5, 12, 18, 22), weekend=1.3),
    Habit("playing", 42, (7.5, 19.5), weekend=1.4),
    Habit("eating", 30, (7, 18)),
    Habit("jump", 60, (7.5, 19.5), weekend=1.2, is_event=True),
)


def dates_to(last: date, count: int) -> list[date]:
    return [last - timedelta(back) for back in reversed(range(count))]


def daily_amounts(
    habits: Sequence[Habit], dates: list[date], rng: np.random.Generator, *, skewed: bool = False
) -> Floats:
    """A row for each date. The noise is normal, or if `skewed` log-normal."""
    usual = [[h.usual * (h.weekend if day.weekday() >= 5 else 1) for h in habits] for day in dates]
    noise = rng.normal(0, NOISE, (len(dates), len(habits)))
    return np.asarray(usual * (np.exp(noise) if skewed else (1 + noise).clip(0)))


def patchy_wear(count: int, rng: np.random.Generator, missing: float = 0.1) -> Floats:
    """The share of each hour that the collar was on: some days not at all, and some only partly."""
    wear = np.ones((count, 24))
    for row in np.flatnonzero(rng.random(count) < 0.15):
        start = rng.integers(24)
        wear[row, start : start + rng.integers(1, 5)] = 0
    wear[rng.random(count) < missing] = 0
    return wear


def _by_hour(habits: Sequence[Habit], amounts: Floats) -> Floats:
    """The amounts by date, hour and series. Rest is the first series, and fills each hour."""
    hourly = amounts[:, None, :] * np.column_stack([habit.by_hour for habit in habits])
    busy = hourly[:, :, [not habit.is_event for habit in habits]].sum(axis=2, keepdims=True)
    return np.concatenate([(60 - busy).clip(0), hourly / np.maximum(busy / 60, 1)], axis=2)


def as_days(habits: Sequence[Habit], dates: list[date], amounts: Floats, wear: Floats) -> Days:
    """Finished days like those in a diary of `as_minutes`, but far quicker to make."""
    series = [Series(Kind.ACTIVITY, RESTING)]
    series += [Series(Kind.COUNT if one.is_event else Kind.ACTIVITY, one.name) for one in habits]
    hourly = _by_hour(habits, amounts) * wear[:, :, None]
    models = [["model"] if hours.any() else [] for hours in wear]
    unknown = 60 * (1 - wear).sum(axis=1)
    return Days("pet", dates, series, hourly, 0 * unknown, unknown, models, today_is_over=True)


def _hour(minutes: Floats, rng: np.random.Generator) -> Floats:
    """The seconds of each activity in each of 60 minutes: two bouts of each, in any order."""
    kinds = np.tile(np.arange(len(minutes)), 2)
    share = rng.random(len(minutes))
    lengths = 60 * np.concatenate([minutes * share, minutes * (1 - share)])
    order = rng.permutation(len(kinds))
    bout = np.searchsorted(lengths[order].cumsum()[:-1], np.arange(3600) + 0.5)
    cells = np.arange(3600) // 60 * len(minutes) + kinds[order][bout]
    return np.asarray(np.bincount(cells, minlength=60 * len(minutes)).reshape(60, -1))


def as_minutes(
    habits: Sequence[Habit],
    dates: list[date],
    amounts: Floats,
    wear: Floats,
    rng: np.random.Generator,
    model: str,
    until_s: float,
    zone: tzinfo | None = None,
) -> Iterator[Minute]:
    """For `add_minutes` with `in_utc`. A day with no wear has none; an hour with none is `off`."""
    names = [RESTING, *(habit.name for habit in habits if not habit.is_event)]
    events = [habit.name for habit in habits if habit.is_event]
    hourly = _by_hour(habits, amounts)
    for row, day in enumerate(dates):
        start_s, end_s = (round(midnight_s(day + timedelta(n), zone)) for n in (0, 1))
        for hour_s in range(start_s, end_s if wear[row].any() else start_s, 3600):
            hour = datetime.fromtimestamp(hour_s, zone).hour
            seconds = _hour(hourly[row, hour, : len(names)], rng).tolist()
            counts = rng.poisson(hourly[row, hour, len(names) :] / 60, (60, len(events))).tolist()
            for n, at_s in enumerate(range(hour_s, min(hour_s + 3600, end_s), 60)):
                if at_s + 60 > until_s:
                    return
                spent = {name: s for name, s in zip(names, seconds[n], strict=True) if s}
                counted = {name: c for name, c in zip(events, counts[n], strict=True) if c}
                if not wear[row, hour]:
                    spent, counted = {OFF: 60}, {}
                yield Minute(at_s // 60, 0, at_s, model, spent, counted, 0, counted)  # 1 s each


def quiet_month(dates: list[date], rng: np.random.Generator) -> tuple[Floats, Floats]:
    """A cat's amounts and wear, with a flat battery one day, and far less play at the end."""
    amounts, wear = daily_amounts(CAT, dates, rng), patchy_wear(len(dates), rng, missing=0)
    amounts[-5:, [habit.name in ("playing", "jump") for habit in CAT]] *= 0.3
    wear[11], wear[-5:] = 0, 1
    return amounts, wear


def write_quiet_month(diary: Diary, pet: str, model: str, until_s: float) -> None:
    rng, dates = np.random.default_rng(0), dates_to(date.fromtimestamp(until_s), 31)
    minutes = as_minutes(CAT, dates, *quiet_month(dates, rng), rng, model, until_s)
    diary.add_minutes(Source(pet, 0, pet, simulated=True), minutes, in_utc=True)
