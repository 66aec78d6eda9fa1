"""Months of an owner's mishaps in random order, with the diary held to the truth."""

import random
import time
from collections import Counter
from datetime import UTC, datetime

import pytest

from collarkit.diary.store import Diary
from collarkit.diary.undated import undated_stretches
from collarkit.diary.words import moment
from collarkit.home import home
from support.collar import query
from support.diaries import at_s
from support.scripted import Collar, World

HOUR_S, DAY_S = 3600, 86_400
START_S = at_s("2026-09-01 20:00")
MISHAPS = (
    *("slow_clock", "clock_at_1970", "fast_clock", "flat_overnight", "flat_for_days", "away"),
    *("retrained", "shelf", "emulator", "vet", "fast", "renamed"),
)


def day_of(utc_s):
    return datetime.fromtimestamp(utc_s, UTC).date().isoformat()


class Household:
    """Two cats, whose collars were both flashed from one export."""

    def __init__(self, collarkit, seed):
        self.collarkit, self.rng, self.path = (
            collarkit,
            random.Random(seed),
            home() / "diary.sqlite",
        )
        self.world, self.pet = World(START_S), "Tom"
        self.tom, self.twin = Collar(self.world), Collar(self.world, pace=1.01)
        self.logs = {self.tom.log: self.tom.minutes}
        self.shelved, self.left_out, self.fasts = [], [], []
        self.collect()

    def doing(self, utc_s):
        if any(start_s <= utc_s < end_s for start_s, end_s in self.shelved):
            return "shelf"
        day, minute = divmod(utc_s // 60, 1440)
        usual = random.Random(day).uniform(13, 17)
        if (0 <= minute - 420 < usual or 0 <= minute - 1080 < usual) and (
            day_of(utc_s) not in self.fasts
        ):
            return "eating"
        return "walking" if minute % 60 > 55 else "resting"

    def wear(self, hours):
        self.tom.wear(hours, self.doing)

    def collect(self, error_s=0):
        self.world.clock_error_s = error_s
        self.tom.collect(self.path)
        self.world.clock_error_s = 0

    def ordinary_day(self):
        self.wear(self.rng.uniform(20, 28))
        self.collect()

    def with_clock(self, error_s):
        self.wear(24)
        self.collect(error_s)

    def slow_clock(self):
        self.with_clock(-self.rng.choice([2 * HOUR_S, DAY_S, 9 * DAY_S]))

    def clock_at_1970(self):
        self.with_clock(60 - self.world.now_s)

    def fast_clock(self):
        self.with_clock(365 * DAY_S)

    def run_flat(self, hours):
        self.tom.go_flat(self.rng.uniform(0, 2))  # while it charges
        began_s = self.world.now_s
        self.wear(60)
        self.tom.go_flat(hours)
        self.collect()
        return began_s

    def flat_overnight(self):
        self.run_flat(self.rng.uniform(0, 8))

    def flat_for_days(self):
        began_s = self.run_flat(50)
        with Diary(self.path) as diary:
            (stretch,) = undated_stretches(diary, self.world.now_s, only_untimed=True)
        began = ("--began", moment(began_s, UTC), "--timezone=UTC")
        self.collarkit("diary", "date", stretch.number, *began)

    def away(self):
        self.wear(96)

    def retrained(self):
        self.tom.model += 1
        self.tom.upload()
        self.logs[self.tom.log] = self.tom.minutes
        self.collect()

    def shelf(self):
        self.shelved.append((self.world.now_s + 600, self.world.now_s + 9 * HOUR_S))

    def emulator(self):
        emulated = Collar(self.world, emulated=True)
        self.wear(2)
        emulated.catch_up()
        emulated.collect(self.path)

    def vet(self):
        start_s = self.world.now_s // 60 * 60
        self.left_out.append((start_s, start_s + 2 * HOUR_S))
        ends = [moment(utc_s, UTC) for utc_s in self.left_out[-1]]
        words = ("--from", ends[0], "--to", ends[1], "--timezone=UTC")
        self.collarkit("diary", "leave-out", self.pet, *words)

    def fast(self):
        self.fasts.append(day_of(self.world.now_s + DAY_S))
        self.wear(50)

    def renamed(self):
        self.collarkit("diary", "rename", self.pet, self.pet + "my")
        self.pet += "my"

    def true_minutes(self):
        """By date and label."""
        found = Counter()
        for one in (minute for minutes in self.logs.values() for minute in minutes):
            if not any(start_s <= one.true_s < end_s for start_s, end_s in self.left_out):
                label = self.doing(one.true_s).replace("shelf", "off")
                found[day_of(one.true_s), label] += self.tom.pace
        return found


@pytest.mark.parametrize("seed", range(3))
def test_months_of_mishaps(collarkit, monkeypatch, seed):
    house = Household(collarkit, seed)
    monkeypatch.setattr(time, "time", lambda: house.world.now_s)
    for _ in range(4):
        house.ordinary_day()
        house.twin.catch_up()
        house.twin.collect(house.path)
    for mishap in house.rng.sample(MISHAPS * 2, 2 * len(MISHAPS)):
        getattr(house, mishap)()
        house.ordinary_day()
    house.ordinary_day()

    # Every minute is there once, with its pet, and within its stated uncertainty of its time.
    columns = "pet, sequence, start_utc_s, coalesce(uncertainty_s, 0)"
    for log, minutes in house.logs.items():
        rows = query(house.path, f"SELECT {columns} FROM minutes WHERE log = {log}")
        assert ({row[0] for row in rows} or {house.pet}, len(rows)) == ({house.pet}, len(minutes))
        for _, sequence, start_s, uncertainty_s in rows:
            assert abs(start_s - minutes[sequence].true_s) <= uncertainty_s + 90

    said = collarkit("report", "--json", "--timezone=UTC").json
    real = [pet["pet"] for pet in said["pets"] if not pet["simulated"]]
    assert sorted(real) == sorted([house.pet, "Tom (2)"])
    days, truth = [day for day in said["days"] if day["pet"] == house.pet], house.true_minutes()
    blurred = {n + k for n, day in enumerate(days) if day["estimated_minutes"] for k in (-1, 0, 1)}
    exact = [day for n, day in enumerate(days) if n not in blurred]
    assert len(days) > 60
    assert len(exact) > 45
    for day in exact:
        for label in ("resting", "walking", "eating", "off"):
            assert day["minutes"].get(label, 0) == pytest.approx(truth[day["date"], label], abs=4)

    (own,) = (pet for pet in said["pets"] if pet["pet"] == house.pet)
    eating = [(one["first"], one["last"]) for one in own["notices"] if one["name"] == "eating"]
    assert set(eating) == {(day, day) for day in house.fasts}
