"""The protocol's contract: both firmwares must answer a computer in the same way."""

from pathlib import Path

import numpy as np
import pytest

from collarkit.emulation.direct import START_S
from collarkit.emulation.uno import Fault
from collarkit.events.rule import rule_model
from collarkit.inference.predict import predict
from collarkit.link.connection import Mode, Refused
from collarkit.link.minutes import ask_status
from collarkit.link.verify import verify_on_board
from collarkit.recordings.resample import Run
from collarkit_codegen.spec.boards import BOARDS
from collarkit_codegen.spec.collar import Calibration
from collarkit_device.link.protocol import crc16, decode, encode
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
)
from support.models import sampling


def signed(body):
    return body + b"*%04X\n" % crc16(body)


REFUSED = "error request"
STILL = np.tile(np.array([0, 0, 1000], "<i2"), 8).tobytes()
TRANSCRIPT = [
    (encode("class", 4), "class 4 b2Zm"),
    (encode("class", 6), "class 6 anVtcA=="),
    (encode("class", 0, "more"), "class 0 ZGVzaw=="),
    *((encode("class", *odd), REFUSED) for odd in ([], [7], ["-1"], ["x"], [2**32], ["", 1])),
    *((encode(name), REFUSED) for name in ("hell", "helloo", "minutes", "challenge", "time")),
    (encode("minutes", 5), "minutes 5"),
    (encode("feed", 1, STILL), REFUSED),
    (encode("mode", 3), REFUSED),
    (encode("mode", 2), "mode 2"),
    (encode("feed", 0, STILL), REFUSED),
    (encode("feed", 2, STILL), REFUSED),
    *(
        (encode("feed", 1, odd), REFUSED)
        for odd in (STILL[:8], STILL + STILL[:6], "AAAA!AAAA", b"")
    ),
    *((encode("feed", n, STILL), f"feed {n}") for n in (1, 1, 2, 3)),
    *[(encode("feed", 4, STILL[:12]), "feed 4 4 1000 AAAAAA==")] * 2,
    (encode("feed", 3, STILL), REFUSED),
    (encode("live", 2), "live 0"),
    (encode("live"), "live 0"),
    (encode("bye"), None),
    (signed(b"@2 hello"), "error version"),
    (b"@1 cla" + encode("live", 0).replace(b"\n", b"\r\n"), "live 0"),
    (encode("live", 0).replace(b"live", b"life"), None),
    (encode("live", "0" * 75), "live 0"),
    (encode("live", "0" * 76), None),
    (b"hello\n", None),
]


def test_each_request_gets_its_reply(start):
    collar = start()
    collar.run(2)
    for request, expected in TRANSCRIPT:
        collar.send(request)
        collar.run(0.3)
        lines = collar.receive().splitlines()
        assert [" ".join(decode(line)[1:]) for line in lines] == [expected] * bool(expected), (
            request
        )


def test_hello_identifies_the_firmware_and_model(start, firmware):
    connection = by_usb(start())
    hello, status = connection.settled_hello(), ask_status(connection)
    assert (hello.firmware, hello.collar_id, hello.model_id) == (firmware, ARCHIE.id, SIMPLE.id)
    assert (hello.classes, hello.events, hello.health) == (6, 1, "working")
    assert connection.class_names(hello) == [*SIMPLE.labels, "jump"]
    assert (status.name, status.next_sequence, status.radio_failed) == (ARCHIE.name, 0, False)


@pytest.mark.parametrize("way", [by_usb, by_air])
def test_two_minutes_from_the_sensor_to_the_diary(start, way, diary):
    collar = start()
    day = [("walking", 20), ("jump", 3), ("walking", 7), ("jump", 3), ("still", 57), ("desk", 300)]
    collar.play(bouts(*day), MOTION_HZ)
    collar.run(121)
    collected = fetch(way(collar), diary)
    assert (collected.pet, collected.minutes) == (ARCHIE.name, 2 if way is by_usb else 4)
    expected = {"unknown": 3, "walking": 25, "jump": 8, "still": 20, "resting": 37, "off": 28}
    expected["off"] += 60 * (collected.minutes - 2)
    assert diary_totals(diary.path) == pytest.approx(expected, abs=2)
    assert query(diary.path, "SELECT name, count FROM events") == [("jump", 2)]
    assert query(diary.path, "SELECT DISTINCT model FROM minutes") == [(SIMPLE.id,)]
    assert fetch(by_usb(collar), diary).minutes == 0


def test_an_event_model_beside_it_reaches_the_live_stream_and_the_diary(start, diary):
    rule = rule_model("bark", sampling(104, rate_hz=52), above=30)
    collar = start(model=SIMPLE.model_copy(update={"beside": [rule]}))
    motion = bouts(("walking", 70))
    for at_s in (10, 10.6, 30, 50):
        motion[round(at_s * MOTION_HZ) :][:3, 0] = 1.5
    collar.play(motion, MOTION_HZ)
    connection = by_usb(collar)
    connection.request("live", 1)
    collar.run(58)
    assert [one.number("event") for one in connection.events(1) if one.name == "event"] == [1] * 4
    collar.run(3)
    fetch(connection, diary)
    assert query(diary.path, "SELECT name, count FROM events") == [("bark", 4)]
    assert diary_totals(diary.path)["walking"] >= 55


def test_minutes_follow_the_boards_clock_as_it_wraps(start, firmware, diary):
    wrap_ms = 2**32 if firmware == "nano33iot" else 2**30
    collar = start(clock_start_ms=wrap_ms - 100_000, sensor_clock_error=0.05)
    collar.play(bouts(("walking", 10)), MOTION_HZ)
    collar.run(5)
    before = ask_status(by_usb(collar))
    collar.run(300)
    after = ask_status(by_usb(collar))
    assert after.uptime_s - before.uptime_s == pytest.approx(after.utc_s - before.utc_s, abs=0.05)
    assert fetch(by_usb(collar), diary).minutes == 5
    assert diary_totals(diary.path)["walking"] > 240


def test_live_gives_each_label_and_each_event_once(start):
    collar = start()
    collar.play(bouts(("walking", 8), ("jump", 4), ("walking", 30)), MOTION_HZ)
    connection = by_usb(collar)
    connection.request("live", 1)
    collar.run(20)
    heard = connection.events(1)
    assert [event.fields for event in heard if event.name == "event"] == [["0", "1000"]]
    labels = [SIMPLE.labels[event.number("label")] for event in heard if event.name == "label"]
    assert len(labels) == pytest.approx(19, abs=1)
    assert labels.count("jump") == pytest.approx(5, abs=1)
    connection.send("bye")
    collar.run(0.3)
    connection.events(0)
    assert connection.events(5) == []


def test_live_lapses_a_minute_after_the_last_request_of_any_kind(start):
    collar = start()
    connection = by_usb(collar)

    def labels_within(seconds):
        collar.run(seconds)
        return sum(event.name == "label" for event in connection.events(0))

    connection.request("live", 1)
    labels_within(45)
    connection.hello()
    assert labels_within(58) == pytest.approx(58, abs=1)
    labels_within(3)
    assert labels_within(30) == 0
    connection.hello()
    assert labels_within(5) == 0
    connection.request("live", 1)
    assert labels_within(5) == pytest.approx(5, abs=1)


def test_replay_over_the_radio_matches_the_host_and_is_not_logged(start, firmware, diary):
    samples = np.rint(1000 * bouts(("still", 30), ("jump", 3), ("desk", 4))[::4]).astype(np.int16)
    runs = [(Path("r"), Run(part, np.arange(len(part)))) for part in (samples, samples[:60])]
    collar = start()
    verdict = verify_on_board(SIMPLE, runs, BOARDS[firmware], by_air(collar, damage=0.005))
    assert (verdict.windows, verdict.mismatches) == (39, 0)
    collar.run(60)
    fetch(by_usb(collar), diary)
    assert set(diary_totals(diary.path)) == {"unknown", "off"}
    assert query(diary.path, "SELECT * FROM events") == []


def test_a_recording_read_via_the_sensor_matches_predict(start, cat_model, cat_recordings):
    collar, recording = start(cat_model, sensor_clock_error=0.02), cat_recordings[0]
    collar.play(recording.values, recording.clock.rate_hz)
    windows, connection, same = predict(cat_model, recording), by_usb(collar), []
    while collar.seconds < 120:
        connection.send("live", 1)
        collar.run(0.25)
        for event in connection.events(0):
            nearest = (windows["end_ms"] / 1000 + START_S - event.arrived_s).abs().argmin()
            same.append(cat_model.labels[event.number("label")] == windows["label"][nearest])
    assert len(same) > 110
    assert np.mean(same) > 0.93


def test_its_calibration_applies_to_the_model_and_not_to_recordings(start):
    # Walking that is amplified by 1.5 has the strength of a jump.
    calibration = Calibration(offsets=(0, 0, 100, 0, 0, 0), gains=(16384, 16384, 24576))
    collar = start(collar=ARCHIE.model_copy(update={"calibration": calibration}))
    collar.play(bouts(("walking", 10)), MOTION_HZ)
    connection = by_usb(collar)
    connection.request("live", 1)
    collar.run(6)
    strength, _ = np.frombuffer(connection.events(1)[-1].data("features"), "<i2")
    assert strength == pytest.approx(1.5 * 300 / 2**0.5, rel=0.06)
    connection.set_mode(Mode.RECORDING)
    collar.run(3)
    blocks = [event.samples() for event in connection.events(1) if event.name == "samples"]
    assert np.concatenate(blocks)[:208, 2].mean() == pytest.approx(1000, abs=10)


def test_a_recording_marks_a_gap_and_ends_when_nobody_asks(start):
    collar = start()
    connection = by_usb(collar)
    connection.set_mode(Mode.RECORDING)
    for seconds, fault in [(2, Fault.UNPOWERED), (1, Fault.NONE), (8, Fault.NONE)]:
        collar.run(seconds)
        collar.set_fault(fault)
    starts = [event.number("run") for event in connection.events(1) if event.number("first") == 0]
    assert starts == [starts[0], starts[0] + 1]
    assert connection.events(3) == []


def test_with_no_model_it_records_and_logs_nothing(start, diary):
    collar = start(model=None)
    collar.run(130)
    connection = by_usb(collar)
    assert connection.hello().classes == 0
    with pytest.raises(Refused):
        connection.set_mode(Mode.REPLAYING)
    connection.set_mode(Mode.RECORDING)
    collar.run(5.35)
    blocks = connection.events(1)
    assert [block.number("first") for block in blocks] == list(range(0, 4 * len(blocks), 4))
    assert 4 * len(blocks) == pytest.approx(5 * 104, abs=12)
    assert blocks[-1].samples()[0] == pytest.approx((0, 0, 1000, 0, 0, 0), abs=6)
    assert fetch(connection, diary).minutes == 0


def test_a_sensor_fault_is_unknown_time(start, diary):
    collar = start()
    collar.play(bouts(("walking", 10)), MOTION_HZ)
    for seconds, fault in [(60, Fault.UNPOWERED), (30, Fault.FROZEN), (30, Fault.NONE)]:
        collar.run(seconds)
        collar.set_fault(fault)
    collar.run(61)
    fetch(by_usb(collar), diary)
    assert diary_totals(diary.path) == pytest.approx({"walking": 115, "unknown": 65}, abs=2)


def test_minutes_between_two_power_cuts_are_kept_and_marked(start, diary):
    collar = start()
    for seconds in (130, 190):
        collar.run(seconds)
        collar.reset()
    collar.run(70)
    collected = fetch(by_usb(collar), diary)
    assert (collected.minutes, collected.untimed) == (6, 5)
    assert "5 have no time" in str(collected)
    rows = query(diary.path, "SELECT timing, start_utc_s FROM minutes ORDER BY sequence")
    assert rows == [("unknown", None)] * 5 + [("extended", pytest.approx(START_S + 320, abs=1))]
