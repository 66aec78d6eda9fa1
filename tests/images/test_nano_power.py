"""Standby, on the linked collar. The harness fails a test that breaks one of standby's rules."""

import pytest

from collarkit.emulation.nano import LSM6DS3, LSM6DSOX
from collarkit.link.battery import ask_battery
from collarkit.link.minutes import ask_status
from images.nano.system import Cause
from support.collar import MOTION_HZ, bouts, by_usb

RADIO_IS_OFF_S = 8


@pytest.mark.parametrize("sensor", [LSM6DS3, LSM6DSOX], ids=["LSM6DS3", "LSM6DSOX"])
def test_on_battery_it_is_in_standby_and_loses_no_samples_or_time(start, sensor):
    nano = start(sensor=sensor)
    nano.play(bouts(("walking", 10)), MOTION_HZ)
    nano.run(RADIO_IS_OFF_S)
    before = (nano.chip.now_us, nano.standby_us, nano.radio_us, nano.i2c.busy_us)
    nano.run(296)  # one whole turn of the radio's schedule
    after = (nano.chip.now_us, nano.standby_us, nano.radio_us, nano.i2c.busy_us)
    all_us, standby_us, radio_us, bus_us = (b - a for a, b in zip(before, after, strict=True))
    awake, with_radio = 1 - (standby_us + radio_us) / all_us, 1 - standby_us / all_us
    bus = bus_us / all_us
    print(f"Out of standby: {awake:.2%}, or {with_radio:.2%} with the radio. The bus: {bus:.2%}.")
    assert radio_us / all_us == pytest.approx(1 / 60, rel=0.05)
    connection = by_usb(nano)
    hello, status = connection.hello(), ask_status(connection)
    # The bus's share is set by the model's axes and rate. An event model computes much more.
    assert awake - bus < (0.04 if hello.events else 0.01)
    assert (hello.health, hello.overflows, nano.state.resets) == ("working", 0, 0)
    assert (status.uptime_s, status.next_sequence) == (pytest.approx(nano.seconds, abs=0.05), 5)


def test_a_cable_wakes_it_and_it_sleeps_again_only_once_that_is_pulled(start):
    nano = start()
    for pause_s in (RADIO_IS_OFF_S, 4.3, 5.7):
        nano.run(pause_s)
        plugged_s = nano.seconds
        by_usb(nano).hello()
        assert nano.seconds < plugged_s + 0.2
        slept_us = nano.standby_us
        nano.run(5)
        assert nano.standby_us == slept_us
        nano.unplug()
        nano.run(4)
        assert nano.standby_us > slept_us + 1e6


def test_the_watchdog_ends_a_standby_that_the_alarm_does_not(start):
    nano = start()
    nano.run(65)
    boot = ask_status(by_usb(nano)).boot
    nano.unplug()
    nano.alarm_works = False
    nano.run(11)
    nano.alarm_works = True
    status = ask_status(by_usb(nano))
    assert (nano.state.resets, status.boot) == (1, boot)
    assert status.uptime_s == pytest.approx(nano.seconds, abs=0.05)


@pytest.mark.parametrize("cause", Cause, ids=lambda cause: cause.name)
def test_only_a_loss_of_power_in_standby_starts_a_new_boot(start, cause):
    nano = start()
    boot = ask_status(by_usb(nano)).boot
    nano.unplug()
    nano.run(RADIO_IS_OFF_S)
    while not nano.chip.in_standby:
        nano.run(0.01)
    nano.reset(cause)
    lost_power = cause in (Cause.POWER_ON, Cause.BROWN_OUT)
    assert (ask_status(by_usb(nano)).boot != boot) == lost_power


def test_it_reads_its_divider_and_stops_when_the_cell_is_flat(start):
    nano = start()
    if nano.collar.battery_pin != "A2":
        pytest.skip("Export the image after `collarkit collars battery NAME A2`.")
    nano.set_cell(3850)
    connection = by_usb(nano)
    assert ask_battery(connection, ask_status(connection)).cell_mv == pytest.approx(3850, abs=10)
    nano.unplug()
    nano.set_cell(3350)
    nano.run(130)
    before = (nano.radio_us, nano.i2c.busy_us, nano.standby_us)
    nano.run(400)
    assert (nano.radio_us, nano.i2c.busy_us) == before[:2]
    assert nano.standby_us - before[2] > 0.999 * 400e6
    connection = by_usb(nano)
    status = ask_status(connection)
    assert ask_battery(connection, status).is_flat
    assert (status.next_sequence, nano.state.resets) == (2, 0)
