"""The estimate of battery life, naming a divider's pin, and what the owner is told of the cell."""

import time
from pathlib import Path

import pytest

from collarkit.diary.battery import Battery
from collarkit.diary.store import Diary
from collarkit.emulation.direct import START_S, DirectTransport
from collarkit.home import home
from collarkit.link import collars
from collarkit.link.follow import Follower
from collarkit.live.terminal import Terminal
from collarkit.live.view import View
from collarkit_codegen.spec import energy
from collarkit_codegen.spec.boards import MICROPYTHON, NANO_33_IOT
from support import released
from support.collar import ARCHIE, by_usb, start

WIRED = ARCHIE.model_copy(update={"battery_pin": "A2"})


@pytest.mark.parametrize("gyro", [False, True])
def test_the_middle_of_the_estimate_is_a_week_on_a_regulator_only(gyro):
    days = energy.estimated_days(NANO_33_IOT, gyro)
    assert days.fewest < 7 <= days.middle < days.most
    assert energy.estimated_days(NANO_33_IOT, gyro, energy.STEP_UP).most < 2
    assert energy.battery_sentence(MICROPYTHON, gyro) is None


@pytest.mark.parametrize("rate_hz", [26, 104])
@pytest.mark.parametrize("gyro", [False, True])
def test_the_docs_give_the_same_days(gyro, rate_hz):
    page = (Path(__file__).parents[2] / "docs" / "power.md").read_text("utf-8")
    best, other = (
        energy.estimated_days(NANO_33_IOT, gyro, supply, rate_hz)
        for supply in (energy.REGULATOR, energy.STEP_UP)
    )
    assert f"| {best} | {best.middle:.1f} | {other} |" in page


def test_a_version_1_file_takes_a_pin_and_the_export_holds_it(collarkit):
    released.copy("collars/0badcafe.json", home() / "collars")
    before = collars.find_collar("Tom")
    assert "no divider" in collarkit("collars", "battery", "Tom").out
    assert "Flash it again" in collarkit("collars", "battery", "Tom", "a2").out
    said = collarkit("export", "--board", "nano33iot", "--collar", "Tom", "-o", "Cat").out
    assert "Estimated battery life" in said
    assert ".battery_pin = 16," in Path("Cat/src/ck_identity.c").read_text("utf-8")
    said = collarkit.fails("export", "--board", "micropython", "--collar", "Tom", "-o", "Pico")
    assert ("needs a GPIO number" in said, Path("Pico").exists()) == (True, False)
    for pin in ("A1", "A4", "99", "", "2; import os"):
        assert "A0, A2, A3, A6, A7" in collarkit.fails("collars", "battery", "Tom", pin)
    collarkit("collars", "battery", "Tom", "none")
    assert collars.find_collar("Tom") == before


def test_the_percentage_never_falls_as_the_voltage_rises():
    percents = [Battery(0, 0, millivolts).percent for millivolts in range(2500, 4600, 10)]
    assert (percents[0], percents[-1], sorted(percents)) == (0, 100, percents)


@pytest.mark.parametrize(
    ("collar", "millivolts", "words", "is_low"),
    [
        (ARCHIE, 3900, "Battery: 2 minutes since the last charge or power cut.", False),
        (WIRED, 3900, "Battery: about 65% (3.90 V).", False),
        (WIRED, 3650, "Battery low: about 10% (3.65 V). Charge it today.", True),
        (WIRED, 3300, "Battery flat (3.30 V).", True),
        (WIRED, 0, "Its divider shows no battery.", False),
    ],
)
def test_log_live_and_the_report_show_it(collar, millivolts, words, is_low, collarkit, monkeypatch):
    nano = start(collar=collar)
    nano.run(30)
    nano.set_cell(millivolts)
    nano.run(95)
    monkeypatch.setattr("collarkit.link.logger.UsbTransport", lambda _: DirectTransport(nano))
    monkeypatch.setattr(time, "time", lambda: START_S + nano.seconds)
    assert words in collarkit("log", "--once", "--port", "p", "--diary", "d").out
    assert words in collarkit("report", "--diary", "d", "-o", "page.html").out
    page = Path("page.html").read_text("utf-8")
    assert (words in page, '"warning">Battery' in page) == (True, is_low)
    assert collarkit("report", "--diary", "d", "--json").json["pets"][0]["battery"]["low"] == is_low

    said, view = [], View(Path("d"), Terminal())
    with Diary(Path("d")) as diary:
        follower = Follower(by_usb(nano), diary, said.append, None, watcher=view)
        follower.run(lambda: nano.seconds < 200, once=False)
    assert len([line for line in said if "Battery" in line]) == 1
    assert (view.state["battery"][:7], view.state["battery_is_low"]) == ("Battery", is_low)
