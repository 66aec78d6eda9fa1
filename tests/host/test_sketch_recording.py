"""`record --sketch`: samples from a board that only prints rows of numbers."""

import threading
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from collarkit.emulation.direct import START_S, DirectTransport
from collarkit.emulation.pseudo_port import PseudoPort
from collarkit.emulation.uno import Uno
from collarkit.link.record import Plan
from collarkit.link.sketch import SketchRecorder
from collarkit.link.transport import LinkLost
from collarkit.loading.read import read_recording
from collarkit.recordings.options import Reading
from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.boards import UNO
from collarkit_codegen.targets.arduino.build import build_sketch
from collarkit_codegen.toolchain import flash_image

RATE_HZ = 50
NAMED = "ax:{:.3f} ay:0.0 az:1.0 gx:{} gy:{} gz:{}"


def sway_g(t_s):
    return 0.3 * np.sin(5 * t_s)


def turning_dps(t_s):
    """A gyroscope that follows the sway. It has noise, and a bias of 0.5 on z."""
    noise = 0.1 * np.round(np.sin(37 * t_s))
    return [f"{one:.1f}" for one in (noise, np.degrees(1.5 * np.cos(5 * t_s)), 0.5 + noise)]


def raw_bias(t_s):
    """The counts of a gyroscope that lies still."""
    return np.random.default_rng(round(RATE_HZ * t_s)).integers(-15, 15, 3) + np.array(
        [-350, 5, 131]
    )


class Printer:
    """A board that prints `row(t_s)` 50 times a second. Its bytes come in uneven pieces."""

    name = "the port"

    def __init__(self, row, first=b"", start_s=START_S, faults=None):
        self._row, self._waiting, self._start_s = row, first, start_s
        self._faults = faults or {}
        self._rng = np.random.default_rng(0)
        self.rows = 0

    def read(self, timeout_s):
        if fault := self._faults.pop(self.rows, None):
            raise fault
        for _ in range(1 if self._faults else self._rng.integers(1, 5)):
            self.rows += 1
            row = self._row(self.rows / RATE_HZ)
            self._waiting += row if isinstance(row, bytes) else f"{row}\r\n".encode()
        cut = max(len(self._waiting) - self._rng.integers(4), 0)
        data, self._waiting = self._waiting[:cut], self._waiting[cut:]
        return data

    def now_s(self):
        return self._start_s + self.rows / RATE_HZ

    def close(self):
        pass


def plain(t_s):
    return f"{sway_g(t_s):.3f},0.000,1.000"


def record(board, path, plan=None, reopen=None, say=lambda _: None, **reading):
    SketchRecorder(reopen, path, plan or Plan(10), Reading(**reading), say).run(board)
    return pd.read_csv(path, keep_default_na=False)


@pytest.mark.parametrize(
    ("row", "first", "reading", "gz"),
    [
        (plain, b"", {}, None),
        (plain, b"\xff\x00boot\n12,0.000,1.000\n", {}, None),
        (lambda t: "\t".join([*plain(t).split(","), *turning_dps(t)]), b"IMU ready\n", {}, 0.5),
        (lambda t: f"{t * 1000:.0f},{sway_g(t) * 9.807:.2f},0.00,9.81", b"", {}, None),
        (lambda t: NAMED.format(sway_g(t), *turning_dps(t)), b"", {}, 0.5),
        (lambda t: f"{t * 1000:.0f},{plain(t)}", b"", {"columns": {"time": "1"}}, None),
        (lambda t: f"1.0,{sway_g(t):.3f},0.0", b"az,ax,ay\n", {}, None),
        (
            lambda t: f"{t * 1000:.0f} 0 0 131 {sway_g(t) * 16384:.0f} 0 16384",
            b"",
            {
                "columns": dict(
                    zip(["time", "gx", "gy", "gz", "ax", "ay", "az"], "1234567", strict=True)
                ),
                "gyro_unit": 131.0,
            },
            1,
        ),
    ],
)
def test_rows_become_a_recording_in_g_at_their_true_times(row, first, reading, gz, tmp_path):
    frame = record(Printer(row, first), tmp_path / "r.csv", **reading)[1:]
    t_s = frame["t_ms"] / 1000 - START_S
    assert 590 < len(frame) < 610
    assert np.diff(t_s) == pytest.approx(1 / RATE_HZ, abs=0.003)
    assert frame["ax"].to_numpy() == pytest.approx(sway_g(t_s), abs=0.1)
    assert frame["az"].to_numpy() == pytest.approx(1, abs=0.002)
    assert (frame["gz"].median() if "gz" in frame else None) == gz


@pytest.mark.parametrize("start_s", [START_S, START_S + 16 * 3600 - 6])
def test_a_guide_labels_what_was_done_even_across_midnight(start_s, tmp_path):
    heard = []
    board = Printer(lambda _: f"{float('Go: play' in ''.join(heard[-1:])) / 2},0,1", b"", start_s)
    plan = Plan(4, ("rest", "play"), rounds=2, pause_s=1)
    frame = record(board, tmp_path / "r.csv", plan, say=heard.append)
    assert "3 axes at about 50 Hz, read as g." in heard[0]
    by_label = frame.groupby("label")["ax"]
    assert by_label.mean()[["rest", "play"]].tolist() == pytest.approx([0, 0.5], abs=0.01)
    assert by_label.size()[["rest", "play"]].tolist() == pytest.approx([360, 360], abs=4)


def test_it_carries_on_after_a_reset_and_stops_at_ctrl_c(tmp_path):
    board = Printer(
        lambda t: f"{t % 8 * 1000:.0f},{plain(t)}",
        faults={250: LinkLost(), 700: KeyboardInterrupt()},
    )

    def reopen():
        board.rows = 450
        return board

    record(board, tmp_path / "r.csv", Plan(), reopen)
    recording = read_recording(tmp_path / "r.csv")
    assert len(recording.clock.runs) == 2
    assert recording.seconds == pytest.approx(10, abs=0.2)


def test_a_recording_that_is_killed_can_be_read(tmp_path):
    with pytest.raises(SystemExit):
        record(Printer(plain, faults={300: SystemExit()}), tmp_path / "r.csv")
    assert read_recording(tmp_path / "r.csv").seconds == pytest.approx(6, abs=0.1)


def test_it_says_when_the_rows_stop(tmp_path):
    heard = []
    board = Printer(lambda t: plain(t) if t < 5 else "Sensor lost")
    assert len(record(board, tmp_path / "r.csv", say=heard.append)) == 249
    assert "No rows are coming" in heard[1]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (lambda _: b"", "printed no lines"),
        (lambda _: b"\xf8\x80\x00x", "--baud the rate"),
        (lambda _: "IMU error 104.25", "only printed: 'IMU error 104.25'"),
        (lambda t: f"{plain(t)},5,6", "The sketch's output has 5 columns.*--columns.*It printed"),
        (lambda t: "0,0,16384,{},{},{}".format(*raw_bias(t)), "--gyro-unit"),
    ],
)
def test_rows_that_cannot_be_read_fail_at_once_and_leave_the_old_file(row, message, tmp_path):
    (tmp_path / "r.csv").write_text("old")
    with pytest.raises(CollarError, match=message):
        record(board := Printer(row), tmp_path / "r.csv", Plan(600))
    assert board.now_s() - START_S < 11
    assert (tmp_path / "r.csv").read_text() == "old"


def test_a_real_sketch_on_the_emulated_uno(tmp_path):
    sketch = tmp_path / "Rows" / "Rows.ino"
    sketch.parent.mkdir()
    sketch.write_text(
        'void setup() { Serial.begin(115200); Serial.println("Starting at 25 Hz"); }\n'
        "void loop() {\n"
        "  while (millis() % 40 > 1) {}\n"
        '  Serial.print(sin(millis() / 200.0) * 3); Serial.println(", 0.00, 9.81");\n'
        "  delay(5);\n"
        "}\n"
    )
    board = Uno(flash_image(build_sketch(sketch, UNO, tmp_path / "build")))
    frame = record(DirectTransport(board), tmp_path / "r.csv", Plan(4))
    assert read_recording(tmp_path / "r.csv").clock.rate_hz == pytest.approx(25, rel=0.01)
    assert frame["ax"].max() == pytest.approx(0.306, abs=0.01)


def test_the_command_reads_a_serial_port(collarkit):
    port, done = PseudoPort(), threading.Event()

    def print_rows():
        start_s, rows = time.monotonic(), 0
        while not done.wait(0.01):
            while rows < (time.monotonic() - start_s) * RATE_HZ:
                port.write(b"0,0,500\n" * port.is_open())
                rows += 1

    printer = threading.Thread(target=print_rows)
    printer.start()
    try:
        words = ("record", "-o", "r.csv", "--port", port.name, "--seconds", 1)
        assert "add --sketch" in collarkit.fails(*words)
        assert "Wrote r.csv" in collarkit(*words, "--sketch", "--accel-unit", 500).out
    finally:
        done.set()
        printer.join()
    assert read_recording(Path("r.csv")).median_g == 1


@pytest.mark.parametrize(
    "words", [("--baud", 9600), ("--accel-unit", "g"), ("--sketch", "--collar", "Tom")]
)
def test_options_that_would_be_ignored_are_refused(collarkit, words):
    assert "--sketch" in collarkit.fails("record", "-o", "r.csv", *words)
