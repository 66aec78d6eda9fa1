"""The diary through migration, kills, a full disk and readers."""

import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from collarkit.diary.database import VERSION
from collarkit.diary.pets import Source
from collarkit.diary.report import read_reports
from collarkit.diary.store import Diary, Minute
from collarkit.diary.timing import Contact
from collarkit.emulation.direct import START_S
from collarkit.link.follow import Follower
from collarkit_codegen.errors import CollarError
from collarkit_device.link import protocol
from support import released
from support.collar import MOTION_HZ, bouts, by_usb, diary_totals, query, start

SCHEMA = "SELECT type, name, sql FROM sqlite_master ORDER BY name"
COLLAR = Source("c", 1, "pet")


@pytest.fixture
def old(tmp_path):
    with closing(sqlite3.connect(tmp_path / "old")) as db:
        db.executescript(released.content("diary/three_minutes.sql").decode())
    return tmp_path / "old"


def test_a_released_diary_opens_with_all_that_it_held(collarkit, old):
    tables = ("contacts", "minutes", "totals", "events", "labels")
    columns = "SELECT group_concat(name) FROM pragma_table_info('{}')"
    selects = [f"SELECT {query(old, columns.format(one))[0][0]} FROM {one}" for one in tables]
    before = [query(old, select) for select in selects]
    said = collarkit("report", "--diary", old, "--json", "--date=2026-01-01", "--timezone=UTC").json
    assert [(day["minutes"], day["events"]) for day in said["days"]] == [
        ({"walking": 0.5, "resting": 0, "unknown": 1439.5}, {"jump": 3}),
        ({"walking": 0.5, "resting": 0.75, "off": 0.25, "unknown": 1438.5}, {"jump": 0}),
    ]
    assert said["pets"][0]["untimed_minutes"] == 1
    assert [query(old, select) for select in selects] == before
    with Diary(Path("new")):
        assert query(old, SCHEMA) == query("new", SCHEMA)
    assert query(old, "PRAGMA user_version") == [(VERSION,)]


def test_a_released_diary_that_cannot_be_written_is_still_reported(collarkit, old, monkeypatch):
    connect, before = sqlite3.connect, old.read_bytes()

    def read_only(path, **options):  # since the tests may run as root, who can write anything
        return connect(f"file:{path}?mode=ro" if path == old else path, uri=True, **options)

    monkeypatch.setattr(sqlite3, "connect", read_only)
    assert collarkit("report", "--diary", old, "--json").json["pets"][0]["pet"] == "Tom"
    assert old.read_bytes() == before


def test_a_diary_from_before_the_first_release_is_refused_and_left_alone(collarkit, old):
    query(old, "PRAGMA user_version = 1")
    before = old.read_bytes()
    assert "before collarkit's first release" in collarkit.fails("report", "--diary", old)
    assert old.read_bytes() == before


def assert_sums_agree(path):
    """Each label's real seconds by the quarters, and by the minutes."""
    by_minute = "SELECT label, sum(seconds * length_s / 60) FROM minutes JOIN totals ON minute = id"
    by_quarter = "SELECT name, sum(amount) FROM quarters WHERE kind = 0"
    expected = dict(query(path, f"{by_minute} WHERE length_s GROUP BY 1"))
    assert dict(query(path, f"{by_quarter} GROUP BY 1")) == pytest.approx(expected)
    counted = "SELECT total(count) FROM minutes JOIN events ON minute = id WHERE length_s"
    assert query(path, "SELECT total(amount) FROM quarters WHERE kind = 1") == query(path, counted)


@pytest.mark.parametrize("seed", range(3))
def test_the_quarters_follow_the_minutes_as_they_are_added_and_timed_again(tmp_path, seed):
    rng, done = np.random.default_rng(seed), 0
    with Diary(tmp_path / "d") as diary:
        for _ in range(12):
            numbers = range(done, done := done + int(rng.integers(1, 200)))
            splits = zip(numbers, rng.integers(1, 60, len(numbers)).tolist(), strict=True)
            new = [Minute(n, 1, 60 * n, "m", {"a": s, "b": 60 - s}, {"e": s}) for n, s in splits]
            diary.add_minutes(COLLAR, new)
            assert_sums_agree(diary.path)
            diary.add_contact(
                COLLAR, 1, 0, Contact(60 * done, START_S + 60 * done / 1.014 + rng.random())
            )
            assert_sums_agree(diary.path)


@pytest.mark.parametrize("step_s", [-86_400, 86_400 * 400])
def test_a_computer_whose_clock_was_set_neither_stretches_minutes_nor_loses_them(tmp_path, step_s):
    with Diary(tmp_path / "d") as diary:
        diary.add_contact(COLLAR, 1, 0, Contact(30, START_S + 30))
        diary.add_contact(COLLAR, 1, 0, Contact(3600, START_S + 3600 + step_s))
        diary.add_minutes(COLLAR, [Minute(n, 1, 60 * n, "m", {"a": 60}, {}) for n in range(60)])
    assert query(diary.path, "SELECT sum(amount) FROM quarters") == [(pytest.approx(3600),)]
    assert query(diary.path, "SELECT max(start_utc_s) FROM minutes WHERE sequence") == [
        (START_S + max(step_s, 0) + 3540,)
    ]


# What `collect` does, as fast as it can, so that nearly any moment is inside a change.
WRITER = f"""
import sys, time
from pathlib import Path
from collarkit.diary.pets import Source
from collarkit.diary.store import Diary, Minute
from collarkit.diary.timing import Contact
COLLAR = Source("c", 1, "pet")
with Diary(Path(sys.argv[1])) as diary:
    while True:
        first = diary.next_sequence(COLLAR)
        uptime_s = 60 * (first + 9)
        diary.add_contact(COLLAR, 1, first + 9, Contact(uptime_s, {START_S - 10**7} + uptime_s))
        numbers = range(first, first + 9)
        new = [Minute(n, 1, 60 * n, "m", dict(a=20, b=40), dict(e=1)) for n in numbers]
        diary.add_minutes(COLLAR, new)
        print(first + 9, flush=True)
        time.sleep(0.002)  # or a reader might never get its turn
"""


def test_kills_and_a_report_at_the_same_time_lose_and_double_nothing(tmp_path):
    path, rng = tmp_path / "d", np.random.default_rng(0)
    for attempt in range(12):
        with subprocess.Popen([sys.executable, "-c", WRITER, path], stdout=subprocess.PIPE) as log:
            try:
                told = int(log.stdout.readline())
                if attempt % 4 == 0:
                    with Diary(path) as diary:
                        walked, rested, jumps = read_reports(diary, START_S)[0].days.totals.sum(0)
                    assert (walked, rested) == pytest.approx((jumps * 2 / 3, jumps / 3))
                    assert jumps >= told
                time.sleep(rng.random() / 50)
                assert log.poll() is None
            finally:
                log.kill()
            told = max([told, *map(int, log.stdout.read().split())])
        with Diary(path) as diary:
            count = diary.next_sequence(COLLAR)
        assert count in (told, told + 9)
        assert diary_totals(path) == {"a": 20 * count, "b": 40 * count}
    assert query(path, "PRAGMA integrity_check") == [("ok",)]
    assert_sums_agree(path)


def fill_disk(diary):
    """SQLite's own error for it, at any write that needs room."""
    diary._db.execute("CREATE TABLE ballast (x)")
    for table in ("minutes", "labels"):
        diary._db.execute(
            f"CREATE TRIGGER heavy_{table} AFTER INSERT ON {table} "
            "BEGIN INSERT INTO ballast VALUES (zeroblob(9000)); END"
        )
    diary._db.execute("PRAGMA max_page_count = 1")


def free_disk(diary):
    diary._db.execute("PRAGMA max_page_count = 100000")


class ScriptedUno:
    """Tells a minute of walking each minute."""

    name = "script"

    def __init__(self):
        self.seconds, self._waiting = 0, b""

    def send(self, line):
        name = protocol.decode(line.strip())[1]
        fields = {"hello": ("uno", 0, 1, 1, 0, 0, 0), "class": (0, b"walking")}.get(name, ())
        self._waiting += protocol.encode(name, *fields)

    def run(self, _):
        self.seconds += 1
        if self.seconds % 60 == 0:
            number = (START_S + self.seconds) // 60 - 1
            self._waiting += protocol.encode("passed", number, 1, bytes([60, 0]))
        return True

    def receive(self):
        data, self._waiting = self._waiting, b""
        return data


def walking_collar():
    nano = start()
    nano.play(bouts(("walking", 10)), MOTION_HZ)
    return nano


@pytest.mark.parametrize("make", [ScriptedUno, walking_collar])
def test_a_full_disk_is_told_once_and_ridden_out(tmp_path, make):
    board, said = make(), []
    with Diary(tmp_path / "d") as diary:
        fill_disk(diary)

        def keep_going():
            if 130 < board.seconds < 132:
                assert diary_totals(diary.path) == {}
            if board.seconds > 140:
                free_disk(diary)
            return board.seconds < 215

        Follower(by_usb(board), diary, said.append, "Tom").run(keep_going, once=False)
    assert sum("disk is full" in line for line in said) == 1
    assert sum(diary_totals(diary.path).values()) == 180
    assert diary_totals(diary.path)["walking"] > 170
    assert_sums_agree(diary.path)


def test_with_once_a_full_disk_is_an_error(tmp_path):
    with Diary(tmp_path / "d") as diary:
        fill_disk(diary)
        with pytest.raises(CollarError, match="disk is full"):
            Follower(by_usb(ScriptedUno()), diary, print, "Tom").run(lambda: True, once=True)
