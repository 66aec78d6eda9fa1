"""Minutes keep their true time through wrong clocks and flat batteries."""

import time
from itertools import product

import pytest

from collarkit.home import home
from support.collar import query
from support.diaries import at_s, worst_error_s
from support.scripted import Collar, World

HOUR_S, DAY_S = 3600, 86_400
UTC = "--timezone=UTC"


@pytest.fixture
def world(collarkit, monkeypatch):
    world = World(at_s("2026-12-01 08:00"))
    monkeypatch.setattr(time, "time", lambda: world.now_s)
    return world


@pytest.fixture
def path():
    return home() / "diary.sqlite"


def worn(collarkit):
    days = collarkit("report", "--json", UTC).json["days"]
    return {day["date"][-2:]: round(day["worn_minutes"]) for day in days}


def collect_with_clock(collar, path, error_s):
    collar.world.clock_error_s = error_s
    collected = collar.collect(path)
    collar.world.clock_error_s = 0
    return collected


def test_one_log_on_a_slow_clock_is_named_and_costs_no_day(collarkit, world, path):
    collar = Collar(world)
    collar.collect(path)
    collar.wear(24)
    collar.collect(path)
    collar.wear(24)
    (warning,) = collect_with_clock(collar, path, -DAY_S).warnings
    assert "clock is about 1 day behind" in warning
    assert worst_error_s(path, collar) < 1
    assert worn(collarkit)["02"] == 1440


@pytest.mark.parametrize(
    ("error_s", "wrong"),
    list(product([-HOUR_S, -DAY_S, -1.79e9, 2 * HOUR_S, 400 * DAY_S], [{0}, {1}, {1, 2}, {0, 2}])),
)
def test_later_contacts_repair_any_wrong_clock(world, path, error_s, wrong):
    collar = Collar(world)
    for visit in range(6):
        collar.wear(8)
        collect_with_clock(collar, path, error_s * (visit in wrong))
    assert worst_error_s(path, collar) < 1
    assert query(path, "SELECT round(sum(amount) / 3600) FROM quarters") == [(48,)]


def test_a_boot_whose_only_contact_is_wrong_is_placed_by_its_neighbours(world, path):
    collar = Collar(world)
    for error_s in (0, -DAY_S, 0):
        collar.wear(20)
        warnings = collect_with_clock(collar, path, error_s).warnings
        assert len(warnings) == bool(error_s)
        collar.go_flat(1)
    assert worst_error_s(path, collar) < HOUR_S / 2


def flat_battery(world, path, hours_flat):
    """Charged for 2 hours, worn for 60 until it is flat, and then plugged in."""
    collar = Collar(world)
    collar.wear(0.1)
    collar.collect(path)
    collar.go_flat(2)
    collar.wear(60)
    collar.go_flat(hours_flat)
    collar.wear(0.01)
    return collar, collar.collect(path)


def test_a_boot_with_no_contact_is_estimated_between_its_neighbours(collarkit, world, path):
    collar, collected = flat_battery(world, path, 5)
    assert "are estimated, to within 3.5 hours" in str(collected)
    assert worst_error_s(path, collar) < collected.uncertainty_s
    day = collarkit("report", "--json", UTC).json["days"][1]
    assert [round(day[key]) for key in ("worn_minutes", "estimated_minutes")] == [1440, 1440]
    assert day["uncertainty_minutes"] == pytest.approx(210, abs=5)
    assert "are estimated, to within 3.5 hours" in collarkit("report", UTC).out


def test_the_flash_of_a_board_whose_log_was_still_empty_bounds_its_first_minutes(world, path):
    collar = Collar(world)
    collar.collect(path)
    world.now_s += HOUR_S
    collar.upload()  # an empty log draws a new id at each power-up
    collar.wear(30)
    collar.go_flat(1)
    assert collar.collect(path).estimated == len(collar.minutes)


def test_a_boot_that_is_too_uncertain_is_shown_undated_until_the_owner_dates_it(
    collarkit, world, path
):
    collar, collected = flat_battery(world, path, 48)
    assert (collected.untimed, worn(collarkit)["02"]) == (3650, 0)
    said = collarkit("report", UTC).out
    assert "3,650 minutes from sometime between 2026-12-01 08:06 and 2026-12-05 22:06" in said
    assert "resting 3,650. To count them, run `collarkit diary date 3 --began TIME`" in said
    (undated,) = collarkit("report", "--json").json["pets"][0]["undated"]
    assert undated["minutes"] == {"resting": 3650}

    for option, when, message in (
        ("--began", "2026-11-30 10:00", "overlap"),
        ("--ended", "2026-12-02 10:00", "overlap"),
        ("--began", "2026-12-05", "future"),
        ("--began", "Tuesday", "Give a time such as"),
    ):
        assert message in collarkit.fails("diary", "date", 3, option, when, UTC)
    assert "No stretch 1" in collarkit.fails("diary", "date", 1, "--began", "2026-12-01")
    assert worn(collarkit)["02"] == 0
    collarkit("diary", "date", 3, "--ended", "2026-12-05 10:00", UTC)
    assert "dated by you" in collarkit("diary", "date", 3, "--began", "2026-12-01 10:06", UTC).out
    collar.wear(1)
    collar.collect(path)
    assert worst_error_s(path, collar) < 60
    assert worn(collarkit)["02"] == 1440


def test_a_long_stillness_is_off_from_its_start(collarkit, world, path):
    collar = Collar(world, pace=1)
    collar.wear(2)
    for minutes, doing in (
        (45, "shelf"),
        (5, "walking"),
        (50, "shelf"),
        (70, "shelf"),
        (9, "eating"),
    ):
        collar.wear(minutes / 60, lambda _, doing=doing: doing)
        collar.collect(path)
    minutes = collarkit("report", "--json", UTC).json["days"][0]["minutes"]
    assert minutes["off"] == pytest.approx(120, abs=1)
    assert (minutes["walking"], minutes["eating"], minutes["resting"] + minutes["off"]) == (
        5,
        9,
        285,
    )


def test_a_new_log_with_one_contact_keeps_the_pace_of_the_last(world, path):
    collar = Collar(world)
    collar.collect(path)
    collar.wear(24)
    collar.collect(path)
    collar.upload()
    collar.wear(72)
    collar.collect(path)
    assert worst_error_s(path, collar) < 1
