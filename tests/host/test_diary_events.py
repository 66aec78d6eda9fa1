"""Events' counts and times in the diary, and days that were counted in bouts."""

import json
from datetime import UTC, datetime

import pandas as pd
import pytest

from collarkit.diary import export, home_assistant
from collarkit.diary.days import Series
from collarkit.diary.page import render_report
from collarkit.diary.pets import Source
from collarkit.diary.quarters import Kind
from collarkit.diary.report import read_reports
from collarkit.diary.store import Diary, Minute
from collarkit.diary.trends import month_of, periods
from collarkit.link.messages import Garbled
from collarkit.link.minutes import Legend
from support.diaries import at_s

START_S = at_s("2026-03-01")
BOUTS, COUNT = Series(Kind.BOUTS, "bark"), Series(Kind.COUNT, "bark")


def report_of(path, barks_an_hour, *, old_days=14, listed=True):
    """The old model counts one bout an hour. Then the new one counts these barks, day by day."""
    old, new = (Legend.of(["resting", *["bark"] * n], 1) for n in (1, 3))
    days = [[1]] * old_days + [[n % 256, 30, n // 256] for n in barks_an_hour]
    minutes: list[Minute] = []
    for day, counters in enumerate(days):
        legend, model = (old, "old") if day < old_days else (new, "new")
        for n in range(1440 * day, 1440 * day + 780):
            own = [60, 0, *(value * (n % 60 == 0) for value in counters)]
            minutes.append(legend.minute(n, 0, START_S + 60 * n, model, own))
    with Diary(path) as diary:
        if listed:
            diary.add_model("old", old.names("same"))
        diary.add_model("new", new.names("same"))
        diary.add_minutes(Source("c", 0, "Rex"), minutes, in_utc=True)
        return read_reports(diary, START_S + 86400 * len(days) - 1, UTC)[0]


@pytest.mark.parametrize("listed", [True, False])
def test_bouts_are_never_compared_with_counts(tmp_path, listed):
    report = report_of(tmp_path / "d.sqlite", [300] * 5, listed=listed)
    assert report.notices.current == report.notices.earlier == []
    assert "bark bouts (each one is now counted)" in report.notices.summary
    assert "bark events (too few days of it)" in report.notices.summary
    assert [(one.title, *rest) for one, *rest in report.today if one.is_event] == [
        ("bark, times", "3,900", ""),
        ("bark, seconds", "390", ""),
    ]
    means = pd.DataFrame([month.means for month in periods(report.days, month_of)]).max()
    assert means[[report.days.series.index(one) for one in (BOUTS, COUNT)]].tolist() == (
        pytest.approx([13, 3900])
    )


def test_more_barking_is_noticed_once_against_days_counted_the_same_way(tmp_path):
    report = report_of(tmp_path / "d.sqlite", [20] * 12 + [100] * 4, old_days=3)
    (notice,) = report.notices.current
    assert notice.text.startswith("More bark events than usual: 1,300 a day")
    assert "usually 260." in notice.text


def test_count_and_time_reach_the_page_the_exports_and_mqtt(tmp_path):
    report = report_of(tmp_path / "d.sqlite", [300], old_days=1)
    fields = ("events", "event_seconds", "in_bouts")
    assert [[day[name] for name in fields] for day in export.as_json([report])["days"]] == [
        [{"bark": 13}, {}, ["bark"]],
        [{"bark": 3900}, {"bark": 390}, []],
    ]
    export.write_totals([report], tmp_path / "t.csv")
    rows = pd.read_csv(tmp_path / "t.csv").query("name == 'bark'")
    assert rows[["amount", "unit", "in_bouts"]].to_numpy().tolist() == [
        [13, "events", True],
        [3900, "events", False],
        [390, "seconds", False],
    ]
    page = render_report([report], datetime.now(UTC))
    assert all(f"bark, {unit}" in page for unit in ("bouts", "times", "seconds"))
    sent = home_assistant.messages(report.days, "rex", "resting", START_S, "ha", None)
    pet = f"collarkit/{home_assistant.slug('Rex')}"
    assert (sent[f"{pet}/events/bark"], sent[f"{pet}/seconds/bark"]) == ("3900", "390")
    assert f"{pet}/yesterday/seconds/bark" not in sent
    config = json.loads(sent[f"ha/sensor/{pet.replace('/', '-')}-seconds-bark/config"])
    assert config["unit_of_measurement"] == "s"


@pytest.mark.parametrize("events", ["aa", "abab", "aaab"])
def test_a_legend_whose_repeats_are_not_in_pairs_is_refused(events):
    with pytest.raises(Garbled):
        Legend.of(["resting", *events], 1)
