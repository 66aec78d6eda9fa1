"""A pupil's mistake in the sketch stops the build or is named. It never gives nonsense."""

import numpy as np
import pytest

from collarkit_codegen.toolchain import ToolFailed
from support.classroom import ALL, DARK, Classroom, build, changed, learned, taught_eeprom, totals

STRENGTH = "return sqrt(sum / window.samples);"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (("{'p',", "{'c',"), "The letters c, u and x are commands"),
        (("{'p',", "{'P',"), "must be a small letter"),
        (("{'p',", "{'r',"), "Two activities have the same"),
        (('"playing", RED', '"playing", GREEN'), "Two activities have the same"),
        (('"playing", RED', '"playing"'), "Each activity needs LEDs"),
        (('"playing", RED', '"playing with a ball", RED'), "1 to 15 letters"),
        (("float rhythm()", "int rhythm()"), "must be a function like this"),
        (("float rhythm()", "float rhythm(int samples)"), "must be a function like this"),
        (('"g", 3', '"g", 4'), "0 to 3 decimals"),
        (("BUTTON_PIN = 2", "BUTTON_PIN = 4"), "must be on pin 2 or 3"),
        (("RED_PIN = 7", "RED_PIN = 6"), "a pin of its own"),
        (("RED_PIN = 7", "RED_PIN = A4"), "a pin of its own"),
    ],
)
def test_a_mistake_in_a_table_stops_the_build(change, message):
    with pytest.raises(ToolFailed) as failure:
        build(edit=changed(change))
    errors = [line for line in failure.value.output.splitlines() if "error: " in line]
    assert message in errors[0]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ((STRENGTH, "return sqrt(-1 - sum);"), "the feature strength is not a number"),
        ((STRENGTH, "return 1000 * sum;"), "the feature strength is too big"),
        (("int i = 1; i <", "int i = 0; i <"), "samples go from 0 to 49, but it asked for -1"),
        (("lesson.show(activity, features);", ""), "must call lesson.show()"),
        (('// if (activity == named("playing', 'if (activity == named("plying'), "named plying"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_learned_or_counted(change, message):
    classroom = Classroom.taught(image=build(edit=changed(change))[0])
    classroom.move("walking")
    before = learned(classroom.board)
    said = classroom.type("w") + classroom.tap() + classroom.wait(60)
    assert said.count(message) > 20
    assert "Nothing was learned" in said
    assert classroom.led_patterns() == {ALL, DARK}
    assert totals(said)["unknown"] >= 0.9
    assert learned(classroom.board) == before
    assert np.array_equal(classroom.board.eeprom[:268], taught_eeprom()[:268])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (("return nearest;", "return nearest + 3;"), "classify() must return an activity"),
        (("return sqrt(spreadSquared);", "return 0;"), "Is a spread 0?"),
    ],
)
def test_a_mistake_in_classifying_gives_no_answer(change, message):
    said = Classroom.taught(image=build(edit=changed(change))[0]).wait(5)
    assert message in said
    assert "Now:" not in said


def test_a_learn_that_does_not_count_is_not_saved():
    classroom = Classroom(
        image=build(edit=changed(("count[activity] += 1", "count[activity] = 1")))[0]
    )
    said = classroom.type("w") + classroom.tap() + classroom.wait(18)
    assert "learn() must count each example once" in said
    assert "nothing to forget" in classroom.type("x")


def test_a_feature_whose_code_has_changed_asks_to_be_taught_again():
    assert "changed" not in Classroom.taught().greeting
    classroom = Classroom.taught(image=build(edit=changed((STRENGTH, "return sum / 50;")))[0])
    assert "The code of strength has changed since it was taught" in classroom.greeting
    assert "code of rhythm" not in classroom.greeting
    assert "changed" not in classroom.type("x") + classroom.teach("resting") + classroom.restart()


def test_a_long_delay_is_named():
    edit = changed(("// Your own ideas", "delay(3000); //"))
    assert "Does loop() have a delay()" in Classroom.taught(image=build(edit=edit)[0]).wait(10)
