"""The spells in which an activity was not at the pet's own usual level.

The diary is gone through day by day, as an owner would have met it. A baseline carries over to a
new model for the classes of the same name, and a spell that has ended is kept out of later ones.

An activity that vanishes needs no statistics, and matters most. So absences are found first, from
as few as three days, and their days are then hidden from the statistical search.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Ints
from .days import Days, Series
from .quarters import Kind
from .stretches import LEAST_DAYS, LONGEST_STRETCH, MOST_DAYS, Judge, Verdicts
from .usual import coverage

_LEAST_COVERAGE = 0.5
_LONGEST_BREAK = 14  # days with no data, which no spell reaches across
_CLEARLY_ODD = 2.5  # standard deviations
LEAST_DAYS_PRESENT = 3
_MOST_DAYS_PRESENT = 14
_PRESENT_MINUTES, _PRESENT_EVENTS = 5, 10  # on a usual day. Less could vanish by chance
# Shares of the usual amount. An absence is a run of low days, of which one has next to nothing. It
# need not have exactly nothing, since a model errs now and then.
_LOW, _ABSENT = 0.25, 0.1


@dataclass(frozen=True)
class Change:
    series: Series
    rows: list[int]  # of `Days`: the odd days
    noticed: int  # the first day after which it showed
    amounts: list[float]  # on each of those days
    usual: tuple[float, float]  # for such days, worn for the same hours
    more: bool
    ended: bool = False

    @property
    def first(self) -> int:
        return self.rows[0]

    @property
    def last(self) -> int:
        return self.rows[-1]

    def takes_in(self, other: "Change") -> bool:
        return (self.series, self.more) == (other.series, other.more) and self.first <= other.first


@dataclass(frozen=True)
class Findings:
    changes: list[Change]  # the latest first
    last_judged: dict[Series, int]  # the latest row in which each had a baseline to be held to


def _odd_part(shifts: Floats) -> slice:
    """Takes each day's shift in the direction of the change, in standard deviations.

    A stretch can pass the tests on the strength of some of its days. Days at its ends that are
    nearer to usual than to the others are dropped, unless they are clearly odd themselves.
    """
    start, stop = 0, len(shifts)
    while stop - start > 1:
        end = start if shifts[start] < shifts[stop - 1] else stop - 1
        others = (shifts[start:stop].sum() - shifts[end]) / (stop - start - 1)
        if shifts[end] >= min(others / 2, _CLEARLY_ODD):
            break
        start, stop = (start + 1, stop) if end == start else (start, stop - 1)
    return slice(start, stop)


class _Search:
    """Works on the well-worn days alone. `day` is a position among those, and `k` a series."""

    def __init__(self, days: Days) -> None:
        self.rows = rows = days.well_worn
        self.series, self.amounts = days.series, days.totals[rows]
        self.finished = int(days.over.sum())
        self.coverage = coverage(days, rows)
        self.whole = self.amounts / np.maximum(self.coverage, _LEAST_COVERAGE)
        self.weekend = np.array([days.dates[row].weekday() >= 5 for row in rows])
        # An event's seconds rise and fall with its count, so they would only repeat its notices.
        judged = np.array([one.kind != Kind.SECONDS for one in days.series], bool)
        self.seen = (self.coverage >= _LEAST_COVERAGE) & judged
        names = [[" ".join(days.models_of(one)[row]) for one in days.series] for row in rows]
        self.models = np.unique(names, return_inverse=True)[1].reshape(self.seen.shape)
        in_use = int((self.amounts.any(axis=0) & judged).sum())
        self.judge = Judge(np.array([one.is_event for one in days.series]), in_use)
        self.last_judged: dict[Series, int] = {}

    def _change(self, k: int, days: Ints, usual: Floats, *, more: bool) -> Change:
        low, high = usual * self.coverage[days, k].mean()
        rows, amounts = self.rows[days].tolist(), self.amounts[days, k].tolist()
        return Change(self.series[k], rows, rows[-1], amounts, (float(low), float(high)), more)

    def absences(self, k: int) -> Iterator[Change]:
        """Each lasts until the activity is back, however long that is."""
        seen = np.flatnonzero(self.seen[:, k])
        amounts = self.whole[seen, k]
        least = _PRESENT_EVENTS if self.series[k].is_event else _PRESENT_MINUTES
        for start in np.flatnonzero(amounts[1:] < amounts[:-1] / 2) + 1:
            before = amounts[max(start - _MOST_DAYS_PRESENT, 0) : start]
            usual = np.median(before)
            if len(before) < LEAST_DAYS_PRESENT or usual < least or before.min() <= _LOW * usual:
                continue
            days = seen[start:][np.logical_and.accumulate(amounts[start:] <= _LOW * usual)]
            if (self.whole[days, k] <= _ABSENT * usual).any():
                change = self._change(k, days, np.quantile(before, [0.1, 0.9]), more=False)
                yield replace(change, noticed=change.first, ended=bool(days[-1] < seen[-1]))
                self.seen[days, k] = False
                self.last_judged[self.series[k]] = change.last

    def _verdicts(self, day: int) -> Verdicts:
        back = np.arange(day, -1, -1)[: LONGEST_STRETCH + MOST_DAYS]
        recent = self.rows[back[:LONGEST_STRETCH]]
        breaks = np.flatnonzero(-np.diff(recent) > _LONGEST_BREAK)
        longest = int(breaks[0]) + 1 if len(breaks) else len(recent)
        after = self.rows[day + 1] if day + 1 < len(self.rows) else self.finished
        can_wait = bool(after - self.rows[day - 2] == 3)  # no day is missing around the last two
        masks = self.weekend[back], self.seen[back], self.ordinary[back]
        same_model = self.models[back] == self.models[day]
        return self.judge.judge(self.whole[back], *masks, same_model, longest, can_wait)

    def _spell(self, day: int, k: int, verdicts: Verdicts) -> Change:
        back = int(verdicts.surprise[:, k].argmax())
        days = day - back + np.flatnonzero(self.seen[day - back : day + 1, k])
        more = bool(verdicts.more[back, k])
        means = verdicts.means[self.weekend[days].astype(int), back, k]
        shifts = (np.cbrt(self.whole[days, k]) - means) / verdicts.noise[back, k]
        odd = _odd_part(shifts if more else -shifts)
        roots = means[odd].mean() + np.array([-1, 1]) * verdicts.spread[back, k]
        change = self._change(k, days[odd], roots.clip(0) ** 3, more=more)
        return replace(change, noticed=int(self.rows[day]), ended=odd.stop < len(days))

    def spells(self) -> list[Change]:
        self.ordinary = self.seen.copy()
        going: dict[int, Change] = {}
        over: list[Change] = []
        for day in range(LEAST_DAYS, len(self.rows)):
            for k, change in list(going.items()):
                if day - np.searchsorted(self.rows, change.first) >= LONGEST_STRETCH:
                    self.ordinary[self.rows < change.first, k] = False  # it is the new usual
                    over.append(going.pop(k))
            verdicts = self._verdicts(day)
            found, row = verdicts.surprise.max(axis=0) > 1, int(self.rows[day])
            for k in np.flatnonzero(self.seen[day]).tolist():
                if verdicts.known[0, k]:
                    self.last_judged[self.series[k]] = max(
                        row, self.last_judged.get(self.series[k], 0)
                    )
                new = self._spell(day, k, verdicts) if found[k] else None
                old = going.pop(k, None)
                if old and new and new.more == old.more and new.first <= old.last:
                    new = replace(new, noticed=old.noticed)
                elif old:
                    if old.last > old.noticed:  # one that showed only once may have been chance
                        self.ordinary[np.isin(self.rows, old.rows), k] = False
                    over.append(old)
                if new:
                    going[k] = new
        # A spell that seemed to end, and then went on, is told once.
        told = list(going.values())
        for change in reversed(over):
            if not any(later.takes_in(change) for later in told):
                told.append(replace(change, ended=True))
        return told


def examine(days: Days) -> Findings:
    if not len(days.well_worn):
        return Findings([], {})
    search = _Search(days)
    found = [change for k in range(len(days.series)) for change in search.absences(k)]
    found += search.spells()
    return Findings(sorted(found, key=lambda change: -change.last), search.last_judged)
