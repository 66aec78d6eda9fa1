"""Both firmwares report their cell, and stop before it is flat."""

import pytest

from collarkit.diary.store import Diary
from collarkit.link.battery import ask_battery
from collarkit.link.minutes import ask_status
from support import collar
from support.collar import ARCHIE, MOTION_HZ, SIMPLE, bouts, by_air, by_usb, fetch, query
from support.micropython import RealCollar


@pytest.fixture(params=[(collar.start, "A2"), (RealCollar, "26")], ids=["C", "MicroPython"])
def wired(request):
    start, pin = request.param
    board = start(model=SIMPLE, collar=ARCHIE.model_copy(update={"battery_pin": pin}))
    board.play(bouts(("walking", 10)), MOTION_HZ)
    return board


def battery(connection):
    return ask_battery(connection, ask_status(connection))


def logged_minutes(board, path):
    with Diary(path) as diary:
        fetch(by_usb(board), diary)
    return [uptime_s // 60 for (uptime_s,) in query(path, "SELECT uptime_s FROM minutes")]


def test_with_no_divider_it_gives_only_its_time_since_power_on(start):
    board = start()
    board.run(200)
    found = battery(by_usb(board))
    assert (found.has_divider, found.uptime_s) == (False, pytest.approx(200, abs=1))


def test_it_reports_its_cell_over_the_radio(wired):
    wired.set_cell(3760)
    wired.run(30)
    assert (battery(by_air(wired)).cell_mv, wired.state.connected) == (3760, True)


def test_a_flat_cell_stops_the_log_and_the_radio_until_it_is_charged(wired, tmp_path):
    wired.run(90)
    wired.set_cell(3380)
    wired.run(120)
    radio_us = wired.state.radio_us
    wired.set_cell(3550)  # it recovers a little with no load
    wired.run(600)
    assert wired.state.radio_us == radio_us
    wired.set_cell(4100)
    wired.run(160)
    assert wired.state.radio_us > radio_us
    assert logged_minutes(wired, tmp_path / "d") == [0, 1, 2, 13, 14, 15]
    assert query(tmp_path / "d", "SELECT count(DISTINCT boot) FROM minutes") == [(1,)]


@pytest.mark.parametrize(("millivolts", "seconds"), [(3300, 30), (0, 300), (6000, 300)])
def test_a_dip_or_a_loose_divider_does_not_stop_it(wired, millivolts, seconds, tmp_path):
    wired.run(10)
    wired.set_cell(millivolts)
    wired.run(seconds)
    wired.set_cell(3500)
    wired.run(370 - wired.seconds)
    assert logged_minutes(wired, tmp_path / "d") == list(range(6))


def test_it_starts_on_a_flat_cell_without_its_radio_and_still_serves_usb(wired):
    wired.set_cell(3300)
    wired.reset()
    radio_us = wired.state.radio_us
    wired.run(20)
    assert wired.state.radio_us == radio_us
    connection = by_usb(wired)
    assert (connection.settled_hello().health, battery(connection).is_flat) == ("working", True)


def test_a_stopped_nano_powers_its_sensor_down():
    nano = collar.start(collar=ARCHIE.model_copy(update={"battery_pin": "A2"}))
    nano.run(10)
    assert nano.state.sensing
    nano.set_cell(3300)
    nano.run(70)
    assert (nano.state.sensing, nano.state.resets) == (False, 0)
