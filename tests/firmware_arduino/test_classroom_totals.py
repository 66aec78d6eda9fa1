import binascii
from pathlib import Path

import numpy as np
import pytest

from collarkit.emulation.uno import Sensor
from collarkit.link.connection import Connection
from collarkit_codegen.targets.arduino.export import LIBRARY
from collarkit_codegen.toolchain import run_tool
from support.classroom import Classroom, taught_eeprom, totals
from support.native import SANITIZED, STRICT, run_program
from support.transports import Direct

SIGNATURE = binascii.crc_hqx(b"resting\0walking\0playing\0", 0xFFFF)
DAY_S = 86_400
NOON = 20_000 * DAY_S + DAY_S // 2


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    program = tmp_path_factory.mktemp("rig") / "rig"
    library = [
        LIBRARY / "src" / name
        for name in ("classroom/ck_today.c", "classroom/ck_eeprom.c", "common/ck_crc.c")
    ]
    sources = [Path(__file__).with_name("today_rig.c"), *library]
    run_tool("cc", [*SANITIZED, *STRICT, "-I", LIBRARY / "src", *sources, "-o", program])

    def run(labels, busy, minutes, cuts=0):
        output = run_program(program, [labels, busy, minutes, cuts, SIGNATURE])
        return np.frombuffer(output[:1024], np.uint8), int.from_bytes(output[1024:], "little")

    return run


@pytest.mark.parametrize("clock_error", [-0.05, 0.05])
def test_totals_keep_the_boards_time_not_the_sensors(clock_error):
    classroom = Classroom.taught(sensor=Sensor(clock_error=clock_error))
    classroom.move("walking")
    reports = []
    while len(reports) < 3:
        if "Today" in (said := classroom.wait(0.02)):
            reports.append(
                (classroom.board.seconds, sum(totals(said + classroom.wait(0.05)).values()))
            )
    for minutes, (seconds, total) in enumerate(reports, start=1):
        assert total == pytest.approx(minutes, abs=0.051)
        assert seconds == pytest.approx(60 * minutes, abs=0.18)  # saving takes up to 0.1 s
    assert reports[2][0] - reports[0][0] == pytest.approx(120, rel=0.001)


def test_totals_survive_a_power_cut_and_say_so_and_can_be_cleared():
    classroom = Classroom.taught()
    assert "carry on" not in classroom.greeting
    classroom.move("playing")
    classroom.wait(70)
    assert "carry on from earlier: 1.0 min" in classroom.restart(power=True)
    assert totals(classroom.wait(60))["playing"] == 1.9
    assert "cleared" in classroom.type("C")
    assert "carry on" not in classroom.restart()
    assert classroom.sees("playing") == "playing"


def test_the_day_ends_after_24_powered_hours(rig):
    eeprom = taught_eeprom().copy()
    eeprom[268:] = rig(4, 3, 1439)[0][268:]
    classroom = Classroom(eeprom=eeprom)
    assert "1439.0 min" in classroom.greeting
    said = classroom.wait(60)
    assert sum(totals(said).values()) == pytest.approx(1440, abs=0.2)
    assert "A new day" in said
    assert "carry on" not in classroom.restart()


def give_time(classroom, local_s):
    connection = Connection(Direct(classroom.board))
    connection.request("time", local_s - 3600, local_s)
    return connection


def test_with_the_time_the_day_ends_at_local_midnight():
    classroom = Classroom.taught()
    classroom.move("walking")
    classroom.wait(3)
    connection = give_time(classroom, NOON + DAY_S // 2 - 20)
    while not (events := connection.events(1)):
        pass
    assert classroom.board.seconds == pytest.approx(24, abs=0.3)
    (passed,) = events
    assert (passed.number("minute"), list(passed.data("seconds"))) == (
        (NOON + DAY_S // 2) // 60 - 61,
        [0, 20, 0, 40],
    )
    assert "A new day" in classroom.wait(0.3)


@pytest.mark.parametrize(("later_s", "kept"), [(3600, True), (DAY_S, False)])
def test_totals_carry_on_only_on_the_same_date(later_s, kept):
    classroom = Classroom.taught()
    give_time(classroom, NOON + 50)
    classroom.wait(11)
    classroom.restart(power=True)
    give_time(classroom, NOON + later_s)
    assert ("carry on" in classroom.restart()) == kept


def test_a_minute_writes_each_cell_of_one_slot_at_most_once():
    classroom = Classroom.taught()
    classroom.wait(121)
    assert classroom.board.wear.max() == 1
    assert 28 < classroom.board.wear.sum() <= 2 * 28


@pytest.mark.parametrize(("labels", "busy"), [(4, 4), (6, 6), (33, 5)])
def test_the_eeprom_lasts_five_years(rig, labels, busy):
    days = 45
    assert rig(labels, busy, days * 1440)[1] * 5 * 365.25 / days < 100_000


@pytest.mark.parametrize(("labels", "busy"), [(4, 2), (8, 3), (19, 2), (33, 4), (33, 12)])
def test_a_cut_save_loses_at_most_its_own_minute(rig, labels, busy):
    assert rig(labels, busy, 5000, cuts=1)[1] > 100  # the rig asserts it at each cut
