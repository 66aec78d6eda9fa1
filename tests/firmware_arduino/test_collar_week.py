"""A simulated week of everything going wrong, from the sensor's registers to the diary."""

import numpy as np
import pandas as pd
import pytest

from collarkit.diary.store import Diary
from collarkit.emulation.direct import START_S
from collarkit.emulation.nano import Hang
from collarkit.inference.predict import predict
from collarkit.link.minutes import collect
from collarkit.link.transport import LinkLost
from collarkit.loading.read import read_recording
from support.collar import MOTION_HZ, SIMPLE, bouts, by_air, by_usb, query, start
from support.recordings import save

HOUR = 3600
CLOCK_ERROR = 0.014
ROUND = [("still", 700), ("walking", 200), ("jump", 6), ("walking", 90), ("desk", 315)]
ROUND_S = sum(seconds for _, seconds in ROUND)


class Killed(Exception):
    """The computer's side dies."""


def host_labels(tmp_path):
    """For each second of a round, what `predict` has last said."""
    frame = pd.DataFrame(bouts(*ROUND, *ROUND), columns=["ax", "ay", "az"]).round(3)
    windows = predict(SIMPLE, read_recording(save(frame, tmp_path / "r.csv"), MOTION_HZ))
    latest = np.searchsorted(windows["end_ms"], 1000 * np.arange(ROUND_S, 2 * ROUND_S) + 500) - 1
    return windows["label"].to_numpy()[latest]


def visit(nano, path, rng):
    """A computer collects the log. One time in five, it is killed part of the way through."""
    try:
        with Diary(path) as diary, by_air(nano, damage=0.02, rng=rng) as connection:
            reads, read = (
                iter(range(rng.integers(5, 40) if rng.random() < 0.2 else 10**9)),
                connection.transport.read,
            )

            def read_until_killed(timeout_s):
                if next(reads, None) is None:
                    raise Killed
                return read(timeout_s)

            connection.transport.read = read_until_killed
            collect(connection, connection.hello(), diary)
            connection.send("bye")
    except (Killed, LinkLost):
        pass


def test_the_diary_equals_the_hosts_predictions_less_the_stated_losses(tmp_path):
    nano = start("fast", clock_error=CLOCK_ERROR, sensor_clock_error=-0.01)
    nano.play(bouts(*ROUND), MOTION_HZ)
    path, rng = tmp_path / "diary.sqlite", np.random.default_rng(0)
    powered = [[0, None]]  # stretches of real time

    def live_until(hour):
        while nano.seconds < hour * HOUR:
            nano.run(min(hour * HOUR - nano.seconds, 10))
            if not nano.state.powered:
                powered[-1][1] = nano.seconds
                nano.run(1000)
                powered.append([nano.seconds, None])
                nano.set_power(True)

    for hour in range(1, 169):
        live_until(hour)
        away = 30 <= hour < 78 or 100 <= hour < 125
        if hour in (5, 40, 60, 90, 140):
            nano.hang([Hang.BUS, Hang.RADIO_START, Hang.RADIO_SEND][hour % 3])
        if hour in (12, 22, 85, 105, 112, 150):  # no computer meets it between 105 and 112
            nano.cut_power_at_flash_change(int(rng.integers(1, 30)))
        elif not away:
            visit(nano, path, rng)
    powered[-1][1] = nano.seconds
    with Diary(path) as diary:
        connection = by_usb(nano)
        collect(connection, connection.hello(), diary)

    columns = "id, sequence, boot, uptime_s, timing, start_utc_s"
    minutes = pd.DataFrame(
        query(path, f"SELECT {columns} FROM minutes ORDER BY sequence"), columns=columns.split(", ")
    )
    assert minutes["sequence"].tolist() == list(range(len(minutes)))
    assert (len(powered), nano.state.resets) == (7, 5)
    assert nano.state.radio_us / nano.state.now_us < 0.02

    # Every minute of each powered stretch is logged, except the one in progress at the power cut.
    minutes["stretch"] = pd.factorize(minutes["boot"])[0]
    expected = [(end - begin) * (1 + CLOCK_ERROR) / 60 for begin, end in powered]
    assert minutes.groupby("stretch").size().tolist() == pytest.approx(
        np.array(expected) - 0.6, abs=0.7
    )
    assert set(minutes["stretch"][minutes["timing"] == "estimated"]) == {4}

    true_s = np.array(powered)[minutes["stretch"], 0] + minutes["uptime_s"] / (1 + CLOCK_ERROR)
    assert (minutes["start_utc_s"] - START_S - true_s).abs().max() < 120

    seconds = true_s.to_numpy()[:, None] + (np.arange(60) + 0.5) / (1 + CLOCK_ERROR)
    predicted = pd.Series(
        host_labels(tmp_path)[seconds.astype(int).ravel() % ROUND_S]
    ).value_counts()
    totals = dict(query(path, "SELECT label, sum(seconds) FROM totals GROUP BY 1"))
    unknown_s = totals.pop("unknown")
    assert unknown_s <= 7 * 4 + 5 * (
        60 + 12
    )  # starting up; and a hang, with the minute that it broke
    for label, count in predicted.items():
        # Each change of label can fall a window either way.
        assert totals[label] == pytest.approx(count, abs=unknown_s + 168 * HOUR / ROUND_S)
    ((jumps,),) = query(path, "SELECT sum(count) FROM events")
    assert jumps == pytest.approx(len(minutes) * 60 / (1 + CLOCK_ERROR) / ROUND_S, abs=6)
