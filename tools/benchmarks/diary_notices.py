"""How often notices are false, and how soon a halving is noticed, on simulated years.

usage: python tools/benchmarks/diary_notices.py [--years N] [--halvings N]

Every activity has 20 % noise from day to day, and most have a weekend level of their own. One day
in ten is missing, and on others the collar is off for up to four hours. A halving starts on a
random day, and the search sees nothing after the third, missing days included.

Each figure is measured again across changes of model. A new model counts each activity
differently, by a factor with a standard deviation of 10 %. For false notices it changes every 60
days, and for halvings on the day that they begin, which is the worst case.
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import product

import numpy as np

from collarkit.arrays import Floats
from collarkit.diary.changes import Change, examine
from collarkit.simulation.months import CAT, Habit, as_days, daily_amounts, dates_to, patchy_wear

LAST = date(2026, 12, 31)
MODEL_BIAS = 0.1


def many_habits(count: int) -> list[Habit]:
    rng = np.random.default_rng(count)
    return [
        Habit(f"habit {n}", usual, tuple(rng.uniform(5, 23, 3)), rng.uniform(0.7, 1.5))
        for n, usual in enumerate(np.geomspace(4, 80, count))
    ]


def changes(
    habits: Sequence[Habit],
    dates: list[date],
    amounts: Floats,
    wear: Floats,
    retrained: Sequence[int],
    rng: np.random.Generator,
) -> list[Change]:
    """`retrained` are the rows at which a new model takes over."""
    model = np.searchsorted(retrained, np.arange(len(dates)), side="right")
    if retrained:
        steps = rng.normal(0, MODEL_BIAS, (model[-1] + 1, len(habits)))
        amounts = amounts * np.exp(steps.cumsum(axis=0) - steps[0])[model]
    days = as_days(habits, dates, amounts, wear)
    models = [[str(number)] * len(worn) for number, worn in zip(model, days.models, strict=True)]
    return examine(replace(days, models=models)).changes


def false_notices(habits: Sequence[Habit], years: int, skewed: bool, retrain: bool) -> float:
    """How many there are in 60 days."""
    rng, dates, found = np.random.default_rng(11), dates_to(LAST, 365), []
    for _ in range(years):
        amounts = daily_amounts(habits, dates, rng, skewed=skewed)
        retrained = range(60, 365, 60) if retrain else ()
        found += changes(habits, dates, amounts, patchy_wear(365, rng), retrained, rng)
    return 60 * len(found) / (365 * years)


def halvings(
    habits: Sequence[Habit], history: int, runs: int, skewed: bool, retrain: bool
) -> tuple[float, float]:
    """The share that were noticed: of all, and of those with none of the three days missing."""
    rng, noticed, whole = np.random.default_rng(12), [], []
    for run in range(runs):
        dates, k = dates_to(LAST - timedelta(int(rng.integers(7))), history + 3), run % len(habits)
        amounts = daily_amounts(habits, dates, rng, skewed=skewed)
        amounts[history:, k] /= 2
        wear = patchy_wear(len(dates), rng)
        found = changes(habits, dates, amounts, wear, [history] * retrain, rng)
        drops = [c.series.name for c in found if not c.more and c.last >= history]
        noticed.append(habits[k].name in drops)
        whole.append(bool(wear[history:].any(axis=1).all()))
    return float(np.mean(noticed)), float(np.mean(np.array(noticed)[whole]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--years", type=int, default=30)
    parser.add_argument("--halvings", type=int, default=1000)
    options = parser.parse_args()
    sets = CAT, many_habits(9), many_habits(17)
    for retrain, habits, skewed in product((False, True), sets, (False, True)):
        noise = "log-normal" if skewed else "normal"
        print(f"{len(habits) + 1} classes, {noise} noise{', changing models' * retrain}")
        count = false_notices(habits, options.years, skewed, retrain)
        print(f"  false notices in 60 days: {count:.2f}")
        for history in (60, 14):
            every, whole = halvings(habits, history, options.halvings, skewed, retrain)
            print(f"  halvings after {history} days: {every:.1%}; none missing: {whole:.1%}")


if __name__ == "__main__":
    main()
