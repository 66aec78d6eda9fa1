import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from collarkit.diary.pets import Source
from collarkit.diary.store import Diary, Minute
from collarkit.diary.timing import Contact
from collarkit.emulation.direct import START_S, DirectTransport
from collarkit.link.follow import Follower
from collarkit.link.transport import LinkLost
from collarkit_codegen.errors import CollarError
from support.classroom import Classroom
from support.collar import MOTION_HZ, bouts, by_usb, diary_totals, query, start

DAY_S = 86_400
FAST = 1.014
COLLAR = Source("c", 1, "pet")


@pytest.fixture
def diary(tmp_path):
    with Diary(tmp_path / "diary.sqlite") as opened:
        yield opened


def minutes(boot, first, count):
    return [Minute(first + i, boot, 60 * i, "m", {"'); --": 60}, {}) for i in range(count)]


def worst_error_s(diary, boot, booted_s):
    rows = query(diary.path, f"SELECT uptime_s, start_utc_s FROM minutes WHERE boot = {boot}")
    return max(abs(start_s - booted_s - uptime_s / FAST) for uptime_s, start_s in rows)


def test_a_fast_clock_is_corrected_between_contacts_and_remembered_for_the_next_boot(diary):
    diary.add_contact(COLLAR, 1, 0, Contact(0, 1000))
    diary.add_contact(COLLAR, 1, 0, Contact(2 * DAY_S, 1000 + 2 * DAY_S / FAST))
    diary.add_minutes(COLLAR, minutes(1, 0, 2880))
    assert worst_error_s(diary, 1, 1000) < 0.01
    diary.add_contact(COLLAR, 2, 2880, Contact(2 * DAY_S, 500_000 + 2 * DAY_S / FAST))
    diary.add_minutes(COLLAR, minutes(2, 2880, 2880))
    assert worst_error_s(diary, 2, 500_000) < 0.01
    timings = query(diary.path, "SELECT DISTINCT boot, timing FROM minutes")
    assert timings == [(1, "between"), (2, "extended")]


def test_minutes_from_before_the_first_contact_are_timed_again_after_the_second(diary):
    diary.add_contact(COLLAR, 1, 0, Contact(2 * DAY_S, 2 * DAY_S / FAST))
    diary.add_minutes(COLLAR, minutes(1, 0, 2880))
    assert worst_error_s(diary, 1, 0) > 2000
    for later_s in range(300, 7200, 300):
        diary.add_contact(COLLAR, 1, 0, Contact(2 * DAY_S + later_s, (2 * DAY_S + later_s) / FAST))
    assert worst_error_s(diary, 1, 0) < 0.01
    assert len(query(diary.path, "SELECT * FROM contacts")) <= 4


def test_a_minute_counts_once_and_a_failed_batch_leaves_nothing(diary):
    def dies_halfway():
        yield from minutes(1, 10, 5)
        raise KeyboardInterrupt

    assert diary.add_minutes(COLLAR, minutes(1, 0, 3)) == 3
    assert diary.add_minutes(COLLAR, minutes(1, 0, 4)) == 1
    with pytest.raises(KeyboardInterrupt):
        diary.add_minutes(COLLAR, dies_halfway())
    assert diary_totals(diary.path) == {"'); --": 240}
    assert (diary.next_sequence(COLLAR), diary.next_sequence(Source("other", 1, ""))) == (4, 0)


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("CREATE TABLE mine (x)", "another program's"),
        (
            "CREATE TABLE t (x); PRAGMA application_id = 1131375730; PRAGMA user_version = 99",
            "newer",
        ),
        (None, "not a database"),
    ],
)
def test_a_file_that_is_not_our_diary_is_left_alone(tmp_path, script, message):
    path = tmp_path / "file"
    if script:
        with closing(sqlite3.connect(path)) as db:
            db.executescript(script)
    else:
        path.write_text("t_ms,ax,ay,az\n" * 20)
    before = path.read_bytes()
    with pytest.raises(CollarError, match=message):
        Diary(path)
    assert path.read_bytes() == before


def test_following_a_collar_writes_minutes_and_changes_of_label(diary):
    nano = start()
    nano.play(bouts(("walking", 70), ("desk", 100)), MOTION_HZ)
    Follower(by_usb(nano), diary, lambda _: None, "Tom").run(lambda: nano.seconds < 130, once=False)
    assert query(diary.path, "SELECT DISTINCT pet FROM minutes") == [("Tom",)]
    assert sum(diary_totals(diary.path).values()) == 120
    changes = query(diary.path, f"SELECT label, round(utc_s - {START_S}) FROM labels")
    assert (changes[0], changes[-1]) == (
        ("walking", pytest.approx(3, abs=1)),
        ("off", pytest.approx(72, abs=1.5)),
    )


def test_log_keeps_a_pets_spelling_and_starts_with_no_heavy_library(collarkit, diary, monkeypatch):
    diary.add_minutes(Source("c", 1, "Old Tom"), minutes(1, 0, 1))
    nano = start()
    nano.run(61)
    monkeypatch.setattr("collarkit.link.logger.UsbTransport", lambda _: DirectTransport(nano))
    words = ["log", "--once", "--diary", str(diary.path), "--port", "none", "--pet"]
    assert "Old Tom: 1 new minute" in collarkit(*words, " old  TOM").out
    assert "plain text" in collarkit.fails(*words, "\x1b[2J")
    code = f"import sys, collarkit.cli as c; c.run({[*words, 'Tom']}); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "serial" in loaded
    assert not {"numpy", "pydantic", "paho", "flask"} & loaded


def test_following_an_uno(diary):
    classroom = Classroom.taught()
    classroom.move("walking")
    follower = Follower(by_usb(classroom.board), diary, lambda _: None, None)
    follower.run(lambda: classroom.board.seconds < 125, once=False)
    assert diary_totals(diary.path) == pytest.approx({"walking": 117, "unknown": 3}, abs=1)
    rows = query(diary.path, "SELECT pet, start_utc_s FROM minutes")
    assert rows == [("classroom", START_S), ("classroom", START_S + 60)]
    assert query(diary.path, "SELECT label FROM labels") == [("walking",)]


def test_an_uno_that_was_reset_is_noticed(diary):
    classroom = Classroom.taught()

    def press_reset_once():
        if 10 < classroom.board.seconds < 10.6:
            classroom.board.reset()
        return True

    with pytest.raises(LinkLost, match="reset"):
        Follower(by_usb(classroom.board), diary, lambda _: None, None).run(
            press_reset_once, once=False
        )
