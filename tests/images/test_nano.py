"""The linked collar, with the real core and ArduinoBLE, against a real Bluetooth stack."""

import pytest

from collarkit.emulation.direct import DirectTransport
from collarkit.emulation.nano import LSM6DS3, LSM6DSOX, RadioLink
from collarkit.link import ble, collars
from collarkit.link.connection import Mode
from collarkit.link.minutes import ask_status
from images.nano.system import Cause
from support.collar import MOTION_HZ, Air, by_air, by_usb, stream, turning_over


def visit(nano, **link):
    return by_air(nano, nano.collar, link=RadioLink(**link))


def wake(nano):
    nano.play(turning_over(3), MOTION_HZ)
    nano.run(8, until_advertising=True)
    assert nano.state.advertising


def reach_from_commands(nano, monkeypatch):
    """Connects the commands to this board and its clock, so a slow computer changes no result."""

    def by_radio(wanted, _scan_s):
        air = Air(nano)
        (air.collar,) = wanted
        return air

    collars.save_collar(nano.collar)
    monkeypatch.setattr(ble, "BleTransport", by_radio)
    for module in ("link.logger", "doctor.board"):
        monkeypatch.setattr(f"collarkit.{module}.UsbTransport", lambda _: DirectTransport(nano))


@pytest.mark.parametrize("sensor", [LSM6DS3, LSM6DSOX], ids=["LSM6DS3", "LSM6DSOX"])
def test_doctor_finds_nothing_wrong(start, sensor, collarkit, monkeypatch):
    reach_from_commands(nano := start(sensor=sensor), monkeypatch)
    said = collarkit("doctor", "--port", "emulated").out
    outcomes = [line.split()[0] for line in said.splitlines()[2:] if line[0] != " "]
    assert outcomes == ["ok"] * (12 if nano.collar.battery_pin else 11)
    assert "its alarm woke it" in said
    assert f"id {sensor:#x}" in said


@pytest.mark.parametrize(("interval_ms", "packets", "mtu"), [(30, 2, 242), (50, 1, 185)])
def test_recording_keeps_up_with_the_sensor(start, interval_ms, packets, mtu):
    nano = start()
    connection = visit(nano, interval_ms=interval_ms, packets=packets, mtu=mtu)
    stream(connection, 2)
    streamed = stream(connection, 20)
    assert (streamed.rate_hz, streamed.lost, streamed.gaps) == (pytest.approx(104, abs=1), 0, 0)


def test_a_link_that_is_too_slow_costs_samples_but_no_reset(start):
    nano = start()
    streamed = stream(visit(nano, interval_ms=50, packets=1, mtu=23), 20)
    assert (streamed.gaps > 0, nano.state.resets) == (True, 0)


def test_it_asks_for_a_connection_that_apple_allows(start):
    visit(nano := start())
    assert nano.bluetooth.asked_for == (15, 30, 4)


def test_walking_out_of_range_while_recording_costs_no_reset(start):
    nano = start()
    for _ in range(3):
        assert stream(visit(nano), 3).rate_hz > 90
        nano.set_in_range(False)
        nano.run(4.2)
        assert nano.state == (True, False, 0)
        nano.set_in_range(True)


def test_turning_the_radio_off_with_packets_unsent_leaks_no_memory(start):
    nano, untouched = start(), []
    by_usb(nano).hello()  # so that the first `check` does not wait for the cable, and get repeated
    for _ in range(6):
        connection = visit(nano)
        connection.set_mode(Mode.RECORDING)
        connection.send("bye")
        nano.set_in_range(False)
        nano.run(1)
        assert not nano.nina.powered
        nano.set_in_range(True)
        untouched.append(nano.chip.untouched_ram_bytes)
        by_usb(nano).request("check")  # which wakes the radio
    flags = bytes([2, 0x01, 0x06])
    assert [data[:3] for data in nano.bluetooth.advertisements] == [flags] * 7
    assert nano.state.resets == 0
    assert untouched[2] - untouched[-1] < 200  # an interrupt may find the stack a little deeper


def test_the_gesture_wakes_it(start):
    nano = start()
    nano.run(8)
    assert not nano.nina.powered
    wake(nano)
    assert visit(nano).hello().collar_id == nano.collar.id


def test_old_radio_firmware_is_detected_after_an_upload_too(start):
    nano = start(new_radio_firmware=False)
    for _ in range(2):
        nano.run(3)
        assert ask_status(by_usb(nano)).radio_failed
        nano.upload()


def test_the_radio_starts_at_once_after_any_reset_but_the_watchdogs(start):
    nano, causes = start(), []
    for cause in Cause:
        nano.reset(cause)
        nano.run(1.5)
        assert nano.state.advertising == (cause is not Cause.WATCHDOG)
        causes.append(by_usb(nano).request("check").number("reset"))
    assert causes == [1, 2, 3, 4, 5]


def test_a_bus_that_is_stuck_busy_is_restarted(start):
    nano = start()
    nano.run(7)
    nano.i2c.glitch()
    nano.run(2)
    assert (by_usb(nano).hello().health, nano.state.resets) == ("working", 0)


def test_a_recording_reaches_the_report(start, played, collarkit, monkeypatch, request):
    reach_from_commands(nano := start(), monkeypatch)
    nano.play(played.motion, played.rate_hz)
    if by_usb(nano).hello().model_id != played.model.id:
        assert not request.config.getoption("--model"), "The image holds another model."
        pytest.skip("Give --model, the model that is in the image.")
    nano.run(30 * played.minutes)
    by_usb(nano).request("check")  # which wakes the radio
    over_the_radio = collarkit("log", "--once", "--collar", nano.collar.name).out
    assert f"{played.minutes // 2} new minute" in over_the_radio
    nano.run(60 * played.minutes + 5 - nano.seconds)
    collarkit("log", "--once", "--port", "emulated")
    played.check_report(collarkit, nano, (LSM6DS3, 0x6A))
