"""Teaching on the board: the real sketch, built with the real core, on the emulated UNO."""

import re
from itertools import pairwise

import numpy as np
import pytest

from collarkit.emulation.uno import Uno
from collarkit_device.link.protocol import encode
from support.classroom import (
    ALL,
    DARK,
    GREEN,
    MOTIONS,
    RED,
    YELLOW,
    Classroom,
    lesson,
    shake,
    taught_eeprom,
)


def test_the_lesson_from_start_to_finish():
    classroom = Classroom()
    assert "Type r, w or p" in classroom.greeting
    said = "".join(classroom.teach(activity) for activity in MOTIONS)
    assert (
        len(re.findall(r"Recorded walking: strength 0\.2\d\d g, rhythm (?:1\.5|2\.0) /s\r\n", said))
        == 8
    )
    classroom.restart(power=True)
    for activity, leds in zip(MOTIONS, (GREEN, YELLOW, RED), strict=True):
        assert (classroom.sees(activity), classroom.led_patterns(0.3)) == (activity, {leds})
    classroom.move("walking")
    today = r"^Today: resting 0\.[01] min, walking 0\.[78] min, playing 0\.1 min\r$"
    assert re.search(today, classroom.wait(50), re.M)
    static_bytes = lesson()[1]
    assert 2048 - static_bytes - classroom.board.stack_bytes(static_bytes) >= 700


def bounce(board, down):
    for level in (down, not down, down, not down, down):
        board.press(level)
        board.run(0.0003)


@pytest.mark.parametrize("held_s", [0.02, 0.15])
def test_every_tap_is_seen_once_and_lights_the_leds_at_once(held_s):
    classroom, rng = Classroom.taught(), np.random.default_rng(0)
    for _ in range(30):
        assert classroom.board.leds != ALL
        bounce(classroom.board, True)
        assert classroom.board.leds == ALL
        classroom.board.run(held_s)
        bounce(classroom.board, False)
        classroom.board.run(rng.uniform(0.15, 0.3))
    assert classroom.wait(0.1).count("First type r, w or p.") == 30


def test_a_tap_is_answered_even_while_it_saves():
    classroom = Classroom.taught()
    writes = classroom.board.wear.sum()
    classroom.board.send(b"x\n")
    while classroom.board.wear.sum() < writes + 2:
        classroom.board.run(0.001)
    bounce(classroom.board, True)
    assert classroom.board.leds == ALL
    bounce(classroom.board, False)
    assert "First type" in classroom.wait(1)


def test_a_held_button_records_one_round_and_saves():
    classroom = Classroom()
    classroom.type("r")
    classroom.board.press(True)
    classroom.wait(1)
    assert classroom.led_patterns() == {GREEN, DARK}
    said = classroom.wait(22)
    assert (said.count("Recorded resting"), said.count("Done and saved")) == (8, 1)


def test_a_second_letter_or_tap_does_not_change_the_round():
    classroom = Classroom()
    said = classroom.type("r") + classroom.tap() + classroom.wait(5)
    said += classroom.type("w") + classroom.type("x") + classroom.tap() + classroom.wait(11)
    assert said.count("Still recording resting") == 3
    assert re.findall(r"Recorded (\w+)", said) == ["resting"] * 8


@pytest.mark.parametrize("ending", ["", "\n", "\r", "\r\n"])
def test_any_line_ending_and_either_case(ending):
    classroom = Classroom()
    for text, activity in [("R", "resting"), ("w", "walking"), (" P ", "playing")]:
        assert classroom.type(text, ending).startswith(f"Ready to record {activity}.")
    classroom.board.send(f"w{ending}".encode())
    assert "Recording walking" in classroom.wait(0.02) + classroom.tap()


@pytest.mark.parametrize("ending", ["", "\r\n"])
def test_a_typed_word_does_no_harm(ending):
    classroom = Classroom.taught()
    for word in ("exit", "sleep", "xx", "x y", "é", "cat", "x" * 200):
        assert "nothing has changed" in classroom.type(word, ending)
    classroom.type("@home", ending)
    assert "First type" in classroom.tap()
    assert "Ready to record" in classroom.type("w", ending)
    assert np.array_equal(classroom.board.eeprom, taught_eeprom())


@pytest.mark.parametrize("key_s", [0.2, 0.8])
def test_a_word_typed_slowly_in_a_terminal_does_no_harm(key_s):
    classroom = Classroom.taught()
    for key in b"exit\r":
        classroom.board.send(bytes([key]))
        classroom.wait(key_s)
    assert "Ready to record" in classroom.type("w")
    assert np.array_equal(classroom.board.eeprom, taught_eeprom())


def test_a_forget_can_be_undone_even_twice_over_and_after_a_power_cut():
    classroom = Classroom.taught()
    assert "Forgotten." in classroom.type("x")
    classroom.type("x")
    classroom.restart(power=True)
    assert (classroom.sees("walking"), classroom.board.leds) == (None, DARK)
    assert "Undone" in classroom.type("u")
    assert classroom.sees("walking") == "walking"


def test_the_last_round_can_be_undone_and_brought_back():
    classroom, hard_walk = Classroom.taught(), shake(0.85, 3)
    assert classroom.sees(hard_walk) == "playing"
    classroom.teach("walking", hard_walk)
    for expected in ("walking", "playing", "walking"):
        assert classroom.sees(hard_walk) == expected
        classroom.type("u")


def test_a_round_can_be_stopped_and_the_first_can_be_undone():
    classroom = Classroom()
    assert "nothing to undo" in classroom.type("u")
    assert "Stopped." in classroom.type("w") + classroom.tap() + classroom.wait(5) + classroom.type(
        "u"
    )
    assert "Not taught yet: walking, playing" in classroom.teach("resting")
    classroom.type("u")
    assert "nothing to forget" in classroom.type("x")


def test_one_activity_is_not_enough_to_answer():
    classroom = Classroom()
    assert "It needs two activities" in classroom.teach("playing")
    assert (classroom.sees("resting"), classroom.board.leds) == (None, DARK)
    assert "It needs two activities" in classroom.restart()


@pytest.mark.parametrize("filler", [b"A", b"\0", b"\xc7", b"\xc8", bytes(range(256))])
def test_another_sketchs_eeprom_is_not_taken_for_ours(filler):
    classroom = Classroom(eeprom=np.resize(np.frombuffer(filler, np.uint8), 1024))
    assert "carry on" not in classroom.greeting
    assert classroom.sees("walking") is None
    assert "nothing to forget" in classroom.type("x")


def model_id(eeprom):
    """Changes with anything that the board has learned."""
    board = Uno(lesson()[0])
    board.eeprom[:] = eeprom
    board.run(0.05)
    board.send(encode("hello"))
    board.run(0.1)
    return re.search(rb"hello uno-lesson \d+ (\d+)", board.receive())[1]


@pytest.mark.parametrize("saving", ["a round", "a forget", "an undo"])
def test_a_power_cut_at_any_byte_of_a_save_leaves_the_old_model_or_the_new(saving):
    classroom = Classroom.taught()
    board, states = classroom.board, [taught_eeprom()]
    if saving == "a round":
        classroom.type("w"), classroom.tap(), classroom.wait(15)
    else:
        board.send(b"x\n" if saving == "a forget" else b"u\n")
    for _ in range(700):  # a write takes 3.4 ms, so this sees each one
        board.run(0.002)
        if not np.array_equal(board.eeprom, states[-1]):
            states.append(board.eeprom.copy())
    outcomes = {model_id(state) for state in states}
    for before, after in pairwise(states):
        (cell,) = np.flatnonzero(before != after)
        for torn_byte in (0xFF, 0xC7, 0xC8):
            outcomes.add(model_id(np.where(np.arange(1024) == cell, torn_byte, after)))
    assert len(outcomes) == 2
    assert outcomes == {model_id(states[0]), model_id(states[-1])}
