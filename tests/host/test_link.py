"""The protocol, against the real sketch on the emulated UNO."""

import binascii
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from collarkit.emulation.direct import START_S
from collarkit.emulation.uno import Fault, Sensor, Uno
from collarkit.link.capture import Capture
from collarkit.link.connection import Connection, Mode, Refused
from collarkit.link.record import Plan, Recorder
from collarkit.link.transport import LinkLost
from collarkit.link.verify import verify_on_board
from collarkit.loading.read import read_recording
from collarkit.recordings.resample import Run, resample
from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.boards import NANO_33_IOT, UNO
from collarkit_device.link import protocol
from support.classroom import Classroom, build, shake
from support.transports import Direct


def test_a_line_is_as_the_docs_show_it():
    assert protocol.crc16(b"123456789") == 0x29B1  # the published check value
    line = protocol.encode("class", 1, b"walking")
    assert line == b"@1 class 1 d2Fsa2luZw==*%04X\n" % binascii.crc_hqx(line[:-6], 0xFFFF)
    assert protocol.decode(b"Now: re" + line) == ["1", "class", "1", "d2Fsa2luZw=="]
    assert protocol.decode(line.replace(b"class 1", b"class 2")) is None


@pytest.fixture(scope="module")
def trained_image(cat_model):
    return build(cat_model)[0]


def test_hello_classes_and_live_labels():
    classroom = Classroom.taught()
    classroom.move("walking")
    connection = Connection(Direct(classroom.board))
    hello = connection.hello()
    assert (hello.firmware, hello.health) == ("uno-lesson", "working")
    assert connection.class_names(hello) == ["resting", "walking", "playing"]
    classroom.wait(3)
    connection.request("live", 1)
    while not (events := connection.events(1)):
        pass
    assert events[0].number("label") == 1
    assert events[0].number("confidence") > 900
    assert np.frombuffer(events[0].data("features"), "<i2") == pytest.approx([205, 200], abs=10)


@pytest.mark.parametrize(
    "request_",
    [("dance",), ("class", 3), ("class", 2**32), ("class", "x"), ("mode", 3), ("feed", 1)],
)
def test_a_bad_request_is_refused(request_):
    with pytest.raises(Refused):
        Connection(Direct(Classroom().board)).request(*request_)


def test_another_version_is_named_at_both_ends(monkeypatch):
    monkeypatch.setattr(protocol, "VERSION", 2)
    with pytest.raises(CollarError, match="speaks version 1 of the protocol"):
        Connection(Direct(Classroom().board)).hello()


def test_a_board_with_other_firmware_is_named():
    with pytest.raises(LinkLost, match=r"does not answer.*collarkit flash"):
        Connection(Direct(Uno(b"\x01\xe0\x03\xbf\x78\x94\x88\x95\xfe\xcf"))).hello()


@pytest.mark.parametrize("damage", [0, 0.001])
def test_verify_through_the_port(trained_image, cat_model, cat_recordings, damage):
    (run,) = resample(cat_recordings[2], cat_model.sampling)
    runs = [(Path("r"), Run(run.samples[at : at + 300], run.t_ms[:300])) for at in (0, 3000)]
    classroom = Classroom(trained_image)
    verdict = verify_on_board(cat_model, runs, UNO, Connection(Direct(classroom.board, damage)))
    assert (verdict.windows, verdict.mismatches) == (40, 0)
    assert "Now: " in classroom.wait(5)


def test_verify_notices_a_board_that_answers_otherwise(trained_image, cat_model, cat_recordings):
    (run,) = resample(cat_recordings[2], cat_model.sampling)
    runs = [(Path("r"), Run(run.samples[:100], run.t_ms[:100]))]
    other = cat_model.model_copy(update={"classes": cat_model.classes[::-1]})
    connection = Connection(Direct(Classroom(trained_image).board))
    with pytest.raises(CollarError, match="collarkit flash"):
        verify_on_board(other, runs, UNO, connection)
    with pytest.raises(CollarError, match="is a uno"):
        verify_on_board(cat_model, runs, NANO_33_IOT, connection)
    fault = "run(); ck_model.window->sampling.accel_range_g = 0;"
    broken = build(cat_model, lambda text: text.replace("run();", fault))[0]
    assert verify_on_board(
        cat_model, runs, UNO, Connection(Direct(Classroom(broken).board))
    ).mismatches


def test_a_board_left_recording_goes_back_to_classifying():
    classroom = Classroom.taught()
    Connection(Direct(classroom.board)).set_mode(Mode.RECORDING)
    assert "Now: " not in classroom.wait(9)
    assert "Now: " in classroom.wait(4)


class Pupil:
    """Does what the prompts say, and whatever else is set for a certain time."""

    def __init__(self, classroom, **at_seconds):
        self.classroom, self.heard = classroom, []
        self.actions = {float(key[1:]): action for key, action in at_seconds.items()}

    def say(self, text):
        self.heard.append(text)
        if text.startswith("Go: "):
            self.classroom.move(text.split()[1].rstrip(","))

    def show(self, capture, block, now_s):
        for at_s in [at_s for at_s in self.actions if now_s - START_S > at_s]:
            self.actions.pop(at_s)()


def record(classroom, path, plan, pupil=None, transport=None, reopen=None):
    capture = Capture(path, UNO.recording_rate_hz)
    transport = transport or Direct(classroom.board)
    Recorder(reopen, capture, plan, pupil or Pupil(classroom)).run(Connection(transport))
    return capture


def test_a_recording_has_the_right_units_and_times(tmp_path):
    classroom = Classroom(sensor=Sensor(clock_error=0.02))
    start_s = START_S + classroom.board.seconds
    classroom.move(np.hstack([shake(9, 1), np.tile([1500, -20, 0], (2000, 1))]))
    capture = record(
        classroom, tmp_path / "r.csv", Plan(10), transport=Direct(classroom.board, 0.0002)
    )
    frame = pd.read_csv(tmp_path / "r.csv")
    assert (len(frame), capture.gaps) == (capture.samples, 0)
    assert 0 < capture.lost == pytest.approx(1020 - capture.samples, abs=12)
    assert frame[["gx", "gy", "gz"]].median().tolist() == pytest.approx([1500, -20, 0], abs=1.5)
    # At 9 g and 1 Hz, an error of 25 ms would be 1.4 g.
    assert (
        frame["az"] - 1 - 9 * np.sin(2 * np.pi * (frame["t_ms"] / 1000 - start_s))
    ).abs().max() < 1.4


def test_a_guided_recording_trains_a_model(collarkit, tmp_path):
    classroom = Classroom()
    pupil = Pupil(classroom)
    record(
        classroom, tmp_path / "r.csv", Plan(8, ("resting", "playing"), rounds=2, pause_s=1), pupil
    )
    assert pupil.heard[:2] == ["Get ready for resting, in 1 s.", "Go: resting, for 8 s."]
    frame = pd.read_csv(tmp_path / "r.csv")
    assert frame.groupby("label")["az"].std().to_dict() == pytest.approx(
        {"resting": 0, "playing": 1.05}, abs=0.02
    )
    seconds = collarkit("inspect", "r.csv", "--json").json["labels"]
    assert seconds == pytest.approx({"resting": 14.4, "playing": 14.4}, abs=0.1)
    words = ("--model", "tree", "--features", "classroom")
    assert "macro F1 1.000" in collarkit("train", "r.csv", *words, "-o", "m.json").out


def test_what_has_arrived_is_in_the_file_before_it_ends(tmp_path):
    classroom, seen = Classroom(), []
    pupil = Pupil(classroom, s5=lambda: seen.append(read_recording(tmp_path / "r.csv")))
    record(classroom, tmp_path / "r.csv", Plan(5), pupil)
    assert seen[0].seconds == pytest.approx(3.6, abs=0.2)
    assert seen[0].clock.rate_hz == pytest.approx(100, rel=0.02)


def test_recording_goes_on_after_a_reset_and_a_pulled_cable(tmp_path):
    classroom = Classroom()
    transport = Direct(classroom.board)

    def pull():
        def gone(_):
            raise LinkLost("gone")

        transport.read = gone

    def reopen():
        classroom.restart(power=True)
        return Connection(Direct(classroom.board))

    pupil = Pupil(classroom, s3=classroom.board.reset, s9=pull)
    assert record(classroom, tmp_path / "r.csv", Plan(14), pupil, transport, reopen).gaps == 2
    assert len(read_recording(tmp_path / "r.csv").clock.runs) == 3


def test_with_no_sensor_it_says_so_and_keeps_the_old_file(tmp_path):
    classroom = Classroom()
    classroom.board.set_fault(Fault.UNPOWERED)
    (tmp_path / "r.csv").write_text("old")
    with pytest.raises(CollarError, match="sensor is missing"):
        record(classroom, tmp_path / "r.csv", Plan(5))
    assert (tmp_path / "r.csv").read_text() == "old"
