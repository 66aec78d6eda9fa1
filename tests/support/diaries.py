"""Diaries with known contents."""

import time
from datetime import datetime
from zoneinfo import ZoneInfo

from collarkit.diary.pets import Source
from collarkit.diary.store import Diary, Minute
from collarkit.emulation.direct import DirectTransport
from collarkit.link.connection import Connection
from collarkit.link.follow import Follower

from .collar import query

# Markup, SQL, a formula, a template, a shell and MQTT's wildcards.
ODD_PET = "=</title><b id=x>'); --/+#é"
ODD_CLASS = '@<img src=x id=x>{{7*7}}$(id),"'


def at_s(text, zone="UTC"):
    return round(datetime.fromisoformat(text).replace(tzinfo=ZoneInfo(zone)).timestamp())


def write(path, start_s, *bouts, pet="Tom", model="0000000a", events=None, collar=None):
    """A bout is (label, minutes), with None for a label when nothing was logged."""
    labels = [label for label, minutes in bouts for _ in range(minutes)]
    minutes = (
        Minute(start_s // 60 + n, 0, start_s + 60 * n, model, {label: 60}, events or {})
        for n, label in enumerate(labels)
        if label
    )
    with Diary(path) as diary:
        diary.add_minutes(Source(collar or pet, 0, pet), minutes, in_utc=True)


def follow(board, watcher, path, seconds, pet=None, transport=None):
    """For so many of the board's seconds."""
    until_s = board.seconds + seconds
    connection = Connection(watcher.wrap(transport or DirectTransport(board)))
    with Diary(path) as diary:
        follower = Follower(connection, diary, print, pet, watcher=watcher)
        follower.run(lambda: board.seconds < until_s, once=False)


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def worst_error_s(path, collar):
    """How far the diary's times for this scripted collar's log are from the truth."""
    rows = query(path, f"SELECT sequence, start_utc_s FROM minutes WHERE log = {collar.log}")
    assert len(rows) == len(collar.minutes)
    return max(abs(start_s - collar.minutes[sequence].true_s) for sequence, start_s in rows)


def pet_minutes(path):
    return dict(query(path, "SELECT pet, count(*) FROM minutes GROUP BY 1"))
