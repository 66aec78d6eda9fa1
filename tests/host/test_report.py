import csv
import time
from datetime import date
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from collarkit.diary.pets import Source
from collarkit.diary.report import read_reports
from collarkit.diary.store import Diary, Minute
from collarkit.diary.timing import Contact
from collarkit.diary.trends import month_of, periods, week_of
from collarkit.home import home
from support.diaries import ODD_CLASS, ODD_PET, at_s, write

NOW_S = at_s("2026-12-10 12:00")
UTC = ZoneInfo("UTC")


@pytest.fixture
def path(collarkit, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: NOW_S)
    return home() / "diary.sqlite"


def report(path):
    with Diary(path) as diary:
        return read_reports(diary, NOW_S, UTC)[0]


def days(collarkit, *options, zone="UTC"):
    said = collarkit("report", "--json", "--timezone", zone, *options).json
    return {day["date"]: day for day in said["days"]}


def test_every_minute_of_a_day_is_accounted_for_and_only_rest_is_rest(collarkit, path):
    bouts = ("resting", 600), ("off", 100), (None, 200), ("unknown", 40), ("walking", 500)
    write(path, at_s("2026-12-08 00:00"), *bouts, (None, 1440), ("walking", 30))
    found = days(collarkit)
    assert [day["minutes"] for day in found.values()] == [
        {"resting": 600, "walking": 500, "off": 100, "unknown": 240},
        {"unknown": 1440},
        {"resting": 0, "walking": 30, "unknown": 690},
    ]
    assert [day["little_wear"] for day in found.values()] == [False, True, False]
    assert [day["finished"] for day in found.values()] == [True, True, False]
    assert list(days(collarkit, "--date", "2026-12-08")) == ["2026-12-08"]
    lines = [line.split() for line in collarkit("report", "--timezone", "utc").out.splitlines()]
    assert lines[0] == ["Tom,", "Thursday", "10", "December", "2026"]
    assert lines[2:6] == [["resting", "0"], ["walking", "30"], ["off", "0"], ["unknown", "690"]]


@pytest.mark.parametrize(
    ("zone", "day", "minutes"),
    [
        ("Europe/London", "2026-03-29", 1380),
        ("Europe/London", "2026-10-25", 1500),
        ("Australia/Lord_Howe", "2026-10-04", 1410),
        ("America/Santiago", "2026-09-06", 1380),  # it has no midnight
        ("America/Havana", "2026-11-01", 1500),  # it has two
        ("Asia/Kathmandu", "2026-06-01", 1440),
    ],
)
def test_days_are_local_days(collarkit, path, monkeypatch, zone, day, minutes):
    write(path, at_s(day, zone) - 600, ("before", 10), ("during", minutes), ("after", 10))
    named = days(collarkit, zone=zone)
    assert {name: n for name, n in named[day]["minutes"].items() if n} == {"during": minutes}
    with Diary(path) as diary:
        (one,) = read_reports(diary, NOW_S, ZoneInfo(zone), day=date.fromisoformat(day))
    assert len(one.timeline.starts) == minutes / 15
    assert one.days.worn_hourly[-1, 12] == 60

    with monkeypatch.context() as patch:
        patch.setenv("TZ", zone)
        time.tzset()
        own = collarkit.run("report", "--json")
    time.tzset()
    assert own.json["days"] == list(named.values())


def test_a_fast_collars_minutes_are_shorter_so_its_day_still_has_24_hours(collarkit, path):
    start_s = at_s("2026-12-07 23:00")
    with Diary(path) as diary:
        diary.add_contact(Source("c", 1, "Tom"), 1, 0, Contact(0, start_s))
        diary.add_contact(Source("c", 1, "Tom"), 1, 0, Contact(96_000, start_s + 96_000 / 1.014))
        minutes = (Minute(n, 1, 60 * n, "m", {"a": 15, "b": 45}, {}) for n in range(1600))
        diary.add_minutes(Source("c", 1, "Tom"), minutes)
    assert days(collarkit)["2026-12-08"]["minutes"] == {"a": 360, "b": 1080}


def test_a_spare_collar_logged_as_the_same_pet_doubles_nothing(collarkit, path):
    start_s = at_s("2026-12-08 00:00")
    write(path, start_s, ("walking", 720))
    write(path, start_s, ("walking", 60), ("off", 1380), collar="spare")
    assert days(collarkit)["2026-12-08"]["minutes"] == {"walking": 720, "off": 720}


def test_trends_leave_out_little_wear_and_are_split_where_the_model_changed(path):
    day = ("resting", 1400), ("playing", 40)
    write(path, at_s("2026-11-30"), *day, *day, ("playing", 300), ("off", 1140), ("resting", 700))
    write(path, at_s("2026-12-03 11:40"), ("playing", 740), *day[::-1], model="0000000b")
    found = report(path).days
    weeks = [(week.model, week.rows, week.means.tolist()) for week in periods(found, week_of)]
    assert weeks == [("0000000a", [0, 1], [1400, 40]), ("0000000b", [4], [1400, 40])]
    assert [month.start.month for month in periods(found, month_of)] == [11, 12, 12]
    assert found.model_changes == {3: "0000000b"}


def test_what_cannot_be_placed_is_told(collarkit, path):
    write(path, at_s("2026-12-01"), ("resting", 1440))
    write(path, 0, ("resting", 2))
    write(path, at_s("2031-01-01"), ("resting", 3))
    with Diary(path) as diary:
        diary.add_minutes(Source("c", 1, "Tom"), [Minute(0, 1, 0, "m", {"resting": 60}, {})])
    said = collarkit("report", "--timezone", "UTC").out
    assert "Nothing has been logged since Tuesday 1 December 2026." in said
    assert "Nothing has been collected for this day." in said
    assert "Undated: 1 minute from sometime in the past: resting 1." in said
    assert "5 minutes dated after today or over ten years ago" in said


def test_a_pet_with_no_timed_or_worn_minute_still_has_a_report(collarkit, path):
    write(path, at_s("2026-12-08"), ("off", 5))
    with Diary(path) as diary:
        diary.add_minutes(Source("c", 1, "Rex"), [Minute(0, 1, 0, "m", {"resting": 60}, {})])
    assert collarkit("report").out.count("Too few days") == 2


def test_names_stay_text_in_csv_and_json(collarkit, path):
    write(path, at_s("2026-12-10"), (ODD_CLASS, 3), pet=ODD_PET, events={"-bark": 2})
    write(path, at_s("2026-12-10"), ("resting", 3))
    found = days(collarkit, "--csv", "t.csv", "--pet", ODD_PET.upper())["2026-12-10"]
    assert (found["pet"], found["minutes"][ODD_CLASS]) == (ODD_PET, 3)
    with Path("t.csv").open(encoding="utf-8-sig") as file:
        rows = [(r["pet"], r["name"], float(r["amount"]), r["unit"]) for r in csv.DictReader(file)]
    assert rows == [
        (f"'{ODD_PET}", f"'{ODD_CLASS}", 3, "minutes"),
        (f"'{ODD_PET}", "unknown", 717, "minutes"),
        (f"'{ODD_PET}", "'-bark", 6, "events"),
    ]


def test_it_replaces_its_own_page_and_no_other_file(collarkit, path):
    write(path, at_s("2026-12-10"), ("resting", 3))
    before, page = path.read_bytes(), home() / "diary-report.html"
    assert str(page) in collarkit("report").out
    collarkit("report")
    page.write_text("mine")
    assert "already exists" in collarkit.fails("report")
    assert "inputs" in collarkit.fails("report", "-o", path, "--force")
    assert "inputs" in collarkit.fails("report", "--csv", path, "--force")
    assert "same file" in collarkit.fails("report", "-o", "x", "--csv", "x")
    assert (page.read_text(), path.read_bytes()) == ("mine", before)


def test_mistakes_are_named(collarkit, path):
    assert "no diary" in collarkit.fails("report")
    assert not path.exists()
    write(path, NOW_S)
    assert "no minutes yet" in collarkit.fails("report")
    write(path, NOW_S, ("resting", 1))
    assert "one of 'Tom'" in collarkit.fails("report", "--pet", "Rex")
    assert "no time zone" in collarkit.fails("report", "--timezone", "../Mars")
    assert "last ten years" in collarkit.fails("report", "--date", "9999-12-31")
