"""A released diary is upgraded with all its minutes, and reports what it did."""

import io

import pandas as pd
import pytest

from support import released
from support.collar import query

REPORT = ("report", "--date", "2026-01-03", "--timezone", "UTC", "--diary")
THEN = released.answer("diary/report.json")
# This day has a stretch between two power cuts, which the release could not date.
ESTIMATED = ("Mía", "2026-01-01")


@pytest.fixture
def diary(tmp_path):
    return released.copy("diary/diary.sqlite", tmp_path)


def test_the_upgrade_keeps_every_row(collarkit, diary):
    columns = "SELECT group_concat(name) FROM pragma_table_info('{}')"
    selects = [
        f"SELECT {query(diary, columns.format(table))[0][0]} FROM {table}"
        for table in ("pets", "contacts", "totals", "events", "labels")
    ]
    selects += [
        "SELECT id, pet, collar, log, sequence, boot, uptime_s, model FROM minutes",
        "SELECT id, timing, start_utc_s, length_s FROM minutes "
        "WHERE timing IN ('between', 'extended')",
    ]
    before = [sorted(query(diary, select)) for select in selects]
    assert all(before)
    collarkit(*REPORT, diary, "--json")
    assert [sorted(query(diary, select)) for select in selects] == before
    assert query(diary, "PRAGMA integrity_check") == [("ok",)]


def test_the_report_gives_the_same_days(collarkit, diary):
    now = collarkit(*REPORT, diary, "--json").json
    assert [pet["pet"] for pet in now["pets"]] == [pet["pet"] for pet in THEN["pets"]]
    for day, then in zip(now["days"], THEN["days"], strict=True):
        assert day["in_bouts"] == sorted(then["events"])
        if (then["pet"], then["date"]) != ESTIMATED:
            assert {key: day[key] for key in then} == then


def test_minutes_that_had_no_time_are_added_to_their_day_as_an_estimate(collarkit, diary):
    undated = "JOIN minutes ON id = minute WHERE timing = 'unknown' GROUP BY 1"
    minutes = dict(query(diary, f"SELECT label, sum(seconds) / 60.0 FROM totals {undated}"))
    events = dict(query(diary, f"SELECT name, sum(count) FROM events {undated}"))
    now = collarkit(*REPORT, diary, "--json").json
    day, then = (
        next(one for one in report["days"] if (one["pet"], one["date"]) == ESTIMATED)
        for report in (now, THEN)
    )
    assert day["estimated_minutes"] == sum(pet["untimed_minutes"] for pet in THEN["pets"]) == 3
    assert day["events"] == {name: n + events[name] for name, n in then["events"].items()}
    for name in then["minutes"].keys() - {"unknown"}:
        added = day["minutes"][name] - then["minutes"][name]
        assert added == pytest.approx(minutes.get(name, 0), abs=0.011)


def test_the_csv_has_the_same_rows_in_its_first_columns(collarkit, diary):
    collarkit(*REPORT, diary, "--csv", "totals.csv")
    then = pd.read_csv(io.BytesIO(released.content("diary/report.csv")))
    now = pd.read_csv("totals.csv").iloc[:, : len(then.columns)]
    now, then = (
        rows[(rows["pet"] != ESTIMATED[0]) | (rows["date"] != ESTIMATED[1])] for rows in (now, then)
    )
    assert list(now.columns) == list(then.columns)
    assert sorted(now.to_csv(index=False).split()) == sorted(then.to_csv(index=False).split())
