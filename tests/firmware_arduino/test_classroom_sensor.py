"""The lesson's sketch with sensors that are odd, faulty or shaken hard."""

from itertools import pairwise

import pytest

from collarkit.emulation.uno import Fault, Sensor, Uno
from support.classroom import (
    ALL,
    DARK,
    YELLOW,
    Classroom,
    build,
    lesson,
    shake,
    taught_eeprom,
    totals,
)


@pytest.mark.parametrize(
    "sensor",
    [Sensor(address=0x69), Sensor(0x70), Sensor(0x72, 0x69), Sensor(0x98)],
    ids=["0x69", "id 0x70", "id 0x72 at 0x69", "id 0x98"],
)
def test_the_other_address_and_the_look_alikes(sensor):
    classroom = Classroom.taught(sensor=sensor)
    assert classroom.reading("walking") == ("walking", pytest.approx(0.205, abs=0.01), 2)
    assert classroom.sees(shake(0.3, 22)) == "resting"


def test_an_absent_sensor_is_named_and_shown_and_never_trained_on():
    board = Uno(lesson()[0])
    board.set_fault(Fault.UNPOWERED)
    classroom = Classroom(board=board, eeprom=taught_eeprom())
    assert "missing. Check VCC to 5V, GND to GND, SDA to A4 and SCL to A5." in classroom.greeting
    assert classroom.led_patterns() == {ALL, DARK}
    said = classroom.type("r") + classroom.tap() + classroom.wait(60)
    assert "cannot record without the sensor" in said
    assert "Now:" not in said
    assert "is missing" in said  # again, for whoever opens the Serial Monitor late
    assert totals(said) == {"resting": 0, "walking": 0, "playing": 0, "unknown": 1}


def test_another_kind_of_chip_is_named_and_left_alone():
    classroom = Classroom(sensor=Sensor(id=0x00))
    assert "not an MPU-6050" in classroom.greeting
    assert classroom.board.sensor_writes == 0


@pytest.mark.parametrize(
    ("fault", "named"),
    [
        (Fault.UNPOWERED, "is missing"),
        (Fault.FROZEN, "stuck on one reading"),
        (Fault.BUS_SHORTED, "SDA (A4) and SCL (A5)"),
    ],
)
def test_a_fault_is_unknown_time_and_ends_by_itself(fault, named):
    classroom = Classroom.taught()
    assert classroom.sees("walking") == "walking"
    classroom.board.set_fault(fault)
    assert named in classroom.wait(0.6)
    assert classroom.led_patterns() == {ALL, DARK}
    assert "First type" not in classroom.tap()
    said = classroom.wait(24.3)
    assert "Now:" not in said
    assert "The sensor" not in said
    classroom.board.set_fault(Fault.NONE)
    said = classroom.wait(30)
    assert "working again" in said
    assert classroom.board.leds == YELLOW
    assert totals(said) == {"resting": 0, "walking": 0.5, "playing": 0, "unknown": 0.5}


@pytest.mark.parametrize(("dip_s", "named"), [(0.05, "is missing"), (0, "fell asleep")])
def test_a_dip_in_the_sensors_power(dip_s, named):
    classroom, said = Classroom.taught(), ""
    for _ in range(24):  # at different moments between two reads
        classroom.board.set_fault(Fault.UNPOWERED)
        said += classroom.wait(dip_s)
        classroom.board.set_fault(Fault.NONE)
        said += classroom.wait(1.207)
    assert named in said
    assert said.count("working again") == 24
    assert classroom.sees("playing") == "playing"


def test_a_sensor_that_holds_the_bus_is_clocked_free():
    classroom = Classroom.taught()
    classroom.board.set_fault(Fault.HOLDING_SDA)
    assert "working again" in classroom.wait(1)


def test_a_fault_during_a_round_stops_it_and_nothing_is_learned():
    classroom = Classroom()
    classroom.type("w"), classroom.tap(), classroom.wait(5)
    classroom.board.set_fault(Fault.FROZEN)
    assert "Nothing was learned" in classroom.wait(1)
    assert "nothing to forget" in classroom.type("x")


def test_a_harder_shake_reads_stronger():
    classroom = Classroom.taught()
    strengths = [classroom.reading(shake(size_g, 3))[1] for size_g in (1, 2, 4, 8)]
    assert all(hard > 1.4 * soft for soft, hard in pairwise(strengths))


def test_a_22_hz_vibration_is_not_walking():
    label, strength, rhythm = Classroom.taught().reading(shake(0.5, 22))
    assert (label, rhythm) == ("resting", 0)
    assert strength < 0.04


def test_a_range_left_by_an_earlier_sketch_is_not_kept():
    earlier = """
        #include <Wire.h>
        void put(int reg, int value) {
          Wire.beginTransmission(0x68); Wire.write(reg); Wire.write(value); Wire.endTransmission();
        }
        void setup() { delay(100); Wire.begin(); put(0x6B, 0); put(0x1C, 0x10); put(0x23, 0x78); }
        void loop() {}
    """
    board = Uno(build(edit=lambda _: earlier)[0])
    board.run(0.2)
    assert board.sensor_writes == 3
    board.flash[:] = list(lesson()[0].ljust(len(board.flash), b"\xff"))
    board.reset()
    classroom = Classroom(board=board, eeprom=taught_eeprom())
    assert classroom.reading("walking") == ("walking", pytest.approx(0.205, abs=0.01), 2)
