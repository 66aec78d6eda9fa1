"""The collar's logic against modelled hardware: natively under the sanitizers, and as ARMv6-M.

What it shares with the MicroPython collar is tested in tests/device/test_contract*.py.
"""

from pathlib import Path

import numpy as np
import pytest

from collarkit.diary.store import Diary
from collarkit.emulation.direct import START_S
from collarkit.emulation.nano import LSM6DS3, LSM6DSOX, Hang, RadioLink
from collarkit.inference.predict import predict
from collarkit.link.connection import Mode
from collarkit.link.minutes import ask_status
from collarkit.link.verify import verify_on_board
from collarkit.recordings.resample import Run
from collarkit_codegen.spec.boards import NANO_33_IOT
from collarkit_device.link.protocol import encode
from support.collar import (
    ARCHIE,
    MOTION_HZ,
    SIMPLE,
    bouts,
    by_air,
    by_usb,
    diary_totals,
    fetch,
    query,
    start,
    stream,
)


@pytest.fixture
def diary(tmp_path):
    with Diary(tmp_path / "diary.sqlite") as opened:
        yield opened


@pytest.mark.parametrize(("engine", "chip"), [("sanitized", LSM6DS3), ("arm", LSM6DSOX)])
def test_two_minutes_from_the_sensor_to_the_diary(engine, chip, diary):
    nano = start(engine, chip=chip)
    day = [("walking", 20), ("jump", 3), ("walking", 7), ("jump", 3), ("still", 57), ("desk", 40)]
    nano.play(bouts(*day), MOTION_HZ)
    nano.run(121)
    collected = fetch(by_usb(nano), diary)
    assert (collected.pet, collected.minutes) == (ARCHIE.name, 2)
    expected = {"unknown": 3, "walking": 25, "jump": 8, "still": 20, "resting": 37, "off": 28}
    assert diary_totals(diary.path) == pytest.approx(expected, abs=2)
    assert query(diary.path, "SELECT name, count FROM events") == [("jump", 2)]
    assert query(diary.path, "SELECT DISTINCT model FROM minutes") == [(SIMPLE.id,)]
    assert fetch(by_usb(nano), diary).minutes == 0


@pytest.mark.parametrize("engine", ["sanitized", "arm"])
def test_replay_over_the_radio_matches_the_host_rules_and_all(engine):
    samples = np.rint(1000 * bouts(("still", 30), ("jump", 3), ("desk", 4))[::4]).astype(np.int16)
    runs = [(Path("r"), Run(part, np.arange(len(part)))) for part in (samples, samples[:60])]
    verdict = verify_on_board(SIMPLE, runs, NANO_33_IOT, by_air(start(engine), damage=0.005))
    assert (verdict.windows, verdict.mismatches) == (39, 0)


@pytest.mark.parametrize("chip", [LSM6DS3, LSM6DSOX])
def test_a_recording_read_via_the_sensor_matches_predict(chip, cat_model, cat_recordings):
    nano, recording = start(model=cat_model, chip=chip, sensor_clock_error=0.02), cat_recordings[0]
    nano.play(recording.values, recording.clock.rate_hz)
    windows, connection, same = predict(cat_model, recording), by_usb(nano), []
    while nano.seconds < 235:
        connection.send("live", 1)
        for event in connection.events(1):
            nearest = (windows["end_ms"] / 1000 + START_S - event.arrived_s).abs().argmin()
            same.append(cat_model.classes[event.number("label")] == windows["label"][nearest])
    assert len(same) > 450
    assert np.mean(same) > 0.95
    assert connection.hello().overflows == 0


@pytest.mark.parametrize("clock_start_ms", [0, 2**32 - 200_000], ids=["plain", "as it wraps"])
@pytest.mark.parametrize("place", [Hang.BUS, Hang.RADIO_START, Hang.RADIO_SEND])
def test_a_hang_ends_in_recovery_with_the_clock_kept(place, clock_start_ms, diary):
    nano = start(clock_start_ms=clock_start_ms)
    nano.play(bouts(("walking", 10)), MOTION_HZ)
    nano.run(295)
    before = ask_status(by_usb(nano))
    nano.hang(place)
    if place == Hang.RADIO_SEND:
        nano.run(400, until_advertising=True)
        nano.connect()
        nano.send_packet(encode("challenge"))
    nano.run(600 - nano.seconds)
    assert nano.state.resets == 1
    after = ask_status(by_usb(nano))
    assert after.boot == before.boot
    assert after.uptime_s - before.uptime_s == pytest.approx(after.utc_s - before.utc_s, abs=0.1)
    assert fetch(by_usb(nano), diary).minutes == 10
    assert 10 < diary_totals(diary.path)["unknown"] < 60 + 12 + (60 if clock_start_ms else 3)


def test_after_an_upload_the_new_log_is_not_taken_for_the_old(diary):
    nano = start()
    nano.run(190)
    assert fetch(by_usb(nano), diary).minutes == 3
    nano.upload()
    nano.run(120)
    assert fetch(by_usb(nano), diary).minutes == 2
    starts = query(diary.path, "SELECT start_utc_s FROM minutes ORDER BY 1")
    assert np.ravel(starts) - START_S == pytest.approx([0, 60, 120, 180, 240], abs=1)


def test_after_an_upload_the_radio_is_tried_at_once():
    nano = start()
    nano.run(60)
    nano.hang(Hang.RADIO_BROKEN)
    nano.upload()
    nano.run(2)
    assert ask_status(by_usb(nano)).radio_failed


@pytest.mark.parametrize(
    "link", [RadioLink(interval_ms=30, packets=2), RadioLink(mtu=23, interval_ms=15, packets=4)]
)
def test_recording_keeps_up_with_the_sensor(link):
    nano = start()
    streamed = stream(by_air(nano, link=link), 30)
    assert (streamed.rate_hz, streamed.lost, streamed.gaps) == (pytest.approx(104, abs=2), 0, 0)


def test_a_link_that_stalls_for_three_seconds_loses_no_sample():
    nano = start(chip=LSM6DS3)
    connection = by_air(nano, link=RadioLink(interval_ms=30, packets=2))
    connection.set_mode(Mode.RECORDING)
    nano.set_in_range(False)
    nano.run(3)
    nano.set_in_range(True)
    streamed = stream(connection, 10)
    assert (streamed.rate_hz, streamed.lost, streamed.gaps) == (pytest.approx(132, abs=4), 0, 0)


def test_a_link_that_is_too_slow_costs_samples_but_no_reset():
    nano = start()
    streamed = stream(by_air(nano, link=RadioLink(mtu=23, interval_ms=50, packets=1)), 40)
    assert (streamed.gaps > 0, nano.state.resets) == (True, 0)


def test_walking_out_of_range_while_recording_costs_no_reset():
    nano = start()
    stream(by_air(nano), 2)
    nano.set_in_range(False)
    nano.run(5)
    assert (nano.state.advertising, nano.state.resets) == (True, 0)
    nano.set_in_range(True)
    assert stream(by_air(nano), 10).rate_hz > 100


HOURS = 3


def duty(nano):
    return nano.state.radio_us / nano.state.now_us


def test_an_idle_radio_is_on_for_under_2_percent_and_the_processor_mostly_sleeps():
    nano = start("fast")
    nano.run(HOURS * 3600)
    assert 0.015 < duty(nano) <= 0.02
    assert nano.state.busy_us / nano.state.now_us < 0.03
    assert nano.state.radio_name == b"ck-0badcafe"


@pytest.mark.parametrize("trouble", ["a stranger who always connects", "hangs", "no radio"])
def test_trouble_cannot_raise_the_radios_share_of_the_time(trouble):
    nano = start("fast")
    while nano.seconds < HOURS * 3600:
        if trouble != "a stranger who always connects":
            nano.hang(Hang.RADIO_START if trouble == "hangs" else Hang.RADIO_BROKEN)
        nano.run(300, until_advertising=True)
        nano.connect()
        while nano.state.connected:
            nano.send_packet(encode("challenge"))
            nano.run(1)
    nano.run(900, until_advertising=True)
    assert 0 < duty(nano) <= 0.02
    assert ask_status(by_usb(nano)).radio_failed == (trouble == "no radio")


def test_a_flash_test_at_any_moment_loses_no_minute(diary):
    nano, rng = start("fast"), np.random.default_rng(0)
    for _ in range(200):
        nano.run(60 * rng.integers(6) + 5)
        assert by_usb(nano).request("check").number("flash_works") == 1
        logged = ask_status(by_usb(nano)).next_sequence
        nano.reset()
        assert ask_status(by_usb(nano)).next_sequence == logged
    assert fetch(by_usb(nano), diary).minutes == logged > 400
