"""The classroom under the real interpreter, held against the UNO's sketch."""

import re
from pathlib import Path

import numpy as np
import pytest

from collarkit.emulation.simulated import SimulatedCollar
from collarkit.emulation.uno import Fault
from collarkit.link.connection import Refused
from collarkit_codegen.targets.micropython.mpy_export import export_files
from support.classroom import ALL, DARK, GREEN, MOTIONS, RED, YELLOW, Classroom, totals
from support.collar import SIMPLE, by_usb, diary_totals, fetch
from support.micropython import RealCollar


def lesson(data=None):
    return Classroom(board=RealCollar(None, None, data))


def taught(room):
    for activity in MOTIONS:
        room.teach(activity)
    return room


def pupil(room):
    """All that the board says to one pupil, less its figures and what it says by the clock."""
    said = room.greeting + room.tap() + room.type("u") + room.type("x") + room.type("exit", "")
    said += room.teach("resting") + room.type("W", "\r") + room.tap()
    said += room.type("p") + room.tap() + room.type("u") + room.type("@", "") + room.wait(3)
    said += room.teach("walking") + "".join(map(room.type, "xuuuc"))
    lines = re.sub(r"\d+", "0", said).split("\r\n")
    return [
        line for line in lines if not line.startswith(("Now", "Today: ", "Not obs", "Recorded"))
    ]


def test_it_says_what_the_uno_says():
    assert pupil(lesson()) == pupil(Classroom())


def test_it_learns_what_the_uno_learns():
    found = []
    for room in (taught(lesson()), Classroom.taught()):
        link = by_usb(room.board)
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
    room = lesson()
    assert room.led_patterns() == {DARK}
    room.type("w")
    room.board.press(True)
    assert room.led_patterns(0.06) >= {ALL}
    room.wait(0.1)
    assert room.led_patterns() == {YELLOW, DARK}
    room.type("u")
    taught(room).wait(120 - room.board.seconds + 1)
    room.board.reset()
    assert "carry on from earlier: 2.0 min" in room.wait(1)
    for activity, leds in zip(MOTIONS, (GREEN, YELLOW, RED), strict=True):
        assert (room.sees(activity), room.led_patterns()) == (activity, {leds})
    room.type("c")
    assert totals(room.wait(60)) == {"resting": 0, "walking": 0, "playing": 0.7}
    assert "Undone" in room.type("u")
    assert room.sees("playing") == "walking"

    collected = fetch(by_usb(room.board), diary)
    assert (collected.pet, collected.minutes) == ("classroom 123456", 3)
    assert set(diary_totals(diary.path)) == {*MOTIONS, "unknown"}


def test_a_sensor_fault_is_shown_named_and_stops_a_round():
    room = lesson()
    room.type("r"), room.tap()
    room.board.set_fault(Fault.UNPOWERED)
    said = room.wait(1) + room.tap()
    assert "is missing. Check VCC to 3V3, GND to GND, SDA to pin 4 and SCL to pin 5." in said
    assert ("Stopped." in said, "cannot record without" in said) == (True, True)
    assert room.led_patterns() == {ALL, DARK}
    room.board.set_fault(Fault.NONE)
    assert "The sensor is working again." in room.wait(1)


@pytest.mark.parametrize(
    "content", [b"", b"[1]", b'{"version": 2}', b'{"version": 1, "fe', b"\xff"]
)
def test_a_file_that_is_not_ours_is_not_taken_for_a_lesson(tmp_path, content):
    for name in ("taught.json", "today.json"):
        (tmp_path / name).write_bytes(content)
    assert "nothing to forget" in lesson(tmp_path).type("x")


def test_a_fourth_activity_keeps_what_was_taught_and_tilt_starts_afresh(tmp_path):
    export_files(None, tmp_path / "lesson", None, classroom=True)
    main = Path(tmp_path / "lesson/main.py")
    taught(lesson(tmp_path))

    def with_row(row):
        main.write_text(main.read_text().replace(f"# {row}", row))
        return Classroom(board=SimulatedCollar(main.parent, tmp_path))

    room = with_row('("s", ')
    assert ("Not taught yet: sleeping." in room.greeting, room.sees("walking")) == (True, "walking")
    room = with_row('("tilt", ')
    on_its_side = MOTIONS["resting"][:, ::-1]
    assert "tilt 90 deg" in room.teach("resting")
    room.teach("sleeping", on_its_side)
    assert "Now: sleeping  (strength 0.000, rhythm 0.0, tilt 0)" in room.wait(3)


def test_a_model_from_the_computer_lights_its_classes():
    room = Classroom(board=RealCollar(SIMPLE, None))
    assert "LEDs for walking: yellow\r\n" in room.tap()
    label, strength, rhythm = room.reading("walking")
    assert (label, strength) == ("walking", pytest.approx(0.2, abs=0.015))
    assert rhythm in (1.5, 2)
    assert room.led_patterns() == {YELLOW}
    assert "not a command" in room.type("r")
