"""export, flash, log, record and verify for the Nano 33 IoT, through the command line.

The collar is the modelled one, and arduino-cli and bleak are stand-ins. So these tests show what we
ask of those two, and not that a real upload or a real connection works.
"""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import bleak
import pytest

from collarkit.home import home
from collarkit.link import collars
from collarkit.loading.read import read_recording
from collarkit_codegen.spec.collar import Calibration
from collarkit_codegen.spec.model_file import load_model, save_model
from support.bleak import stand_in_for_bleak
from support.collar import ARCHIE, MOTION_HZ, SIMPLE, bouts, diary_totals, query, start
from support.diaries import wait_for
from support.emulator import emulate
from support.recordings import save, shaking

NANO = ("--board", "nano33iot")


@pytest.fixture
def simple(collarkit):
    save_model(SIMPLE, Path("simple.json"))
    return "simple.json"


def identity(folder):
    return Path(folder, "src/ck_identity.c").read_text()


def test_a_later_export_reuses_name_key_and_calibration(collarkit, simple):
    collarkit("export", *NANO, "-o", "First", "--collar", "Tom")
    (tom,) = collars.known_collars()
    collars.save_collar(
        tom.model_copy(update={"calibration": Calibration(offsets=(1, 2, 3, 4, 5, 6))})
    )
    assert "'Tom'" in collarkit("export", simple, *NANO, "-o", "Second", "--collar=tom").out
    assert identity("Second") == identity("First").replace(
        "{0, 0, 0, 0, 0, 0}", "{1, 2, 3, 4, 5, 6}"
    )
    collarkit("export", simple, *NANO, "-o", "Third", "--collar", "Jerry")
    assert len({collar.key for collar in collars.known_collars()}) == 2
    assert "ArduinoBLE (2.0.1)" in Path("Third/sketch.yaml").read_text()
    for private in [*home().glob("collars/*"), Path("Third/src/ck_identity.c")]:
        assert private.stat().st_mode & 0o077 == 0


def test_a_damaged_collar_file_is_named_without_its_key(collarkit):
    collars.save_collar(ARCHIE)
    (path,) = home().glob("collars/*")
    path.write_text(path.read_text().replace('"version": 2', '"version": 3'))
    said = collarkit.fails("export", *NANO, "-o", "Cat")
    assert (str(path) in said, "5a5a" in said) == (True, False)


def test_train_adds_the_rules_and_predict_applies_them(collarkit):
    day = [("desk", 20, 0), ("still", 20, 0.05), ("jump", 20, 0.9)]
    recording = save(shaking(day), Path("r.csv"))
    said = collarkit("train", recording, "--rest-after", 10, "--count", "Jump", "-o", "m.json").out
    assert "still is reported as resting after 10 s" in said
    assert load_model(Path("m.json")).events == ["jump"]
    labels = [
        line.split(",")[2]
        for line in collarkit("predict", "m.json", recording).out.splitlines()[1:]
    ]
    assert (labels[0], labels.count("still"), labels[70], labels[-1]) == (
        "off",
        20,
        "resting",
        "jump",
    )
    for board in ("uno", "nano33iot"):
        assert (
            collarkit("verify", "m.json", recording, "--board", board, "--json").json["mismatches"]
            == 0
        )
    assert "not one of the classes" in collarkit.fails(
        "train", recording, "--off", "x", "-o", "n.json"
    )


def background(*words):
    return subprocess.Popen([sys.executable, "-m", "collarkit", *map(str, words)])


def test_log_verify_and_record_on_emulated_collars(collarkit, simple):
    recording = save(shaking([("", 30, 0.3)]), Path("walk.csv"))
    fast = (simple, *NANO, "--speed", 3000, "--play", recording)
    with emulate(*fast) as one, emulate(*fast) as two:
        one.expect("on for 1 h"), two.expect("on for 1 h")
        ports = ("--port", one.port, "--port", two.port)
        assert collarkit("log", "--once", "--diary", "d", *ports).out.count("new minute") == 2
        verdict = collarkit("verify", simple, recording, *NANO, "--port", one.port, "--json").json
        assert (verdict["windows"], verdict["mismatches"]) == (29, 0)

        with background("log", "--diary", "d", *ports) as log:
            wait_for(lambda: len(query("d", "SELECT * FROM labels")) >= 2)
            log.send_signal(signal.SIGINT)
        assert log.returncode == 0
        assert len(query("d", "SELECT DISTINCT collar FROM minutes")) == 2
        assert diary_totals("d")["walking"] > 120

        with background("record", "-o", "killed.csv", "--port", two.port) as record:
            wait_for(
                lambda: Path("killed.csv").exists() and Path("killed.csv").stat().st_size > 10_000
            )
            record.kill()
        assert read_recording(Path("killed.csv")).seconds > 1.5


def test_flash_collects_the_log_before_it_asks_for_the_upload(collarkit, simple, arduino_cli):
    collars.save_collar(ARCHIE)
    with emulate(simple, *NANO, "--speed", 3000, "--collar", ARCHIE.name) as nano:
        nano.expect("on for 1 h")
        words = ("flash", simple, *NANO, "--port", nano.port)
        Path("bad").write_text("not a diary" * 100)
        refused = collarkit.run(*words, "--diary", "bad")
        assert (refused.status, "diary" in refused.err) == (1, True)
        assert "upload" not in arduino_cli.read_text()

        said = collarkit(*words).out
        assert f"runs model {SIMPLE.id}, as {ARCHIE.name}" in said
        assert sum(diary_totals(home() / "diary.sqlite").values()) >= 60
        assert "0x0badcafe" in Path("ck_identity.c").read_text()
        calls = re.sub(r"/\S+", "PATH", arduino_cli.read_text()).splitlines()
        assert calls[-2:] == [
            "compile --profile nano33iot --build-path PATH PATH",
            "upload --profile nano33iot --port PATH --verify --format json --input-dir PATH PATH",
        ]
        # The stand-in uploads nothing, so a different model is found not to have arrived.
        save_model(SIMPLE.model_copy(update={"events": []}), Path("new.json"))
        assert (
            "The board runs model"
            in collarkit.run("flash", "new.json", *NANO, "--port", nano.port).err
        )


@pytest.mark.usefixtures("arduino_cli")
def test_flash_follows_the_board_to_the_port_that_arduino_cli_reports(
    collarkit, simple, monkeypatch
):
    collars.save_collar(ARCHIE)
    named = (*NANO, "--collar", ARCHIE.name)
    with emulate(*named) as before, emulate(simple, *named) as after:
        monkeypatch.setenv("NEW_PORT", after.port)
        said = collarkit("flash", simple, *NANO, "--port", before.port).out
    assert f"on {after.port} now runs model {SIMPLE.id}" in said


def test_without_arduino_cli_it_names_what_to_install(collarkit, monkeypatch):
    monkeypatch.setenv("PATH", os.defpath)
    said = collarkit.fails("flash", *NANO)
    assert all(part in said for part in ("arduino-cli", "SAMD Boards 1.8.14", "ArduinoBLE 2.0.1"))


@pytest.fixture
def bluetooth(monkeypatch):
    nano = start()
    nano.play(bouts(("walking", 10)), MOTION_HZ)
    nano.run(200)
    stand_in_for_bleak(monkeypatch, nano)
    monkeypatch.setattr("collarkit.link.usb.board_ports", list)
    collars.save_collar(ARCHIE)


@pytest.mark.usefixtures("bluetooth")
def test_log_and_record_through_a_stand_in_for_bleak(collarkit):
    assert f"{ARCHIE.name}: 4 new minutes" in collarkit("log", "--once").out
    assert diary_totals(home() / "diary.sqlite")["walking"] > 230
    collarkit("record", "--collar", ARCHIE.name, "--seconds", 1, "-o", "r.csv")
    assert len(read_recording(Path("r.csv")).values) > 10
    assert "knows no collar named 'Rex'" in collarkit.fails("log", "--collar", "Rex")


@pytest.mark.usefixtures("bluetooth")
@pytest.mark.parametrize(
    ("error", "why"),
    [
        (bleak.exc.BleakError("no adapter"), "no adapter"),
        (FileNotFoundError(2, "No such file or directory"), "its service is not running"),
    ],
)
def test_bluetooth_that_is_off_is_named(collarkit, monkeypatch, error, why):
    async def refuse(*_, **__):
        raise error

    monkeypatch.setattr(bleak.BleakScanner, "find_device_by_filter", refuse)
    assert f"Bluetooth cannot be used ({why})" in collarkit.run("log", "--once").err
