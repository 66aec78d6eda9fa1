"""The classroom under the real interpreter, compared with the UNO's sketch."""

import re

import numpy as np
import pytest

from collarkit.emulation.uno import Fault
from collarkit.link.connection import Refused
from support.classroom import ALL, DARK, GREEN, MOTIONS, RED, YELLOW, Classroom, totals
from support.collar import SIMPLE, by_usb, diary_totals, fetch
from support.micropython import RealCollar


def lesson(data=None):
    return Classroom(board=RealCollar(None, None, data))


def taught(classroom):
    for activity in MOTIONS:
        classroom.teach(activity)
    return classroom


def pupil(classroom):
    """Everything that the board prints in one lesson, without its numbers or timed reports."""
    said = (
        classroom.greeting
        + classroom.tap()
        + classroom.type("u")
        + classroom.type("x")
        + classroom.type("exit", "")
    )
    said += classroom.teach("resting") + classroom.type("W", "\r") + classroom.tap()
    said += (
        classroom.type("p")
        + classroom.tap()
        + classroom.type("u")
        + classroom.type("@", "")
        + classroom.wait(3)
    )
    said += classroom.teach("walking") + "".join(map(classroom.type, "xuuuc"))
    lines = re.sub(r"\d+", "0", said).split("\r\n")
    return [
        line for line in lines if not line.startswith(("Now", "Today: ", "Not obs", "Recorded"))
    ]


def test_it_says_what_the_uno_says():
    assert pupil(lesson()) == pupil(Classroom())


def test_it_learns_what_the_uno_learns():
    found = []
    for classroom in (taught(lesson()), Classroom.taught()):
        link = by_usb(classroom.board)
        features = [link.request("feature", k, echoes=1) for k in range(2)]
        centroids = [link.request("centroid", n, echoes=1) for n in range(3)]
        for past_the_last in (("feature", 2), ("centroid", 3)):
            with pytest.raises(Refused):
                link.request(*past_the_last)
        names = [(one.text("name"), one.text("unit"), one.number("steps")) for one in features]
        numbers = [one.number("spread") for one in features]
        numbers += [n for one in centroids for n in np.frombuffer(one.data("means"), "<i2")]
        found.append((names, [one.number("examples") for one in centroids], numbers))
    assert found[0][:2] == found[1][:2]
    (strengths, rhythms), (unos, uno_rhythms) = (np.reshape(one[2], (4, 2)).T for one in found)
    assert strengths == pytest.approx(unos, rel=0.1, abs=6)
    assert rhythms == pytest.approx(uno_rhythms, abs=50)  # a peak at a window's edge may not count


def test_the_lesson_from_start_to_finish_and_after_a_power_cut(diary):
    classroom = lesson()
    assert classroom.led_patterns() == {DARK}
    classroom.type("w")
    classroom.board.press(True)
    assert classroom.led_patterns(0.06) >= {ALL}
    classroom.wait(0.1)
    assert classroom.led_patterns() == {YELLOW, DARK}
    classroom.type("u")
    taught(classroom).wait(120 - classroom.board.seconds + 1)
    classroom.board.reset()
    assert "carry on from earlier: 2.0 min" in classroom.wait(1)
    for activity, leds in zip(MOTIONS, (GREEN, YELLOW, RED), strict=True):
        assert (classroom.sees(activity), classroom.led_patterns()) == (activity, {leds})
    classroom.type("c")
    assert totals(classroom.wait(60)) == {"resting": 0, "walking": 0, "playing": 0.7}
    assert "Undone" in classroom.type("u")
    assert classroom.sees("playing") == "walking"

    collected = fetch(by_usb(classroom.board), diary)
    assert (collected.pet, collected.minutes) == ("classroom 123456", 3)
    assert set(diary_totals(diary.path)) == {*MOTIONS, "unknown"}


def test_a_sensor_fault_is_shown_named_and_stops_a_round():
    classroom = lesson()
    classroom.type("r"), classroom.tap()
    classroom.board.set_fault(Fault.UNPOWERED)
    said = classroom.wait(1) + classroom.tap()
    assert "is missing. Check VCC to 3V3, GND to GND, SDA to pin 4 and SCL to pin 5." in said
    assert ("Stopped." in said, "cannot record without" in said) == (True, True)
    assert classroom.led_patterns() == {ALL, DARK}
    classroom.board.set_fault(Fault.NONE)
    assert "The sensor is working again." in classroom.wait(1)


@pytest.mark.parametrize(
    "content", [b"", b"[1]", b'{"version": 3}', b'{"version": 1, "fe', b"\xff"]
)
def test_an_invalid_taught_file_is_ignored(tmp_path, content):
    for name in ("taught.json", "today.json"):
        (tmp_path / name).write_bytes(content)
    assert "nothing to forget" in lesson(tmp_path).type("x")


def test_a_model_from_the_computer_lights_its_classes():
    classroom = Classroom(board=RealCollar(SIMPLE, None))
    assert "LEDs for walking: yellow\r\n" in classroom.tap()
    label, strength, rhythm = classroom.reading("walking")
    assert (label, strength) == ("walking", pytest.approx(0.2, abs=0.015))
    assert rhythm in (1.5, 2)
    assert classroom.led_patterns() == {YELLOW}
    assert "not a command" in classroom.type("r")
