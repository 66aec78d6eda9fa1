"""Timing and calibrating a collar's raw samples."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.transform import Rotation

from collarkit.emulation.direct import START_S
from collarkit.link.calibration import calibrated, measure_calibration
from collarkit.link.capture import Capture
from collarkit.link.connection import Connection
from collarkit.link.keys import unlock
from collarkit.link.record import Plan, Recorder, Schedule
from collarkit.training.classes import ENOUGH_S
from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.collar import GAIN_ONE, Calibration
from support.collar import ARCHIE, MOTION_HZ, SIMPLE, Air, by_usb, start


class Quiet:
    def say(self, text):
        pass

    def show(self, capture, block, now_s):
        pass


class Bursty(Air):
    """Delivers nothing for up to 0.4 s at a time."""

    def read(self, timeout_s):
        if self.rng.random() < 0.25:
            self.nano.run(self.rng.uniform(0.03, 0.4))
        return super().read(timeout_s)


def test_samples_are_timed_within_20_ms_over_30_minutes(tmp_path):
    clock_error = 0.01
    nano = start("fast", sensor_clock_error=clock_error, clock_error=-clock_error)
    nano.run(0.1)
    # A triangle wave of 100 deg/s each second, so that a sample tells when it was taken.
    begun_s = START_S + nano.seconds
    nano.play(np.array([[0, 0, 1, 0, 0, 0], [0, 0, 1, 1000, 0, 0]]), 0.1)
    connection = Connection(Bursty(nano, damage=0.01))
    unlock(connection, ARCHIE)
    capture = Capture(tmp_path / "r.csv", 104)
    Recorder(None, capture, Plan(1800), Quiet()).run(connection)
    frame = pd.read_csv(tmp_path / "r.csv")
    assert (capture.gaps, capture.lost > 1000) == (0, True)
    assert len(frame) + capture.lost == pytest.approx(1800 * 104 * (1 + clock_error), abs=100)
    expected = 1000 - 100 * np.abs((frame["t_ms"] / 1000 - begun_s) % 20 - 10)
    assert (frame["gx"] - expected).abs().max() * 10 < 20


def test_ctrl_c_sends_the_collar_back_to_classifying_at_once(tmp_path):
    class Interrupting(Quiet):
        def show(self, capture, block, now_s):
            raise KeyboardInterrupt

    nano = start()
    Recorder(None, Capture(tmp_path / "r.csv", 104), Plan(), Interrupting()).run(by_usb(nano))
    nano.run(1)
    nano.receive()
    nano.run(1)
    assert b" samples " not in nano.receive()


def test_the_default_guide_records_enough_to_train_on(collarkit, monkeypatch):
    plans = []
    monkeypatch.setattr("collarkit.cli.capture._record_firmware", lambda *got: plans.append(got))
    collarkit("record", "--guide", "resting", "-o", "r.csv")
    (schedule := Schedule(plans[0][-1])).start(0)
    assert sum(span.end_s - span.start_s for span in schedule.spans) > ENOUGH_S + 2


GAINS, OFFSETS = np.array([1.04, 0.97, 1.1]), np.array([0.05, -0.08, 0.12, 2.5, -4, 0.7])


def felt(gravity):
    return np.append(gravity * GAINS, [0, 0, 0]) + OFFSETS


def test_calibration_finds_offset_gain_and_bias_even_in_a_crooked_case():
    nano, rng, said = start(model=None), np.random.default_rng(0), []
    faces = Rotation.from_rotvec([8, -6, 5], degrees=True).apply(np.vstack([np.eye(3), -np.eye(3)]))
    handling = rng.normal(0, 0.3, (MOTION_HZ, 6))
    motion = [
        np.vstack([handling, np.tile(felt(face), (4 * MOTION_HZ, 1))])
        for face in faces[[0, 0, 3, 1, 5, 4, 2]]
    ]
    nano.play(np.vstack(motion), MOTION_HZ)
    found = measure_calibration(by_usb(nano), said.append)
    assert said[-1] == "Face 6 of 6 is done."
    assert found.offsets == pytest.approx(OFFSETS * [1000, 1000, 1000, 10, 10, 10], abs=3)
    assert np.array(found.gains) / GAIN_ONE == pytest.approx(1 / GAINS, abs=0.003)


def test_a_collar_that_is_never_turned_gets_a_message():
    with pytest.raises(CollarError, match="never lay still on a new face"):
        measure_calibration(by_usb(start("fast")), lambda _: None)


def test_recording_and_firmware_apply_the_same_calibration(tmp_path):
    calibration = Calibration(
        offsets=np.rint(OFFSETS * [1000, 1000, 1000, 10, 10, 10]).tolist(),
        gains=np.rint(GAIN_ONE / GAINS).tolist(),
    )
    means = [f"{axis}_mean" for axis in ("ax", "ay", "az", "gx", "gy", "gz")]
    model = SIMPLE.model_copy(
        update={"features": means, "sampling": SIMPLE.sampling.model_copy(update={"axes": 6})}
    )
    nano = start(model=model, collar=ARCHIE.model_copy(update={"calibration": calibration}))
    nano.play(felt(np.array([0.6, 0, -0.8]))[None], 1)
    nano.run(3)
    connection = by_usb(nano)
    connection.request("live", 1)
    nano.run(2)
    on_board = np.frombuffer(connection.events(1)[-1].data("features"), "<i2")[:6]
    Recorder(None, Capture(tmp_path / "r.csv", 104, calibration), Plan(2), Quiet()).run(connection)
    recorded = pd.read_csv(tmp_path / "r.csv").iloc[:, 1:7].mean() * [1000, 1000, 1000, 10, 10, 10]
    for got in (on_board, recorded.to_numpy()):
        assert got == pytest.approx([600, 0, -800, 0, 0, 0], abs=2.5)
    assert calibrated(np.full((1, 6), -32768), calibration).tolist() == [
        [-16000] * 3 + [-32767, -32728, -32767]
    ]
