"""`collarkit doctor`, on this computer, and on modelled boards with one fault at a time."""

import os
import re

import bleak
import numpy as np
import pytest

from collarkit.emulation.direct import DirectTransport
from collarkit.emulation.nano import LSM6DS3, LSM6DS3TR_C, Hang
from collarkit.emulation.uno import Fault
from collarkit.home import home
from collarkit.link import ble, collars
from collarkit_codegen.spec.collar import Calibration
from support.bleak import stand_in_for_bleak
from support.classroom import Classroom
from support.collar import ARCHIE, MOTION_HZ, SIMPLE, bouts, start
from support.micropython import RealCollar


@pytest.fixture(autouse=True)
def no_bluetooth(monkeypatch):
    async def refuse(*_, **__):
        raise bleak.exc.BleakError("no adapter")

    monkeypatch.setattr(bleak.BleakScanner, "find_device_by_filter", refuse)
    monkeypatch.setattr("collarkit.link.usb.board_ports", list)


def findings(result):
    """Each check's outcome and text, by its subject."""
    assert ARCHIE.key[:8] not in result.out + result.err
    assert ARCHIE.name not in result.out + result.err
    rows = re.sub(r"\n +", " ", result.out).splitlines()
    found = [re.fullmatch(r"(ok|FAILED|missing|skipped) +(.{20})(.*)", row) for row in rows]
    by_subject = {row[2].strip(): (row[1], row[3]) for row in found if row}
    assert (result.status != 0) == bool(failures(by_subject))
    return by_subject


def failures(found):
    return {subject: text for subject, (outcome, text) in found.items() if outcome == "FAILED"}


@pytest.fixture
def examine(collarkit, monkeypatch):
    collars.save_collar(ARCHIE)
    monkeypatch.setattr("collarkit.doctor.power.LEAVING_S", 0)

    def run(board):
        board.run(2)
        monkeypatch.setattr("collarkit.doctor.board.UsbTransport", lambda _: DirectTransport(board))
        return findings(collarkit.run("doctor", "--port", "here"))

    return run


def test_the_tools_that_the_tests_use_are_found_to_work(collarkit, arduino_cli):
    found = findings(collarkit.run("doctor"))
    missing = {subject for subject, (outcome, _) in found.items() if outcome != "ok"}
    assert (missing, len(found)) == ({"Bluetooth", "Boards on USB"}, 11)


def test_each_missing_tool_names_its_cure(collarkit, monkeypatch):
    monkeypatch.setenv("PATH", "")
    found = findings(collarkit.run("doctor"))
    for subject, cure in {
        "Flash a Nano": "arduino-cli, from arduino.cc",
        "Flash an UNO": "arduino-builder",
        "Verify a Nano": "gcc-arm-none-eabi",
        "Bluetooth": "Turn it on",
    }.items():
        assert (found[subject][0], cure in found[subject][1]) == ("missing", True)


def test_a_damaged_collar_file_fails_without_its_key_or_the_users_name(collarkit, monkeypatch):
    monkeypatch.setenv("HOME", os.environ["COLLARKIT_HOME"])
    monkeypatch.setenv("PATH", "")
    collars.save_collar(ARCHIE)
    (path,) = home().glob("collars/*")
    path.write_bytes(path.read_bytes()[:-20])
    failed = failures(findings(collarkit.run("doctor")))
    assert failed["Own folder"].startswith("~/collars/0badcafe.json is damaged")


def test_a_sound_nano_passes_every_check(examine, monkeypatch):
    nano = start(chip=LSM6DS3, sensor_clock_error=0.02, clock_error=-0.01)
    nano.run(100)
    stand_in_for_bleak(monkeypatch, nano)
    found = examine(nano)
    assert {outcome for outcome, _ in found.values()} == {"ok"}
    assert list(found) == [
        *("Firmware", "Sensor", "Last reset", "Flash", "Radio", "Radio link"),
        *("Rate", "Gravity", "Noise", "Clock", "Standby"),
    ]
    assert found["Sensor"][1] == "The LSM6DS3 (id 0x69) is working."
    assert found["Last reset"][1] == "The power came on."
    figures = [float(re.match(r"[-+.\d]+", found[name][1])[0]) for name in list(found)[6:10]]
    assert figures == pytest.approx([104 * 1.02, 1, 2.3, -1], abs=0.25)


def test_an_lsm6ds3tr_c_is_named_and_held_to_its_own_rate(examine, monkeypatch):
    nano = start(chip=LSM6DS3TR_C, sensor_clock_error=0.03)  # too fast for an MPU's 100 Hz
    stand_in_for_bleak(monkeypatch, nano)
    found = examine(nano)
    assert found["Sensor"] == ("ok", "The LSM6DS3TR-C (id 0x6a) is working.")
    assert found["Rate"][0] == "ok"


def test_a_sound_micropython_collar_passes(examine):
    collar = RealCollar(SIMPLE, ARCHIE)
    noise = np.random.default_rng(0).normal(0, [0.003] * 3 + [0.3] * 3, (500, 6))
    collar.play(noise + np.eye(6)[2], 104)
    found = examine(collar)
    assert (failures(found), len(found), found["Radio link"][0]) == ({}, 10, "skipped")


def test_an_uno_has_its_sensor_checked(examine):
    found = examine(Classroom().board)
    assert list(found) == ["Firmware", "Sensor", "Rate", "Gravity", "Noise"]
    assert failures(found) == {}


@pytest.mark.parametrize(
    ("hardware", "harm", "subject", "cure"),
    [
        ({}, lambda nano: nano.set_fault(Fault.UNPOWERED), "Sensor", "is missing. It is part"),
        ({}, lambda nano: nano.set_fault(Fault.BUS_SHORTED), "Sensor", "stuck bus"),
        ({}, lambda nano: (nano.hang(Hang.BUS), nano.run(10)), "Last reset", "hung"),
        ({}, lambda nano: nano.wear_out_flash(), "Flash", "worn out"),
        ({}, lambda nano: nano.hang(Hang.RADIO_BROKEN), "Radio", "NINA firmware"),
        ({"sensor_clock_error": 0.07}, None, "Rate", "+7.0% from 104 Hz"),
        ({}, lambda nano: nano.play(np.array([[0, 0, 1.3]]), 1), "Gravity", "calibrate"),
        ({}, lambda nano: nano.play(bouts(("still", 5)), MOTION_HZ), "Noise", "firm table"),
        ({}, lambda nano: nano.play(np.array([[0, 0, 1, 9e3, 0, 0]]), 1), "Noise", "all on gx"),
        ({"clock_error": 0.05}, None, "Clock", "wrong length"),
        ({}, lambda nano: nano.hang(Hang.STANDBY), "Standby", "did not wake it"),
    ],
)
def test_each_fault_fails_its_own_check_and_no_other(examine, hardware, harm, subject, cure):
    nano = start(**hardware)
    if harm:
        harm(nano)
    failed = failures(examine(nano))
    assert list(failed) == [subject]
    assert cure in failed[subject]


def test_samples_that_are_lost_on_the_way_fail_the_rate(examine):
    nano = start()
    receive = nano.receive
    nano.receive = lambda: receive() * (not 5 < nano.seconds < 5.2)
    assert "broke off 1 time in 10 s" in failures(examine(nano))["Rate"]


def test_gravity_is_judged_after_calibration(examine):
    nano = start()
    nano.play(np.array([[0, 0, 1.3]]), 1)
    calibration = Calibration(offsets=(0, 0, 300, 0, 0, 0))
    collars.save_collar(ARCHIE.model_copy(update={"calibration": calibration}))
    assert failures(examine(nano)) == {}


def test_a_radio_that_is_not_heard_or_has_another_key_fails(examine, monkeypatch):
    stand_in_for_bleak(monkeypatch, nano := start())
    collars.save_collar(ARCHIE.model_copy(update={"key": "00" * 32}))
    assert "does not share this computer's key" in failures(examine(nano))["Radio link"]

    def unheard(*_):
        raise ble.NotInRange

    monkeypatch.setattr(ble, "BleTransport", unheard)
    assert "did not hear it" in failures(examine(nano))["Radio link"]


def test_a_port_with_no_board_is_named(collarkit):
    failed = failures(findings(collarkit.run("doctor", "--port", "nothing")))
    assert "not a serial port" in failed["Link"]


@pytest.mark.parametrize(
    ("flashed", "millivolts", "outcome", "words"),
    [
        (True, 3900, "ok", "3.90 V"),
        (True, 3300, "FAILED", "Charge it"),
        (True, 0, "skipped", "check the divider"),
        (False, 3900, "FAILED", "does not read pin A2"),
    ],
)
def test_a_named_divider_is_checked(examine, flashed, millivolts, outcome, words):
    collars.save_collar(wired := ARCHIE.model_copy(update={"battery_pin": "A2"}))
    nano = start(collar=wired if flashed else ARCHIE)
    nano.set_cell(millivolts)
    found, text = examine(nano)["Battery"]
    assert (found, words in text) == (outcome, True)
