"""Weeks and months, from well-worn days alone. A period in which the model changed is split."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from ..arrays import Floats
from .days import Days
from .usual import coverage


@dataclass(frozen=True)
class Period:
    start: date
    model: str
    rows: list[int]  # of the days that count
    means: Floats  # of each series, for a day of usual wear; NaN if the model lacks it


def week_of(day: date) -> date:
    return day - timedelta(day.weekday())


def month_of(day: date) -> date:
    return day.replace(day=1)


def periods(days: Days, start_of: Callable[[date], date]) -> list[Period]:
    by_model: defaultdict[str, list[int]] = defaultdict(list)
    for row in days.well_worn.tolist():
        if len(models := days.activity_models[row]) == 1:
            by_model[models[0]].append(row)
    found = []
    for model, own_rows in by_model.items():
        rows = np.array(own_rows)
        totals, covered = days.totals[rows] * days.can_show[rows], coverage(days, rows)
        starts = np.array([start_of(days.dates[row]) for row in rows])
        for start in set(starts):
            own = starts == start
            seen = covered[own].sum(axis=0)
            measured = np.any([days.given_by[days.models[row][0]] for row in rows[own]], axis=0)
            means = totals[own].sum(axis=0) / np.where(measured & (seen > 0), seen, np.nan)
            found.append(Period(start, model, rows[own].tolist(), means))
    return sorted(found, key=lambda period: period.rows[0])
