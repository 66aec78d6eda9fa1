"""flash, emulate, record and verify on real serial ports, with real avrdude."""

import errno
import os
import re
from pathlib import Path
from types import SimpleNamespace

import pytest
import serial

from collarkit.emulation.console import Console
from collarkit.emulation.pseudo_port import PseudoPort
from collarkit.link import usb
from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.boards import UNO
from collarkit_codegen.spec.model_file import load_model
from collarkit_codegen.targets.arduino import build
from collarkit_device.link import protocol
from support.emulator import emulate


def test_flash_verify_and_record_on_the_emulated_uno(collarkit, cat_model_file, cats):
    Path("short.csv").write_text("".join(cats[2].read_text().splitlines(keepends=True)[:500]))
    with emulate("--board", "uno", "--play", cats[0]) as uno:
        port = ("--port", uno.port)
        verify = ("verify", cat_model_file, "short.csv", "--board", "uno", *port, "--json")
        assert "collarkit flash" in collarkit.fails(*verify)
        said = collarkit("flash", cat_model_file, "--board", "uno", *port).out
        assert f"runs model {load_model(cat_model_file).id}. Its sensor is working." in said
        assert collarkit(*verify).json.items() >= {"windows": 16, "mismatches": 0}.items()
        collarkit("record", "-o", "r.csv", "--seconds", 2, *port)
        facts = collarkit("inspect", "r.csv", "--json").json
        assert (len(facts["axes"]), facts["median_g"]) == (6, pytest.approx(1, abs=0.2))


def test_a_class_with_no_hardware_does_the_lesson_on_its_own_sketch(collarkit):
    collarkit("export", "--board", "uno", "-o", "Lesson")
    sketch = Path("Lesson/Lesson.ino")
    assert len(sketch.read_text().splitlines()) <= 200
    sketch.write_text(sketch.read_text().replace('"playing"', '"zoomies"'))
    with emulate("--board", "uno", "--sketch", "Lesson", "--speed", 100) as uno:
        assert "1 'resting', 2 'walking', 3 'playing'" in uno.expect("clear today's totals")
        for keys in ("1r\n ", "3p\n "):
            uno.keys(keys)
            uno.expect("Done and saved.")
        uno.expect("Now: zoomies")
        uno.keys("1")
        uno.expect("● green  ○ yellow  ○ red")


def test_an_emulated_collar_passes_doctor_and_says_that_it_cannot_be_flashed(collarkit):
    with emulate("--board", "micropython") as board:
        board.keys("/")
        board.expect("still")
        said = collarkit.fails("flash", "--board", "micropython", "--port", board.port)
        assert "`collarkit emulate MODEL --board micropython`" in said
        assert re.search("ok +Noise", collarkit.run("doctor", "--port", board.port).out)


def test_the_emulators_terminal_shows_only_the_lines_that_are_meant_for_people(capfd):
    Console().print_serial(b"Now: walking\r\n" + protocol.encode("label", 3, 1000) + b"@home\n")
    assert capfd.readouterr().out == "Now: walking\n@home\n"


def test_a_mistake_in_a_pupils_sketch_is_named(collarkit):
    collarkit("export", "--board", "uno", "-o", "Lesson")
    sketch = Path("Lesson/Lesson.ino")
    sketch.write_text(sketch.read_text().replace('"playing", RED', '"playing", PINK'))
    assert "Lesson.ino:18" in collarkit.fails("emulate", "--board", "uno", "--sketch", "Lesson")


def test_a_busy_port_is_named(collarkit):
    port = PseudoPort()
    with serial.Serial(port.name, exclusive=True):
        assert "busy. Close the Serial" in collarkit.fails(
            "flash", "--board", "uno", "--port", port.name
        )


def test_missing_permission_is_named(collarkit, monkeypatch):
    real_open = os.open

    def refuse(path, *rest, **options):  # the tests may run as root, whom nothing refuses
        if path == "locked":
            raise OSError(errno.EACCES, "Permission denied")
        return real_open(path, *rest, **options)

    monkeypatch.setattr(os, "open", refuse)
    assert "dialout" in collarkit.fails("flash", "--board", "uno", "--port", "locked")


def test_a_port_that_is_not_one_is_named(collarkit):
    Path("file").touch()
    for name in ("file", "nothing"):
        assert "not a serial port" in collarkit.fails("record", "-o", "r.csv", "--port", name)


def test_the_port_is_found_by_its_usb_id(monkeypatch):
    ports = [SimpleNamespace(device="modem", vid=None, pid=None)]
    monkeypatch.setattr(usb.list_ports, "comports", lambda: ports)
    with pytest.raises(CollarError, match="No UNO was found"):
        usb.find_port(UNO)
    ports += [SimpleNamespace(device="copy", vid=0x1A86, pid=0x7523)]
    ports += [SimpleNamespace(device="nano", vid=0x2341, pid=0x8057)]
    assert usb.find_port(UNO) == "copy"
    with pytest.raises(CollarError, match=r"copy, nano\. Give --port"):
        usb.find_port()


def test_with_no_toolchain_it_points_to_the_ide(collarkit, monkeypatch):
    monkeypatch.setenv("PATH", "")
    said = collarkit.fails("flash", "--board", "uno")
    assert "`collarkit export --board uno -o Collar`, open Collar/Collar.ino" in said


def test_the_arguments_that_arduino_cli_is_given(arduino_cli, tmp_path):
    sketch, folders = tmp_path / "A/A.ino", f"{tmp_path}/b {tmp_path}/A"
    build.upload(sketch, build.build_sketch(sketch, UNO, tmp_path / "b"), UNO, "COM3")
    assert arduino_cli.read_text().splitlines() == [
        f"compile --fqbn arduino:avr:uno --build-path {folders}",
        f"upload --fqbn arduino:avr:uno --port COM3 --verify --format json --input-dir {folders}",
    ]


@pytest.mark.usefixtures("arduino_cli")
def test_what_a_stand_in_for_arduino_cli_prints_is_shown_or_explained(tmp_path, monkeypatch, capfd):
    sketch, folder = tmp_path / "A/A.ino", tmp_path / "b"
    program = build.build_sketch(sketch, UNO, folder)
    assert capfd.readouterr().out == ""  # `verify --json` builds too
    build.build_sketch(sketch, UNO, folder, show=True)
    assert "Downloading platform" in capfd.readouterr().out

    monkeypatch.setenv("FAIL_COMPILE", "Platform 'arduino:avr' not found: platform not installed")
    with pytest.raises(CollarError, match="arduino-cli core install arduino:avr"):
        build.build_sketch(sketch, UNO, folder, show=True)
    monkeypatch.setenv("FAIL_UPLOAD", "No device found on COM3")
    with pytest.raises(CollarError, match=r"\(arduino-cli failed: No device found on COM3\)"):
        build.upload(sketch, program, UNO, "COM3")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--guide", "a,,b"], "cannot use ''"),
        (["--guide", "=cmd"], "formula"),
        (["-o", "r.gz"], ".csv"),
    ],
)
def test_bad_recording_options(collarkit, options, message):
    assert message in collarkit.fails("record", "-o", "r.csv", *options)
